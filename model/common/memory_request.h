#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <tlm>
#include <typeinfo>
#include <vector>

#include "base/pool.h"
#include "base/prefetch.h"
#include "model/hw/address.h"

namespace tlm {

// The payload of a `b_transport` caller may have no memory manager; it then outlives the call.
inline void intrusive_ptr_add_ref(tlm_generic_payload* payload) {
    if (payload->has_mm()) payload->acquire();
}
inline void intrusive_ptr_release(tlm_generic_payload* payload) {
    if (payload->has_mm()) payload->release();
}

}  // namespace tlm

namespace trilife {

/// A reference to the payload of a memory access, either a MemoryRequest or a third-party payload.
using Transaction = Ref<tlm::tlm_generic_payload>;

/// The client to which memory traffic is attributed.
enum class Client : std::uint8_t {
    Other,
    Host,
    Command,
    Index,
    Vertex,
    Instruction,
    Constant,
    Attribute,
    Local,
    Texture,
    Color,
    Depth,
    Display,
    Global,
    Copy,
    Feedback,
    PageTable  ///< Timing-only reads of the page tables, which have an address space of their own.
};
inline constexpr std::array<std::string_view, 17> client_names{
    "other",   "host",  "command", "index",   "vertex", "instruction", "constant", "attribute", "local",
    "texture", "color", "depth",   "display", "global", "copy",        "feedback", "page_table"};

/// The GPU's extension of the generic payload. It is ignorable: no field changes what the access reads or
/// writes, and a payload need not have it.
struct Traffic : tlm::tlm_extension<Traffic> {
    Client client = Client::Other;
    /// The size of one sample, for writes of Client::Color and Client::Depth, which may be compressed. If it
    /// is 0, the block is stored uncompressed.
    std::uint8_t element_bytes = 0;
    /// If true, the data of this access is unused, so the target may omit copying it.
    bool timing_only = false;
    /// If not 0, the data of this write is one value of this many bytes, repeated. The crossbar and the L2
    /// then execute it as a fast clear, if the size is 1, 2, 4, 8 or 16, it has no byte enables, and its
    /// address and length are multiples of `max_request_bytes`.
    std::uint8_t clear_value_bytes = 0;
    std::uint32_t useful_bytes = 0;  ///< The number of requested bytes that the client uses.
    std::uint64_t tag = 0;           ///< An identifier that is private to the initiator.

    // Private to the crossbar: the return route, and the data size rounded up to a multiple of the flit size.
    std::uint32_t route = 0;
    std::uint16_t flit_bytes = 0;

    /// If not 0, the chip stores this surface in planes, and the crossbar carries only this many data bytes.
    std::uint16_t plane_bytes = 0;

    tlm::tlm_extension_base* clone() const override { return new Traffic(*this); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        *this = static_cast<const Traffic&>(other);
    }
};

/// A reference-counted generic payload with storage for `max_request_bytes` of data and byte enables.
class MemoryRequest final : public tlm::tlm_generic_payload {
public:
    /// Returns a request that belongs to no pool and is deleted with its last Ref, for use in tests. Units
    /// call `MemoryOutput::make_request`, which recycles requests.
    static Ref<MemoryRequest> make(tlm::tlm_command command, Address address, unsigned byte_count,
                                   Client client, std::uint64_t tag = 0);
    static Ref<MemoryRequest> make_read(Address address, unsigned byte_count, Client client,
                                        std::uint64_t tag = 0) {
        return make(tlm::TLM_READ_COMMAND, address, byte_count, client, tag);
    }
    /// Returns a write request that belongs to no pool. The caller then fills `data`.
    static Ref<MemoryRequest> make_write(Address address, unsigned byte_count, Client client,
                                         std::uint64_t tag = 0) {
        return make(tlm::TLM_WRITE_COMMAND, address, byte_count, client, tag);
    }

    /// Limits the access to the bytes for which the caller sets `byte_enables` to TLM_BYTE_ENABLED.
    void use_byte_enables() {
        set_byte_enable_ptr(byte_enables.data());
        set_byte_enable_length(get_data_length());
    }

    /// Turns this write of one value into a fast clear of `byte_count` bytes. `repeated_value`, from
    /// ClearData, becomes its data array.
    void extend_to_fast_clear(unsigned byte_count, std::shared_ptr<std::uint8_t[]> repeated_value);

    Traffic traffic;
    std::shared_ptr<std::uint8_t[]> clear_data;  ///< Owns the data array of a fast clear.
    alignas(64) std::array<std::uint8_t, max_request_bytes> data{};
    alignas(64) std::array<std::uint8_t, max_request_bytes> byte_enables{};

private:
    friend class MemoryRequestPool;

    explicit MemoryRequest(tlm::tlm_mm_interface* memory_manager);
    ~MemoryRequest() override { clear_extension<Traffic>(); }

    void initialize(tlm::tlm_command command, Address address, unsigned byte_count, Client client,
                    std::uint64_t tag);
};

/// The TLM-2.0 memory manager of the requests of one SimulationContext. A request may outlive it.
class MemoryRequestPool final : tlm::tlm_mm_interface {
public:
    MemoryRequestPool() = default;
    MemoryRequestPool(const MemoryRequestPool&) = delete;
    MemoryRequestPool& operator=(const MemoryRequestPool&) = delete;
    ~MemoryRequestPool() override;

    /// Returns a request without byte enables. The contents of its `data` are unspecified.
    Ref<MemoryRequest> allocate(tlm::tlm_command command, Address address, unsigned byte_count, Client client,
                                std::uint64_t tag);

private:
    void free(tlm::tlm_generic_payload* payload) override;

    std::vector<MemoryRequest*> free_requests_, all_requests_;
};

/// Returns the Traffic extension of `payload`, or null. A MemoryRequest is recognised by its type, which is
/// faster than `get_extension`.
inline Traffic* find_traffic(tlm::tlm_generic_payload& payload) {
    if (typeid(payload) == typeid(MemoryRequest)) [[likely]]
        return &static_cast<MemoryRequest&>(payload).traffic;
    return payload.get_extension<Traffic>();
}

/// Returns the number of data bytes that the GPU's links carry for `payload`: for a fast clear, one value.
inline unsigned get_transferred_bytes(const tlm::tlm_generic_payload& payload, const Traffic& traffic) {
    return traffic.clear_value_bytes ? traffic.clear_value_bytes : payload.get_data_length();
}

/// Prefetches the header and the Traffic extension of a MemoryRequest, but not its data.
inline void prefetch_request(const tlm::tlm_generic_payload* request) {
    prefetch(request, sizeof(tlm::tlm_generic_payload) + sizeof(Traffic));
}

extern const Traffic default_traffic;

/// Returns the Traffic extension of `payload`, or `default_traffic` (Client::Other) if it has none.
inline const Traffic& get_traffic_extension(const tlm::tlm_generic_payload& payload) {
    const Traffic* traffic = find_traffic(const_cast<tlm::tlm_generic_payload&>(payload));
    return traffic ? *traffic : default_traffic;
}

}  // namespace trilife
