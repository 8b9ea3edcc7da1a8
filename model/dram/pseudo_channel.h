#pragma once

#include <vector>

#include "base/fifo.h"
#include "base/tap.h"
#include "model/dram/bus_accounting.h"
#include "model/dram/dram_scheduler.h"
#include "model/dram/page_policy.h"
#include "model/dram/timing_rules.h"

namespace trilife {

/// The results that the pseudo channels of a DramChannel produce.
struct DramChannelOutputs {
    struct FinishedRead {
        std::uint32_t tag;
        Cycle data_end_cycle;
    };
    struct LogEntry {
        DramCommand command;
        Cycle precharge_cycle;     ///< For RDA and WRA, the cycle in which precharge starts.
        Address block = no_block;  ///< The block of the access that the command serves.
    };

    /// The completed reads, in the order of issue. The caller removes them.
    std::vector<FinishedRead> finished_reads;

    /// The issued commands in time order, if `is_logging` is set. The caller removes those up to the cycle
    /// passed to `advance_to_cycle`.
    ArrivalQueue<LogEntry> log;
    bool is_logging = false;

    /// If `is_logging` is set, reports each access whose last burst has issued, with the end of its data.
    Tap<const DramAccess&, Cycle> access_completed;
};

/// The queues, banks and data bus of one pseudo channel, or of an entire channel that has no pseudo channels.
/// DramChannel documents the methods that it forwards.
///
/// Each bank has one candidate access, and therefore one next command. The earliest of those commands issues
/// first. Within one clock, refresh has the highest priority. RD and WR have priority over ACT and PRE,
/// unless activates limit throughput; remaining ties go to the oldest access. The bursts of an access are
/// committed together as a burst sequence, and ACT and PRE use the free command clocks between them.
class PseudoChannel {
public:
    /// What one bank is doing, for waveforms.
    struct BankStatus {
        std::size_t access_count = 0;
        Client client = Client::Other;  ///< The client of the next access, if there is one.
        /// The consecutive reasons for which that access waits, unless another command issues. The last never
        /// ends.
        std::array<TimingRules::Wait, 5> waits;
    };

    PseudoChannel(const DramConfig& config, int index, DramScheduler& scheduler, PagePolicy& page_policy,
                  DramStatistics& statistics, DramChannelOutputs& outputs);

    bool is_queue_full(bool is_write) const {
        return queues_[is_write].size() == queue_capacities_[is_write];
    }
    bool can_accept(const DramAccess& access) const;
    void enqueue(const DramAccess& access, Cycle now);
    bool empty() const { return free_accesses_.size() == pool_size_; }
    std::size_t get_queue_size(bool is_write) const { return queues_[is_write].size(); }

    Cycle get_next_command_cycle() {
        if (is_plan_stale_) plan_next_command();
        return plan_.cycle;
    }

    /// Executes the plan of the preceding `get_next_command_cycle`. Returns the cycle from which the row
    /// command bus is free if it issued a row command, and otherwise 0.
    Cycle execute_plan();

    /// Notes that another pseudo channel occupies the row command bus before `cycle`.
    void delay_row_commands(Cycle cycle) {
        min_row_cycle_ = std::max(min_row_cycle_, cycle);
        is_plan_stale_ |= plan_.cycle < cycle;
    }

    Cycle get_min_column_command_cycle() {
        if (empty()) return never;
        const Cycle cycle = get_next_command_cycle();
        // Only an ACT or the start of a refresh can lead to a RD or WR before the planned one.
        return std::max(cycle, std::min({column_plan_.cycle, cycle + min_activate_to_column_clocks_,
                                         next_refresh_cycle_}));
    }
    /// Returns `never` or later if no access is queued.
    Cycle get_min_data_end_cycle() {
        return get_min_column_command_cycle() + data_latencies_[queues_[Read].empty() ? Write : Read] +
               burst_clocks_;
    }
    Cycle get_last_data_end_cycle() const { return last_data_end_cycle_; }

    Cycle count_skippable_refresh_intervals(Cycle cycle) const;
    void skip_refresh_intervals(Cycle interval_count);

