#pragma once

#include <cstdint>

#include "model/hw/address.h"

namespace trilife {

/// A request from a shader core to its L1 for the part of one local memory row that a load or store accesses.
/// It carries no data, which stays in the core. The L1 returns an instruction's last access when all of its
/// accesses are complete.
struct LocalAccess {
    Address address = 0;
    std::uint16_t bytes = 0;  ///< The size is 0 for lanes whose address is out of range.
    bool is_write = false;
    bool is_last = false;
    std::uint64_t tag = 0;  ///< Identifies the instruction to the core; the L1 returns it unchanged.
};

}  // namespace trilife
