#pragma once

#include <algorithm>
#include <bit>
#include <string>

#include "base/clock.h"
#include "base/module_array.h"
#include "model/common/counter.h"

namespace trilife {

/// A histogram of latencies with power-of-two bins: NAME_under_16, NAME_under_32 and so on, up to
/// NAME_from_16384.
class LatencyHistogram {
public:
    LatencyHistogram(const std::string& name, const char* description) {
        for (int bin = 0; bin < bin_count; ++bin) {
            const std::string suffix = bin < bin_count - 1
                                           ? "_under_" + std::to_string(1 << (first_bin_bits + bin))
                                           : "_from_" + std::to_string(1 << (first_bin_bits + bin - 1));
            bins_[bin] = std::make_unique<Counter>((name + suffix).c_str(), "accesses", description);
        }
    }

    void add(Cycle latency) {
        const auto bin =
            static_cast<int>(std::bit_width(static_cast<std::uint64_t>(latency) >> first_bin_bits));
        ++*bins_[std::min(bin, bin_count - 1)];
    }

private:
    static constexpr int first_bin_bits = 4, bin_count = 12;

    std::array<std::unique_ptr<Counter>, bin_count> bins_;
};

/// The counters of one channel. They are summed over its pseudo channels. The `bus_` counters attribute each
/// clock of a data bus to one BusState; `bus_row_wait_clocks` is the sum of the four that follow it.
struct DramStatistics {
    Counter read_bytes{"dram_read_bytes", "bytes", "Bytes read over the DRAM data bus",
                       Counter::Rank::Headline};
    Counter write_bytes{"dram_write_bytes", "bytes", "Bytes written over the DRAM data bus",
                        Counter::Rank::Headline};
    Counter reads{"reads", "accesses", "Number of accesses served from the read queue"};
    Counter writes{"writes", "accesses", "Number of accesses served from the write queue"};
    Counter activates{"activates", "commands", "Number of ACT commands"};
    Counter precharges{"precharges", "commands", "Number of PRE commands"};
    Counter auto_precharges{"auto_precharges", "commands", "Number of RDA and WRA commands"};
    Counter refreshes{"refreshes", "commands", "Number of REF and REFPB commands"};
    Counter refreshed_banks{"refreshed_banks", "banks",
                            "Number of banks that the REF and REFPB commands covered"};
    Counter active_clocks{"active_clocks", "clocks", "Clocks in which at least one bank had an open row"};
    Counter write_drains{"write_drains", "drains", "Number of write drains: switches from reads to writes"};

    Counter row_hits{"row_hits", "bursts",
                     "Row hits: bursts other than the first since their row was activated"};
    Counter row_misses{"row_misses", "bursts", "Row misses: bursts that needed an ACT of a closed bank"};
    Counter row_conflicts{"row_conflicts", "bursts",
                          "Row conflicts: bursts that needed a PRE of another row and an ACT"};
    Counter row_reopens{
        "row_reopens", "commands",
        "Number of ACT commands for the row that the page policy had last closed in their bank"};
    Counter correct_close_predictions{
        "right_close_guesses", "guesses",
        "Correct close predictions: an idle bank was closed, and its next access was to another row"};
    Counter wrong_close_predictions{
        "wrong_close_guesses", "guesses",
        "Wrong close predictions: an idle bank was closed, and its next access was to the same row"};
    Counter correct_keep_predictions{
        "right_keep_guesses", "guesses",
        "Correct keep-open predictions: an idle bank stayed open, and its next access was to the same row"};
    Counter wrong_keep_predictions{
        "wrong_keep_guesses", "guesses",
        "Wrong keep-open predictions: an idle bank stayed open, and its next access was to another row"};

    Counter bus_read_clocks{"bus_read_clocks", "clocks", "Clocks in which the data bus carried read data"};
    Counter bus_write_clocks{"bus_write_clocks", "clocks", "Clocks in which the data bus carried write data"};
    Counter bus_turnaround_clocks{"bus_turnaround_clocks", "clocks",
                                  "Clocks in which the data bus changed direction, rank or stack ID"};
    Counter bus_spacing_clocks{"bus_spacing_clocks", "clocks",
                               "Clocks in which the data bus waited for tCCD or the command bus"};
    Counter bus_row_wait_clocks{"bus_row_wait_clocks", "clocks",
                                "Clocks in which the data bus waited for a row activation"};
    Counter bus_row_miss_clocks{"bus_row_miss_clocks", "clocks",
                                "Row wait clocks for the activation of a closed bank (tRCD)"};
    Counter bus_row_conflict_clocks{"bus_row_conflict_clocks", "clocks",
                                    "Row wait clocks for a bank that first had to close another row"};
    Counter bus_row_reopen_clocks{"bus_row_reopen_clocks", "clocks",
                                  "Row wait clocks for a row that the page policy had just closed"};
    Counter bus_activate_limit_clocks{"bus_activate_limit_clocks", "clocks",
                                      "Row wait clocks for an ACT that tRRD, tFAW or t32AW delayed"};
    Counter bus_refresh_clocks{"bus_refresh_clocks", "clocks",
                               "Clocks in which the data bus waited for a refresh"};
    Counter bus_idle_clocks{"bus_idle_clocks", "clocks",
                            "Clocks in which the data bus was idle because no access was queued"};

    Counter read_latency{"read_latency_clocks", "clocks",
                         "Total read latency, from enqueue to the end of the data"};
    Counter write_latency{"write_latency_clocks", "clocks",
                          "Total write latency, from enqueue to the end of the data"};
    LatencyHistogram read_latency_histogram{
        "read_latency", "Read latency histogram, in clocks from enqueue to the end of the data"};
    LatencyHistogram write_latency_histogram{
        "write_latency", "Write latency histogram, in clocks from enqueue to the end of the data"};
};

}  // namespace trilife
