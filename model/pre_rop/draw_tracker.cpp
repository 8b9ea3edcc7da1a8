#include "model/pre_rop/draw_tracker.h"

#include <fmt/format.h>

namespace trilife {
namespace {

int get_export_bytes_per_pixel(const Draw& draw) {
    int bytes = 0;
    for (int i = 0; i < max_color_targets; ++i)
        if (draw.color_target_mask >> i & 1)
            bytes += get_format_info(draw.state.targets.color[i].format).bytes;
    if (draw.color_target_mask & 1 && draw.get_header(Stage::Pixel).second_color_row != ShaderHeader::no_row)
        bytes += get_format_info(draw.state.targets.color[0].format).bytes;
    const bool exports_depth = draw.get_header(Stage::Pixel).depth_row != ShaderHeader::no_row;
    return bytes + (exports_depth ? static_cast<int>(sizeof(float)) : 0);
}

}  // namespace

void DrawTracker::switch_draw(const Draw& draw) {
    current_draw_ = draw.sequence_number;
    last_added_draw_ = std::max(last_added_draw_, current_draw_);
    draw_probe_.set(unit_.now(), draw.ordinal);
    std::size_t index = draws_.size();
    while (index > 0 && draws_[index - 1].draw_number > current_draw_) --index;
    if (index > 0 && draws_[index - 1].draw_number == current_draw_) return;
    draws_.push(
        {.draw_number = draw.sequence_number, .export_bytes_per_pixel = get_export_bytes_per_pixel(draw)});
    for (std::size_t i = draws_.size() - 1; i > index; --i) std::swap(draws_[i], draws_[i - 1]);
}

void DrawTracker::fence_and_retire_draws() {
    for (; fenced_draw_count_ < draws_.size(); ++fenced_draw_count_) {
        DrawProgress& progress = draws_[fenced_draw_count_];
        if (!progress.is_fully_packed || progress.unexported_warp_count > 0 || !try_send_fences(progress))
            break;
    }
    while (fenced_draw_count_ > 0 && draws_.front().pending_reply_count == 0 && retired_.ready()) {
        const DrawProgress progress = draws_.pop();
        --fenced_draw_count_;
        counters_.samples_passed += progress.samples_passed;
        retired_.send({progress.draw_number, progress.samples_passed});
        if (draws_.empty()) draw_probe_.set(unit_.now(), 0);
    }
}

bool DrawTracker::try_send_fences(DrawProgress& progress) {
    for (std::size_t word = 0; word < progress.unfenced_rops.size(); ++word) {
        for (std::uint64_t& rop_mask = progress.unfenced_rops[word]; rop_mask; rop_mask &= rop_mask - 1) {
            if (!rop_port_.poll_ready()) return false;
            RopRequest fence = rop_port_.make_request(RopRequest::Kind::Fence, 0, 0, progress.draw_number, 0);
            fence.destination = static_cast<std::uint16_t>(word * 64 + std::countr_zero(rop_mask));
            rop_port_.send_request(std::move(fence));
            ++progress.pending_reply_count;
        }
    }
    return true;
}

// The ROPs reply to these fences when they have completed the commands before the triangle's draw.
bool DrawTracker::poll_rop_commands(const Ref<const Triangle>& triangle) {
    const Draw& draw = triangle->get_draw();
    DrawProgress& progress = get_progress(draw.sequence_number);
    for (; command_fence_count_ < rop_port_.get_rop_count(); ++command_fence_count_) {
        if (!rop_port_.poll_ready()) return false;
        RopRequest fence = rop_port_.make_request(RopRequest::Kind::Fence, 0, 0, draw.sequence_number, 0);
        fence.destination = static_cast<std::uint16_t>(command_fence_count_);
        fence.triangle = triangle;
        rop_port_.send_request(std::move(fence));
        ++progress.pending_reply_count;
    }
    if (progress.pending_reply_count > 0) return false;
    command_fence_count_ = 0;
    completed_command_count_ = draw.preceding_rop_command_count;
    ++counters_.command_waits;
    return true;
}

std::string DrawTracker::describe_wait() const {
    if (draws_.empty()) return "";
    const DrawProgress& oldest = draws_.front();
    if (oldest.pending_reply_count)
        return fmt::format("{} replies from the ROPs", oldest.pending_reply_count);
    return oldest.is_fully_packed ? "" : "the remaining tiles of a draw from the raster engine";
}

}  // namespace trilife
