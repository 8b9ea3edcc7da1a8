#include "tb/trilife_dram/traffic/trace_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace trilife {
namespace {

/// The syntax of a line, indexed by TraceFormat.
constexpr std::string_view line_syntaxes[] = {
    "",
    "DRAMsim3 trace is `0xADDRESS READ|WRITE CYCLE`",
    "Ramulator memory trace is `0xADDRESS R|W`",
    "Ramulator CPU trace is `INSTRUCTIONS ADDRESS [WRITE_BACK_ADDRESS|R|W]`",
    "Ramulator load/store trace is `LD|ST ADDRESS`",
    "Ramulator read/write trace is `R|W CHANNEL,[RANK,][GROUP,]BANK,ROW,COLUMN`",
    "DRAMSys trace is `CYCLE: [(LENGTH)] read|write 0xADDRESS [0xDATA]`",
    "relative DRAMSys trace is `DELAY: [(LENGTH)] read|write 0xADDRESS [0xDATA]`"};

/// Pairs of a command name and a flag that is true for a write. The names from `IFETCH` on are those of
/// DRAMSim2's traces. Of these, DRAMsim3 treats only `P_MEM_WR` and `BOFF` as writes. It treats any unknown
/// word as a read, which would hide a misspelled write, so such a word is rejected.
constexpr std::pair<std::string_view, bool> trace_commands[] = {
    {"READ", false},      {"WRITE", true},    {"R", false},        {"W", true},        {"LD", false},
    {"ST", true},         {"IFETCH", false},  {"P_MEM_RD", false}, {"P_FETCH", false}, {"P_LOCK_RD", false},
    {"P_LOCK_WR", false}, {"P_MEM_WR", true}, {"BOFF", true}};

/// Returns true if `token` is a write command, false if it is a read command, and nullopt otherwise.
std::optional<bool> find_trace_command(std::string_view token) {
    for (const auto& [name, is_write] : trace_commands)
        if (name == token || (name.size() == token.size() && is_same_name(name, token))) return is_write;
    return std::nullopt;
}

void skip_whitespace(std::string_view& text) {
    while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
}

/// Removes and returns the next token, which ends at whitespace, a comment or `delimiter`. The token is empty
/// at the end of the line and at a comment.
std::string_view consume_token(std::string_view& text, char delimiter = ' ') {
    skip_whitespace(text);
    std::size_t length = 0;
    for (const char c : text) {
        if (c == ' ' || c == '\t' || c == '#' || c == delimiter) break;
        ++length;
    }
    return std::exchange(text, text.substr(length)).substr(0, length);
}

std::string_view peek_token(std::string_view text) {
    return consume_token(text);
}

/// Removes `character` if it comes next, and returns whether it did.
bool try_consume_character(std::string_view& text, char character) {
    skip_whitespace(text);
    if (!text.starts_with(character)) return false;
    text.remove_prefix(1);
    return true;
}

bool has_hex_prefix(std::string_view token) {
    return token.starts_with("0x") || token.starts_with("0X");
}

bool is_hex_number(std::string_view token) {
    token.remove_prefix(has_hex_prefix(token) ? 2 : 0);
    return !token.empty() && std::ranges::all_of(token, [](unsigned char c) { return std::isxdigit(c); });
}

template <class T>
bool try_parse_digits(std::string_view token, T& value, int base) {
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value, base);
    return error == std::errc{} && end == token.data() + token.size();
}

}  // namespace

TraceReader::TraceReader(const std::filesystem::path& path, const ChannelConfig& config)
    : lines_(path),
      format_(config.traffic.trace_format),
      has_stl_extension_(has_extension(path, ".stl")),
      has_rstl_extension_(has_extension(path, ".rstl")),
      clocks_per_trace_cycle_(config.traffic.trace_clock > 0
                                  ? config.dram.get_clock().get_megahertz() / config.traffic.trace_clock
                                  : 1),
      instructions_per_cycle_(config.traffic.instructions_per_cycle),
      address_mapper_(DramAddressMapper::make(config.dram)),
      pseudo_channel_count_(config.dram.pseudo_channels),
      rank_count_(config.dram.ranks),
      stack_id_count_(config.dram.stack_ids),
      group_count_(config.dram.bank_groups),
      banks_per_group_(config.dram.banks_per_group),
      row_count_(config.dram.rows),
      row_bytes_(config.dram.row_bytes),
      burst_bytes_(config.dram.get_access_bytes()) {}

