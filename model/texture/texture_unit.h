#pragma once

#include "model/cache/tag_cache.h"
#include "model/common/sockets.h"
#include "model/functional/sampler/sampler.h"
#include "model/texture/texture_config.h"
#include "model/texture/texture_request.h"

namespace trilife {

/// An SM's texture pipeline: address generation, tag lookup, a FIFO that hides miss latency, and filtering.
/// Replies are sent in request order.
class TextureUnit : public Unit {
    TagCache cache_;

public:
    Input<Ref<TextureRequest>> requests;
    Output<Ref<TextureRequest>> replies{"replies"};
    MemoryOutput& memory = cache_.memory;

    TextureUnit(const sc_core::sc_module_name& name, Stepper& stepper, const TextureConfig& config);

protected:
    void step() override;

private:
    /// A texture instruction in one of the pipeline stages.
    struct PipelineEntry {
        Ref<TextureRequest> request;
        Cycle arrival_cycle = 0;
        TagCache::CompletionToken texel_token;  ///< Completes when filtering can start.
        /// Before filtering, the earliest cycle in which the last lookup returns data; afterwards, the cycle
        /// in which the reply is ready.
        Cycle done_cycle = 0;
    };

    void evaluate_request(TextureRequest& request);
    void look_up_tags();
    Cycle reserve_lookup_stages(const TextureRequest& request);
    bool try_look_up_reads(PipelineEntry& entry);
    void filter_texels();
    void send_replies();

    const TextureConfig& config_;
    TextureSampler sampler_;
    const Cycle hit_latency_;
    Throughput address_throughput_, gradient_throughput_, replay_throughput_, tag_throughput_,
        miss_throughput_, bank_throughput_, filter_throughput_;
    Fifo<PipelineEntry> address_queue_, latency_fifo_, filter_queue_;
    Cycle next_lookup_cycle_ = 0;
    std::uint64_t requested_bytes_ = 0;  // The cache's fill bytes that `miss_throughput_` has accounted for.
    std::size_t next_read_index_ = 0;    // Index of the next read of the first entry in `address_queue_`.

    Counter instructions_{"instructions", "instructions", "Texture instructions, counted once per warp"};
    Counter taps_{"taps", "taps", "Taps: bilinear or nearest reads filtered, rounded up to full quads"};
    Counter filter_passes_{"filter_passes", "taps",
                           "Filter passes: taps, counted once for each pass over a wide texel"};
    Counter sectors_{"sectors", "sectors", "Sectors read from the cache's data banks"};
    Counter conflicts_{"bank_conflicts", "accesses",
                       "Additional accesses by a quad because of tag and data bank conflicts"};
    Counter latency_{"latency_cycles", "cycles",
                     "Latency from arrival to reply, summed over all instructions"};
    Probe fifo_level_{"fifo_level", 13};
};

}  // namespace trilife
