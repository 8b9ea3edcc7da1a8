#include "model/dram/dram_address_map.h"

#include <limits>

namespace trilife {

DramAddressMap::DramAddressMap(const DramConfig& config)
    : capacity_(config.get_capacity_bytes()),
      interleave_bytes_(config.interleave_bytes),
      bank_count_(config.get_bank_count()),
      bank_bits_(static_cast<int>(std::bit_width(bank_count_ - 1))),
      is_hash_enabled_(config.bank_hash && bank_count_ > 1),
      has_only_bit_slices_(std::has_single_bit(capacity_)) {
    column_.count = config.row_bytes / config.interleave_bytes;
    row_.count = config.rows;
    bank_.count = config.ranks * config.stack_ids * config.banks_per_group;
    group_.count = config.bank_groups;
    // The field order of each DramMapping, least significant first.
    const std::array<Field*, 4> orders[] = {{&column_, &group_, &bank_, &row_},
                                            {&group_, &column_, &bank_, &row_},
                                            {&group_, &bank_, &column_, &row_},
                                            {&column_, &row_, &group_, &bank_}};
    pseudo_channel_ = {interleave_bytes_, static_cast<std::uint64_t>(config.pseudo_channels)};
    std::uint64_t stride = pseudo_channel_.stride * pseudo_channel_.count;
    for (Field* field : orders[static_cast<int>(config.mapping())]) {
        field->stride = stride;
        stride *= field->count;
    }
}

// A row number has 31 bits. An address that would need more is hashed into that range.
std::uint64_t DramAddressMap::compute_row_extension(Address address) const {
    constexpr std::uint64_t fibonacci_hash_multiplier = 0x9E3779B97F4A7C15;
    const std::uint64_t segment_count = std::numeric_limits<int>::max() / row_.count;
    std::uint64_t segment = address / capacity_;
    if (segment >= segment_count)
        segment = 1 + (segment * fibonacci_hash_multiplier >> 32) % (segment_count - 1);
    return segment * row_.count;
}

std::optional<Address> DramAddressMap::find_address(Location location, std::uint64_t row_offset) const {
    const auto row = static_cast<std::uint64_t>(location.row);
    auto bank = static_cast<std::uint64_t>(location.bank);
    // XOR is its own inverse; for other bank counts, the hash's addition is undone.
    if (is_hash_enabled_)
        bank = std::has_single_bit(bank_count_) ? hash_bank(bank, row)
                                                : (bank + bank_count_ - hash_bank(0, row)) % bank_count_;
    return row * row_.stride + bank / group_.count / bank_.count * pseudo_channel_.stride +
           bank / group_.count % bank_.count * bank_.stride + bank % group_.count * group_.stride +
           row_offset / interleave_bytes_ * column_.stride + row_offset % interleave_bytes_;
}

}  // namespace trilife
