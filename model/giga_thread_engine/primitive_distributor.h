#pragma once

#include "model/cache/tag_cache.h"
#include "model/common/sockets.h"
#include "model/functional/geometry/batch_builder.h"
#include "model/giga_thread_engine/distributor_config.h"

namespace trilife {

/// The graphics part of the Giga Thread Engine. It reads indices through the primitive cache and dispatches
/// batches to the SMs in strict round-robin order, which the work crossbar later uses to restore API order.
///
/// Tessellated draws reach the work crossbar in the task distributor's order instead. Before it changes
/// between tessellated and other draws, the distributor therefore waits until the crossbar has received all
/// earlier batches.
class PrimitiveDistributor : public Unit {
    TagCache cache_;

public:
    Input<DrawRef> draws;
    ModuleArray<Output<Ref<Batch>>> batches;
    /// Both carry the sequence number of the last draw before such a change.
    Output<std::uint64_t> drain_requests{"drain_requests"};
    Input<std::uint64_t> drain_replies{"drain_replies", {1, 1}};
    MemoryOutput& memory = cache_.memory;

    PrimitiveDistributor(const sc_core::sc_module_name& name, Stepper& stepper,
                         const DistributorConfig& config, int sm_count);

    /// Returns the number of earlier draws plus the fraction of the newest draw that has been split into
    /// batches.
    double get_draw_progress() const { return draw_progress_; }

protected:
    void step() override;

private:
    struct IndexFetch {
        Ref<Batch> batch;
        Address next_address = 0, end_address = 0;  // Range of index bytes that have not been requested yet.
        TagCache::CompletionToken token;
    };

    struct Rotation {
        std::uint64_t sequence_number = 0;
        int sm_index = 0;
        bool is_tessellated = false;
    };

    void before_end_of_elaboration() override;
    bool try_build_batch();
    bool try_fetch_indices();
    bool try_switch_rotation();
    bool try_dispatch_batch();

    const DistributorConfig& config_;
    Pool<Batch>& batch_pool_ = get_context().get_shared<Pool<Batch>>();
    BatchBuilder builder_;
    Throughput primitive_rate_, vertex_rate_;
    DrawRef draw_;  // Draw that is being split into batches.
    Fifo<IndexFetch> fetches_;
    // The next batch of the current kind of draw, and that of the other kind.
    Rotation rotation_, other_rotation_{.is_tessellated = true};
    std::uint64_t last_draw_number_ = 0;
    bool is_draining_ = false;
    double draw_progress_ = 0;

    Counter triangles_{"triangles", "triangles", "Number of triangles submitted, before clipping and culling",
                       Counter::Rank::Headline};
    Counter lines_and_points_{"lines_and_points", "primitives",
                              "Number of lines and points submitted, before clipping"};
    Counter patches_{"patches", "patches", "Number of patches submitted"};
    Counter drains_{
        "tessellation_switches", "switches",
        "Number of changes between tessellated and other draws, each of which drains the geometry stages"};
    Counter dispatched_batches_{"batches", "batches", "Number of batches dispatched to the SMs"};
    Probe draw_probe_{"draw", 32};
    Probe sm_probe_{"next_sm", 12};
};

}  // namespace trilife
