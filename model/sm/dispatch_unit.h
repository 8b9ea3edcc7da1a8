#pragma once

#include "model/common/counter.h"
#include "model/common/detail_probe.h"
#include "model/common/module.h"
#include "model/sm/prepared_program.h"

namespace trilife {

/// One scheduler's share of the execution units. A unit narrower than a warp takes several cycles per
/// instruction, and a wider one accepts a second instruction in some cycles.
class ExecutionUnits {
public:
    /// Returns the next cycle in which `unit` accepts an instruction, or `never` while it is blocked.
    Cycle get_next_free_cycle(Pipe unit) const { return next_free_cycle_[static_cast<int>(unit)]; }

    void occupy_unit(const TimedInstruction& instruction, Cycle now) {
        std::int64_t& busy_until = busy_until_[static_cast<int>(instruction.unit)];
        busy_until =
            std::max(busy_until, now << TimedInstruction::cycle_fraction_bits) + instruction.occupancy_cycles;
        next_free_cycle_[static_cast<int>(instruction.unit)] =
            busy_until >> TimedInstruction::cycle_fraction_bits;
    }

    /// Blocks `unit` until `unblock_unit` has been called as often.
    void block_unit(Pipe unit) {
        ++block_counts_[static_cast<int>(unit)];
        next_free_cycle_[static_cast<int>(unit)] = never;
    }
    void unblock_unit(Pipe unit) {
        if (--block_counts_[static_cast<int>(unit)] > 0) return;
        next_free_cycle_[static_cast<int>(unit)] =
            busy_until_[static_cast<int>(unit)] >> TimedInstruction::cycle_fraction_bits;
    }

private:
    std::array<Cycle, pipe_count> next_free_cycle_{};
    std::array<std::int64_t, pipe_count> busy_until_{};
    std::array<std::uint8_t, pipe_count> block_counts_{};
};

/// Sends one instruction per cycle to an execution unit.
class DispatchUnit : public Module {
public:
    explicit DispatchUnit(const sc_core::sc_module_name& name) : Module(name) {}

    /// Occupies the execution unit of `instruction`, which must be free. Returns the wait until the result is
    /// ready or the instruction is sent to a shared unit.
    [[gnu::always_inline]] Wait dispatch_instruction(const TimedInstruction& instruction,
                                                     ExecutionUnits& units, Cycle now) {
        units.occupy_unit(instruction, now);
        ++instructions_;
        return instruction.result_wait.add_cycles(now);
    }

    bool is_traced() const { return pipe_.is_enabled() || opcode_.is_enabled(); }
    void trace_instruction(const TimedInstruction& instruction, Opcode opcode, Cycle now) {
        pipe_.set(now, static_cast<int>(instruction.pipe) + 1);
        pipe_.set(now + 1, 0);
        opcode_.set(now, static_cast<int>(opcode) + 1);
        opcode_.set(now + 1, 0);
    }

private:
    static constexpr auto state_names = [] {
        std::array<std::string_view, pipe_count + 1> names{"idle"};
        std::ranges::copy(pipe_names, names.begin() + 1);
        return names;
    }();
    static constexpr auto opcode_names = [] {
        std::array<std::string_view, opcode_count + 1> names{"-"};
        std::ranges::transform(opcode_table, names.begin() + 1, &OpcodeInfo::name);
        return names;
    }();

    Counter instructions_{"instructions", "instructions", "Instructions dispatched"};
    DetailProbe pipe_{"pipe", state_names}, opcode_{"opcode", opcode_names};
};

}  // namespace trilife
