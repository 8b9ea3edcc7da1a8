#include "driver/core/host_memory.h"

#include <algorithm>
#include <cstring>

#include "driver/core/backend.h"

namespace trilife {

Address HostMemory::allocate_block(std::vector<std::uint8_t> contents) {
    const Address address = next_block_address_;
    const std::size_t byte_count = contents.size();
    next_block_address_ += round_up(byte_count + 1, max_request_bytes);
    blocks_[address] = {std::move(contents), byte_count};
    return address;
}

std::vector<std::uint8_t> HostMemory::release_block(Address address) {
    return std::move(blocks_.extract(address).mapped().contents);
}

bool HostMemory::read(Address address, std::span<std::uint8_t> destination) {
    const auto entry = find_block(address, destination.size());
    if (entry == blocks_.end()) return false;
    auto& [start, block] = *entry;
    std::copy_n(block.contents.data() + (address - start), destination.size(), destination.data());
    block.unread_bytes -= destination.size();
    if (block.unread_bytes == 0) blocks_.erase(entry);
    return true;
}

bool HostMemory::write(Address address, std::span<const std::uint8_t> source) {
    if (address >= report_base_address) {
        if (source.size() != sizeof(std::uint64_t)) return false;
        std::memcpy(&reports_[address], source.data(), source.size());
        return true;
    }
    const auto entry = find_block(address, source.size());
    if (entry == blocks_.end()) return false;
    std::ranges::copy(source, entry->second.contents.data() + (address - entry->first));
    return true;
}

HostMemory::BlockMap::iterator HostMemory::find_block(Address address, std::size_t byte_count) {
    auto entry = blocks_.upper_bound(address);
    if (entry == blocks_.begin()) return blocks_.end();
    --entry;
    return address - entry->first + byte_count <= entry->second.contents.size() ? entry : blocks_.end();
}

}  // namespace trilife
