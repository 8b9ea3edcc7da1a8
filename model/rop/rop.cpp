#include "model/rop/rop.h"

namespace trilife {
namespace {

constexpr int reply_header_bytes = 8;  // Includes a sample count or two low-precision depth bounds.
constexpr std::ptrdiff_t prefetch_distance = 3;

void prefetch_payload(const RopRequest& request) {
    if (request.warp)
        prefetch(request.warp.get(), sizeof(PixelWarp));
    else
        prefetch(request.triangle.get(), sizeof(Triangle));
}

}  // namespace

Rop::Rop(const sc_core::sc_module_name& name, Stepper& stepper, const RopConfig& config, int index)
    : Unit(name, stepper),
      requests("requests", config.requests),
      commands("commands", config.commands),
      config_(config),
      index_(index),
      window_size_(config.window),
      hit_latency_(config.cache.compute_hit_latency()),
      cache_("cache", config, memory) {
    requests.divert([this](Cycle arrival_cycle, RopRequest&& request) {
        if (std::ssize(pending_requests_) == admitted_count_ && admitted_count_ < window_size_)
            schedule_wake_up(arrival_cycle);
        pending_requests_.emplace(arrival_cycle, std::move(request));
    });
    const auto make_cycle_getter = [](const std::int64_t& ticks) {
        return [&ticks] { return static_cast<double>(ticks) / rop_ticks_per_cycle; };
    };
    get_resources().add_stage(
        "depth_test",
        {&config.depth_rate, &config.depth_only_rate, &config.depth_width, &config.late_multisample_rate},
        depth_stage_);
    get_resources().add_stage("color_write", {&config.color_rate, &config.color_width},
                              make_cycle_getter(color_ticks_[0]));
    get_resources().add_stage(
        "blending",
        {&config.blend_rate, &config.fp16_blend_rate, &config.fp32_blend_rate, &config.color_width},
        make_cycle_getter(color_ticks_[1]));
    get_resources().add_stage("clear_and_resolve", {&config.clear_width}, make_cycle_getter(pass_ticks_));
    get_resources().add_stage("rop_draw_switch", {&config.draw_switch_cycles}, [this] {
        return static_cast<double>(draw_switches_.value()) * config_.draw_switch_cycles;
    });
    get_resources().add_buffer("rop_window", {&config.window},
                               [this] { return admitted_count_ == window_size_; });
}

void Rop::step() {
    cache_.process_responses();
    execute_work();
    cache_.clean_lines();
}

void Rop::execute_work() {
    while (try_complete_command()) {
    }
    do {
        reply_to_command_fences();
        while (!pending_replies_.empty() && reached(pending_replies_.front().cycle) && replies.ready()) {
            replies.send(pending_replies_.front().reply, 0);
            pending_replies_.pop_front();
        }
        if (is_executing_command_) return;
        fill_window();
    } while (try_execute_requests());
    if (admitted_count_ == 0 && commands.peek()) schedule_wake_up(now());
}

bool Rop::try_reserve_accesses() {
    for (; reserved_access_count_ < accesses_.size(); ++reserved_access_count_) {
        RopAccess& access = accesses_[reserved_access_count_];
        if (!cache_.try_reserve_access(access.line, access.target->usage)) return false;
    }
    return true;
}

/// Completes any pending write-through. Returns true if `access` is reserved, its data is ready and `stage`
/// can accept it.
bool Rop::try_prepare_access(const RopAccess& access, const Throughput& stage) {
    return cache_.try_write_through() && reserved_access_count_ > 0 &&
           (!access.is_first_in_stage || reached(stage.get_next_free_cycle())) &&
           cache_.poll_access_ready(access.line);
}

std::uint8_t* Rop::begin_access() {
    const RopAccess& access = accesses_.front();
    std::uint8_t* const data = cache_.get_access_data(access.line);
    is_detecting_changes_ = config_.skip_unchanged && access.target->usage.needs_read;
    if (is_detecting_changes_) change_detector_.save_data(data);
    return data;
}

void Rop::finish_access(ByteMask written_byte_mask, Throughput& stage, std::int64_t ticks) {
    const RopAccess& access = accesses_.front();
    std::uint8_t written_planes = access.target->usage.written_planes;
    if (std::exchange(is_detecting_changes_, false)) {
        const unsigned byte_count = written_byte_mask.count_set_bytes();
        written_planes &=
            change_detector_.remove_unchanged(cache_.get_access_data(access.line), written_byte_mask);
        unchanged_bytes_ += byte_count - written_byte_mask.count_set_bytes();
    }
    const Cycle end_cycle = stage.reserve_cycles(now(), ticks);
    if (&stage == &depth_stage_) depth_done_cycle_ = end_cycle;
    all_stages_done_cycle_ = std::max(all_stages_done_cycle_, end_cycle);
    busy_until(end_cycle);
    cache_.release_access(access.line, written_byte_mask, written_planes);
    accesses_.pop_front();
    if (--reserved_access_count_ > 2) cache_.prefetch_line(accesses_[2].line);
}

/// Admits requests to the window, and reserves cache lines for their accesses.
void Rop::fill_window() {
    cache_.try_write_through();
    while (try_reserve_accesses() && admitted_count_ < window_size_ &&
           admitted_count_ < std::ssize(pending_requests_) &&
           reached(pending_requests_[admitted_count_].arrival_cycle)) {
        if (admitted_count_ + 2 < std::ssize(pending_requests_))
            prefetch_payload(pending_requests_[admitted_count_ + 2].request);
        admit_request(pending_requests_[admitted_count_++]);
        requests.release_credit();
    }
}

void Rop::reply_to_command_fences() {
    std::erase_if(command_fences_, [&](const RopRequest& fence) {
        const std::uint32_t command_count = fence.triangle->get_draw().preceding_rop_command_count;
        if (static_cast<std::int32_t>(command_count - completed_command_count_) > 0) return false;
        add_reply(fence, now());
        return true;
    });
}

const Ref<const RopDrawState>& Rop::get_or_create_draw_state(const Draw& draw) {
    Ref<const RopDrawState>& draw_state = draw_states_[draw.sequence_number % draw_states_.size()];
    if (!draw_state || draw_state->draw_number != draw.sequence_number)
        draw_state = RopDrawState::create_for_draw(draw, config_, draw_state_pool_);
    return draw_state;
}

void Rop::admit_request(PendingRequest& entry) {
    const RopRequest& request = entry.request;
    const std::size_t old_access_count = accesses_.size();
    if (request.kind == RopRequest::Kind::TestDepth) {
        entry.draw_state = get_or_create_draw_state(request.triangle->get_draw());
        entry.depth_path = entry.draw_state->get_depth_path(request.is_accepted);
        if (entry.depth_path)
            entry.depth_path->target.split_tile_into_accesses(request.x, request.y, request.triangle->layer,
                                                              request.coverage, accesses_);
    } else if (request.kind == RopRequest::Kind::Shaded) {
        entry.draw_state = get_or_create_draw_state(*request.warp->draw);
        entry.outputs = request.warp->outputs.data();
        entry.output_row_count = static_cast<int>(request.warp->outputs.size());
        if (admitted_count_ <= prefetch_distance) prefetch_outputs(entry);
        if (entry.draw_state->is_late_z)
            entry.depth_path = entry.draw_state->get_depth_path(std::ranges::all_of(
                std::span(request.warp->quads.data() + request.first_quad, request.quad_count),
                &Quad::is_accepted));
        if (entry.depth_path) entry.depth_path->target.split_quads_into_accesses(request, accesses_);
        for (const RopTarget& color_target : entry.draw_state->color_targets)
            color_target.split_quads_into_accesses(request, accesses_);
    }
    entry.remaining_access_count = static_cast<int>(accesses_.size() - old_access_count);
    ++requests_;
    window_occupancy_probe_.add(now(), 1);
}

// Executes admitted requests in order. Returns true if it completed at least one access or request.
bool Rop::try_execute_requests() {
    bool made_progress = false;
    while (admitted_count_ > 0 && std::ssize(pending_replies_) < window_size_) {
        PendingRequest& entry = pending_requests_.front();
        for (; entry.remaining_access_count > 0; --entry.remaining_access_count, made_progress = true) {
            const RopAccess& access = accesses_.front();
            const bool is_depth_access = access.target->role == RopTarget::Role::Depth;
            if (!try_prepare_access(access, is_depth_access ? depth_stage_ : color_stage_))
                return made_progress;
            if (entry.draw_state->draw_number != last_draw_number_) switch_draw(*entry.draw_state);
            if (is_depth_access)
                test_depth(entry, access);
            else
                write_color(entry, access);
        }
        if (entry.request.kind == RopRequest::Kind::Fence && entry.request.triangle)
            command_fences_.push_back(entry.request);
        else if (entry.request.kind != RopRequest::Kind::Shaded || entry.draw_state->is_late_z)
            enqueue_reply(entry);
        request_done(entry.request, all_stages_done_cycle_);
        pending_requests_.pop_front();
        --admitted_count_;
        prefetch_requests();
        window_occupancy_probe_.add(now(), -1);
        made_progress = true;
    }
    return made_progress;
}

// With early Z, the depth tests of later draws alternate with the colors of earlier ones, and only a draw's
// first access counts.
void Rop::switch_draw(const RopDrawState& draw_state) {
    last_draw_number_ = draw_state.draw_number;
    draw_probe_.set(now(), draw_state.ordinal);
    if (last_draw_number_ <= newest_draw_number_) return;
    newest_draw_number_ = last_draw_number_;
    ++draw_switches_;
    if (config_.draw_switch_cycles == 0) return;
    color_stage_.reserve_cycles(now(),
                                static_cast<std::int64_t>(config_.draw_switch_cycles * rop_ticks_per_cycle));
    cache_.occupy_write_port(static_cast<std::int64_t>(config_.draw_switch_cycles * config_.memory_width));
}

void Rop::prefetch_requests() const {
    if (std::ssize(pending_requests_) > 2 * prefetch_distance)
        prefetch(&pending_requests_[2 * prefetch_distance], sizeof(PendingRequest));
    if (admitted_count_ >= prefetch_distance) prefetch_outputs(pending_requests_[prefetch_distance - 1]);
}

void Rop::prefetch_outputs(const PendingRequest& entry) {
    const RopRequest& request = entry.request;
    prefetch_payload(request);
    if (!entry.outputs) return;
    const std::size_t first_lane = std::size_t{request.first_quad} * quad_size;
    const std::size_t last_lane = first_lane + std::size_t{request.quad_count} * quad_size - 1;
    for (const Lanes& row : std::span(entry.outputs, entry.output_row_count)) {
        prefetch(&row.bits[first_lane]);
        prefetch(&row.bits[last_lane]);
    }
}

void Rop::test_depth(PendingRequest& entry, const RopAccess& access) {
    const RopDrawState& draw_state = *entry.draw_state;
    const RopTarget& target = *access.target;
    RopRequest& request = entry.request;
    const bool is_early_z = request.kind == RopRequest::Kind::TestDepth;
    const SampleMask covered_samples = access.line.samples;
    const DepthStencilTest& test = entry.depth_path->test;
    std::uint8_t* const data = begin_access();
    DepthTestResult result = is_early_z
                                 ? PixelOperations::test_early(test, *request.triangle, request.x, request.y,
                                                               access.get_run(), data, request.coverage)
                                 : draw_state.operations.test_late(test, *request.warp, access.get_run(),
                                                                   data, depth_summary_.passed);
    // Without a read, the test cannot tell which stencil values have changed.
    if (!target.usage.needs_read && test.state.stencil) result.written = result.passed;
    if (config_.depth_merge_bytes && is_early_z && result.written && cache_.is_line_dirty(access.line))
        cache_.occupy_write_port(config_.depth_merge_bytes);
    depth_tested_ += std::popcount(covered_samples);
    depth_passed_ += std::popcount(result.passed);
    std::int64_t ticks = target.compute_ticks(covered_samples);
    if (draw_state.late_block_ticks && result.written && record_late_block_write(entry, access))
        ticks = std::max(ticks, draw_state.late_block_ticks);
    finish_access(
        samples_to_byte_mask(result.written, target.usage.element_shift, entry.depth_path->byte_mask),
        depth_stage_, ticks);
    // The range is updated now because, with the cache disabled, the line is about to be evicted. Late Z
    // skips this, because a later access of the request may modify the same line.
    if (is_early_z) update_depth_range(entry, access.first_tile_sample + target.samples_per_access);
}

// Returns true if `access` is the first write of its triangle to its block, and Z-cull has not accepted it.
bool Rop::record_late_block_write(const PendingRequest& entry, const RopAccess& access) {
    const int warp_sample = access.first_warp_sample + std::countr_zero(access.line.samples);
    const Quad& quad = entry.request.warp->quads[warp_sample / (quad_size * entry.draw_state->sample_count)];
    const std::pair<const Triangle*, Address> block{quad.triangle.get(), access.line.address};
    return !quad.is_accepted && std::exchange(depth_summary_.last_written_block, block) != block;
}

void Rop::write_color(const PendingRequest& entry, const RopAccess& access) {
    const PixelOperations::ColorOutput& output =
        entry.draw_state->operations.color_outputs[access.target->color_index];
    SampleRun run = access.get_run();
    if (entry.depth_path) run.samples &= depth_summary_.passed.get_bits(run.first_warp_sample);

    ByteMask written;
    if (run.samples) written = PixelOperations::write_color(output, entry.outputs, run, begin_access());
    const int sample_count = std::popcount(run.samples);
    color_written_ += sample_count;
    if (output.write.blend.enabled) color_blended_ += sample_count;
    std::int64_t ticks = access.target->compute_ticks(run.samples);
    // A pair of quads that the warp packer has split counts once, with its first quad.
    if (access.target->has_quad_pairs && run.samples &&
        run.first_warp_sample + std::countr_zero(run.samples) < quad_size &&
        entry.request.warp->quads.front().completes_pair)
        ticks -= access.target->ticks_per_group;
    color_ticks_[output.write.blend.enabled] += ticks;
    finish_access(written, color_stage_, ticks);
}

// Extends the depth range by the tile's samples up to `end_sample`. If one of them is not cached, the range
// becomes invalid.
void Rop::update_depth_range(const PendingRequest& entry, int end_sample) {
    const RopTarget& target = entry.depth_path->target;
    const Surface& surface = target.surface;
    if (!is_depth(surface.format)) depth_summary_.is_range_valid = false;
    if (!depth_summary_.is_range_valid || depth_summary_.scanned_sample_count >= end_sample) return;
    const int x = entry.request.x, y = entry.request.y;
    const Address tile_address = surface.get_pixel_address(x, y);
    const TileCoverage surface_coverage =
        compute_area_coverage({0, 0, surface.width, surface.height}, x, y, surface.samples);
    for (int& first_sample = depth_summary_.scanned_sample_count;
         first_sample < end_sample && depth_summary_.is_range_valid;
         first_sample += target.samples_per_access) {
        const SampleMask samples = target.get_access_mask(surface_coverage, first_sample);
        if (!samples) continue;
        const int element_shift = target.usage.element_shift;
        if (const std::uint8_t* depth_data = cache_.find_cached_data(
                tile_address + (first_sample << element_shift), std::bit_width(samples) << element_shift,
                surface.format == Format::D24S8))
            depth_summary_.range.add_samples(surface.format, depth_data, samples);
        else
            depth_summary_.is_range_valid = false;
    }
}

RopReply& Rop::add_reply(const RopRequest& request, Cycle done_cycle) {
    RopReply& reply = pending_replies_.emplace(std::max(done_cycle, now()) + hit_latency_).reply;
    reply.kind = request.kind;
    reply.destination = request.source;
    reply.bytes = reply_header_bytes;
    reply.x = request.x;
    reply.y = request.y;
    reply.tag = request.tag;
    return reply;
}

void Rop::enqueue_reply(const PendingRequest& entry) {
    const RopRequest& request = entry.request;
    RopReply& reply = add_reply(
        request, request.kind == RopRequest::Kind::Fence ? all_stages_done_cycle_ : depth_done_cycle_);
    if (request.kind == RopRequest::Kind::Fence) return;
    const RopDrawState& draw_state = *entry.draw_state;
    if (request.kind == RopRequest::Kind::TestDepth) {
        reply.coverage = request.coverage;
        reply.samples_passed = request.coverage.count_samples(draw_state.sample_count);
        reply.bytes += tile_pixels * draw_state.sample_count / 8;
    } else if (entry.depth_path) {
        reply.samples_passed = depth_summary_.passed.count_samples();
    } else {
        for (int q = request.first_quad; q < request.first_quad + request.quad_count; ++q)
            reply.samples_passed += std::popcount(request.warp->quads[q].coverage);
    }
    if (!entry.depth_path) return;
    update_depth_range(entry, tile_pixels * draw_state.sample_count);
    if (depth_summary_.is_range_valid)
        std::tie(reply.min_depth, reply.max_depth) =
            depth_summary_.range.compute_bounds(entry.depth_path->target.surface.format);
    depth_summary_ = {};
}

// Advances the oldest command. Returns true if it has completed.
bool Rop::try_complete_command() {
    if (admitted_count_ > 0) return false;
    const RopCommand* command = commands.peek();
    if (!command) return false;
    if (!std::exchange(is_executing_command_, true) && command->kind != RopCommand::Kind::Flush)
        pass_.emplace(*command, config_, index_);
    if (!(pass_ ? try_complete_pass() : cache_.try_flush()) || !reached(all_stages_done_cycle_) ||
        !done.ready())
        return false;
    done.send({});
    log_debug("finish a {}", !pass_                                     ? "flush"
                             : command->kind == RopCommand::Kind::Clear ? "clear"
                                                                        : "resolve");
    commands.pop();
    ++completed_command_count_;
    pass_.reset();
    is_executing_command_ = has_issued_fast_clear_ = false;
    return true;
}

bool Rop::try_complete_pass() {
    for (issue_pass_accesses(); !accesses_.empty() && try_prepare_access(accesses_.front(), color_stage_);
         issue_pass_accesses()) {
        const RopAccess& access = accesses_.front();
        const SampleMask samples = access.line.samples;
        if (access.target->role == RopTarget::Role::Store)
            (commands.peek()->kind == RopCommand::Kind::Clear ? cleared_ : resolved_) +=
                std::popcount(samples);
        const std::int64_t ticks = access.target->compute_ticks(samples);
        pass_ticks_ += ticks;
        finish_access(pass_->apply_access(access, cache_.get_access_data(access.line)), color_stage_, ticks);
    }
    return accesses_.empty() && pass_->is_finished() && cache_.try_write_through() &&
           (!has_issued_fast_clear_ || cache_.poll_writes_complete());
}

void Rop::issue_pass_accesses() {
    cache_.try_write_through();
    while (try_reserve_accesses() && std::ssize(accesses_) < window_size_ && !pass_->is_finished()) {
        if (pass_->can_fast_clear_region()) {
            if (!reached(color_stage_.get_next_free_cycle()) ||
                !cache_.try_fast_clear(pass_->get_region_address(), pass_->get_region_bytes(),
                                       pass_->get_clear_element(), pass_->get_usage()))
                return;
            busy_until(color_stage_.reserve_cycles(now(), static_cast<std::int64_t>(rop_ticks_per_cycle)));
            has_issued_fast_clear_ = true;
        } else {
            pass_->split_region_into_accesses(accesses_);
        }
        pass_->advance_region();
    }
}

}  // namespace trilife
