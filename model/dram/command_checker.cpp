#include "model/dram/command_checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

namespace trilife {

CommandChecker::CommandChecker(std::string channel_name, const DramConfig& config)
    : channel_name_(std::move(channel_name)),
      config_(config),
      timing_(config.timing),
      clock_(config.get_clock()),
      ranks_(config.pseudo_channels * config.ranks, Rank{std::vector<Bank>(config.get_banks_per_rank())}),
      data_buses_(config.pseudo_channels) {}

void CommandChecker::check(const DramCommand& command) {
    const Cycle previous_cycle = std::exchange(command_, command).cycle;
    check_command_bus();
    require_not_before(previous_cycle, "the order of commands");
    if (command.bank < 0 || command.bank >= config_.get_bank_count())
        throw_violation("there is no such bank");
    if (const Cycle interval = delay_to_clocks(timing_.refi); interval > 0)
        for (const Rank& rank : ranks_)
            if (command.cycle > (rank.refresh_count + 1 + max_postponed_refreshes) * interval)
                throw_violation("too many refreshes are overdue for tREFI");

    const std::size_t banks_per_rank = ranks_.front().banks.size();
    Rank& rank = ranks_[command.bank / banks_per_rank];
    Bank& bank = rank.banks[command.bank % banks_per_rank];
    require_not_before(rank.refresh_cycle + delay_to_clocks(timing_.rfc), "tRFC");
    switch (command.kind) {
        case DramCommand::Act: return check_activate(rank, bank);
        case DramCommand::Pre: return check_precharge(rank, bank);
        case DramCommand::Ref: return check_refresh(rank);
        case DramCommand::RefPb: return check_bank_refresh(rank, command.bank % banks_per_rank);
        default: return check_column(rank, bank);
    }
}

void CommandChecker::skip_refreshes(Cycle interval_count) {
    for (Rank& rank : ranks_) rank.refresh_count += interval_count;
}

void CommandChecker::check_command_bus() {
    const DramCommandBusConfig& bus = config_.command_bus;
    const bool is_column = DramCommand::is_column_command(command_.kind);
    Cycle& free_cycle = is_column && bus.is_split ? column_bus_free_cycle_ : row_bus_free_cycle_;
    require_not_before(free_cycle, !bus.is_split ? "the command bus"
                                   : is_column   ? "the column command bus"
                                                 : "the row command bus");
    free_cycle = command_.cycle + (is_column                           ? bus.column_clocks
                                   : command_.kind == DramCommand::Act ? bus.activate_clocks
                                                                       : bus.precharge_clocks);
}

void CommandChecker::check_activate(Rank& rank, Bank& bank) {
    if (bank.is_open) throw_violation("the bank is open");
    if (command_.row < 0 || command_.row >= config_.rows) throw_violation("there is no such row");
    require_not_before(bank.activate_cycle + delay_to_clocks(timing_.ras) + delay_to_clocks(timing_.rp),
                       "tRC");
    require_not_before(bank.precharge_cycle + delay_to_clocks(timing_.rp), "tRP");
    require_not_before(bank.refresh_cycle + delay_to_clocks(timing_.rfc_pb), "tRFCpb");
    require_not_before(rank.bank_refresh_cycle + delay_to_clocks(timing_.rrefd), "tRREFD");
    check_activate_spacing(rank, bank);
    check_activate_windows(rank);
    bank.is_open = true;
    bank.row = command_.row;
    bank.activate_cycle = command_.cycle;
}

void CommandChecker::check_activate_spacing(const Rank& rank, const Bank& bank) const {
    const Cycle same_group_clocks = delay_to_clocks(timing_.rrd_l),
                other_group_clocks = delay_to_clocks(timing_.rrd_s);
    for (const Bank& other_bank : rank.banks) {
        if (is_same_group(rank, other_bank, bank))
            require_not_before(other_bank.activate_cycle + same_group_clocks, "tRRD_L");
        else
            require_not_before(other_bank.activate_cycle + other_group_clocks, "tRRD_S");
    }
}

void CommandChecker::check_activate_windows(Rank& rank) {
    if (rank.activate_cycles.size() >= 4)
        require_not_before(rank.activate_cycles[3] + delay_to_clocks(timing_.faw), "tFAW");
    if (rank.activate_cycles.size() == 32) {
        require_not_before(rank.activate_cycles.back() + delay_to_clocks(timing_.aw32), "t32AW");
        rank.activate_cycles.pop_back();
    }
    rank.activate_cycles.push_front(command_.cycle);
}

void CommandChecker::check_column(Rank& rank, Bank& bank) {
    const bool is_write = command_.kind == DramCommand::Wr || command_.kind == DramCommand::Wra;
    if (!bank.is_open) throw_violation("the bank is closed");
    if (bank.row != command_.row) throw_violation("another row is open");
    require_not_before(bank.activate_cycle + delay_to_clocks(is_write ? timing_.rcd_write : timing_.rcd_read),
                       "tRCD");
    if (is_write && command_.is_masked)
        require_not_before(bank.write_cycle + delay_to_clocks(timing_.ccd_mw), "tCCDMW");
    for (const Bank& other_bank : rank.banks) {
        const bool is_same_bank_group = is_same_group(rank, other_bank, bank);
        if (is_write && is_same_bank_group)
            require_not_before(other_bank.write_cycle + delay_to_clocks(timing_.ccd_l_wr), "tCCD_L_WR");
        if (!is_write && !is_same_stack(rank, other_bank, bank))
            require_not_before(other_bank.read_cycle + delay_to_clocks(timing_.ccd_r), "tCCDR");
        require_not_before((is_write ? other_bank.write_cycle : other_bank.read_cycle) +
                               delay_to_clocks(is_same_bank_group ? timing_.ccd_l : timing_.ccd_s),
                           is_same_bank_group ? "tCCD_L" : "tCCD_S");
        if (!is_write)
            require_not_before(get_write_data_end_cycle(other_bank) +
                                   delay_to_clocks(is_same_bank_group ? timing_.wtr_l : timing_.wtr_s),
                               is_same_bank_group ? "tWTR_L" : "tWTR_S");
    }
    check_data_bus(is_write, &rank - ranks_.data());
    (is_write ? bank.write_cycle : bank.read_cycle) = command_.cycle;
    if (command_.kind == DramCommand::Rda || command_.kind == DramCommand::Wra) {
        bank.is_open = false;
        bank.precharge_cycle = std::max({bank.activate_cycle + delay_to_clocks(timing_.ras),
                                         bank.read_cycle + delay_to_clocks(timing_.rtp),
                                         get_write_data_end_cycle(bank) + delay_to_clocks(timing_.wr)});
    }
}

void CommandChecker::check_data_bus(bool is_write, std::ptrdiff_t rank) {
    const Cycle latency = delay_to_clocks(is_write ? timing_.cwl : timing_.cl);
    DataBus& bus = data_buses_[rank / config_.ranks];
    require_not_before(bus.data_end_cycle - latency, "the data bus");
    if (rank != bus.last_burst_rank || (is_write && !bus.was_last_burst_write))
        require_not_before(bus.data_end_cycle + delay_to_clocks(timing_.rtrs) - latency, "tRTRS");
    bus = {command_.cycle + latency + config_.get_burst_clocks(), is_write, rank};
}

void CommandChecker::check_precharge(Rank& rank, Bank& bank) {
    if (!bank.is_open) throw_violation("the bank is closed");
    require_not_before(bank.activate_cycle + delay_to_clocks(timing_.ras), "tRAS");
    require_not_before(bank.read_cycle + delay_to_clocks(timing_.rtp), "tRTP");
    require_not_before(get_write_data_end_cycle(bank) + delay_to_clocks(timing_.wr), "tWR");
    require_not_before(rank.precharge_command_cycle + delay_to_clocks(timing_.ppd), "tPPD");
    bank.is_open = false;
    bank.precharge_cycle = rank.precharge_command_cycle = command_.cycle;
}

void CommandChecker::check_refresh(Rank& rank) {
    for (const Bank& bank : rank.banks) require_precharged(bank);
    rank.refresh_cycle = command_.cycle;
    ++rank.refresh_count;
}

void CommandChecker::check_bank_refresh(Rank& rank, std::size_t first_bank) {
    const auto bank_count = static_cast<std::size_t>(config_.banks_per_refresh);
    if (first_bank % bank_count != 0 || first_bank + bank_count > rank.banks.size())
        throw_violation("the bank is not the first of a set of banks_per_refresh");
    require_not_before(rank.round_end_cycle + delay_to_clocks(timing_.rfc_pb), "tRFCpb");
    require_not_before(rank.bank_refresh_cycle + delay_to_clocks(timing_.pbr2pbr), "tpbR2pbR");
    for (Bank& bank : std::span(rank.banks).subspan(first_bank, bank_count)) {
        require_precharged(bank);
        check_activate_spacing(rank, bank);
        if (std::exchange(bank.is_refreshed_in_round, true))
            throw_violation("another bank has not been refreshed since this one");
        bank.refresh_cycle = command_.cycle;
    }
    check_activate_windows(rank);
    rank.bank_refresh_cycle = command_.cycle;
    if (!std::ranges::all_of(rank.banks, &Bank::is_refreshed_in_round)) return;
    for (Bank& bank : rank.banks) bank.is_refreshed_in_round = false;
    rank.round_end_cycle = command_.cycle;
    ++rank.refresh_count;
}

void CommandChecker::require_precharged(const Bank& bank) const {
    if (bank.is_open) throw_violation("a bank is open");
    require_not_before(bank.precharge_cycle + delay_to_clocks(timing_.rp), "tRP");
}

void CommandChecker::require_not_before(Cycle cycle, std::string_view rule) const {
    if (command_.cycle < cycle) [[unlikely]]
        throw_violation(fmt::format("{} allows it from clock {}", rule, cycle));
}

void CommandChecker::throw_violation(std::string_view reason) const {
    throw SimulationError(fmt::format("{}: illegal {} to bank {} in clock {}: {}", channel_name_,
                                      DramCommand::names[command_.kind], command_.bank, command_.cycle,
                                      reason));
}

}  // namespace trilife
