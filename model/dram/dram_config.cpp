#include "model/dram/dram_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/config/yaml_value.h"
#include "model/hw/address.h"

namespace trilife {
namespace {

constexpr int max_delay = 1'000'000;  // The limit applies both to clocks and to nanoseconds.

}  // namespace

Cycle DelayParameter::to_clocks(const Clock& clock) const {
    // Data sheets round to picoseconds, so tolerate a small error: 13.75 ns is exactly 22 clocks of 0.625 ns.
    constexpr double rounding_tolerance = 1e-3;
    const double clocks = std::ceil(value_.nanoseconds * clock.get_megahertz() / 1000 - rounding_tolerance);
    return std::max<Cycle>(value_.clocks, static_cast<Cycle>(clocks));
}

std::string DelayParameter::format_value() const {
    if (value_.nanoseconds == 0) return fmt::to_string(value_.clocks);
    if (value_.clocks == 0) return fmt::format("{} ns", value_.nanoseconds);
    return fmt::format("[{}, {} ns]", value_.clocks, value_.nanoseconds);
}

std::string DelayParameter::format_range() const {
    return fmt::format("0 to {} clocks or ns, or a list of such values, whose maximum applies", max_delay);
}

void DelayParameter::parse(const YamlValue& value) {
    if (value.is_list() && value.get_items().empty()) value.throw_error("the list is empty");
    Delay delay;
    for (const YamlValue& item : value.is_list() ? value.get_items() : std::span(&value, 1)) {
        std::string text = item.get_text();
        std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
        if (text.ends_with('s') && !text.ends_with("clocks")) {
            const double nanoseconds = item.to_number("ns");
            if (!(nanoseconds >= 0 && nanoseconds <= max_delay))
                item.throw_error(fmt::format("expected 0 to {} ns, found '{}'", max_delay, item.get_text()));
            delay.nanoseconds = std::max(delay.nanoseconds, nanoseconds);
        } else {
            delay.clocks = std::max(delay.clocks, static_cast<int>(item.to_integer(0, max_delay, "clocks")));
        }
    }
    value_ = delay;
}

void DramConfig::check() const {
    require(bus_bits % 8 == 0 && std::has_single_bit(get_access_bytes()) && get_access_bytes() >= 4 &&
                get_access_bytes() <= max_request_bytes,
            {&bus_bits, &burst_length}, "a burst must transfer a power of two from 4 to 256 bytes");
    require(burst_length % beats_per_clock == 0, {&burst_length, &beats_per_clock},
            "a burst must last an integer number of clocks");
    require(get_banks_per_pseudo_channel() <= max_banks_per_pseudo_channel,
            {&ranks, &stack_ids, &bank_groups, &banks_per_group},
            fmt::format("a channel or pseudo channel has at most {} banks", max_banks_per_pseudo_channel));
    require(pseudo_channels == 1 || command_bus.is_split, {&pseudo_channels, &command_bus.is_split},
            "pseudo channels need separate row and column command buses");
    const auto interleave = static_cast<unsigned>(interleave_bytes());
    require(std::has_single_bit(interleave) && interleave >= get_access_bytes(),
            {&interleave_bytes, &bus_bits, &burst_length},
            "the interleave size must be a power of two and at least one burst");
    require(row_bytes % interleave_bytes == 0, {&row_bytes, &interleave_bytes},
            "a row must be a multiple of the interleave");
    require(row_bytes % max_request_bytes == 0, {&row_bytes}, "a row must be a multiple of 256 bytes");
    require(drain_stop <= drain_start, {&drain_stop, &drain_start}, "drain_stop must not exceed drain_start");

    const Clock command_clock = get_clock();
    const auto require_at_least = [&](const DelayParameter& longer, const DelayParameter& shorter) {
        require(longer.to_clocks(command_clock) >= shorter.to_clocks(command_clock), {&longer, &shorter},
                "a delay within a bank group cannot be shorter than the one between groups");
    };
    require_at_least(timing.ccd_l, timing.ccd_s);
    require_at_least(timing.rrd_l, timing.rrd_s);
    require_at_least(timing.wtr_l, timing.wtr_s);
    check_refresh();
}

void DramConfig::check_refresh() const {
    const auto delay_to_clocks = [clock = get_clock()](const DelayParameter& delay) {
        return delay.to_clocks(clock);
    };
    const bool is_per_bank = refresh() == DramRefreshMode::PerBank;
    require(!is_per_bank || delay_to_clocks(timing.rfc_pb) > 0, {&refresh, &timing.rfc_pb},
            "per-bank refresh needs a device with a tRFCpb");
    require(get_banks_per_rank() % get_refresh_set_size() == 0,
            {&banks_per_refresh, &refresh, &bank_groups, &banks_per_group},
            "the number of banks per rank must be a multiple of banks_per_refresh");

    // The refresh interval must cover precharging every bank, the refresh and one access; otherwise no access
    // could complete.
    const Cycle precharge_spacing =
        std::max<Cycle>(delay_to_clocks(timing.ppd), command_bus.precharge_clocks) +
        command_bus.precharge_clocks;
    Cycle min_refresh_interval = precharge_spacing * get_bank_count() + 2 * get_burst_clocks();
    const DelayParameter* longest_parameter = is_per_bank ? &timing.rfc_pb : &timing.rfc;
    const auto add_delays = [&](std::initializer_list<const DelayParameter*> delays, int count) {
        for (const DelayParameter* delay : delays) {
            min_refresh_interval += count * delay_to_clocks(*delay);
            if (delay_to_clocks(*delay) > delay_to_clocks(*longest_parameter)) longest_parameter = delay;
        }
    };
    add_delays({longest_parameter, &timing.ras, &timing.rp, &timing.rcd_read, &timing.rcd_write, &timing.cl,
                &timing.cwl, &timing.wr, &timing.rtp, &timing.wtr_l, &timing.ccd_l, &timing.ccd_l_wr,
                &timing.ccd_r, &timing.ccd_mw, &timing.rrd_l, &timing.rtrs, &timing.faw},
               1);
    min_refresh_interval +=
        2 * pseudo_channels * (command_bus.activate_clocks + command_bus.column_clocks - 2);
    if (is_per_bank) {
        // An ACT must fit between any two REFPB commands.
        const int set_count = get_banks_per_pseudo_channel() / banks_per_refresh;
        add_delays({&timing.pbr2pbr, &timing.rrefd, &timing.rrd_l}, set_count);
        add_delays({&timing.faw}, (set_count + 1) / 2);
        add_delays({&timing.aw32}, (set_count + 15) / 16);
        min_refresh_interval +=
            max_sequence_clocks + set_count * pseudo_channels * command_bus.activate_clocks;
    }
    const Cycle interval = delay_to_clocks(timing.refi);
    require(interval == 0 || interval > min_refresh_interval, {&timing.refi, longest_parameter, &data_rate},
            fmt::format("refreshes must be more than {} clocks apart, to leave time for an access",
                        min_refresh_interval));
}

}  // namespace trilife
