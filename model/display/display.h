#pragma once

#include <functional>

#include "model/common/memory_sockets.h"
#include "model/common/sockets.h"
#include "model/display/display_config.h"
#include "model/hw/surface/surface.h"

namespace trilife {

/// Reads the last presented surface once per refresh, one row of tiles at a time from the top. It reads every
/// sample of a multisampled surface, because it averages them during scan-out.
///
/// The chunks pass through a FIFO, which the line buffers drain at the constant scan-out rate. Scan-out never
/// stalls: a chunk that misses its deadline is an underrun. If the simulation has no other work when a
/// refresh ends, the display idles until the next surface is presented, so that the run can end.
class Display : public Unit {
public:
    Input<Surface> surface;
    MemoryOutput memory{"memory"};
    /// An optional callback for each read that meets its deadline.
    std::function<void(const tlm::tlm_generic_payload&)> on_scan;

    Display(const sc_core::sc_module_name& name, Stepper& stepper, const DisplayConfig& config);

private:
    void step() override;
    void begin_refresh(Time start_time);
    bool try_fetch_chunks();
    Address get_chunk_address(std::int64_t chunk_index) const;
    /// Returns the cycle in which chunk `chunk_index` leaves the FIFO. Its FIFO entry is free once chunk
    /// `chunk_index - fifo_chunk_count_` has left.
    Cycle get_chunk_deadline(std::int64_t chunk_index) const;

    const DisplayConfig& config_;
    const Time refresh_period_;
    Surface presented_surface_, scanout_surface_;
    bool is_scanning_ = false;
    Time refresh_start_time_ = 0;  // The time at which the FIFO starts to fill for this refresh.
    double chunk_period_ = 0;
    unsigned chunk_bytes_ = 0;
    std::int64_t chunk_count_ = 0, fifo_chunk_count_ = 0, next_chunk_index_ = 0;
    int in_flight_count_ = 0;

    Counter refreshes_{"refreshes", "scans", "Number of surface scan-outs started"};
    Counter scanned_bytes_{"scanned_bytes", "bytes", "Bytes that arrived before their deadline"};
    Counter underruns_{
        "underruns", "requests",
        "Underruns: requests that completed after their deadline or could not be sent before it"};
    Counter slack_cycles_{"slack_cycles", "cycles",
                          "Total slack: sum of the cycles by which responses preceded their deadlines"};
};

}  // namespace trilife
