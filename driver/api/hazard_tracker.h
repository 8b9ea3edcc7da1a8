#pragma once

#include <unordered_map>
#include <unordered_set>

#include "driver/core/commands.h"

namespace trilife {

/// Determines where `Device` must insert barriers: between two accesses to a resource on different paths if
/// either writes, and before the first use of a background upload. It must see all commands and copies in
/// submission order. Hazards are tracked per resource, not per range, level or slice.
class HazardTracker {
public:
    /// Records the accesses of `recorded`. Returns true if the caller must insert a barrier before it.
    bool track_command(const RecordedCommand& recorded);

    void track_barrier();
    void track_upload();
    void track_background_upload(const Image& image) { uploading_images_.insert(image.layout.address); }
    void track_drain();

private:
    /// Masks with one bit per `ResourceAccess::Path`.
    struct PathMasks {
        unsigned accessed = 0, written = 0;
    };

    /// Checks `access` against everything except `draw_reads_`.
    bool has_hazard(const ResourceAccess& access) const;
    void record_access(const ResourceAccess& access);

    // The resources that draws and dispatches have read since they last drained.
    std::unordered_set<Address> draw_reads_, dispatch_reads_;
    std::unordered_set<Address> earlier_draw_reads_;  // Those of the draws before the last clear or resolve.
    // All other accesses since the caches were last invalidated.
    std::unordered_map<Address, PathMasks> other_accesses_;
    std::unordered_set<Address> uploading_images_;  // Images that may have a background upload in progress.
    bool is_conditional_ = false;
};

}  // namespace trilife
