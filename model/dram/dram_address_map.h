#pragma once

#include <bit>

#include "model/dram/dram_address_mapper.h"

namespace trilife {

/// The built-in address mappings, which are the field orders of DramMapping. The numbers of banks, rows and
/// columns need not be powers of two.
class DramAddressMap final : public DramAddressMapper {
public:
    explicit DramAddressMap(const DramConfig& config);

    /// The address bits above the capacity extend the row number beyond `dram.rows`, as in a device with more
    /// rows, so that two addresses never share a row merely because they are congruent modulo the capacity.
    Location map_address(Address address) const override {
        return has_only_bit_slices_ ? locate<true>(address) : locate<false>(address);
    }

    std::optional<Address> find_address(Location location, std::uint64_t row_offset) const override;

private:
    std::uint64_t compute_row_extension(Address address) const;

    struct Field {
        std::uint64_t stride = 1, count = 1;

        /// `is_bit_slice` requires `stride` and `count` to be powers of two.
        template <bool is_bit_slice>
        std::uint64_t extract_value(Address address) const {
            return is_bit_slice ? address >> std::countr_zero(stride) & (count - 1)
                                : address / stride % count;
        }
    };

    template <bool is_bit_slice>
    Location locate(Address address) const {
        std::uint64_t row = row_.extract_value<is_bit_slice>(address);
        if (address >= capacity_) [[unlikely]]
            row += compute_row_extension(address);
        std::uint64_t bank = pseudo_channel_.extract_value<true>(address) * bank_.count +
                             bank_.extract_value<is_bit_slice>(address);
        bank = bank * group_.count + group_.extract_value<is_bit_slice>(address);
        if (is_hash_enabled_) bank = hash_bank(bank, row);
        return {static_cast<int>(bank), static_cast<int>(row)};
    }

    /// Hashes all bits of `row` into `bank`. If the bank count is not a power of two, XOR could exceed it, so
    /// modular addition is used.
    std::uint64_t hash_bank(std::uint64_t bank, std::uint64_t row) const {
        std::uint64_t folded = 0;
        for (; row != 0; row >>= bank_bits_) folded ^= row;
        return (bank_count_ & (bank_count_ - 1)) == 0 ? (bank ^ folded) & (bank_count_ - 1)
                                                      : (bank + folded) % bank_count_;
    }

    Field row_, bank_, group_, column_, pseudo_channel_;  // `bank_` includes the rank and the stack ID.
    std::uint64_t capacity_, interleave_bytes_;
    std::uint64_t bank_count_;
    int bank_bits_;
    bool is_hash_enabled_, has_only_bit_slices_;
};

}  // namespace trilife
