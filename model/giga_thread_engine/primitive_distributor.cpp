#include "model/giga_thread_engine/primitive_distributor.h"

#include "model/common/optional_link.h"
#include "model/functional/geometry/stage_inputs.h"

namespace trilife {

PrimitiveDistributor::PrimitiveDistributor(const sc_core::sc_module_name& name, Stepper& stepper,
                                           const DistributorConfig& config, int sm_count)
    : Unit(name, stepper),
      cache_("cache", config.cache, Client::Index),
      draws("draws", config.draws),
      batches("batches", sm_count),
      config_(config),
      builder_(config.get_batch_limits()),
      primitive_rate_(config.rate),
      vertex_rate_(config.vertex_rate) {
    get_resources().add_stage("primitive_distribution", {&config.rate}, primitive_rate_);
    get_resources().add_stage("vertex_distribution", {&config.vertex_rate}, vertex_rate_);
    get_resources().add_buffer("index_prefetch", {&config.prefetch}, [this] {
        return std::ssize(fetches_) == config_.prefetch && !batches[rotation_.sm_index].is_waiting();
    });
}

void PrimitiveDistributor::before_end_of_elaboration() {
    loop_back_if_unbound(drain_requests, drain_replies);
}

void PrimitiveDistributor::step() {
    do {
        while (try_fetch_indices() && try_build_batch()) {
        }
    } while (try_dispatch_batch());
}

bool PrimitiveDistributor::try_build_batch() {
    if (std::ssize(fetches_) == config_.prefetch) return false;
    if (!draw_) {
        if (!draws.peek()) return false;
        draw_ = draws.pop();
        cache_.advance_epoch(draw_->cache_epoch);
        builder_.begin_draw(*draw_);
    }
    const DrawCall& call = draw_->call;
    const Ref<Batch> batch = batch_pool_.allocate();
    batch->draw = draw_;
    const auto [first, end] = builder_.build_batch(*batch, memory.get_memory_image().data() + call.indices);
    fetches_.push({batch, call.indices + Address{first} * call.index_bytes,
                   call.indices + Address{end} * call.index_bytes});
    draw_progress_ = static_cast<double>(draw_->sequence_number);
    if (batch->is_last_in_draw)
        draw_.reset();
    else
        draw_progress_ -= 1 - (batch->instance + static_cast<double>(end) / call.count) / call.instances;
    return true;
}

// Requests the remaining indices of the newest batch. Returns true once all of them have been requested.
bool PrimitiveDistributor::try_fetch_indices() {
    if (fetches_.empty()) return true;
    for (IndexFetch& fetch = fetches_.back(); fetch.next_address < fetch.end_address;) {
        const unsigned bytes = clip_to_line(fetch.next_address, fetch.end_address - fetch.next_address,
                                            cache_.get_array().get_line_bytes());
        const auto token = cache_.read(fetch.next_address, bytes);
        if (!token) return false;
        fetch.token.merge(*token);
        fetch.next_address += bytes;
    }
    return true;
}

bool PrimitiveDistributor::try_switch_rotation() {
    if (!is_draining_) {
        if (!drain_requests.ready()) return false;
        drain_requests.send(last_draw_number_);
        is_draining_ = true;
    }
    if (!drain_replies.peek()) {
        mark_blocked();
        return false;
    }
    drain_replies.discard_packet();
    is_draining_ = false;
    std::swap(rotation_, other_rotation_);
    ++drains_;
    return true;
}

bool PrimitiveDistributor::try_dispatch_batch() {
    if (fetches_.empty()) return false;
    IndexFetch& fetch = fetches_.front();
    if (is_tessellated(*fetch.batch->draw) != rotation_.is_tessellated && !try_switch_rotation())
        return false;
    if (fetch.next_address < fetch.end_address ||
        !reached(std::max(primitive_rate_.get_next_free_cycle(), vertex_rate_.get_next_free_cycle())) ||
        !cache_.poll_completion(fetch.token) || !batches[rotation_.sm_index].ready())
        return false;
    Batch& batch = *fetch.batch;
    batch.sequence_number = rotation_.sequence_number++;
    last_draw_number_ = batch.draw->sequence_number;
    const auto primitive_count = std::ssize(batch.primitives);
    (rotation_.is_tessellated                                     ? patches_
     : get_primitive_vertex_count(batch.draw->call.topology) == 3 ? triangles_
                                                                  : lines_and_points_) += primitive_count;
    ++dispatched_batches_;
    log_debug("dispatch a batch of draw {} to SM {}: {} vertices, {} primitives", batch.draw->ordinal,
              rotation_.sm_index, batch.vertex_ids.size(), primitive_count);
    const Cycle done_cycle =
        std::max(primitive_rate_.reserve_cycles(now(), std::max<std::int64_t>(primitive_count, 1)),
                 vertex_rate_.reserve_cycles(now(), std::ssize(batch.vertex_ids)));
    busy_until(done_cycle);
    draw_probe_.set(now(), batch.draw->ordinal);
    if (batch.is_last_in_draw) draw_probe_.set(done_cycle, 0);
    batches[rotation_.sm_index].send(fetches_.pop().batch);
    rotation_.sm_index = (rotation_.sm_index + 1) % batches.size();
    sm_probe_.set(now(), rotation_.sm_index);
    return true;
}

}  // namespace trilife
