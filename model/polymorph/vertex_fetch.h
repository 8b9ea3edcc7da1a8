#pragma once

#include "model/cache/tag_cache.h"
#include "model/common/sockets.h"
#include "model/functional/packets/geometry.h"
#include "model/polymorph/polymorph_config.h"

namespace trilife {

/// Reads a batch's attributes through the vertex cache and launches its vertex warp.
class VertexFetch : public Unit {
    TagCache cache_;

public:
    Input<Ref<Batch>> batches;
    Output<Ref<WarpTask>> warps{"warps"};
    /// Sends every batch, in order, to the viewport transform. Each credit reserves space for one warp's
    /// outputs.
    Output<Ref<Batch>> launched{"launched"};
    MemoryOutput& memory = cache_.memory;

    VertexFetch(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config);

protected:
    void step() override;

private:
    struct LineRead {
        Address line_address;
        SectorMask sectors;
    };
    struct BatchFetch {
        Ref<Batch> batch;
        TagCache::CompletionToken token;
    };

    bool try_accept_batch();
    void collect_line_reads(const Batch& batch, const VertexAttribute& attribute);
    bool try_issue_reads();
    bool try_launch_warp();

    const PolymorphConfig& config_;
    Throughput rate_;
    Fifo<BatchFetch> fetches_;
    std::vector<LineRead> line_reads_;  // Cache line reads of the newest batch.
    std::size_t issued_read_count_ = 0;

    Counter vertices_{"vertex_invocations", "vertices", "Number of vertex shader invocations",
                      Counter::Rank::Headline};
    Counter attributes_{"attributes", "attributes",
                        "Number of vertex attributes fetched and converted, each with up to four components"};
    Probe draw_probe_{"draw", 32};
};

}  // namespace trilife
