#include "model/dram/pseudo_channel.h"

#include <cmath>
#include <utility>

namespace trilife {
namespace {

constexpr int bank_index_bits = std::bit_width(DramConfig::max_banks_per_pseudo_channel - 1U);

/// Returns the number of banks below which one direction leaves enough of each row cycle idle to hide the bus
/// turnarounds of the other. Returns 0 if directions must not mix: a policy that keeps rows open saturates
/// the bus with few banks, and an in-order scheduler does not reorder between banks.
int compute_mixed_direction_bank_limit(const DramConfig& config, const DramScheduler& scheduler) {
    if (config.page_policy() != PagePolicyKind::Closed || !scheduler.can_bypass(0)) return 0;
    const DramTimingConfig& timing = config.timing;
    const Clock clock = config.get_clock();
    const Cycle row_cycle_clocks = timing.ras.to_clocks(clock) + timing.rp.to_clocks(clock);
    const Cycle read_write_read_clocks = timing.cl.to_clocks(clock) + timing.rtrs.to_clocks(clock) +
                                         timing.wtr_s.to_clocks(clock) + 2 * config.get_burst_clocks();
    return static_cast<int>(divide_round_up(2 * row_cycle_clocks, read_write_read_clocks));
}

/// Returns the number of bursts of `access` that can issue at the tCCD spacing. A masked write starts a new
/// burst sequence.
int get_max_sequence_length(const DramAccess& access) {
    return std::min(access.remaining_burst_count, 1 + std::countr_zero(access.masked_bursts >> 1));
}

/// Returns the period of a pseudo channel's slots on the column command bus.
Cycle compute_column_slot_period(const DramConfig& config) {
    return config.pseudo_channels > 1 ? config.pseudo_channels * config.command_bus.column_clocks : 1;
}

/// Returns the distance between two column commands that `delay` separates.
Cycle compute_column_spacing(const DramConfig& config, const DelayParameter& delay) {
    const auto clocks = std::max<Cycle>(
        {config.get_burst_clocks(), config.command_bus.column_clocks, delay.to_clocks(config.get_clock())});
    return round_up(clocks, compute_column_slot_period(config));
}

}  // namespace

PseudoChannel::PseudoChannel(const DramConfig& config, int index, DramScheduler& scheduler,
                             PagePolicy& page_policy, DramStatistics& statistics, DramChannelOutputs& outputs)
    : statistics_(statistics),
      outputs_(outputs),
      scheduler_(scheduler),
      page_policy_(page_policy),
      first_bank_(index * config.get_banks_per_pseudo_channel()),
      bank_count_(config.get_banks_per_pseudo_channel()),
      access_bytes_(config.get_access_bytes()),
      has_split_command_bus_(config.command_bus.is_split),
      activate_clocks_(config.command_bus.activate_clocks),
      column_clocks_(config.command_bus.column_clocks),
      precharge_clocks_(config.command_bus.precharge_clocks),
      column_slot_period_(compute_column_slot_period(config)),
      column_slot_offset_(index * column_clocks_),
      burst_clocks_(config.get_burst_clocks()),
      other_group_spacing_(compute_column_spacing(config, config.timing.ccd_s)),
      min_activate_to_column_clocks_(std::min(config.timing.rcd_read.to_clocks(config.get_clock()),
                                              config.timing.rcd_write.to_clocks(config.get_clock()))),
      write_timeout_(config.write_patience),
      data_latencies_{config.timing.cl.to_clocks(config.get_clock()),
                      config.timing.cwl.to_clocks(config.get_clock())},
      queue_capacities_{static_cast<std::size_t>(config.read_entries),
                        static_cast<std::size_t>(config.write_entries)},
      pool_size_(queue_capacities_[Read] + queue_capacities_[Write]),
      drain_high_watermark_(static_cast<int>(std::ceil(config.drain_start * config.write_entries))),
      drain_low_watermark_(static_cast<int>(config.drain_stop * config.write_entries)),
      mixed_direction_bank_limit_(compute_mixed_direction_bank_limit(config, scheduler)),
      pool_(pool_size_),
      refresh_command_(config.refresh() == DramRefreshMode::PerBank ? Kind::RefPb : Kind::Ref),
      refresh_set_size_(config.get_refresh_set_size()),
      first_refresh_set_(make_low_bit_mask(refresh_set_size_)),
      refresh_steps_per_round_(refresh_command_ == Kind::Ref ? 1 : bank_count_ / refresh_set_size_),
      refresh_step_clocks_(config.timing.refi.to_clocks(config.get_clock()) / refresh_steps_per_round_),
      refresh_clocks_((refresh_command_ == Kind::Ref ? config.timing.rfc : config.timing.rfc_pb)
                          .to_clocks(config.get_clock())),
      next_refresh_cycle_(refresh_step_clocks_ > 0 ? refresh_step_clocks_ : never),
      unrefreshed_banks_(make_low_bit_mask(bank_count_)),
      bus_(statistics),
      rules_(config) {
    for (DramAccess& access : pool_) free_accesses_.push_back(&access);
    sequence_patterns_[Read].same_group_spacing = compute_column_spacing(config, config.timing.ccd_l);
    sequence_patterns_[Write].same_group_spacing = std::max(
        sequence_patterns_[Read].same_group_spacing, compute_column_spacing(config, config.timing.ccd_l_wr));
    for (SequencePattern& pattern : sequence_patterns_)
        for (Cycle clock = 0; clock < DramConfig::max_sequence_clocks && !has_split_command_bus_; ++clock) {
            pattern.single_mask |= std::uint64_t{clock % pattern.same_group_spacing < column_clocks_}
                                   << clock;
            pattern.interleaved_mask |= std::uint64_t{clock % other_group_spacing_ < column_clocks_} << clock;
        }
    for (int bank = 0; bank < bank_count_; ++bank) {
        if (bank % refresh_set_size_ == 0) refresh_set_starts_ |= get_bank_mask(bank);
        for (int other_bank = 0; other_bank < bank_count_; ++other_bank) {
            if (rules_.get_group_index(other_bank) == rules_.get_group_index(bank)) continue;
            // tCCDR separates the reads of two stack IDs, but not their writes.
            if (rules_.get_stack_index(other_bank) == rules_.get_stack_index(bank))
                partner_masks_[Read][bank] |= get_bank_mask(other_bank);
            if (rules_.get_rank_index(other_bank) == rules_.get_rank_index(bank))
                partner_masks_[Write][bank] |= get_bank_mask(other_bank);
        }
    }
}

bool PseudoChannel::can_accept(const DramAccess& access) const {
    if (is_queue_full(access.is_write)) return false;
    return std::ranges::none_of(
        banks_[get_bank_index(access)].queues[!access.is_write], [&](const DramAccess& queued_access) {
            return queued_access.block == access.block && (queued_access.bursts & access.bursts) != 0;
        });
}

void PseudoChannel::enqueue(const DramAccess& access, Cycle now) {
    min_column_cycle_ = std::max(min_column_cycle_, now + 1);
    min_row_cycle_ = std::max(min_row_cycle_, now + 1);
    if (empty()) bus_.begin_activity(activity_start_cycle_ = now + 1);
    DramAccess& entry = *free_accesses_.back() = access;
    free_accesses_.pop_back();
    entry.remaining_burst_count = std::popcount(entry.bursts);
    entry.enqueue_cycle = now;
    const int age_bonus = std::clamp(scheduler_.assign_age_bonus(entry), 0, DramScheduler::max_age_bonus);
    entry.sequence_number = arrival_count_++ - age_bonus;
    queues_[entry.is_write].push_back(entry);
    const int bank_index = get_bank_index(entry);
    Bank& bank = banks_[bank_index];
    if (age_bonus == 0)
        bank.queues[entry.is_write].push_back(entry);
    else
        insert_into_bank_queue(entry);
    banks_with_accesses_[entry.is_write] |= get_bank_mask(bank_index);

    if (entry.is_write != direction_) {
        choose_direction(now);
        if (mixed_direction_bank_limit_ > 0 && !bank.candidate) choose_candidate(bank_index);
        return;
    }
    if (queues_[direction_].size() == 1) update_starving_bank();
    if (!bank.candidate || bank.candidate->is_write != entry.is_write || age_bonus > 0 ||
        (bank.command == Kind::Pre && entry.row == bank.open_row))
        choose_candidate(bank_index);
}

// Inserts `access` in the order of age, but behind the accesses to the same block.
void PseudoChannel::insert_into_bank_queue(DramAccess& access) {
    BankQueue& queue = banks_[get_bank_index(access)].queues[access.is_write];
    const auto predecessor = std::find_if(queue.rbegin(), queue.rend(), [&](const DramAccess& queued_access) {
        return queued_access.sequence_number < access.sequence_number || queued_access.block == access.block;
    });
    queue.insert(predecessor.base(), access);
}

void PseudoChannel::choose_candidate(int bank_index) {
    Bank& bank = banks_[bank_index];
    const BankMask bit = get_bank_mask(bank_index);
    is_plan_stale_ = true;
    if (bank_index == column_plan_.bank) column_search_banks_ = all_banks;
    if (bank_index == row_plan_.bank) row_search_banks_ = all_banks;
    column_command_banks_ &= ~bit;
    row_command_banks_ &= ~bit;
    if ((committed_banks_ & bit) == 0) {
        BankQueue& queue = select_queue(bank_index);
        if (queue.empty()) {
            bank.candidate = nullptr;
            return;
        }
        const bool is_in_order = bank.open_row == no_row || bank_index == starving_bank_;
        bank.candidate = is_in_order ? &queue.front() : &scheduler_.select_access(queue, bank.open_row);
    }
    if (bank.candidate->row == bank.open_row) {
        bank.command = bank.candidate->is_write ? Kind::Wr : Kind::Rd;
        column_command_banks_ |= bit;
        column_search_banks_ |= bit;
    } else {
        bank.command = bank.open_row == no_row ? Kind::Act : Kind::Pre;
        row_command_banks_ |= bit;
        row_search_banks_ |= bit;
    }
    arbitration_entries_[bank_index] = {rules_.get_constraint(bank.command, bank_index),
                                        static_cast<std::uint64_t>(bank.candidate->sequence_number)
                                                << bank_index_bits |
                                            static_cast<unsigned>(bank_index)};
    if (bank.command == Kind::Wr && (bank.candidate->masked_bursts & 1)) [[unlikely]] {
        Cycle& earliest = arbitration_entries_[bank_index].constraint.bank;
        earliest = std::max(earliest, rules_.get_earliest_masked_write_cycle(bank_index));
    }
}

// When every access takes a full row cycle, throughput is proportional to the number of banks in use. If the
// current direction uses few banks, the other banks serve the opposite direction meanwhile.
BankQueue& PseudoChannel::select_queue(int bank) {
    const BankMask used_banks = banks_with_accesses_[direction_];
    const bool should_mix_directions = mixed_direction_bank_limit_ > 0 &&
                                       !(used_banks & get_bank_mask(bank)) &&
                                       std::popcount(used_banks) < mixed_direction_bank_limit_;
    return banks_[bank].queues[should_mix_directions ? direction_ == Read : direction_ == Write];
}

// Each direction serves a minimum batch of accesses, so that neither starves and bus turnarounds are
// infrequent.
void PseudoChannel::choose_direction(Cycle now) {
    const Direction opposite_direction = direction_ == Read ? Write : Read;
    if (queues_[opposite_direction].empty() || previous_direction_banks_ != 0) return;
    const bool must_yield = queues_[direction_].empty();
    if (!must_yield && remaining_batch_access_count_ > 0) return;
    const auto waiting_count = static_cast<int>(queues_[opposite_direction].size());
    if (opposite_direction == Write) {
        const bool is_write_timed_out = now - queues_[Write].front().enqueue_cycle >= write_timeout_;
        if (!must_yield && !is_write_timed_out && waiting_count < drain_high_watermark_) return;
        remaining_batch_access_count_ =
            std::max(is_write_timed_out ? waiting_count : waiting_count - drain_low_watermark_, 1);
        ++statistics_.write_drains;
    } else {
        remaining_batch_access_count_ =
            std::min(waiting_count, std::max(drain_high_watermark_ - drain_low_watermark_, 1));
    }
    direction_ = opposite_direction;
    previous_direction_banks_ = committed_banks_;
    bypass_count_ = 0;
    update_starving_bank();
    for (int bank = 0; bank < bank_count_; ++bank) choose_candidate(bank);
}

void PseudoChannel::update_starving_bank() {
    is_plan_stale_ = true;
    column_search_banks_ = all_banks;
    const bool is_starving = !queues_[direction_].empty() && !scheduler_.can_bypass(bypass_count_);
    starving_bank_ = is_starving ? get_bank_index(queues_[direction_].front()) : -1;
    if (is_starving) choose_candidate(starving_bank_);
}

PseudoChannel::BankMask PseudoChannel::get_column_candidates() const {
    if (previous_direction_banks_ != 0) return previous_direction_banks_;
    const BankMask banks = column_command_banks_ & ~refresh_due_banks_;
    return starving_bank_ < 0 ? banks : banks & get_bank_mask(starving_bank_);
}

PseudoChannel::CommandPlan PseudoChannel::find_earliest_command(BankMask banks, Cycle min_cycle) const {
    if (banks == 0) return {};
    // A single key sorts by time and then by age, so the loop has no branch to mispredict. Delays are below
    // 2^28 clocks, and no access stays queued while 2^29 others arrive.
    constexpr int wait_shift = 30 + bank_index_bits;
    // Modulo 2^64, subtracting this makes the cycle relative to `min_cycle`, and the age relative to the
    // oldest possible.
    const std::uint64_t base_key = (static_cast<std::uint64_t>(min_cycle - 1) << wait_shift) +
                                   (static_cast<std::uint64_t>(arrival_count_) << bank_index_bits);
    std::uint64_t min_key = ~std::uint64_t{0};
    for (; banks != 0; banks &= banks - 1) {
        const ArbitrationEntry& entry = arbitration_entries_[std::countr_zero(banks)];
        const auto cycle =
            static_cast<std::uint64_t>(std::max(entry.constraint.get_earliest_cycle(), min_cycle));
        min_key = std::min(min_key, (cycle << wait_shift) + entry.age_and_bank - base_key);
    }
    const int bank_index = static_cast<int>(min_key % max_banks);
    return {min_cycle + static_cast<Cycle>(min_key >> wait_shift), bank_index, banks_[bank_index].command};
}

inline PseudoChannel::CommandPlan PseudoChannel::find_column_command(BankMask banks) const {
    const CommandPlan plan = find_earliest_command(banks, min_column_cycle_);
    if (column_slot_period_ == 1) return plan;
    const Cycle phase = (plan.cycle + column_slot_period_ - column_slot_offset_) % column_slot_period_;
    // An older access may become ready while the earliest one waits for the slot.
    return phase == 0 ? plan : find_earliest_command(banks, plan.cycle + column_slot_period_ - phase);
}

// Returns the first cycle from `cycle` on that starts `clock_count` clocks which the last burst sequence
// leaves to row commands.
Cycle PseudoChannel::find_free_command_clock(Cycle cycle, Cycle clock_count) const {
    const Cycle offset = cycle - sequence_start_cycle_;
    if (offset >= DramConfig::max_sequence_clocks) return cycle;
    std::uint64_t blocked_clocks = sequence_clock_mask_ >> offset;
    for (; clock_count > 1; --clock_count) blocked_clocks |= blocked_clocks >> 1;
    return cycle + std::countr_one(blocked_clocks);
}

// Returns true if tRRD or tFAW has delayed the ACT of `row_plan` until exactly its cycle, and more banks wait
// for a row than for the data bus. Delaying that ACT would then reduce throughput.
bool PseudoChannel::is_activate_limited(const CommandPlan& row_plan) const {
    return row_plan.kind == Kind::Act &&
           arbitration_entries_[row_plan.bank].constraint.get_shared_cycle() == row_plan.cycle &&
           std::popcount(row_command_banks_) > std::popcount(column_command_banks_);
}

[[gnu::flatten]] void PseudoChannel::plan_next_command() {
    is_plan_stale_ = false;
    // Returns the banks that may have an earlier command than `plan`, with its own, or 0 if it is still
    // valid.
    const auto take_search_banks = [](BankMask& search_banks, const CommandPlan& plan, Cycle min_cycle) {
        const BankMask banks = std::exchange(search_banks, 0);
        if (plan.cycle < min_cycle) return all_banks;
        return banks != 0 && plan.bank >= 0 ? banks | get_bank_mask(plan.bank) : banks;
    };
    if (const BankMask banks = take_search_banks(column_search_banks_, column_plan_, min_column_cycle_))
        column_plan_ = find_column_command(banks & get_column_candidates());
    const Cycle min_row_command_cycle = find_free_command_clock(min_row_cycle_, 1);
    if (const BankMask banks = take_search_banks(row_search_banks_, row_plan_, min_row_command_cycle))
        row_plan_ =
            find_earliest_command(banks & row_command_banks_ & ~refresh_due_banks_, min_row_command_cycle);
    plan_ = row_plan_;
    plan_.cycle = find_free_command_clock(plan_.cycle, get_row_command_clocks(plan_.kind));
    if (column_plan_.cycle < plan_.cycle ||
        (column_plan_.cycle == plan_.cycle && !is_activate_limited(plan_)))
        plan_ = column_plan_;
    if (refresh_due_banks_ != 0) plan_refresh();
    if (plan_.cycle >= next_refresh_cycle_ && unrefreshed_banks_ != 0) plan_ = {next_refresh_cycle_};
}

[[gnu::flatten]] Cycle PseudoChannel::execute_plan() {
    is_plan_stale_ = true;
    if (plan_.bank < 0) {
        start_refresh();
        return 0;
    }
    if (plan_.kind == Kind::Rd || plan_.kind == Kind::Wr) {
        min_row_cycle_ = std::max(min_row_cycle_, plan_.cycle);
        issue_burst_sequence();
        return 0;
    }
    min_row_cycle_ = plan_.cycle + get_row_command_clocks(plan_.kind);
    min_column_cycle_ = std::max(min_column_cycle_, has_split_command_bus_ ? plan_.cycle : min_row_cycle_);
    issue_row_command();
    return min_row_cycle_;
}

void PseudoChannel::issue_row_command() {
    const auto [cycle, bank_index, kind] = plan_;
    Bank& bank = banks_[bank_index];
    const bool is_for_refresh = refresh_due_banks_ & get_bank_mask(bank_index);
    if (kind == Kind::Act) last_row_wait_cause_ = bank.row_wait_cause = classify_row_wait(bank_index, cycle);
    rules_.record_command(kind, bank_index, cycle);
    row_search_banks_ = all_banks;
    if (outputs_.is_logging)
        outputs_.log.add(
            cycle, 0,
            {{cycle, kind, first_bank_ + bank_index, kind == Kind::Act ? bank.candidate->row : bank.open_row},
             0,
             is_for_refresh ? no_block : bank.candidate->block});
    if (kind == Kind::Act) {
        ++statistics_.activates;
        statistics_.row_reopens += bank.row_wait_cause == BusState::RowReopen ? 1 : 0;
        if (open_banks_ == 0) active_counted_cycle_ = std::max(active_counted_cycle_, cycle);
        bank.open_row = bank.candidate->row;
        bank.is_row_unused = true;
        open_banks_ |= get_bank_mask(bank_index);
        committed_banks_ |= get_bank_mask(bank_index);
        choose_candidate(bank_index);
    } else if (kind == Kind::Pre) {
        ++statistics_.precharges;
        bank.had_conflict = !is_for_refresh;
        close_row(bank_index, cycle);
    } else {
        issue_refresh(bank_index, cycle);
    }
}

// Closes the row of `bank`, whose precharge starts in `cycle`.
void PseudoChannel::close_row(int bank, Cycle cycle) {
    count_active_clocks(cycle);
    banks_[bank].open_row = no_row;
    open_banks_ &= ~get_bank_mask(bank);
    choose_candidate(bank);
}

// One bank group cannot saturate the data bus if tCCD_L is longer than tCCD_S, so the bursts of two groups
// are interleaved where possible.
void PseudoChannel::issue_burst_sequence() {
    const auto [start_cycle, bank, kind] = plan_;
    const bool is_write = kind == Kind::Wr;
    count_bus_gap(bank, start_cycle);
    last_column_command_ = kind;
    last_column_bank_ = bank;

    const SequencePattern& pattern = sequence_patterns_[is_write];
    int burst_count = get_max_sequence_length(*banks_[bank].candidate);
    Cycle stride = pattern.same_group_spacing, max_span = DramConfig::max_sequence_clocks - column_clocks_;
    int partner_bank = -1;
    if (burst_count > 1 && stride > other_group_spacing_) {
        const Cycle partner_cycle = start_cycle + other_group_spacing_;
        const CommandPlan partner_plan =
            find_earliest_command(get_column_candidates() & partner_masks_[is_write][bank], partner_cycle);
        if (partner_plan.cycle == partner_cycle && partner_plan.kind == kind &&
            stride <= 2 * other_group_spacing_ && other_group_spacing_ < max_span) {
            partner_bank = partner_plan.bank;
            committed_banks_ |= get_bank_mask(partner_bank);
            burst_count = std::min(burst_count, get_max_sequence_length(*banks_[partner_bank].candidate));
            stride = 2 * other_group_spacing_;
            max_span -= other_group_spacing_;
        } else {
            max_span = std::min(max_span, partner_plan.cycle - start_cycle - 1);
        }
    }
    if ((burst_count - 1) * stride > max_span) burst_count = static_cast<int>(max_span / stride) + 1;

    const Cycle command_clocks =
        (burst_count - 1) * stride + (partner_bank >= 0 ? other_group_spacing_ : 0) + column_clocks_;
    min_column_cycle_ = start_cycle + command_clocks;
    sequence_start_cycle_ = start_cycle;
    sequence_clock_mask_ = (partner_bank >= 0 ? pattern.interleaved_mask : pattern.single_mask) &
                           ((std::uint64_t{1} << command_clocks) - 1);
    column_search_banks_ = all_banks;
    issue_bursts(bank, start_cycle, stride, burst_count);
    if (partner_bank >= 0)
        issue_bursts(partner_bank, start_cycle + other_group_spacing_, stride, burst_count);

    if (partner_bank >= 0)
        count_bus_transfers(is_write, start_cycle, other_group_spacing_, 2 * burst_count);
    else
        count_bus_transfers(is_write, start_cycle, stride, burst_count);
    choose_direction(start_cycle);
}

void PseudoChannel::issue_bursts(int bank_index, Cycle first_cycle, Cycle stride, int burst_count) {
    Bank& bank = banks_[bank_index];
    DramAccess& access = *bank.candidate;
    const Kind kind = access.is_write ? Kind::Wr : Kind::Rd;
    const int row = access.row;
    const Cycle last_cycle = first_cycle + (burst_count - 1) * stride,
                data_end_cycle = last_cycle + data_latencies_[access.is_write] + burst_clocks_;
    rules_.record_command(kind, bank_index, last_cycle);
    last_data_end_cycle_ = std::max(last_data_end_cycle_, data_end_cycle);

    statistics_.row_hits += burst_count - (bank.is_row_unused ? 1 : 0);
    if (bank.is_row_unused) {
        ++(bank.had_conflict ? statistics_.row_conflicts : statistics_.row_misses);
        access.row_outcome = bank.had_conflict ? RowOutcome::Conflict : RowOutcome::Miss;
    }
    bank.is_row_unused = bank.had_conflict = false;

    committed_banks_ |= get_bank_mask(bank_index);
    access.remaining_burst_count -= burst_count;
    const bool is_first_masked = access.masked_bursts & 1;
    if (access.masked_bursts != 0 && access.remaining_burst_count > 0) [[unlikely]] {
        access.masked_bursts >>= burst_count;
        choose_candidate(bank_index);
    }
    const bool should_close_row = access.remaining_burst_count == 0 && retire_access(access, data_end_cycle);
    Cycle precharge_cycle = 0;
    if (should_close_row) {
        ++statistics_.auto_precharges;
        precharge_cycle = rules_.record_auto_precharge(bank_index);
        close_row(bank_index, precharge_cycle);
    }
    if (!outputs_.is_logging) return;
    if (access.remaining_burst_count == 0) outputs_.access_completed(access, data_end_cycle);
    const Kind last_kind = !should_close_row ? kind : kind == Kind::Wr ? Kind::Wra : Kind::Rda;
    for (Cycle cycle = first_cycle; cycle <= last_cycle; cycle += stride)
        outputs_.log.add(cycle, 0,
                         {{cycle, cycle == last_cycle ? last_kind : kind, access.bank, row,
                           is_first_masked && cycle == first_cycle},
                          precharge_cycle,
                          access.block});
}

// Removes the completed `access` from the queues and counts it. Returns true if its last burst must close the
// row.
bool PseudoChannel::retire_access(DramAccess& access, Cycle data_end_cycle) {
    const Cycle latency = data_end_cycle - access.enqueue_cycle;
    ++(access.is_write ? statistics_.writes : statistics_.reads);
    (access.is_write ? statistics_.write_latency : statistics_.read_latency) += latency;
    (access.is_write ? statistics_.write_latency_histogram : statistics_.read_latency_histogram).add(latency);
    if (!access.is_write) outputs_.finished_reads.push_back({access.tag, data_end_cycle});

    const int bank_index = get_bank_index(access);
    Bank& bank = banks_[bank_index];
    auto& queue = queues_[access.is_write];
    if (access.is_write == direction_) {
        bypass_count_ = &access == &queue.front() ? 0 : bypass_count_ + 1;
        remaining_batch_access_count_ = std::max(remaining_batch_access_count_ - 1, 0);
    }
    queue.erase(queue.iterator_to(access));
    bank.queues[access.is_write].erase(BankQueue::s_iterator_to(access));
    if (bank.queues[access.is_write].empty())
        banks_with_accesses_[access.is_write] &= ~get_bank_mask(bank_index);
    free_accesses_.push_back(&access);
    committed_banks_ &= ~get_bank_mask(bank_index);
    previous_direction_banks_ &= ~get_bank_mask(bank_index);
    update_starving_bank();
    choose_candidate(bank_index);

    using enum PagePolicy::Verdict;
    using Next = PagePolicy::Next;
    const bool is_same_row = std::exchange(bank.last_row, access.row) == access.row;
    if (bank.page_decision == GuessClose)
        ++(is_same_row ? statistics_.wrong_close_predictions : statistics_.correct_close_predictions);
    if (bank.page_decision == GuessKeep)
        ++(is_same_row ? statistics_.correct_keep_predictions : statistics_.wrong_keep_predictions);
    const Next next = !bank.candidate             ? Next::Nothing
                      : bank.command == Kind::Pre ? Next::OtherRow
                                                  : Next::SameRow;
    bank.page_decision = page_policy_.after(access.bank, access.row, next);
    return bank.page_decision == Close || bank.page_decision == GuessClose;
}

}  // namespace trilife
