#include "model/memory/memory_config.h"

#include <bit>

namespace trilife {

void MemoryCrossbarConfig::check() const {
    require(std::has_single_bit(static_cast<unsigned>(flit_bytes)), {&flit_bytes},
            "the flit size must be a power of two");
}

void L2Config::check() const {
    CacheConfig::check();
    require(std::has_single_bit(static_cast<unsigned>(fill_bytes)), {&fill_bytes},
            "the fill size must be a power of two");
}

void MemoryConfig::check() const {
    require(std::has_single_bit(static_cast<unsigned>(interleave_bytes)), {&interleave_bytes},
            "the interleave size must be a power of two");
    require(get_capacity_bytes() > 0, {&interleave_bytes, &dram.rows, &dram.row_bytes},
            "a channel must hold at least one interleave chunk");
    require(get_capacity_bytes() <= max_capacity_bytes,
            {&partitions, &dram.ranks, &dram.rows, &dram.row_bytes}, "the memory holds at most 256 GiB");
}

}  // namespace trilife
