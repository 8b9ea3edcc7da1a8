#pragma once

#include <cstdint>
#include <span>
#include <tlm>

namespace trilife {

/// A large zero-initialized byte array. Only the prefix passed to `map_until` takes host address space, and
/// only the pages that are written take host memory.
class SparseBytes {
public:
    explicit SparseBytes(std::uint64_t capacity) : capacity_(capacity) {}
    SparseBytes(const SparseBytes&) = delete;
    SparseBytes& operator=(const SparseBytes&) = delete;
    ~SparseBytes();

    std::uint64_t get_capacity() const { return capacity_; }

    /// Returns the mapped prefix of the array.
    std::span<std::uint8_t> get_mapped_bytes() const { return mapped_bytes_; }

    /// Maps at least the bytes below `end_address`, which must not exceed the capacity. Returns true if the
    /// mapping grew, which invalidates all pointers into it. Throws SimulationError if the mapping fails.
    bool map_until(std::uint64_t end_address) {
        if (end_address <= mapped_bytes_.size()) [[likely]]
            return false;
        grow_mapping(end_address);
        return true;
    }

    /// Performs a TLM debug transaction, and returns how many of its bytes lie within the capacity. A write
    /// calls `map_until`; a read maps nothing.
    unsigned handle_debug_transport(const tlm::tlm_generic_payload& payload);

private:
    void grow_mapping(std::uint64_t end_address);

    std::span<std::uint8_t> mapped_bytes_;
    std::uint64_t capacity_;
};

}  // namespace trilife
