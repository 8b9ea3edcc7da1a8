#include "model/pre_rop/pre_rop.h"

namespace trilife {

PreRop::PreRop(const sc_core::sc_module_name& name, Stepper& stepper, const PreRopConfig& config,
               const ScreenMap& screen, int gpc_index, int sm_count, int rop_count)
    : Unit(name, stepper),
      tiles("tiles", config.tiles),
      warps("warps_to_sm", sm_count),
      shaded("shaded", sm_count, config.shaded),
      replies("replies", config.replies),
      rop_port_(requests, gpc_index, rop_count),
      reorder_buffers_(sm_count),
      draw_tracker_(*this, rop_port_, retired, counters_),
      early_z_queue_(*this, config.early_z_tiles, tiles, rop_port_, draw_tracker_, counters_),
      dispatcher_(*this, config, screen, warps, reorder_buffers_, draw_tracker_, counters_),
      exporter_(*this, config, shaded, reorder_buffers_, rop_port_, draw_tracker_) {
    for (int sm = 0; sm < sm_count; ++sm) {
        get_resources().add_stage("pixel_export", {&config.sm_width}, exporter_.get_sm_bandwidth(sm));
        get_resources().add_buffer("pixel_reorder", {&config.warps}, [this, sm] {
            return dispatcher_.is_reorder_buffer_full(sm) && !warps[sm].is_waiting() &&
                   !requests.is_waiting();
        });
    }
    get_resources().add_stage("shared_pixel_export", {&config.export_width},
                              exporter_.get_shared_bandwidth());
    get_resources().add_stage("pre_rop", {&config.rate}, exporter_.get_pixel_throughput());
    get_resources().add_buffer("early_z_round_trip", {&config.early_z_tiles},
                               [this] { return early_z_queue_.is_latency_bound(); });
}

void PreRop::step() {
    receive_replies();
    exporter_.receive_shaded_warps();
    // Later stages run first, so that they free buffer entries and older work has priority on the crossbar.
    do {
        exporter_.export_warps();
        draw_tracker_.fence_and_retire_draws();
        early_z_queue_.accept_tiles();
    } while (dispatcher_.try_pack_tiles(early_z_queue_));
    dispatcher_.launch_warps();
}

void PreRop::receive_replies() {
    for (; const RopReply* reply = replies.peek(); replies.discard_packet()) {
        const bool is_early_z = reply->kind == RopRequest::Kind::TestDepth;
        const std::uint64_t draw_number = is_early_z ? early_z_queue_.apply_test_result(*reply)
                                                     : draw_tracker_.tag_to_draw_number(reply->tag);
        DrawProgress& progress = draw_tracker_.get_progress(draw_number);
        if (!is_early_z) --progress.pending_reply_count;
        progress.samples_passed += reply->samples_passed;
        // Z-cull stays conservative without an update, so the update is dropped if the link is full.
        if ((reply->min_depth > 0 || reply->max_depth < 1) && depth_bounds.ready())
            depth_bounds.send({draw_number, reply->x, reply->y, reply->min_depth, reply->max_depth}, 0);
    }
}

std::string PreRop::describe_pending_responses() const {
    std::string description = exporter_.describe_wait();
    if (description.empty()) description = early_z_queue_.describe_wait();
    return description.empty() ? draw_tracker_.describe_wait() : description;
}

}  // namespace trilife
