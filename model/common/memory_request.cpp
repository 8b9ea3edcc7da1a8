#include "model/common/memory_request.h"

namespace trilife {
namespace {

/// The memory manager of requests that belong to no pool.
struct RequestDeleter : tlm::tlm_mm_interface {
    void free(tlm::tlm_generic_payload* payload) override { delete payload; }
};

// It has no state, and is never destroyed, because modules may drop their requests as the program ends.
RequestDeleter* get_request_deleter() {
    static auto* const deleter = new RequestDeleter;
    return deleter;
}

}  // namespace

const Traffic default_traffic;

MemoryRequest::MemoryRequest(tlm::tlm_mm_interface* memory_manager) : tlm_generic_payload(memory_manager) {
    set_extension(&traffic);
}

inline void MemoryRequest::initialize(tlm::tlm_command command, Address address, unsigned byte_count,
                                      Client client, std::uint64_t tag) {
    set_command(command);
    set_address(address);
    set_data_ptr(data.data());
    set_data_length(byte_count);
    set_streaming_width(byte_count);
    set_byte_enable_ptr(nullptr);
    set_byte_enable_length(0);
    set_dmi_allowed(false);
    set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    traffic = {};
    traffic.client = client;
    traffic.useful_bytes = byte_count;
    traffic.tag = tag;
}

Ref<MemoryRequest> MemoryRequest::make(tlm::tlm_command command, Address address, unsigned byte_count,
                                       Client client, std::uint64_t tag) {
    Ref<MemoryRequest> request = new MemoryRequest(get_request_deleter());
    request->initialize(command, address, byte_count, client, tag);
    return request;
}

void MemoryRequest::extend_to_fast_clear(unsigned byte_count,
                                         std::shared_ptr<std::uint8_t[]> repeated_value) {
    traffic.clear_value_bytes = static_cast<std::uint8_t>(get_data_length());
    clear_data = std::move(repeated_value);
    set_data_ptr(clear_data.get());
    set_data_length(byte_count);
    set_streaming_width(byte_count);
}

MemoryRequestPool::~MemoryRequestPool() {
    for (MemoryRequest* request : all_requests_) {
        if (request->get_ref_count() > 0)
            request->set_mm(get_request_deleter());
        else
            delete request;
    }
}

Ref<MemoryRequest> MemoryRequestPool::allocate(tlm::tlm_command command, Address address, unsigned byte_count,
                                               Client client, std::uint64_t tag) {
    if (free_requests_.empty()) free_requests_.push_back(all_requests_.emplace_back(new MemoryRequest(this)));
    MemoryRequest* request = free_requests_.back();
    free_requests_.pop_back();
    // Prefetch the next request, which may have been evicted from the host's caches.
    if (!free_requests_.empty()) prefetch_request(free_requests_.back());
    request->initialize(command, address, byte_count, client, tag);
    return request;
}

void MemoryRequestPool::free(tlm::tlm_generic_payload* payload) {
    auto* request = static_cast<MemoryRequest*>(payload);
    request->reset();
    if (request->traffic.clear_value_bytes) request->clear_data.reset();
    free_requests_.push_back(request);
}

}  // namespace trilife
