#include "model/memory/interleave.h"

#include <fmt/format.h>

#include "base/errors.h"

namespace trilife {

Interleave::Interleave(int partition_count, unsigned chunk_bytes, const PlugInSelection& mapping)
    : partition_divider_(partition_count),
      shift_(std::countr_zero(chunk_bytes)),
      mapper_(partition_mappers().make(mapping, partition_count)) {
    constexpr std::uint64_t checked_round_count = 16;
    for (std::uint64_t round = 0; round < checked_round_count; ++round)
        for (int partition = 0; partition < partition_count; ++partition)
            find_index_in_round(round, partition);
}

Address Interleave::to_global_address(int partition, Address local_address) const {
    const std::uint64_t round = local_address >> shift_;
    return (round * get_partition_count() + find_index_in_round(round, partition)) << shift_ |
           (local_address & (get_chunk_bytes() - 1));
}

// The search starts at the index that is correct for a mapper that rotates each round.
int Interleave::find_index_in_round(std::uint64_t round, int partition) const {
    const auto count = static_cast<unsigned>(get_partition_count());
    const unsigned first_index = count + partition - mapper_->select_partition(round, 0);
    for (std::uint64_t i = first_index; i < std::uint64_t{first_index} + count; ++i)
        if (const auto index = static_cast<int>(partition_divider_.compute_remainder(i));
            mapper_->select_partition(round, index) == partition)
            return index;
    throw_invalid_round(round);
}

void Interleave::throw_invalid_round(std::uint64_t round) const {
    throw InputError(
        fmt::format("memory.mapping does not assign one chunk of round {} to each of {} partitions", round,
                    get_partition_count()));
}

}  // namespace trilife
