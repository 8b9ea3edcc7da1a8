#include "model/polymorph/tess_control_unit.h"

namespace trilife {

TessControlUnit::TessControlUnit(const sc_core::sc_module_name& name, Stepper& stepper,
                                 const PolymorphConfig& config, int sm_index)
    : Unit(name, stepper),
      batches("batches", config.stage_links),
      shaded("shaded", config.stage_links),
      config_(config),
      ring_offset_(static_cast<Address>(sm_index) * config.ring_bytes),
      writes_(tlm::TLM_WRITE_COMMAND, config.ring_bytes) {
    get_resources().add_buffer("control_warps", {&config.control_warps}, [this] {
        return std::ssize(pending_warps_) == config_.control_warps && !patches.is_waiting();
    });
}

std::string TessControlUnit::describe_pending_responses() const {
    return stored_warp_count_ < pending_warps_.size()
               ? "a tessellation control warp of draw " +
                     std::to_string(pending_warps_[stored_warp_count_].warp->draw->ordinal)
               : "";
}

void TessControlUnit::step() {
    while (shaded.peek()) static_cast<PatchWarp&>(*shaded.pop()).is_shaded = true;
    while (const Transaction response = memory.receive())
        --pending_warps_[get_traffic_extension(*response).tag - forwarded_warp_count_].pending_write_count;
    while (try_forward_patches() || try_store_patches() || try_launch_warp()) {
    }
}

bool TessControlUnit::try_launch_warp() {
    const Ref<Batch>* batch = batches.peek();
    if (!batch) return false;
    if (std::ssize(pending_warps_) == config_.control_warps) {
        mark_blocked();
        return false;
    }
    if (!warps.ready()) return false;
    const Ref<PatchWarp>& warp = pending_warps_.push({warp_pool_.allocate()}).warp;
    warp->load_patches(**batch);
    task_derived(**batch, *warp);
    batches.discard_packet();
    if (!warp->is_shaded) warps.send(warp);
    busy_until(now() + 1);
    draw_probe_.set(now(), warp->draw->ordinal);
    return true;
}

bool TessControlUnit::try_store_patches() {
    if (!writes_.try_send_requests(memory) || stored_warp_count_ == pending_warps_.size()) return false;
    PendingWarp& entry = pending_warps_[stored_warp_count_];
    PatchWarp& warp = *entry.warp;
    if (!warp.is_shaded) return false;
    warp.tessellate(patterns_);
    // Full sectors need no fill in the L2.
    const Address bytes = round_up(warp.get_end().patch * warp.get_record_bytes(), 64);
    warp.ring_address = warp.draw->scratch.attribute_rings + ring_offset_;
    warp.ring_offset = ring_write_offset_;
    entry.pending_write_count = writes_.begin_access(warp.ring_address, warp.ring_offset, bytes,
                                                     forwarded_warp_count_ + stored_warp_count_++);
    ring_write_offset_ += round_up(bytes, max_request_bytes);
    busy_until(now() + entry.pending_write_count);

    patches_ += warp.get_patch_count();
    discarded_patches_ += warp.get_patch_count() - warp.get_end().patch;
    patch_bytes_ += bytes;
    log_debug("store {} of {} patches of draw {}", warp.get_end().patch, warp.get_patch_count(),
              warp.draw->ordinal);
    return true;
}

bool TessControlUnit::try_forward_patches() {
    if (stored_warp_count_ == 0 || pending_warps_.front().pending_write_count > 0 || !patches.ready())
        return false;
    const Ref<PatchWarp> warp = pending_warps_.pop().warp;
    patches.send({warp, {}, warp->get_end(), warp->sequence_number});
    --stored_warp_count_;
    ++forwarded_warp_count_;
    if (pending_warps_.empty()) draw_probe_.set(now(), 0);
    return true;
}

}  // namespace trilife
