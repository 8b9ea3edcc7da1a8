#pragma once

#include <bit>
#include <memory>

#include "base/divider.h"
#include "model/hw/address.h"
#include "model/memory/partition_mapper.h"

namespace trilife {

/// Interleaves the address space across the partitions: each round assigns one chunk to each partition, in
/// the order that a PartitionMapper selects. Copies share the mapper.
class Interleave {
public:
    /// Throws InputError if the mapper does not permute the chunks of the first rounds.
    Interleave(int partition_count, unsigned chunk_bytes, const PlugInSelection& mapping = 0);

    int get_partition_count() const { return static_cast<int>(partition_divider_.get_divisor()); }
    Address get_chunk_bytes() const { return Address{1} << shift_; }

    int get_partition_index(Address address) const {
        const std::uint64_t round = get_round_index(address);
        const auto index_in_round = static_cast<int>((address >> shift_) - round * get_partition_count());
        const int partition = mapper_->select_partition(round, index_in_round);
        if (partition < 0 || partition >= get_partition_count()) [[unlikely]]
            throw_invalid_round(round);
        return partition;
    }

    /// Returns the partition-local address of the global `address`.
    Address to_local_address(Address address) const {
        return get_round_index(address) << shift_ | (address & (get_chunk_bytes() - 1));
    }

    Address to_global_address(int partition, Address local_address) const;

private:
    std::uint64_t get_round_index(Address address) const {
        return partition_divider_.compute_quotient(address >> shift_);
    }
    int find_index_in_round(std::uint64_t round, int partition) const;
    [[noreturn]] void throw_invalid_round(std::uint64_t round) const;

    Divider partition_divider_;
    int shift_;
    std::shared_ptr<const PartitionMapper> mapper_;
};

}  // namespace trilife
