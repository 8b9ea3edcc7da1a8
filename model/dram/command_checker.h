#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/dram/dram_command.h"
#include "model/dram/dram_config.h"

namespace trilife {

/// Verifies a channel's commands against the device's data sheet. It shares no logic with the controller: the
/// controller computes future constraints from a rule table, whereas the checker compares each command with
/// the history of the banks and the data bus.
class CommandChecker {
public:
    /// The maximum number of refreshes that a rank may postpone.
    static constexpr int max_postponed_refreshes = 8;

    CommandChecker(std::string channel_name, const DramConfig& config);

    /// Checks `command`; commands must be passed in issue order. Throws SimulationError, naming the violated
    /// rule, if it is illegal.
    void check(const DramCommand& command);

    /// Credits every rank with the refreshes of `interval_count` intervals, which an idle channel did not
    /// report.
    void skip_refreshes(Cycle interval_count);

private:
    /// The initial value of event cycles, early enough to satisfy every timing rule.
    static constexpr Cycle min_cycle = -never;

    struct Bank {
        bool is_open = false;
        int row = 0;
        Cycle activate_cycle = min_cycle, precharge_cycle = min_cycle, read_cycle = min_cycle,
              write_cycle = min_cycle, refresh_cycle = min_cycle;
        bool is_refreshed_in_round = false;
    };
    struct Rank {
        std::vector<Bank> banks;
        std::deque<Cycle> activate_cycles;  // The cycles of recent ACT and REFPB commands, latest first.
        Cycle precharge_command_cycle = min_cycle, refresh_cycle = min_cycle;
        // The cycles of the last REFPB, and of the last one that completed a round of all banks.
        Cycle bank_refresh_cycle = min_cycle, round_end_cycle = min_cycle;
        Cycle refresh_count = 0;  // The number of times that all banks were refreshed.
    };
    struct DataBus {
        Cycle data_end_cycle = min_cycle;
        bool was_last_burst_write = false;
        std::ptrdiff_t last_burst_rank = 0;
    };

    void check_command_bus();
    void check_activate(Rank& rank, Bank& bank);
    void check_activate_spacing(const Rank& rank, const Bank& bank) const;
    void check_activate_windows(Rank& rank);
    void check_column(Rank& rank, Bank& bank);
    void check_data_bus(bool is_write, std::ptrdiff_t rank);
    void check_precharge(Rank& rank, Bank& bank);
    void check_refresh(Rank& rank);
    void check_bank_refresh(Rank& rank, std::size_t first_bank);
    void require_precharged(const Bank& bank) const;
    bool is_same_stack(const Rank& rank, const Bank& a, const Bank& b) const {
        const int banks_per_stack = config_.bank_groups * config_.banks_per_group;
        return (&a - rank.banks.data()) / banks_per_stack == (&b - rank.banks.data()) / banks_per_stack;
    }
    bool is_same_group(const Rank& rank, const Bank& a, const Bank& b) const {
        return (&a - &b) % config_.bank_groups == 0 && is_same_stack(rank, a, b);
    }
    Cycle delay_to_clocks(const DelayParameter& delay) const { return delay.to_clocks(clock_); }
    Cycle get_write_data_end_cycle(const Bank& bank) const {
        return bank.write_cycle + delay_to_clocks(timing_.cwl) + config_.get_burst_clocks();
    }
    void require_not_before(Cycle cycle, std::string_view rule) const;
    [[noreturn]] void throw_violation(std::string_view reason) const;

    std::string channel_name_;
    const DramConfig& config_;
    const DramTimingConfig& timing_;
    Clock clock_;
    std::vector<Rank> ranks_;          // The ranks of all pseudo channels.
    std::vector<DataBus> data_buses_;  // Indexed by pseudo channel.
    DramCommand command_{min_cycle};
    Cycle row_bus_free_cycle_ = min_cycle, column_bus_free_cycle_ = min_cycle;
};

}  // namespace trilife
