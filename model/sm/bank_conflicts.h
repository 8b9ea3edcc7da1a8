#pragma once

#include "model/functional/executor/kernels.h"
#include "model/sm/sm_config.h"

namespace trilife {

struct GlobalAccess;

/// The passes through the shared memory banks that one instruction needs.
struct BankPasses {
    std::uint8_t count = 0;           ///< At most one pass for each of the 128 words.
    std::uint8_t conflict_count = 0;  ///< The passes that an even distribution over the banks would avoid.
};

/// A shuffle takes one pass through the crossbar of the banks.
constexpr bool is_shuffle(Opcode opcode) {
    return opcode == Opcode::Shuffle || opcode == Opcode::ShuffleXor;
}

/// Returns the passes of `atomic` if all lanes that access one word are served together.
BankPasses count_merged_passes(const GlobalAccess& atomic, const SharedMemoryConfig& config);

/// Counts the passes of one shared memory instruction. An offset that is common to all lanes only rotates the
/// banks, so the count is reused while the lanes' relative addresses stay the same.
class BankConflictCounter {
public:
    BankPasses count_passes(const Instruction& instruction, const Lanes& addresses, LaneMask lanes,
                            const SharedMemoryConfig& config, const Kernels& kernels) {
        const std::uint32_t first_address = addresses.bits[std::countr_zero(lanes)] + instruction.word;
        const std::uint32_t base = (first_address & -config.bank_bytes) - address_bias;
        if (kernels.update_pattern(addresses, base - instruction.word, lanes, offsets_) || lanes != lanes_) {
            lanes_ = lanes;
            passes_ = compute_passes(instruction, config);
        }
        return passes_;
    }

private:
    /// Keeps the offsets of lanes below the first lane positive.
    static constexpr std::uint32_t address_bias = 1 << 20;

    BankPasses compute_passes(const Instruction& instruction, const SharedMemoryConfig& config) const;
    bool do_lane_pairs_share_addresses(int lane_distance) const;

    Lanes offsets_{};
    LaneMask lanes_ = 0;
    BankPasses passes_;
};

}  // namespace trilife