    void update_clock_counters(Cycle cycle);

    /// Records the cause of each idle clock of the data bus in `probe`.
    void set_idle_cause_probe(ProvisionalProbe* probe) { bus_.set_probe(probe); }
    /// Enables `get_bank_status`. Call it before the first command.
    void enable_bank_status() { rules_.enable_rule_names(); }
    /// Returns the status of the bank with `bank_index` within this pseudo channel.
    BankStatus get_bank_status(int bank_index) const;

private:
    using Kind = DramCommand::Kind;
    using BankMask = std::uint64_t;
    enum Direction : std::uint8_t { Read, Write };
    static constexpr int no_row = -1;
    static constexpr BankMask all_banks = ~BankMask{0};
    static constexpr int max_banks = DramConfig::max_banks_per_pseudo_channel;

    struct Bank {
        DramAccess* candidate = nullptr;
        Kind command = Kind::Act;  // The next command of `candidate`.
        bool is_row_unused = false, had_conflict = false;
        PagePolicy::Verdict page_decision = PagePolicy::Verdict::Keep;
        BusState row_wait_cause = BusState::RowMiss;  // What delayed the last ACT.
        int open_row = no_row, last_row = no_row;
        Cycle refresh_end_cycle = 0;
        std::array<BankQueue, 2> queues;
    };
    /// The arbitration key of a bank's candidate. It is separate from Bank, so that a search touches little
    /// memory.
    struct ArbitrationEntry {
        TimingRules::Constraint constraint;
        std::uint64_t age_and_bank;
    };
    struct CommandPlan {
        Cycle cycle = never;
        int bank = -1;  // -1 if the plan is to start a refresh.
        Kind kind = Kind::Ref;
    };
    /// The command clocks of burst sequences in one direction.
    struct SequencePattern {
        Cycle same_group_spacing;
        // Bit i is set if a maximum-length sequence uses the command bus of the row commands in its clock i.
        std::uint64_t single_mask = 0, interleaved_mask = 0;
    };

    static constexpr BankMask get_bank_mask(int bank) { return BankMask{1} << bank; }
    int get_bank_index(const DramAccess& access) const { return access.bank - first_bank_; }

    // Command selection.
    void insert_into_bank_queue(DramAccess& access);
    void choose_candidate(int bank_index);
    BankQueue& select_queue(int bank);
    void choose_direction(Cycle now);
    void update_starving_bank();
    BankMask get_column_candidates() const;
    CommandPlan find_earliest_command(BankMask banks, Cycle min_cycle) const;
    CommandPlan find_column_command(BankMask banks) const;
    Cycle find_free_command_clock(Cycle cycle, Cycle clock_count) const;
    Cycle get_row_command_clocks(Kind kind) const {
        return kind == Kind::Act ? activate_clocks_ : precharge_clocks_;
    }
    bool is_activate_limited(const CommandPlan& row_plan) const;
    void plan_next_command();

    // Command issue.
    void issue_row_command();
    BusState classify_row_wait(int bank_index, Cycle activate_cycle) const;
    void issue_burst_sequence();
    void issue_bursts(int bank_index, Cycle first_cycle, Cycle stride, int burst_count);
    bool retire_access(DramAccess& access, Cycle data_end_cycle);
    void close_row(int bank, Cycle cycle);

    // Statistics.
    void count_bus_gap(int bank_index, Cycle command_cycle);
    void count_bus_transfers(bool is_write, Cycle command_cycle, Cycle spacing, int burst_count);
    Cycle get_refresh_wait_end_cycle(const DramAccess& access) const;
    void count_active_clocks(Cycle end_cycle);

    // Refresh.
    BankMask get_refresh_set(int first_bank) const { return first_refresh_set_ << first_bank; }
    BankMask choose_refresh_set() const;
    void start_refresh();
    void plan_refresh();
    void issue_refresh(int first_bank, Cycle cycle);

