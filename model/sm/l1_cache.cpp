#include "model/sm/l1_cache.h"

namespace trilife {

L1Cache::L1Cache(const sc_core::sc_module_name& name, Stepper& stepper, const L1Config& config)
    : Unit(name, stepper),
      cache_("cache", config.cache, Client::Local),
      bandwidth_(config.bandwidth),
      global_("global", config, cache_, bandwidth_),
      local_requests("local_requests", config.loads_and_stores),
      attribute_writes("attribute_writes", config.attributes),
      attribute_reads("attribute_reads", config.attributes),
      free_attribute_entries_(config.attribute_requests) {
    get_resources().add_stage("l1_bandwidth", {&config.bandwidth}, bandwidth_);
    get_resources().add_buffer("attribute_requests", {&config.attribute_requests},
                               [this] { return free_attribute_entries_ == 0; });
}

void L1Cache::step() {
    while (Transaction response = attribute_memory.receive()) {
        MemoryInput& input = response->is_read() ? attribute_reads : attribute_writes;
        input.send_response(std::move(response), now());
        ++free_attribute_entries_;
    }
    while (attributes_have_priority_ ? try_serve_attributes() || try_serve_local()
                                     : try_serve_local() || try_serve_attributes()) {
    }
    while (!replies_.empty() && cache_.poll_completion(replies_.front().first) && local_replies.ready())
        local_replies.send(replies_.pop().second);
    global_.step();
}

bool L1Cache::try_serve_local() {
    const LocalAccess* access = local_requests.peek();
    if (!access || !reached(bandwidth_.get_next_free_cycle())) return false;
    if (access->bytes) {
        const auto token = access->is_write ? cache_.write(access->address, access->bytes)
                                            : cache_.read(access->address, access->bytes);
        if (!token) return false;
        merged_token_.merge(*token);
        local_bytes_ += access->bytes;
        reserve_bandwidth(access->bytes);
    }
    if (access->is_last) replies_.push({merged_token_, *access});
    local_requests.pop();
    global_.update_capacity();
    attributes_have_priority_ = true;
    return true;
}

bool L1Cache::try_forward_attribute_request(MemoryInput& input) {
    const Transaction* request = input.peek();
    if (!request) return false;
    if (free_attribute_entries_ == 0) mark_blocked();
    if (free_attribute_entries_ == 0 || !reached(bandwidth_.get_next_free_cycle()) ||
        !attribute_memory.ready())
        return false;
    const unsigned bytes = (*request)->get_data_length();
    attribute_bytes_ += bytes;
    reserve_bandwidth(bytes);
    --free_attribute_entries_;
    attribute_memory.send(input.pop());
    attributes_have_priority_ = false;
    return true;
}

void L1Cache::reserve_bandwidth(unsigned bytes) {
    busy_until(bandwidth_.reserve_cycles(now(), round_up(bytes, cache_.get_array().get_sector_bytes())));
}

}  // namespace trilife
