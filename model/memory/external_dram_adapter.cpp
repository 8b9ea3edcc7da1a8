#include "model/memory/external_dram_adapter.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/errors.h"

namespace trilife {

ExternalDramAdapter::ExternalDramAdapter(MemoryOutput& socket, const MemoryConfig& config)
    : socket_(socket),
      data_mode_(config.external_dram_data),
      sector_bytes_(config.get_sector_bytes()),
      shadow_copy_(config.dram.get_capacity_bytes()),
      written_flags_(config.dram.get_capacity_bytes() / sector_bytes_) {}

void ExternalDramAdapter::send_request(Transaction request) {
    const std::uint64_t key = next_key_ += max_request_bytes;
    PendingRequest& pending = pending_requests_[key];
    pending.request = std::move(request);
    access_shadow_copy(pending);

    const tlm::tlm_generic_payload& payload = *pending.request;
    const Traffic& traffic = get_traffic_extension(payload);
    unsigned useful_bytes = traffic.useful_bytes;
    for (unsigned offset = 0; offset < payload.get_data_length();) {
        const Address address = payload.get_address() + offset;
        const unsigned alignment = 1U << std::countr_zero(address | max_request_bytes);
        const unsigned length = std::min(std::bit_floor(payload.get_data_length() - offset), alignment);
        Ref<MemoryRequest> chunk =
            socket_.make_request(payload.get_command(), address, length, traffic.client, key + offset);
        std::copy_n(payload.get_data_ptr() + offset, length, chunk->data.begin());
        chunk->traffic.useful_bytes = std::min(useful_bytes, length);
        useful_bytes -= chunk->traffic.useful_bytes;
        unsent_chunks_.push(std::move(chunk));
        ++pending.outstanding_chunk_count;
        offset += length;
    }
    send_chunks();
}

void ExternalDramAdapter::send_chunks() {
    while (!unsent_chunks_.empty() && socket_.ready()) socket_.send(unsent_chunks_.pop(), 0);
}

void ExternalDramAdapter::access_shadow_copy(PendingRequest& pending) {
    const tlm::tlm_generic_payload& request = *pending.request;
    shadow_copy_.handle_debug_transport(request);
    const Address first_sector = request.get_address() / sector_bytes_;
    const unsigned sector_count = request.get_data_length() / sector_bytes_;
    written_flags_.map_until(first_sector + sector_count);
    for (unsigned i = 0; i < sector_count; ++i) {
        std::uint8_t& is_written = written_flags_.get_mapped_bytes()[first_sector + i];
        if (request.is_write()) is_written = 1;
        pending.written_sectors |= std::uint32_t{is_written} << i;
    }
}

Transaction ExternalDramAdapter::receive_chunk(const tlm::tlm_generic_payload& response) {
    const std::uint64_t tag = get_traffic_extension(response).tag;
    const unsigned offset = tag % max_request_bytes;
    PendingRequest& pending = pending_requests_.at(tag - offset);
    if (response.is_read() && data_mode_ != ExternalDramData::Ignore) {
        if (data_mode_ == ExternalDramData::Verify) verify_chunk(pending, offset, response);
        std::copy_n(response.get_data_ptr(), response.get_data_length(),
                    pending.request->get_data_ptr() + offset);
    }
    if (--pending.outstanding_chunk_count > 0) return {};
    return std::move(pending_requests_.extract(tag - offset).mapped().request);
}

void ExternalDramAdapter::verify_chunk(const PendingRequest& pending, unsigned offset,
                                       const tlm::tlm_generic_payload& response) const {
    for (unsigned i = 0; i < response.get_data_length(); ++i) {
        const std::uint8_t expected = pending.request->get_data_ptr()[offset + i];
        const std::uint8_t actual = response.get_data_ptr()[i];
        if (actual == expected || (pending.written_sectors >> (offset + i) / sector_bytes_ & 1) == 0)
            continue;
        throw SimulationError(
            fmt::format("{}: the external DRAM returned {:#04x} at address {:#x}, where {:#04x} was written. "
                        "It must store data and keep accesses to one address in order. Set "
                        "memory.external_dram_data=ignore to use only its timing, or "
                        "memory.external_dram_data=trust if another initiator writes to it",
                        socket_.name(), actual, pending.request->get_address() + offset + i, expected));
    }
}

}  // namespace trilife
