#include "model/memory/crossbar_requests.h"

#include <cstring>

#include "model/common/atomic_extension.h"
#include "model/functional/rop/byte_mask.h"
#include "model/memory/memory_config.h"

namespace trilife {
namespace {

bool is_valid_atomic(const tlm::tlm_generic_payload& request, const AtomicExtension::Operations& operations) {
    const auto is_valid_offset = [&](unsigned offset) {
        return (request.get_address() + offset) % 4 == 0 && offset + 4 <= request.get_data_length();
    };
    return is_single_line_request(request, request.get_extension<Traffic>()) && operations.count > 0 &&
           operations.count <= warp_size &&
           std::all_of(operations.offsets.begin(), operations.offsets.begin() + operations.count,
                       is_valid_offset);
}

}  // namespace

tlm::tlm_response_status validate_request(const tlm::tlm_generic_payload& request, Address capacity_bytes) {
    const Address address = request.get_address();
    const unsigned length = request.get_data_length();
    if (address >= capacity_bytes || length > capacity_bytes - address)
        return tlm::TLM_ADDRESS_ERROR_RESPONSE;
    if (length == 0 || request.get_streaming_width() < length) return tlm::TLM_BURST_ERROR_RESPONSE;
    if (request.get_byte_enable_ptr() && request.get_byte_enable_length() == 0)
        return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    if (request.get_command() != tlm::TLM_IGNORE_COMMAND) return tlm::TLM_INCOMPLETE_RESPONSE;
    const AtomicExtension* atomic = AtomicExtension::find(request);
    if (!atomic) return tlm::TLM_OK_RESPONSE;
    return is_valid_atomic(request, atomic->operations) ? tlm::TLM_INCOMPLETE_RESPONSE
                                                        : tlm::TLM_GENERIC_ERROR_RESPONSE;
}

bool is_single_line_request(const tlm::tlm_generic_payload& request, const Traffic* traffic) {
    return traffic && traffic->clear_value_bytes == 0 &&
           request.get_address() % max_request_bytes + request.get_data_length() <= max_request_bytes &&
           (!request.get_byte_enable_ptr() || request.get_byte_enable_length() >= request.get_data_length());
}

bool is_fast_clear(const tlm::tlm_generic_payload& request) {
    const unsigned value_bytes = get_traffic_extension(request).clear_value_bytes;
    return value_bytes > 0 && max_clear_value_bytes % value_bytes == 0 && request.is_write() &&
           !request.get_byte_enable_ptr() &&
           (request.get_address() | request.get_data_length()) % max_request_bytes == 0;
}

Ref<MemoryRequest> make_chunk(MemoryOutput& output, const tlm::tlm_generic_payload& original,
                              unsigned offset) {
    const Address address = original.get_address() + offset;
    const unsigned length = clip_to_line(address, original.get_data_length() - offset, max_request_bytes);
    const Traffic& traffic = get_traffic_extension(original);
    Ref<MemoryRequest> chunk =
        output.make_request(original.get_command(), address, length, traffic.client, offset);
    chunk->traffic.element_bytes = traffic.element_bytes;
    chunk->traffic.timing_only = traffic.timing_only;
    if (original.is_write()) std::memcpy(chunk->data.data(), original.get_data_ptr() + offset, length);
    if (const std::uint8_t* enables = original.get_byte_enable_ptr()) {
        chunk->use_byte_enables();
        for (unsigned i = 0; i < length; ++i)
            chunk->byte_enables[i] = enables[(offset + i) % original.get_byte_enable_length()];
        chunk->traffic.useful_bytes =
            ByteMask::from_access(0, length, chunk->byte_enables.data()).count_set_bytes();
    }
    return chunk;
}

Ref<MemoryRequest> make_clear_chunk(MemoryOutput& output, const tlm::tlm_generic_payload& original,
                                    unsigned offset, unsigned length) {
    const Traffic& traffic = get_traffic_extension(original);
    Ref<MemoryRequest> chunk = output.make_write(original.get_address() + offset, length, traffic.client);
    chunk->set_data_ptr(original.get_data_ptr() + offset);
    chunk->traffic.useful_bytes = chunk->traffic.clear_value_bytes = traffic.clear_value_bytes;
    return chunk;
}

}  // namespace trilife
