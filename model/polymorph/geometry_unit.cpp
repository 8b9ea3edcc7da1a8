#include "model/polymorph/geometry_unit.h"

#include <bit>

#include "model/polymorph/ticks.h"

namespace trilife {

GeometryUnit::GeometryUnit(const sc_core::sc_module_name& name, Stepper& stepper,
                           const PolymorphConfig& config)
    : Unit(name, stepper),
      vertex_batches("vertex_batches", config.stage_links),
      tessellated_batches("tessellated_batches", config.stage_links),
      shaded("shaded", config.stage_links),
      config_(config),
      rate_(ticks_per_cycle) {
    get_resources().add_stage("geometry_assembly",
                              {&config.geometry_rate, &config.geometry_width, &config.geometry_warp_cycles},
                              rate_);
    get_resources().add_buffer("geometry_outputs", {&config.geometry_output_bytes}, [this] {
        return next_warp_ && !has_space_for_next_warp() && !batches.is_waiting();
    });
}

std::string GeometryUnit::describe_pending_responses() const {
    return !pending_warps_.empty() && !pending_warps_.front()->is_shaded
               ? "a geometry warp of draw " + std::to_string(pending_warps_.front()->draw->ordinal)
               : "";
}

void GeometryUnit::step() {
    while (shaded.peek()) static_cast<GeometryWarp&>(*shaded.pop()).is_shaded = true;
    while (try_output_batch() || try_assemble_warp() ||
           (next_warp_ ? try_launch_warp() : try_accept_batch())) {
    }
}

// Prepares the next warp of the first input batch, or passes that batch through.
bool GeometryUnit::try_accept_batch() {
    Input<Ref<Batch>>& input = tessellated_batches.peek() ? tessellated_batches : vertex_batches;
    const Ref<Batch>* batch = input.peek();
    if (!batch) return false;
    if (!(*batch)->draw->programs[Stage::Geometry]) {
        if (!pending_warps_.empty() || !batches.ready()) return false;
        batches.send(input.pop());
        return true;
    }
    next_warp_ = warp_pool_.allocate();
    next_warp_->load_invocations(**batch, next_invocation_);
    task_derived(**batch, *next_warp_);
    next_invocation_ = next_warp_->is_last_in_batch() ? 0 : next_invocation_ + next_warp_->get_lane_count();
    if (next_warp_->is_last_in_batch()) input.discard_packet();
    return true;
}

// A single invocation may declare more output than there is space. Its warp then runs alone.
bool GeometryUnit::has_space_for_next_warp() const {
    return pending_warps_.empty() || reserved_bytes_ + next_warp_->get_reserved_bytes() <=
                                         static_cast<std::size_t>(config_.geometry_output_bytes);
}

bool GeometryUnit::try_launch_warp() {
    if (!has_space_for_next_warp()) {
        mark_blocked();
        return false;
    }
    if (!warps.ready()) return false;
    const Ref<GeometryWarp>& warp = pending_warps_.push(std::exchange(next_warp_, nullptr));
    reserved_bytes_ += warp->get_reserved_bytes();
    if (!warp->is_shaded) warps.send(warp);
    invocations_ += warp->get_lane_count();
    log_debug("launch {} geometry invocations of draw {}", warp->get_lane_count(), warp->draw->ordinal);
    draw_probe_.set(now(), warp->draw->ordinal);
    reserved_probe_.set(now(), reserved_bytes_);
    return true;
}

// Returns the time to read the `vertex_count` vertices that `warp` has emitted.
double GeometryUnit::compute_assembly_cycles(const GeometryWarp& warp, int vertex_count) const {
    const auto group_size = static_cast<std::uint32_t>(config_.geometry_vertex_group);
    std::uint64_t slot_count = 0;
    for (int lane = 0; lane < warp.get_lane_count(); ++lane) {
        const std::uint32_t count = warp.get_emitted_vertex_count(lane);
        slot_count += std::min<std::uint64_t>(round_up(count, group_size), std::bit_ceil(count));
    }
    const double vertex_bytes = 4.0 * warp.draw->get_header(Stage::Geometry).layout.output_vertex_words;
    return std::max(static_cast<double>(slot_count) / config_.geometry_rate,
                    vertex_count * vertex_bytes / config_.geometry_width);
}

bool GeometryUnit::try_assemble_warp() {
    if (assembly_end_cycles_.size() == pending_warps_.size()) return false;
    GeometryWarp& warp = *pending_warps_[assembly_end_cycles_.size()];
    if (!warp.is_shaded || !reached(rate_.get_next_free_cycle())) return false;
    const int vertex_count = warp.assemble_primitives();
    vertices_ += vertex_count;
    const double cycle_count = config_.geometry_warp_cycles + compute_assembly_cycles(warp, vertex_count);
    busy_until(assembly_end_cycles_.push(rate_.reserve_cycles(now(), to_ticks(cycle_count))));
    return true;
}

bool GeometryUnit::try_output_batch() {
    if (assembly_end_cycles_.empty() || !reached(assembly_end_cycles_.front())) return false;
    GeometryWarp& warp = *pending_warps_.front();
    if (warp.has_next_batch()) {
        if (!batches.ready()) return false;
        Ref<Batch> batch = batch_pool_.allocate();
        warp.build_batch(*batch);
        task_derived(warp, *batch);
        primitives_ += batch->primitives.size();
        batches.send(std::move(batch));
        return true;
    }
    reserved_bytes_ -= pending_warps_.pop()->get_reserved_bytes();
    assembly_end_cycles_.pop_front();
    reserved_probe_.set(now(), reserved_bytes_);
    if (pending_warps_.empty()) draw_probe_.set(now(), 0);
    return true;
}

}  // namespace trilife
