#include "model/pre_rop/warp_exporter.h"

#include <fmt/format.h>

#include "model/functional/raster/final_coverage.h"

namespace trilife {

WarpExporter::WarpExporter(Unit& unit, const PreRopConfig& config, ModuleArray<Input<Ref<WarpTask>>>& inputs,
                           std::span<WarpReorderBuffer> reorder_buffers, RopRequestPort& rop_port,
                           DrawTracker& draws)
    : unit_(unit),
      inputs_(inputs),
      reorder_buffers_(reorder_buffers),
      rop_port_(rop_port),
      draw_tracker_(draws),
      pixel_throughput_(config.rate),
      shared_bandwidth_(config.export_width),
      sm_ports_(inputs.size(), SmPort{Throughput(config.sm_width)}) {
    for (int sm_index = 0; sm_index < inputs.size(); ++sm_index) {
        inputs[sm_index].divert([this, sm_index](Cycle arrival_cycle, Ref<WarpTask>&& warp) {
            prefetch(warp.get(), sizeof(PixelWarp));
            arrivals_.add(arrival_cycle, sm_index, std::move(warp));
            unit_.schedule_wake_up(arrival_cycle);
        });
    }
}

void WarpExporter::receive_shaded_warps() {
    while (!arrivals_.empty() && unit_.reached(arrivals_.front().cycle)) {
        const int sm_index = arrivals_.front().port;
        auto& warp = static_cast<PixelWarp&>(*arrivals_.front().packet);
        apply_shader_coverage(warp);
        if (reorder_buffers_[sm_index].mark_shaded(warp)) export_mask_ |= std::uint64_t{1} << sm_index;
        arrivals_.pop_front();
        inputs_[sm_index].release_credit();
    }
}

void WarpExporter::export_warps() {
    for (std::uint64_t candidates = export_mask_, overtaking_mask = 0; candidates;) {
        const int sm_index =
            (std::countr_zero(std::rotr(candidates, priority_sm_index_)) + priority_sm_index_) % 64;
        if (const auto& predecessor = reorder_buffers_[sm_index].get_front_predecessor();
            reorder_buffers_[predecessor.sm_index].get_exported_count() < predecessor.exported_count) {
            overtaking_mask |= std::uint64_t{1} << sm_index;
            candidates ^= std::uint64_t{1} << sm_index;
            continue;
        }
        if (!unit_.reached(std::max({sm_ports_[sm_index].bandwidth.get_next_free_cycle(),
                                     pixel_throughput_.get_next_free_cycle(),
                                     shared_bandwidth_.get_next_free_cycle()}))) {
            candidates ^= std::uint64_t{1} << sm_index;
            continue;
        }
        if (!try_export_quads(sm_index)) return;
        priority_sm_index_ = (sm_index + 1) % 64;
        candidates = (candidates | std::exchange(overtaking_mask, 0)) & export_mask_;
    }
}

bool WarpExporter::try_export_quads(int sm_index) {
    if (!rop_port_.poll_ready()) return false;
    SmPort& port = sm_ports_[sm_index];
    WarpReorderBuffer& buffer = reorder_buffers_[sm_index];
    const Ref<PixelWarp>& warp = buffer.front();
    const Draw& draw = *warp->draw;
    DrawProgress& progress = draw_tracker_.get_progress(draw.sequence_number);
    const std::size_t first_quad = port.next_quad_index;
    const int x = warp->quads[first_quad].x & -tile_size, y = warp->quads[first_quad].y & -tile_size;
    const bool is_late_z = draw.depth_timing == DepthTiming::Late;
    int covered_quad_count = 0, depth_plane_count = 0;
    const std::size_t end_quad = warp->find_tile_end(static_cast<int>(first_quad));
    for (const Triangle* triangle = nullptr; port.next_quad_index < end_quad; ++port.next_quad_index) {
        const Quad& quad = warp->quads[port.next_quad_index];
        if (!quad.coverage) continue;
        ++covered_quad_count;
        depth_plane_count += is_late_z && std::exchange(triangle, quad.triangle.get()) != quad.triangle;
        if (draw.depth_timing == DepthTiming::None) progress.samples_passed += std::popcount(quad.coverage);
    }

    if (covered_quad_count > 0 && (is_late_z || draw.color_target_mask)) {
        const int pixel_count = covered_quad_count * quad_size;
        const int value_bytes = pixel_count * progress.export_bytes_per_pixel;
        const int coverage_bytes = divide_round_up(pixel_count * draw.state.targets.samples, 8);
        RopRequest request = rop_port_.make_request(
            RopRequest::Kind::Shaded, x, y, draw.sequence_number,
            value_bytes + depth_plane_count * RopRequestPort::depth_plane_bytes + coverage_bytes);
        request.first_quad = static_cast<std::uint8_t>(first_quad);
        request.quad_count = static_cast<std::uint8_t>(port.next_quad_index - first_quad);
        request.warp = warp;
        progress.unfenced_rops[request.destination / 64] |= std::uint64_t{1} << request.destination % 64;
        progress.pending_reply_count += is_late_z;
        rop_port_.send_request(std::move(request));
        port.bandwidth.reserve_cycles(unit_.now(), value_bytes);
        shared_bandwidth_.reserve_cycles(unit_.now(), value_bytes);
        unit_.busy_until(pixel_throughput_.reserve_cycles(unit_.now(), pixel_count));
    }

    if (port.next_quad_index < warp->quads.size()) return true;
    port.next_quad_index = 0;
    buffer.pop_warp();
    --progress.unexported_warp_count;
    if (!buffer.can_export()) export_mask_ ^= std::uint64_t{1} << sm_index;
    return true;
}

std::string WarpExporter::describe_wait() const {
    for (std::size_t sm_index = 0; sm_index < reorder_buffers_.size(); ++sm_index) {
        const WarpReorderBuffer& buffer = reorder_buffers_[sm_index];
        if (!buffer.empty() && !buffer.can_export())
            return fmt::format("a pixel warp of draw {} from sm{}", buffer.front()->draw->ordinal, sm_index);
    }
    return "";
}

}  // namespace trilife
