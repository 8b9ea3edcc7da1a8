#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/hw/address.h"

namespace trilife {

/// The host address space that the GPU can access: staging blocks and report slots. For use by backends.
class HostMemory {
public:
    /// Returns the address of a new block. It is freed once `read` has returned as many bytes as it contains.
    Address allocate_block(std::vector<std::uint8_t> contents);
    /// Frees the block at `address` and returns its contents.
    std::vector<std::uint8_t> release_block(Address address);

    /// Returns false, with no effect, unless the range lies within one block.
    bool read(Address address, std::span<std::uint8_t> destination);
    /// Returns false, with no effect, unless the range lies within one block or is a report slot.
    bool write(Address address, std::span<const std::uint8_t> source);

    /// Throws std::out_of_range if the slot has never been written.
    std::uint64_t read_report(Address address) const { return reports_.at(address); }

private:
    struct Block {
        std::vector<std::uint8_t> contents;
        std::size_t unread_bytes = 0;
    };
    using BlockMap = std::map<Address, Block>;

    /// Returns the block that contains the whole range, or `blocks_.end()`.
    BlockMap::iterator find_block(Address address, std::size_t byte_count);

    BlockMap blocks_;
    Address next_block_address_ = max_request_bytes;
    std::unordered_map<Address, std::uint64_t> reports_;
};

}  // namespace trilife
