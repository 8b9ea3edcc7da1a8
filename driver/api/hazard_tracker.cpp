#include "driver/api/hazard_tracker.h"

#include <algorithm>

namespace trilife {
namespace {

constexpr unsigned to_path_bit(ResourceAccess::Path path) {
    return 1U << static_cast<unsigned>(path);
}

}  // namespace

bool HazardTracker::track_command(const RecordedCommand& recorded) {
    const Command& command = recorded.command;
    // A clear or resolve follows the earlier draws and precedes the ROP accesses of later ones, unless
    // conditional rendering skips it.
    const bool is_rop_command = std::holds_alternative<RopCommand>(command);
    if (is_rop_command && !is_conditional_) {
        earlier_draw_reads_.merge(draw_reads_);
        draw_reads_ = {};
    }
    if (const auto* condition = std::get_if<Condition>(&command)) is_conditional_ = condition->address != 0;
    if (const auto* barrier = std::get_if<Barrier>(&command); barrier && barrier->flags == Barrier::all)
        track_barrier();
    if (std::holds_alternative<EndFrame>(command)) {
        uploading_images_.clear();
        track_drain();
        return false;
    }

    const bool needs_barrier = std::ranges::any_of(recorded.accesses, [&](const ResourceAccess& access) {
        return has_hazard(access) ||
               (access.is_write && !is_rop_command && draw_reads_.contains(access.resource));
    });
    if (needs_barrier) track_barrier();
    for (const ResourceAccess& access : recorded.accesses) record_access(access);
    return needs_barrier;
}

void HazardTracker::track_barrier() {
    track_upload();
    uploading_images_.clear();
}

// An upload drains the GPU and invalidates the read-only caches.
void HazardTracker::track_upload() {
    track_drain();
    other_accesses_ = {};
}

void HazardTracker::track_drain() {
    draw_reads_ = {};
    earlier_draw_reads_ = {};
    dispatch_reads_ = {};
}

bool HazardTracker::has_hazard(const ResourceAccess& access) const {
    const auto [resource, path, is_write] = access;
    if (uploading_images_.contains(resource)) return true;
    if (is_write && dispatch_reads_.contains(resource)) return true;
    if (is_write && path != ResourceAccess::Path::Rop && earlier_draw_reads_.contains(resource)) return true;
    const auto entry = other_accesses_.find(resource);
    return entry != other_accesses_.end() &&
           ((is_write ? entry->second.accessed : entry->second.written) & ~to_path_bit(path)) != 0;
}

void HazardTracker::record_access(const ResourceAccess& access) {
    if (access.path == ResourceAccess::Path::DrawRead) {
        draw_reads_.insert(access.resource);
    } else if (access.path == ResourceAccess::Path::DispatchRead) {
        dispatch_reads_.insert(access.resource);
    } else {
        PathMasks& masks = other_accesses_[access.resource];
        masks.accessed |= to_path_bit(access.path);
        if (access.is_write) masks.written |= to_path_bit(access.path);
    }
}

}  // namespace trilife