    DramStatistics& statistics_;
    DramChannelOutputs& outputs_;
    DramScheduler& scheduler_;
    PagePolicy& page_policy_;
    const int first_bank_, bank_count_;
    const unsigned access_bytes_;
    const bool has_split_command_bus_;
    const Cycle activate_clocks_, column_clocks_, precharge_clocks_;
    // RD and WR issue only in cycles that are congruent to the offset modulo the period.
    const Cycle column_slot_period_, column_slot_offset_;
    const Cycle burst_clocks_, other_group_spacing_, min_activate_to_column_clocks_, write_timeout_;
    const std::array<Cycle, 2> data_latencies_;  // CL and CWL.
    const std::array<std::size_t, 2> queue_capacities_;
    const std::size_t pool_size_;
    const int drain_high_watermark_, drain_low_watermark_;
    const int mixed_direction_bank_limit_;  // See `select_queue`.
    std::array<SequencePattern, 2> sequence_patterns_{};

    std::vector<DramAccess> pool_;
    std::vector<DramAccess*> free_accesses_;
    std::array<DramAccess::List<&DramAccess::queue_hook>, 2> queues_;  // In arrival order.
    std::int64_t arrival_count_ = 0;

    BankMask open_banks_ = 0;
    std::array<BankMask, 2> banks_with_accesses_{};  // Indexed by Direction.
    // Banks grouped by their candidate's next command.
    BankMask column_command_banks_ = 0, row_command_banks_ = 0;
    // Banks that were activated for their candidate, or have issued part of it.
    BankMask committed_banks_ = 0;
    // Banks committed before the last direction change, which have priority.
    BankMask previous_direction_banks_ = 0;
    Direction direction_ = Read;
    // The number of accesses that this direction may serve before it must yield.
    int remaining_batch_access_count_ = 0;
    int bypass_count_ = 0;  // The number of times that the direction's oldest access was bypassed.
    // The bank of the oldest access if that access may not be bypassed again, and otherwise -1.
    int starving_bank_ = -1;

    // A refresh set is the banks of one refresh command. In a round, which takes tREFI, each is refreshed
    // once.
    const Kind refresh_command_;
    const int refresh_set_size_;
    const BankMask first_refresh_set_;
    BankMask refresh_set_starts_ = 0;    // The first bank of each set.
    const int refresh_steps_per_round_;  // 1 if all sets become due at once, and otherwise their number.
    const Cycle refresh_step_clocks_, refresh_clocks_;
    Cycle next_refresh_cycle_;
    Cycle min_refresh_cycle_ = 0;     // No refresh command can issue before this cycle.
    BankMask unrefreshed_banks_;      // The banks whose refresh in this round is not yet due.
    BankMask refresh_due_banks_ = 0;  // The banks that serve no access until their refresh has issued.
    bool is_refresh_late_ = false;    // Set if the last refresh command may delay the next.

    CommandPlan plan_, column_plan_, row_plan_;
    bool is_plan_stale_ = true;
    // The banks whose commands may have become earlier than the plans, or all banks if a plan may be invalid.
    BankMask column_search_banks_ = all_banks, row_search_banks_ = all_banks;
    Cycle min_column_cycle_ = 0, min_row_cycle_ = 0;  // No such command can issue before these cycles.
    Cycle sequence_start_cycle_ = 0;
    // Bit i is set if the last sequence blocks row commands at `sequence_start_cycle_` + i.
    std::uint64_t sequence_clock_mask_ = 0;
    Kind last_column_command_ = Kind::Rd;
    int last_column_bank_ = 0;
    Cycle last_data_end_cycle_ = 0;

    BusAccounting bus_;
    Cycle activity_start_cycle_ = 0;  // The first possible command cycle since the queues were last empty.
    BusState last_row_wait_cause_ = BusState::RowMiss;
    Cycle last_refresh_end_cycle_ = 0, active_counted_cycle_ = 0;

    TimingRules rules_;
    // The banks whose bursts can be interleaved with those of each bank, indexed by Direction.
    std::array<std::array<BankMask, max_banks>, 2> partner_masks_{};
    std::array<Bank, max_banks> banks_;
    std::array<ArbitrationEntry, max_banks> arbitration_entries_{};
};

}  // namespace trilife