std::optional<TimedRequest> TraceReader::read_next_request() {
    if (pending_write_back_) return std::exchange(pending_write_back_, std::nullopt);
    while (const std::optional<std::string_view> line = lines_.read_line()) {
        rest_of_line_ = *line;
        skip_whitespace(rest_of_line_);
        if (rest_of_line_.empty() || rest_of_line_.starts_with('#')) continue;
        if (format_ == TraceFormat::Auto) format_ = detect_format();
        has_request_ = true;
        const TimedRequest request = parse_request();
        if (const std::string_view token = consume_token(rest_of_line_); !token.empty())
            throw_unexpected_token("the end of the line", token);
        return request;
    }
    if (!has_request_) throw InputError({lines_.get_file_name()}, "contains no requests");
    return std::nullopt;
}

TraceFormat TraceReader::detect_format() const {
    using enum TraceFormat;
    std::string_view text = rest_of_line_;
    const std::string_view first = consume_token(text), second = consume_token(text),
                           third = consume_token(text);
    if (find_trace_command(first)) return first.size() == 1 ? RamulatorReadWrite : RamulatorLoadStore;

    // DRAMSys ignores whatever follows the digits of the cycle, so its colon is optional.
    const bool has_command = find_trace_command(second).has_value();
    const bool starts_with_cycle = has_command && !has_hex_prefix(first) && !third.empty() &&
                                   (has_hex_prefix(third) || has_stl_extension_ || has_rstl_extension_);
    if (starts_with_cycle || first.find(':') != std::string_view::npos || second.starts_with(':') ||
        second.starts_with('('))
        return has_rstl_extension_ ? DramsysRelative : Dramsys;

    if (third.empty() && (second.empty() || (has_command && second.size() == 1))) return RamulatorMemory;
    return !has_hex_prefix(first) && is_hex_number(second) ? RamulatorCpu : Dramsim3;
}

TimedRequest TraceReader::parse_request() {
    TimedRequest request;
    switch (format_) {
        case TraceFormat::Auto:
        case TraceFormat::Dramsim3:
            request.address = parse_address(16);
            request.is_write = parse_is_write("READ or WRITE");
            request.cycle = convert_to_command_clocks(
                static_cast<double>(parse_count(consume_token(rest_of_line_), "cycle", 0, max_cycle)));
            break;
        case TraceFormat::RamulatorMemory:
            request.address = parse_address(16);
            request.is_write = !peek_token(rest_of_line_).empty() && parse_is_write("R or W");
            break;
        case TraceFormat::RamulatorLoadStore:
            request.is_write = parse_is_write("LD or ST");
            request.address = parse_address(10);
            break;
        case TraceFormat::RamulatorReadWrite:
            request.is_write = parse_is_write("R or W");
            request.address = rest_of_line_.find(',') < rest_of_line_.find('#') ? parse_address_vector()
                                                                                : parse_address(10);
            break;
        case TraceFormat::RamulatorCpu: return parse_ramulator_cpu_request();
        case TraceFormat::Dramsys:
        case TraceFormat::DramsysRelative: return parse_dramsys_request();
    }
    return request;
}

// The trace counts the non-memory instructions before the access, so 1 is added for the access itself.
TimedRequest TraceReader::parse_ramulator_cpu_request() {
    const std::int64_t instruction_count =
        parse_count(consume_token(rest_of_line_), "instruction count", 0, max_cycle) + 1;
    TimedRequest request{.address = parse_address(10), .is_relative = true};
    request.cycle = advance_relative_time(static_cast<double>(instruction_count) / instructions_per_cycle_);
    if (const std::string_view token = peek_token(rest_of_line_); find_trace_command(token))
        request.is_write = parse_is_write("R or W");
    else if (!token.empty())
        pending_write_back_ = TimedRequest{.address = parse_address(10), .is_write = true};
    return request;
}

TimedRequest TraceReader::parse_dramsys_request() {
    TimedRequest request{.is_relative = format_ == TraceFormat::DramsysRelative};
    const auto cycles =
        static_cast<double>(parse_count(consume_token(rest_of_line_, ':'), "cycle", 0, max_cycle));
    request.cycle = request.is_relative ? advance_relative_time(cycles) : convert_to_command_clocks(cycles);
    try_consume_character(rest_of_line_, ':');
    if (try_consume_character(rest_of_line_, '(')) {
        request.length = static_cast<std::uint32_t>(
            parse_count(consume_token(rest_of_line_, ')'), "length", 1, max_request_length));
        if (!try_consume_character(rest_of_line_, ')'))
            throw_unexpected_token("')'", peek_token(rest_of_line_));
    }
    request.is_write = parse_is_write("read or write");
    request.address = parse_address(16);
    if (request.length > 0 && request.length - 1 > ~request.address)
        lines_.throw_input_error("the request extends beyond the 64-bit address space");
    // The data does not affect timing.
    if (const std::string_view data = consume_token(rest_of_line_); !data.empty() && !is_hex_number(data))
        throw_unexpected_token("hexadecimal data or the end of the line", data);
    return request;
}

