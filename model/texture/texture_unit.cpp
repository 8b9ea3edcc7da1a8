#include "model/texture/texture_unit.h"

#include "base/prefetch.h"

namespace trilife {
namespace {

/// Returns the texel width at the filter input, where blocks are already decompressed and a multisampled
/// pixel supplies one sample.
int get_filter_input_bits(Format format) {
    if (is_block_compressed(format)) return get_format_info(format).codec == BlockCodec::Bc6h ? 64 : 32;
    return 8 * std::clamp<int>(get_format_info(format).bytes, 1, is_depth(format) ? 4 : 16);
}

/// Returns the number of times that the texels of `request` are read and filtered to output all its channels.
int count_channel_passes(const TextureConfig& config, const TextureRequest& request) {
    const Format format = request.footprint.format;
    const TextureOp::Kind kind = request.operands.op.kind;
    const int texel_bits = get_filter_input_bits(format);
    if (texel_bits <= config.channel_bits || kind == TextureOp::Kind::Gather ||
        kind == TextureOp::Kind::Fetch)
        return 1;
    const int channel_count = get_format_info(format).channel_count;
    const int result_count = 4 - static_cast<int>(std::ranges::count(request.operands.result, nullptr));
    return divide_round_up(std::clamp(result_count, 1, channel_count) * texel_bits / channel_count,
                           config.channel_bits());
}

/// Returns the number of threads in the quads whose threads have different gradients.
int count_divergent_gradients(const TextureOperands& operands) {
    LaneMask divergent_lanes = 0;
    for (const auto* gradient : {&operands.dx, &operands.dy})
        for (const Lanes* component : *gradient)
            for (int lane = 0; component && lane < warp_size; ++lane) {
                const int neighbor = lane - lane % quad_size + (lane + 1) % quad_size;
                divergent_lanes |= (operands.lanes >> neighbor &
                                    LaneMask{component->bits[lane] != component->bits[neighbor]})
                                   << lane;
            }
    return count_quad_threads(divergent_lanes & operands.lanes);
}

void prefetch_footprint(const TextureRequest& request) {
    prefetch(&request);
    prefetch(&request.footprint.format);
}

}  // namespace

TextureUnit::TextureUnit(const sc_core::sc_module_name& name, Stepper& stepper, const TextureConfig& config)
    : Unit(name, stepper),
      cache_("cache", config.cache, Client::Texture),
      requests("requests", config.requests),
      config_(config),
      sampler_({cache_.get_array().get_line_bytes(), cache_.get_array().get_sector_bytes(),
                config.cache.enabled, static_cast<unsigned>(config.banks), config.fetch_quads}),
      hit_latency_(config.cache.compute_hit_latency()),
      address_throughput_(config.address_rate),
      gradient_throughput_(config.gradient_rate),
      replay_throughput_(config.address_rate),
      tag_throughput_(config.tag_rate),
      miss_throughput_(config.miss_rate),
      bank_throughput_(config.sector_rate),
      filter_throughput_(config.filter_rate) {
    requests.evaluator = [this](Ref<TextureRequest>& request) { evaluate_request(*request); };
    requests.divert([this](Cycle arrival_cycle, Ref<TextureRequest>&& request) {
        if (address_queue_.empty()) schedule_wake_up(arrival_cycle + config_.address_latency);
        prefetch_footprint(*request);
        address_queue_.push({.request = std::move(request), .arrival_cycle = arrival_cycle});
    });
    get_resources().add_stage("texture_filtering", {&config.filter_rate}, filter_throughput_);
    get_resources().add_stage("texture_addressing", {&config.address_rate}, address_throughput_);
    get_resources().add_stage("texture_gradients", {&config.gradient_rate}, gradient_throughput_);
    get_resources().add_stage("texture_bank_conflicts", {&config.banks}, replay_throughput_);
    get_resources().add_stage("texture_miss_requests", {&config.miss_rate}, miss_throughput_);
    get_resources().add_stage("texture_tags", {&config.tag_rate}, tag_throughput_);
    get_resources().add_stage("texture_cache_banks", {&config.sector_rate}, bank_throughput_);
    get_resources().add_buffer("texture_fifo", {&config.fifo_depth}, [this] {
        return std::ssize(latency_fifo_) + std::ssize(filter_queue_) >= config_.fifo_depth;
    });
}

void TextureUnit::evaluate_request(TextureRequest& request) {
    // The gradients are read first, because the results may overwrite them.
    const TextureOp::Kind kind = request.operands.op.kind;
    request.gradient_count =
        kind == TextureOp::Kind::Gradient
            ? count_quad_threads(request.operands.lanes) + count_divergent_gradients(request.operands)
            : 0;
    sampler_.execute_instruction(request.context->textures.at(request.operands.op.slot), request.operands,
                                 memory.get_memory_image(), request.footprint);
    // A query reads no texels, but its quads still occupy every stage.
    const Footprint& footprint = request.footprint;
    request.address_count = std::max(footprint.tap_count, footprint.thread_count) /
                            (kind == TextureOp::Kind::Fetch ? config_.fetch_quads() : 1);
    request.pass_count = request.address_count;
    request.replay_count = 0;
    if (footprint.tap_count == 0) return;
    const int channel_pass_count = count_channel_passes(config_, request);
    request.pass_count *=
        channel_pass_count * divide_round_up(get_filter_input_bits(footprint.format), config_.filter_bits());
    if (footprint.conflict_count)
        request.replay_count =
            channel_pass_count * (request.address_count + quad_size * footprint.conflict_count);
}

void TextureUnit::step() {
    // The order matters: a reply frees a FIFO entry, and with a hit latency of 0 a lookup feeds the filter in
    // the same cycle.
    send_replies();
    look_up_tags();
    filter_texels();
}

void TextureUnit::look_up_tags() {
    while (!address_queue_.empty()) {
        PipelineEntry& entry = address_queue_.front();
        if (!reached(std::max(entry.arrival_cycle + config_.address_latency, next_lookup_cycle_))) return;
        if (latency_fifo_.size() + filter_queue_.size() >= static_cast<std::size_t>(config_.fifo_depth))
            return mark_blocked();
        if (!try_look_up_reads(entry)) return;
        const Cycle lookup_end_cycle = reserve_lookup_stages(*entry.request);
        entry.done_cycle = lookup_end_cycle + hit_latency_;
        entry.texel_token.merge({.cycle = now() + hit_latency_});
        // Misses queue for the memory port while later instructions are looked up.
        if (const std::uint64_t miss_bytes = cache_.get_fill_bytes() - requested_bytes_) {
            const auto sector_count =
                static_cast<std::int64_t>(miss_bytes / cache_.get_array().get_sector_bytes());
            entry.texel_token.merge({.cycle = miss_throughput_.reserve_cycles(now(), sector_count)});
            requested_bytes_ += miss_bytes;
        }
        busy_until(lookup_end_cycle);
        latency_fifo_.push(address_queue_.pop());
        if (address_queue_.size() > 1) prefetch_footprint(*address_queue_[1].request);
        if (!address_queue_.empty()) prefetch(address_queue_.front().request->footprint.reads.data());
        requests.release_credit();
        fifo_level_.add(now(), 1);
    }
}

// Returns the cycle in which the slowest stage completes `request`, whose reads have just been looked up.
Cycle TextureUnit::reserve_lookup_stages(const TextureRequest& request) {
    Cycle end_cycle = now() + 1;
    const auto reserve = [&](Throughput& stage, std::int64_t item_count) {
        end_cycle = std::max(end_cycle, stage.reserve_cycles(now(), item_count));
        next_lookup_cycle_ = std::max(next_lookup_cycle_, stage.get_next_free_cycle());
    };
    const Footprint& footprint = request.footprint;
    reserve(address_throughput_, request.address_count);
    reserve(tag_throughput_, std::ssize(footprint.reads));
    if (request.gradient_count) reserve(gradient_throughput_, request.gradient_count);
    if (request.replay_count) reserve(replay_throughput_, request.replay_count);
    conflicts_ += footprint.conflict_count;
    return end_cycle;
}

bool TextureUnit::try_look_up_reads(PipelineEntry& entry) {
    const TextureRequest& request = *entry.request;
    cache_.advance_epoch(request.context->cache_epoch);
    const std::vector<Footprint::Read>& reads = request.footprint.reads;
    const bool is_cached = config_.cache.enabled;
    TagCache::CompletionToken merged_token = entry.texel_token;
    std::size_t read_index = next_read_index_;
    if (read_index == 0)
        for (const Footprint::Read& read : reads) cache_.get_array().prefetch_tags(read.address);
    for (; read_index < reads.size(); ++read_index) {
        const auto token = is_cached
                               ? cache_.read_sectors(reads[read_index].address, reads[read_index].sectors)
                               : cache_.read(reads[read_index].address,
                                             clip_to_line(reads[read_index].address,
                                                          get_format_info(request.footprint.format).bytes,
                                                          cache_.get_array().get_line_bytes()));
        if (!token) break;
        merged_token.merge(*token);
    }
    entry.texel_token = merged_token;
    next_read_index_ = read_index < reads.size() ? read_index : 0;
    return read_index == reads.size();
}

void TextureUnit::filter_texels() {
    while (!latency_fifo_.empty()) {
        PipelineEntry& entry = latency_fifo_.front();
        if (!reached(
                std::max(filter_throughput_.get_next_free_cycle(), bank_throughput_.get_next_free_cycle())) ||
            !cache_.poll_completion(entry.texel_token))
            return;
        const Footprint& footprint = entry.request->footprint;
        const Cycle filter_end_cycle = std::max(
            {filter_throughput_.reserve_cycles(now(), entry.request->pass_count),
             bank_throughput_.reserve_cycles(now(), footprint.sector_count), entry.done_cycle, now() + 1});
        busy_until(filter_end_cycle);
        ++instructions_;
        taps_ += footprint.tap_count;
        filter_passes_ += footprint.tap_count ? entry.request->pass_count : 0;
        sectors_ += footprint.sector_count;
        log_debug("filter {} taps from {} sectors", footprint.tap_count, footprint.sector_count);
        entry.done_cycle = filter_end_cycle + config_.filter_latency;
        if (filter_queue_.empty()) schedule_wake_up(entry.done_cycle);
        filter_queue_.push(latency_fifo_.pop());
        if (!latency_fifo_.empty()) prefetch_footprint(*latency_fifo_.front().request);
    }
}

void TextureUnit::send_replies() {
    while (!filter_queue_.empty() && reached(filter_queue_.front().done_cycle) && replies.ready()) {
        PipelineEntry entry = filter_queue_.pop();
        latency_ += now() - entry.arrival_cycle;
        fifo_level_.add(now(), -1);
        replies.send(std::move(entry.request));
    }
}

}  // namespace trilife
