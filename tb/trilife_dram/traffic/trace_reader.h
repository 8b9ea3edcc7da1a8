#pragma once

#include "base/errors.h"
#include "model/dram/dram_address_mapper.h"
#include "tb/trilife_dram/traffic/line_reader.h"
#include "tb/trilife_dram/traffic/request_source.h"
#include "tb/trilife_dram/traffic/traffic_config.h"

namespace trilife {

/// Streams a trace of DRAMsim3, Ramulator 1 or 2, or DRAMSys; docs/dram.md lists the formats. All lines must
/// have the format of the first request. Blank lines and `#` comments are skipped. Throws InputError with the
/// file and line.
class TraceReader : public RequestSource {
public:
    static constexpr Cycle max_cycle = 1'000'000'000'000;
    static constexpr std::uint32_t max_request_length = 1 << 20;

    /// Keeps no reference to `config`.
    explicit TraceReader(const std::filesystem::path& path, const ChannelConfig& config = {});

    std::optional<TimedRequest> read_next_request() override;
    double get_fraction_done() const override { return lines_.get_progress(); }

private:
    TraceFormat detect_format() const;

    // The following functions consume tokens from `rest_of_line_`.
    TimedRequest parse_request();
    TimedRequest parse_ramulator_cpu_request();
    TimedRequest parse_dramsys_request();
    Address parse_address_vector();
    Address parse_address(int default_base);
    bool parse_is_write(std::string_view expected);

    std::int64_t parse_count(std::string_view token, std::string_view name, std::int64_t min,
                             std::int64_t max) const;
    Cycle convert_to_command_clocks(double trace_cycles) const;
    Cycle advance_relative_time(double trace_cycles);
    [[noreturn]] void throw_unexpected_token(std::string_view expected, std::string_view token) const;

    LineReader lines_;
    TraceFormat format_;
    const bool has_stl_extension_, has_rstl_extension_;
    const double clocks_per_trace_cycle_, instructions_per_cycle_;
    const std::unique_ptr<DramAddressMapper> address_mapper_;
    const int pseudo_channel_count_, rank_count_, stack_id_count_, group_count_, banks_per_group_, row_count_;
    const unsigned row_bytes_, burst_bytes_;

    std::string_view rest_of_line_;
    std::optional<TimedRequest> pending_write_back_;
    double elapsed_trace_cycles_ = 0;  // The sum of all relative delays so far.
    bool has_request_ = false;
};

}  // namespace trilife
