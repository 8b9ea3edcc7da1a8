#include "model/dram/dram_waves.h"

#include <fmt/format.h>

#include <utility>

#include "model/common/probe_text.h"

namespace trilife {
namespace {

// A probe's initial value is 0, so NOP precedes the commands.
constexpr auto command_probe_names = [] {
    std::array<std::string_view, DramCommand::names.size() + 1> names{"NOP"};
    std::ranges::copy(DramCommand::names, names.begin() + 1);
    return names;
}();

enum class DataBusState : std::uint8_t { Idle, Read, Write };
constexpr std::array<std::string_view, 3> data_bus_state_names{"idle", "read", "write"};

enum class BankState : std::uint8_t { Closed, Activating, Open, Precharging, Refreshing };
constexpr std::array<std::string_view, 5> bank_state_names{"closed", "activating", "open", "precharging",
                                                           "refreshing"};

}  // namespace

DramWaves::CommandProbes::CommandProbes(const std::string& name)
    : kind(name.c_str(), command_probe_names),
      bank((name + "_bank").c_str(), 7),
      row((name + "_row").c_str(), 20) {}

DramWaves::DataBusProbes::DataBusProbes(const std::string& prefix)
    : state((prefix + "data_bus").c_str(), data_bus_state_names), idle_cause(prefix + "idle_cause") {}

DramWaves::BankProbes::BankProbes(const std::string& name)
    : state(name.c_str(), bank_state_names),
      row((name + "_row").c_str(), 20),
      queue((name + "_queue").c_str(), 14),
      client((name + "_client").c_str(), text_bit_width),
      waits_for((name + "_waits_for").c_str(), text_bit_width) {}

DramWaves::DramWaves(const DramConfig& config, DramChannel& channel)
    : config_(config),
      channel_(channel),
      clock_(config.get_clock()),
      banks_per_pseudo_channel_(config.get_banks_per_pseudo_channel()) {
    if (config.command_bus.is_split) row_command_probes_.emplace("row_command");
    for (int index = 0; index < config.pseudo_channels; ++index) {
        const std::string prefix = config.pseudo_channels > 1 ? fmt::format("pc{}_", index) : "";
        data_bus_probes_.emplace_back(prefix);
        for (int bank = 0; bank < banks_per_pseudo_channel_; ++bank)
            bank_probes_.emplace_back(fmt::format("{}bank{}", prefix, bank));
    }
}

bool DramWaves::start_recording() {
    const auto has_listener = [](const CommandProbes& probes) {
        return probes.kind.is_enabled() || probes.bank.is_enabled() || probes.row.is_enabled();
    };
    is_tracing_banks_ = std::ranges::any_of(bank_probes_, &BankProbes::has_status_listener);
    bool is_recording = is_tracing_banks_ || read_queue_probe_.is_enabled() ||
                        write_queue_probe_.is_enabled() || has_listener(command_probes_) ||
                        (row_command_probes_ && has_listener(*row_command_probes_));
    for (const BankProbes& probes : bank_probes_)
        is_recording |= probes.state.is_enabled() || probes.row.is_enabled();
    for (int index = 0; DataBusProbes & probes : data_bus_probes_) {
        PseudoChannel& pseudo_channel = channel_.get_pseudo_channel(index++);
        if (is_tracing_banks_) pseudo_channel.enable_bank_status();
        if (probes.idle_cause.is_enabled()) pseudo_channel.set_idle_cause_probe(&probes.idle_cause);
        is_recording |= probes.state.is_enabled() || probes.idle_cause.is_enabled();
    }
    return is_recording;
}

void DramWaves::trace_command(const DramChannel::LogEntry& entry) {
    using enum DramCommand::Kind;
    const auto [cycle, kind, bank, row, is_masked] = entry.command;
    const DramTimingConfig& timing = config_.timing;
    const DramCommandBusConfig& bus = config_.command_bus;
    const bool is_column = DramCommand::is_column_command(kind);
    CommandProbes& command_probes =
        !is_column && row_command_probes_ ? *row_command_probes_ : command_probes_;
    command_probes.kind.set(cycle, kind + 1);
    command_probes.kind.set(cycle + (is_column     ? bus.column_clocks
                                     : kind == Act ? bus.activate_clocks
                                                   : bus.precharge_clocks),
                            0);
    command_probes.bank.set(cycle, bank);
    if (kind == Ref || kind == RefPb) {
        const Cycle end_cycle = cycle + (kind == Ref ? timing.rfc : timing.rfc_pb).to_clocks(clock_);
        for (int i = 0; i < config_.get_refresh_set_size(); ++i) {
            bank_probes_[bank + i].state.set(cycle, BankState::Refreshing);
            bank_probes_[bank + i].state.set(end_cycle, BankState::Closed);
        }
        return;
    }
    command_probes.row.set(cycle, row);
    if (kind == Pre) return trace_precharge(bank, cycle);
    if (kind == Act) {
        BankProbes& probes = bank_probes_[bank];
        probes.row.set(cycle, row);
        probes.state.set(cycle, BankState::Activating);
        probes.state.set(
            cycle + std::min(timing.rcd_read.to_clocks(clock_), timing.rcd_write.to_clocks(clock_)),
            BankState::Open);
        return;
    }
    const bool is_write = kind == Wr || kind == Wra;
    const Cycle data_cycle = cycle + (is_write ? timing.cwl : timing.cl).to_clocks(clock_);
    Probe& data_bus_probe = data_bus_probes_[bank / banks_per_pseudo_channel_].state;
    data_bus_probe.set(data_cycle, is_write ? DataBusState::Write : DataBusState::Read);
    data_bus_probe.set(data_cycle + config_.get_burst_clocks(), DataBusState::Idle);
    if (kind == Rda || kind == Wra) trace_precharge(bank, entry.precharge_cycle);
}

void DramWaves::trace_precharge(int bank, Cycle cycle) {
    bank_probes_[bank].state.set(cycle, BankState::Precharging);
    bank_probes_[bank].state.set(cycle + config_.timing.rp.to_clocks(clock_), BankState::Closed);
}

void DramWaves::trace_queues(Cycle now) {
    if (std::exchange(was_empty_, channel_.empty()) && channel_.empty()) return;
    read_queue_probe_.set(now, channel_.get_queue_size(false));
    write_queue_probe_.set(now, channel_.get_queue_size(true));
    if (!is_tracing_banks_) return;
    for (int bank = 0; bank < std::ssize(bank_probes_); ++bank) {
        BankProbes& probes = bank_probes_[bank];
        if (!probes.has_status_listener()) continue;
        const PseudoChannel::BankStatus status = channel_.get_pseudo_channel(bank / banks_per_pseudo_channel_)
                                                     .get_bank_status(bank % banks_per_pseudo_channel_);
        const bool has_accesses = status.access_count > 0;
        if (!std::exchange(probes.has_accesses, has_accesses) && !has_accesses) continue;
        probes.queue.set(now, status.access_count);
        probes.client.set(
            now,
            intern_probe_text(has_accesses ? client_names[static_cast<std::size_t>(status.client)] : ""));
        Cycle start_cycle = now;
        for (const auto& [name, end_cycle] : status.waits) {
            if (end_cycle <= start_cycle) continue;
            probes.waits_for.set(start_cycle, intern_probe_text(name));
            start_cycle = end_cycle;
        }
    }
}

}  // namespace trilife
