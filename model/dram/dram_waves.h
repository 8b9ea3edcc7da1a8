#pragma once

#include <deque>
#include <optional>

#include "model/common/provisional_probe.h"
#include "model/dram/dram_channel.h"

namespace trilife {

/// The waveform probes of a channel's queues, pins and banks. If it has pseudo channels, their signals have
/// the prefixes `pc0_` and `pc1_`.
class DramWaves {
public:
    DramWaves(const DramConfig& config, DramChannel& channel);

    /// Connects the probes that are being recorded to the channel. Returns true if there are any.
    bool start_recording();

    /// Records the command of `entry`. Commands must be passed in issue order, and must not lie in the past.
    void trace_command(const DramChannel::LogEntry& entry);

    /// Records the queues, and what each bank waits for from `now` on. Call it after every change of the
    /// channel.
    void trace_queues(Cycle now);

private:
    struct CommandProbes {
        explicit CommandProbes(const std::string& name);
        Probe kind, bank, row;
    };
    /// A ProvisionalProbe that is recorded by default.
    struct IdleCauseProbe : ProvisionalProbe {
        explicit IdleCauseProbe(const std::string& name)
            : ProvisionalProbe(name.c_str(), bus_idle_cause_names) {
            entry_->details.is_detail = false;
        }
    };
    struct DataBusProbes {
        explicit DataBusProbes(const std::string& prefix);
        Probe state;
        IdleCauseProbe idle_cause;
    };
    struct BankProbes {
        explicit BankProbes(const std::string& name);
        bool has_status_listener() const {
            return queue.is_enabled() || client.is_enabled() || waits_for.is_enabled();
        }
        Probe state, row, queue, client, waits_for;
        bool has_accesses = false;  // The state at the last `trace_queues`.
    };

    void trace_precharge(int bank, Cycle cycle);

    const DramConfig& config_;
    DramChannel& channel_;
    const Clock clock_;
    const int banks_per_pseudo_channel_;
    bool is_tracing_banks_ = false;
    bool was_empty_ = true;  // The state of the channel at the last `trace_queues`.
    Probe read_queue_probe_{"read_queue", 14}, write_queue_probe_{"write_queue", 14};
    CommandProbes command_probes_{"command"};
    std::optional<CommandProbes> row_command_probes_;  // Only for a separate row command bus.
    std::deque<DataBusProbes> data_bus_probes_;
    std::deque<BankProbes> bank_probes_;
};

}  // namespace trilife