// The number of levels depends on the DRAM standard, so they are matched to the device from the right.
Address TraceReader::parse_address_vector() {
    constexpr std::size_t min_level_count = 4;
    std::vector<std::string_view> levels;
    do {
        levels.push_back(consume_token(rest_of_line_, ','));
    } while (try_consume_character(rest_of_line_, ','));
    if (levels.size() < min_level_count)
        lines_.throw_input_error(fmt::format(
            "the address vector has {} levels, but needs at least a channel, a bank, a row and a column",
            levels.size()));

    // The first level is always the channel. A level that the vector omits is 0.
    const auto consume_level = [&](std::string_view name, int count) {
        if (levels.size() == 1) return 0;
        const auto index = static_cast<int>(parse_count(levels.back(), name, 0, count - 1));
        levels.pop_back();
        return index;
    };
    const std::uint64_t column = consume_level("column", std::numeric_limits<int>::max());
    const int row = consume_level("row (see dram.rows)", row_count_);
    const int bank = consume_level("bank (see dram.banks_per_group)", banks_per_group_);
    const int group = group_count_ > 1 ? consume_level("bank group (see dram.bank_groups)", group_count_) : 0;
    const int stack_id =
        stack_id_count_ > 1 ? consume_level("stack ID (see dram.stack_ids)", stack_id_count_) : 0;
    // HBM has no ranks, so the next level of its vectors is the pseudo channel.
    const int rank = rank_count_ > 1 || pseudo_channel_count_ == 1
                         ? consume_level("rank (see dram.ranks)", rank_count_)
                         : 0;
    const int pseudo_channel =
        pseudo_channel_count_ > 1
            ? consume_level("pseudo channel (see dram.pseudo_channels)", pseudo_channel_count_)
            : 0;
    for (const std::string_view level : levels)
        parse_count(level, "channel or pseudo channel (one channel is simulated)", 0, 0);
    const int stack = (pseudo_channel * rank_count_ + rank) * stack_id_count_ + stack_id;
    const std::optional<Address> address = address_mapper_->find_address(
        {(stack * banks_per_group_ + bank) * group_count_ + group, row}, column * burst_bytes_ % row_bytes_);
    if (!address)
        lines_.throw_input_error("an address vector needs a dram.mapping that implements find_address");
    return *address;
}

Address TraceReader::parse_address(int default_base) {
    const std::string_view token = consume_token(rest_of_line_);
    const bool is_prefixed = has_hex_prefix(token);
    Address address = 0;
    if (!try_parse_digits(token.substr(is_prefixed ? 2 : 0), address, is_prefixed ? 16 : default_base))
        throw_unexpected_token(default_base == 16 ? "a hexadecimal address of at most 64 bits"
                                                  : "a decimal or 0x address of at most 64 bits",
                               token);
    return address;
}

bool TraceReader::parse_is_write(std::string_view expected) {
    const std::string_view token = consume_token(rest_of_line_);
    const std::optional<bool> is_write = find_trace_command(token);
    if (!is_write) throw_unexpected_token(expected, token);
    return *is_write;
}

std::int64_t TraceReader::parse_count(std::string_view token, std::string_view name, std::int64_t min,
                                      std::int64_t max) const {
    std::int64_t value = 0;
    if (try_parse_digits(token, value, 10) && value >= min && value <= max) [[likely]]
        return value;
    if (const std::optional<std::int64_t> parsed_value = parse_integer(token, min, max)) return *parsed_value;
    throw_unexpected_token(fmt::format("an integer {} from {} to {}", name, min, max), token);
}

Cycle TraceReader::convert_to_command_clocks(double trace_cycles) const {
    const double clocks = std::round(trace_cycles * clocks_per_trace_cycle_);
    if (!(clocks <= static_cast<double>(max_cycle)))
        lines_.throw_input_error(
            fmt::format("the request is later than the limit of {} command clocks", max_cycle));
    return static_cast<Cycle>(clocks);
}

// Returns the delay in command clocks. The running sum is rounded, so that rounding errors do not accumulate.
Cycle TraceReader::advance_relative_time(double trace_cycles) {
    const Cycle previous = convert_to_command_clocks(elapsed_trace_cycles_);
    elapsed_trace_cycles_ += trace_cycles;
    return convert_to_command_clocks(elapsed_trace_cycles_) - previous;
}

void TraceReader::throw_unexpected_token(std::string_view expected, std::string_view token) const {
    std::string printable(token.substr(0, 40));
    std::ranges::replace_if(
        printable, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    lines_.throw_input_error(fmt::format("expected {}, found {}; a line of a {}", expected,
                                         token.empty() ? "nothing" : "'" + printable + "'",
                                         line_syntaxes[static_cast<std::size_t>(format_)]));
}

}  // namespace trilife
