#pragma once

#include <memory>
#include <optional>

#include "model/common/memory_sockets.h"
#include "model/common/sparse_bytes.h"
#include "model/dram/dram_address_mapper.h"
#include "model/dram/dram_command.h"
#include "model/dram/dram_scheduler.h"
#include "model/dram/dram_statistics.h"

namespace trilife {

class CommandChecker;
class DramChannel;
class DramWaves;

/// One DRAM channel with its controller and its storage.
///
/// A request has a channel-local address and lies within one aligned block of `max_request_bytes`. Requests
/// take effect in arrival order. A write gets its response when it is queued, and a read when its data has
/// left the pins. Debug transport of any length is supported; DMI is not.
class DramController : public Unit {
public:
    /// `Disabled` is for trace replay: no data is stored, and addresses may exceed the capacity (see
    /// DramAddressMap).
    enum class DataStorage : std::uint8_t { Enabled, Disabled };

    MemoryInput requests;

    /// Reports each command with the aligned block that it serves, or `no_block` for a refresh. Add listeners
    /// before the simulation starts.
    Tap<const DramCommand&, Address> command_issued;

    /// Returns the tap that reports each access when its last burst issues, with the cycle in which its data
    /// ends. Add listeners before the simulation starts.
    Tap<const DramAccess&, Cycle>& get_access_tap();

    /// `stepper` must run on the DRAM command clock of `config`.
    DramController(const sc_core::sc_module_name& name, Stepper& stepper, const DramConfig& config,
                   DataStorage data_storage = DataStorage::Enabled);
    ~DramController() override;

    const DramStatistics& get_statistics() const { return statistics_; }

    std::uint64_t get_progress() const override;
    bool has_pending_work() const override;

    /// Returns the cycle in which the data of all issued bursts has left the bus.
    Cycle get_last_data_end_cycle() const;

    /// Issues the commands up to and including `cycle`, if an access is queued. Without this call, the
    /// channel issues them lazily.
    void advance_channel(Cycle cycle);

    /// Lets the simulation end with the last request's data, instead of continuing to trace idle refreshes.
    void disable_idle_refresh_tracing() { traced_idle_cycles_ = 0; }

private:
    struct ClientBytes {
        explicit ClientBytes(const std::string& client);
        Counter useful_bytes, transferred_bytes;
    };
    struct PendingRead {
        Transaction request;  // Null until all accesses of the request are queued.
        int pending_access_count = 0;
        Cycle data_end_cycle = 0;  // The latest of its finished accesses.
    };

    void step() override;
    void update_lazy_counters(Cycle cycle) override;

    void issue_commands(Cycle cycle);
    void issue_and_report_commands(Cycle cycle);
    bool try_begin_request(tlm::tlm_generic_payload& request);
    bool try_enqueue_accesses();
    void locate_next_access();
    void send_read_responses();
    void schedule_next_step(bool is_request_blocked);
    void copy_bytes(const tlm::tlm_generic_payload& request);

    const Address max_address_;
    const int bank_count_, row_count_;
    const bool has_masked_write_delay_;
    const int burst_shift_;        // The base-2 logarithm of the burst size in bytes.
    const int bursts_per_access_;  // The maximum number of bursts in one access.
    const std::unique_ptr<DramAddressMapper> address_mapper_;
    DramStatistics statistics_;
    std::array<std::unique_ptr<ClientBytes>, client_names.size()> clients_;
    const std::unique_ptr<DramChannel> channel_;
    const std::unique_ptr<DramWaves> waves_;  // Null if the program records no waveforms.
    std::unique_ptr<CommandChecker> checker_;
    std::optional<SparseBytes> storage_;

    std::uint64_t bursts_to_enqueue_ = 0;  // The unqueued bursts of the head request; 0 until it has begun.
    std::uint64_t masked_bursts_ = 0;      // The subset of those that are masked writes subject to tCCDMW.
    // The next access of the head request. It has no bursts until its location is known.
    DramAccess next_access_;
    std::vector<PendingRead> pending_reads_;  // Indexed by tag.
    std::vector<std::uint32_t> free_tags_;
    bool has_started_ = false, is_recording_ = false;
    const Cycle
        traced_idle_interval_count_;  // The number of refresh intervals that `traced_idle_cycles_` spans.
    // The number of cycles for which the waveform shows an idle channel's refreshes.
    Cycle traced_idle_cycles_;
};

}  // namespace trilife
