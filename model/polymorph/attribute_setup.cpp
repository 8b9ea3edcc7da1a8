#include "model/polymorph/attribute_setup.h"

#include "base/prefetch.h"
#include "model/common/optional_link.h"
#include "model/polymorph/ticks.h"

namespace trilife {
namespace {

constexpr int bytes_per_plane = 12;

/// Returns true if `a` and `b` are parts of one clipped or expanded primitive, which is set up once.
bool share_primitive(const Triangle& a, const Triangle& b) {
    return a.batch == b.batch && a.primitive.id == b.primitive.id && a.primitive.lanes == b.primitive.lanes;
}

bool reads_flat_varyings(const Draw& draw) {
    return draw.programs[Stage::Pixel] &&
           std::ranges::any_of(draw.get_header(Stage::Pixel).get_inputs(), [](const ShaderInput& input) {
               return input.source == ShaderInput::Source::Varying &&
                      input.interpolation == ShaderInput::Interpolation::Flat;
           });
}

}  // namespace

AttributeSetup::AttributeSetup(const sc_core::sc_module_name& name, Stepper& stepper,
                               const PolymorphConfig& config)
    : Unit(name, stepper),
      quads("quads", config.pixel_warps),
      shaded("shaded", {config.stage_links.depth, 1}),
      config_(config),
      max_pending_warps_(config.setup_warps),
      gather_stage_(ticks_per_cycle),
      setup_stage_(config.setup_rate) {
    get_resources().add_stage("attribute_gather", {&config.triangle_cycles, &config.gather_rate},
                              gather_stage_);
    get_resources().add_stage("attribute_setup", {&config.setup_rate}, setup_stage_);
    get_resources().add_buffer("plane_storage", {&config.plane_bytes},
                               [this] { return !has_plane_space() && !released.is_waiting(); });
    get_resources().add_buffer("varying_prefetch", {&config.setup_warps}, [this] {
        return std::ssize(pending_warps_) == max_pending_warps_ && has_plane_space() && !warps.is_waiting();
    });
}

void AttributeSetup::before_end_of_elaboration() {
    loop_back_if_unbound(released, shaded);
}

void AttributeSetup::step() {
    while (const Transaction response = rings.receive())
        --pending_warps_[get_traffic_extension(*response).tag - launched_warp_count_].pending_read_count;
    release_planes();
    do {
        while (try_send_reads() && try_accept_warp()) {
        }
    } while (try_launch_warp());
}

// The planes are in a ring buffer, so their space is released in launch order.
void AttributeSetup::release_planes() {
    while (shaded.peek() && released.ready()) {
        std::size_t index = 0;
        while (running_warps_[index].task != shaded.peek()->get()) ++index;
        running_warps_[index].task = nullptr;
        released.send(shaded.pop(), 0);
        while (!running_warps_.empty() && !running_warps_.front().task)
            used_plane_bytes_ -= running_warps_.pop().plane_bytes;
        plane_probe_.set(now(), used_plane_bytes_);
    }
}

// A warp whose planes exceed the entire storage runs alone.
bool AttributeSetup::has_plane_space() const {
    return running_warps_.empty() || pending_warps_.empty() ||
           used_plane_bytes_ + pending_warps_.front().plane_bytes <= config_.plane_bytes;
}

// A vertex's record holds its varyings and 1/w. Flat varyings need another read of the provoking vertex.
double AttributeSetup::compute_gather_cycles(const Triangle& triangle) const {
    const auto width = static_cast<unsigned>(config_.gather_width);
    const unsigned record_size = triangle.batch->varying_count + 1;
    const auto count_values = [&](unsigned lane) {
        return static_cast<unsigned>(round_up(lane * record_size % width + record_size, width));
    };
    const auto [a, b, c] = triangle.primitive.lanes;
    const unsigned value_count = count_values(a) + (b != a ? count_values(b) : 0) +
                                 (c != b ? count_values(c) : 0) + (has_flat_varyings_ ? count_values(c) : 0);
    return config_.triangle_cycles + value_count / (3 * config_.gather_rate);
}

bool AttributeSetup::try_accept_warp() {
    if (std::ssize(pending_warps_) == max_pending_warps_ || !quads.peek()) return false;
    PendingWarp& entry = pending_warps_.push({quads.pop()});
    for (const Quad& quad : entry.warp->quads) {
        if (quad.triangle == last_triangle_) continue;
        const Ref<const Triangle> previous = std::exchange(last_triangle_, quad.triangle);
        if (previous && share_primitive(*previous, *last_triangle_)) continue;
        if (!previous || previous->batch != last_triangle_->batch) requested_lines_.reset();
        if (!previous || previous->batch->draw != last_triangle_->batch->draw)
            has_flat_varyings_ = reads_flat_varyings(last_triangle_->get_draw());
        ++triangles_;
        const auto varying_count = static_cast<int>(last_triangle_->batch->varying_count);
        if (varying_count == 0) continue;
        const int plane_count = varying_count + 1;  // The extra plane is for 1/w.
        entry.plane_count += static_cast<int>(round_up(plane_count, config_.setup_width()));
        entry.plane_bytes += plane_count * bytes_per_plane;
        entry.gather_ticks += to_ticks(compute_gather_cycles(*last_triangle_));
        enqueue_reads(*last_triangle_);
    }
    entry.pending_read_count = static_cast<int>(unsent_reads_.size());
    return true;
}

void AttributeSetup::enqueue_reads(const Triangle& triangle) {
    const Batch& batch = *triangle.batch;
    for (const unsigned lane : triangle.primitive.lanes) {
        const unsigned first_byte = lane * batch.varying_bytes_per_vertex;
        for (unsigned line_index = first_byte / max_request_bytes;
             line_index * max_request_bytes < first_byte + batch.varying_bytes_per_vertex; ++line_index) {
            if (requested_lines_[line_index]) continue;
            requested_lines_[line_index] = true;
            const unsigned offset = line_index * max_request_bytes;
            unsent_reads_.push(
                {batch.varyings_address + offset,
                 std::min<unsigned>(batch.get_varying_storage_bytes() - offset, max_request_bytes)});
        }
    }
}

bool AttributeSetup::try_send_reads() {
    while (!unsent_reads_.empty()) {
        if (!rings.ready()) return false;
        const ReadRequest read = unsent_reads_.pop();
        const auto request = rings.make_read(read.address, read.bytes, Client::Attribute,
                                             launched_warp_count_ + pending_warps_.size() - 1);
        request->traffic.timing_only = true;
        varying_bytes_ += read.bytes;
        rings.send(request, 0);
    }
    return true;
}

bool AttributeSetup::try_launch_warp() {
    if (pending_warps_.empty() || pending_warps_.front().pending_read_count > 0 ||
        !reached(std::max(gather_stage_.get_next_free_cycle(), setup_stage_.get_next_free_cycle())) ||
        !warps.ready())
        return false;
    if (!has_plane_space()) {
        mark_blocked();
        return false;
    }
    PendingWarp entry = pending_warps_.pop();
    if (config_.plane_bytes != 0) {
        running_warps_.push({entry.warp.get(), entry.plane_bytes});
        used_plane_bytes_ += entry.plane_bytes;
        plane_probe_.set(now(), used_plane_bytes_);
    }
    for (const Quad& quad : entry.warp->quads) prefetch(quad.triangle.get(), sizeof(Triangle));
    ++launched_warp_count_;
    log_debug("launch a pixel warp of draw {}", entry.warp->draw->ordinal);
    const Cycle done_cycle = std::max({gather_stage_.reserve_cycles(now(), entry.gather_ticks),
                                       setup_stage_.reserve_cycles(now(), entry.plane_count), now() + 1});
    busy_until(done_cycle);
    draw_probe_.set(now(), entry.warp->draw->ordinal);
    if (pending_warps_.empty()) draw_probe_.set(done_cycle, 0);
    warps.send(std::move(entry.warp));
    return true;
}

}  // namespace trilife
