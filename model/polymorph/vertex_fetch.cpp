#include "model/polymorph/vertex_fetch.h"

#include "model/functional/geometry/vertex_inputs.h"

namespace trilife {

VertexFetch::VertexFetch(const sc_core::sc_module_name& name, Stepper& stepper, const PolymorphConfig& config)
    : Unit(name, stepper),
      cache_("cache", config.vertex_cache, Client::Vertex),
      batches("batches", config.batches),
      config_(config),
      rate_(config.fetch_rate) {
    get_resources().add_stage("vertex_fetch", {&config.fetch_rate}, rate_);
    get_resources().add_buffer("vertex_prefetch", {&config.prefetch}, [this] {
        return std::ssize(fetches_) == config_.prefetch && !launched.is_waiting() && !warps.is_waiting();
    });
}

void VertexFetch::step() {
    do {
        while (try_issue_reads() && try_accept_batch()) {
        }
    } while (try_launch_warp());
}

bool VertexFetch::try_accept_batch() {
    if (std::ssize(fetches_) == config_.prefetch || !batches.peek() || !reached(rate_.get_next_free_cycle()))
        return false;
    BatchFetch& fetch = fetches_.push({batches.pop()});
    const Batch& batch = *fetch.batch;
    const Draw& draw = *batch.draw;
    cache_.advance_epoch(draw.cache_epoch);

    unsigned attribute_mask = 0;
    for (const ShaderInput& input : draw.get_header(Stage::Vertex).get_inputs())
        if (input.source == ShaderInput::Source::Attribute) attribute_mask |= 1U << input.index;
    const auto attribute_count = std::popcount(attribute_mask) * std::ssize(batch.vertex_ids);
    line_reads_.clear();
    issued_read_count_ = 0;
    for (; attribute_mask; attribute_mask &= attribute_mask - 1)
        collect_line_reads(batch, draw.state.attributes[std::countr_zero(attribute_mask)]);

    attributes_ += attribute_count;
    log_debug("fetch {} attributes of draw {} from {} lines", attribute_count, draw.ordinal,
              line_reads_.size());
    fetch.token.cycle = rate_.reserve_cycles(now(), attribute_count);
    busy_until(fetch.token.cycle);
    draw_probe_.set(now(), draw.ordinal);
    return true;
}

// Appends the reads of `attribute` to `line_reads_`, and coalesces reads of the same cache line.
void VertexFetch::collect_line_reads(const Batch& batch, const VertexAttribute& attribute) {
    const CacheArray& cache_array = cache_.get_array();
    const unsigned bytes = get_format_info(attribute.format).bytes;
    for (std::size_t lane = 0; lane < batch.vertex_ids.size(); ++lane) {
        const std::uint32_t element_index = get_element_index(attribute, batch, lane);
        if (element_index >= attribute.elements) continue;
        Address address = attribute.address + Address{element_index} * attribute.stride;
        for (const Address end = address + bytes; address < end;) {
            const Address line_address = cache_array.get_line_address(address);
            const unsigned chunk_bytes = clip_to_line(address, end - address, cache_array.get_line_bytes());
            const SectorMask sectors = cache_array.compute_sector_mask(address, chunk_bytes);
            const auto existing_read =
                std::find_if(line_reads_.rbegin(), line_reads_.rend(),
                             [&](const LineRead& read) { return read.line_address == line_address; });
            if (existing_read == line_reads_.rend())
                line_reads_.push_back({line_address, sectors});
            else
                existing_read->sectors |= sectors;
            address += chunk_bytes;
        }
    }
}

// Issues the newest batch's remaining reads to the cache. Returns true once all of them have been issued.
bool VertexFetch::try_issue_reads() {
    for (; issued_read_count_ < line_reads_.size(); ++issued_read_count_) {
        const auto token = cache_.read_sectors(line_reads_[issued_read_count_].line_address,
                                               line_reads_[issued_read_count_].sectors);
        if (!token) return false;
        fetches_.back().token.merge(*token);
    }
    return true;
}

bool VertexFetch::try_launch_warp() {
    if (fetches_.empty() || (fetches_.size() == 1 && issued_read_count_ < line_reads_.size())) return false;
    if (!cache_.poll_completion(fetches_.front().token) || !launched.ready() || !warps.ready()) return false;
    Ref<Batch> batch = fetches_.pop().batch;
    batch->active_lanes = batch->live_lanes = make_low_lane_mask(static_cast<int>(batch->vertex_ids.size()));
    batch->is_shaded = batch->vertex_ids.empty();
    if (!batch->is_shaded) {
        read_vertex_inputs(*batch, memory.get_memory_image().data());
        vertices_ += batch->vertex_ids.size();
        warps.send(batch);
    }
    launched.send(std::move(batch));
    if (fetches_.empty()) draw_probe_.set(now(), 0);
    return true;
}

}  // namespace trilife
