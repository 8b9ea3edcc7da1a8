#pragma once

#include <span>
#include <tlm>
#include <vector>

#include "base/tap.h"
#include "model/common/sparse_bytes.h"
#include "model/memory/codec.h"

namespace trilife {

/// The on-chip metadata of a line in DRAM.
struct LineStatus {
    Encoding encoding;
    bool is_dram_stale =
        false;  ///< True if the line was written outside its L2 slice, as by debug transport.
    bool is_host_memory = false;  ///< If true, the line is uncompressed and its DRAM copy is stale.
};

/// The contents of all memory as clients see it, in one array that also serves as the L2 slices' data store.
/// The host mapping covers the addresses used so far. It moves when it grows, which invalidates DMI pointers.
class MemoryImage {
public:
    explicit MemoryImage(std::uint64_t capacity_bytes);

    /// Makes the addresses below `end_address` accessible. Throws SimulationError if the mapping fails.
    void map_until(Address end_address) {
        if (bytes_.map_until(end_address)) [[unlikely]]
            handle_remap();
    }

    /// The next three accessors cover only the addresses that `map_until` has mapped.
    std::span<const std::uint8_t> get_bytes() const { return bytes_.get_mapped_bytes(); }
    std::uint8_t* get_pointer(Address address) { return bytes_.get_mapped_bytes().data() + address; }
    LineStatus& get_line_status(Address address) {
        return reinterpret_cast<LineStatus*>(
            statuses_.get_mapped_bytes().data())[address / max_request_bytes];
    }

    /// Grants the initiator bound to `socket` read access from address 0 to at least the payload's address.
    bool grant_dmi(tlm::tlm_target_socket<>* socket, const tlm::tlm_generic_payload& payload,
                   tlm::tlm_dmi& dmi);
    /// Performs a debug read or write, and returns how many of its bytes lie within the capacity.
    unsigned handle_debug_transport(tlm::tlm_generic_payload& payload);

    /// Sets `is_host_memory` for the lines that overlap `byte_count` bytes at `address`, within the capacity.
    void set_host_memory_range(Address address, std::uint64_t byte_count, bool is_host_memory);

    /// Reports the address of each line that the host has written in host memory, or whose `is_host_memory`
    /// has changed.
    Tap<Address> host_line_changed;

private:
    void handle_remap();

    SparseBytes bytes_, statuses_;
    std::vector<tlm::tlm_target_socket<>*> dmi_sockets_;  // The sockets whose initiators hold a DMI pointer.
};

}  // namespace trilife
