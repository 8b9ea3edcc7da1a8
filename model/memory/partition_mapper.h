#pragma once

#include <cstdint>

#include "base/plug_ins.h"

namespace trilife {

/// Assigns addresses to the memory partitions. The address space is divided into chunks of
/// `memory.interleave_bytes`, and the chunks into rounds with one chunk per partition. A constructor may take
/// the number of partitions.
class PartitionMapper {
public:
    virtual ~PartitionMapper() = default;

    /// Returns the partition of the chunk at `index_in_round`. The result must depend only on the arguments,
    /// and must differ for each chunk of a round.
    virtual int select_partition(std::uint64_t round_index, int index_in_round) const = 0;
};

/// Returns the registry of the mappings that `memory.mapping` can select.
PlugIns<PartitionMapper, int>& partition_mappers();

}  // namespace trilife
