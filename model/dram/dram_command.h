#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/clock.h"
#include "model/hw/address.h"

namespace trilife {

/// The block address of a command that serves no access, such as a refresh.
inline constexpr Address no_block = ~Address{0};

/// A command on a channel's pins.
struct DramCommand {
    /// RDA and WRA are RD and WR with auto-precharge. REF covers all banks of a rank. REFPB, which DDR5 calls
    /// REFsb, covers `dram.banks_per_refresh` consecutive banks.
    enum Kind : std::uint8_t { Act, Rd, Wr, Pre, Ref, RefPb, Rda, Wra };
    static constexpr std::array<std::string_view, 8> names{"ACT", "RD",    "WR",  "PRE",
                                                           "REF", "REFPB", "RDA", "WRA"};

    static constexpr bool is_column_command(Kind kind) {
        return kind == Rd || kind == Wr || kind == Rda || kind == Wra;
    }

    Cycle cycle = 0;
    Kind kind = Act;
    /// The bank index. Its digits, most significant first, are the pseudo channel, the rank, the stack ID,
    /// the bank within its group, and the bank group. For REF, it is any bank of the rank, and for REFPB the
    /// first bank.
    int bank = 0;
    int row = 0;
    bool is_masked = false;  ///< For WR and WRA: some bytes of the burst are not written.
};

}  // namespace trilife
