#pragma once

#include "model/common/sockets.h"
#include "model/rop/change_detector.h"
#include "model/rop/pixel_cache.h"
#include "model/rop/rop_draw_state.h"
#include "model/rop/surface_pass.h"

namespace trilife {

/// A group of raster operation units. It performs depth and stencil tests, blending, clears and resolves for
/// the pixels that `RopMap` assigns to `index`.
///
/// Each request is admitted to a lookahead window, where it is split into pixel cache accesses whose misses
/// overlap. The accesses then execute strictly in order. Depth and color each have their own stage, and the
/// two stages run concurrently.
class Rop : public Unit {
public:
    Input<RopRequest> requests;
    Output<RopReply> replies{"replies"};
    Input<RopCommand> commands;
    Output<RopDone> done{"done"};
    MemoryOutput memory{"memory"};

    /// Notifies listeners of each executed request and of the cycle in which the stages finish it.
    Tap<const RopRequest&, Cycle> request_done;

    Rop(const sc_core::sc_module_name& name, Stepper& stepper, const RopConfig& config, int index);

protected:
    void step() override;

private:
    struct PendingRequest {
        Cycle arrival_cycle = 0;
        RopRequest request;
        Ref<const RopDrawState> draw_state;
        const RopDrawState::DepthPath* depth_path =
            nullptr;                     // Null unless the request tests depth or stencil.
        const Lanes* outputs = nullptr;  // Shader outputs of the request's warp.
        int output_row_count = 0;
        int remaining_access_count = 0;  // Number of accesses that have not executed yet.
    };
    struct PendingReply {
        Cycle cycle = 0;
        RopReply reply;
    };

    /// Depth test results accumulated for the oldest request.
    struct DepthTestSummary {
        WarpSampleMask passed;  // Samples that passed the late-Z test.
        DepthRange range;
        int scanned_sample_count = 0;  // Number of the tile's samples that have been scanned for `range`.
        bool is_range_valid = true;
        std::pair<const Triangle*, Address> last_written_block;  // For `late_multisample_rate`.
    };

    bool try_reserve_accesses();
    bool try_prepare_access(const RopAccess& access, const Throughput& stage);
    /// Returns the data of the oldest access, and saves it if unchanged values are not written back.
    std::uint8_t* begin_access();
    void finish_access(ByteMask written_byte_mask, Throughput& stage, std::int64_t ticks);

    void fill_window();
    void execute_work();
    void reply_to_command_fences();
    void admit_request(PendingRequest& entry);
    const Ref<const RopDrawState>& get_or_create_draw_state(const Draw& draw);
    bool try_execute_requests();
    void switch_draw(const RopDrawState& draw_state);
    void prefetch_requests() const;
    static void prefetch_outputs(const PendingRequest& entry);
    void test_depth(PendingRequest& entry, const RopAccess& access);
    bool record_late_block_write(const PendingRequest& entry, const RopAccess& access);
    void write_color(const PendingRequest& entry, const RopAccess& access);
    void update_depth_range(const PendingRequest& entry, int end_sample);
    RopReply& add_reply(const RopRequest& request, Cycle done_cycle);
    void enqueue_reply(const PendingRequest& entry);

    bool try_complete_command();
    bool try_complete_pass();
    void issue_pass_accesses();

    const RopConfig& config_;
    const int index_;
    const int window_size_;
    const Cycle hit_latency_;
    PixelCache cache_;
    ChangeDetector change_detector_;
    bool is_detecting_changes_ = false;  // True if `change_detector_` has the old data of the oldest access.
    Throughput depth_stage_{rop_ticks_per_cycle}, color_stage_{rop_ticks_per_cycle};
    Cycle depth_done_cycle_ = 0, all_stages_done_cycle_ = 0;
    // Color stage occupancy: entry 0 for unblended writes, and entry 1 for blending.
    std::array<std::int64_t, 2> color_ticks_{};
    std::int64_t pass_ticks_ = 0;

    Fifo<PendingRequest> pending_requests_;
    // Number of leading entries of `pending_requests_` that are in the window. The others are still in the
    // link's queue.
    int admitted_count_ = 0;
    Fifo<RopAccess> accesses_;
    std::size_t reserved_access_count_ = 0;
    std::uint64_t last_draw_number_ = 0, newest_draw_number_ = 0;  // Of the accesses that have executed.
    DepthTestSummary depth_summary_;
    Fifo<PendingReply> pending_replies_;
    std::array<Ref<const RopDrawState>, 8> draw_states_;
    Pool<RopDrawState>& draw_state_pool_ = get_context().get_shared<Pool<RopDrawState>>();

    bool is_executing_command_ = false;
    std::uint32_t completed_command_count_ = 0;
    // The fences that wait for the commands before their draw, at most one per GPC. They do not block other
    // requests.
    std::vector<RopRequest> command_fences_;
    std::optional<SurfacePass> pass_;
    bool has_issued_fast_clear_ = false;

    Counter requests_{"request_count", "requests",
                      "Number of depth test, shaded quad and fence requests from the GPCs"};
    Counter draw_switches_{"draw_switches", "draws", "Number of draws that accessed the pixel cache"};
    Counter depth_tested_{"depth_tested", "samples",
                          "Number of samples that underwent the depth and stencil tests"};
    Counter depth_passed_{"depth_passed", "samples",
                          "Number of samples that passed the depth and stencil tests"};
    Counter color_written_{"color_written", "samples",
                           "Number of color samples written, counted once per target"};
    Counter color_blended_{"color_blended", "samples",
                           "Number of color samples written with blending enabled"};
    Counter unchanged_bytes_{"unchanged_bytes", "bytes",
                             "Written bytes that need no write-back, because their values are unchanged"};
    Counter cleared_{"cleared", "samples", "Number of samples cleared by data writes, excluding fast clears"};
    Counter resolved_{"resolved", "pixels", "Number of pixels written by resolves"};
    Probe draw_probe_{"draw", 32};
    Probe window_occupancy_probe_{"window", 11};
};

}  // namespace trilife
