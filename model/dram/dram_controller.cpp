#include "model/dram/dram_controller.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "base/prefetch.h"
#include "model/common/optional_probes.h"
#include "model/dram/command_checker.h"
#include "model/dram/dram_channel.h"
#include "model/dram/dram_waves.h"

namespace trilife {
namespace {

/// The number of refreshes that an idle channel's waveform shows. It is limited so that the simulation can
/// end.
constexpr int max_traced_idle_refreshes = 1024;

Cycle count_traced_idle_intervals(const DramConfig& config) {
    return max_traced_idle_refreshes / (config.get_banks_per_rank() / config.get_refresh_set_size());
}

tlm::tlm_response_status validate_request(const tlm::tlm_generic_payload& request, Address max_address) {
    const unsigned length = request.get_data_length();
    const Address address = request.get_address();
    if (address > max_address || (length > 0 && length - 1 > max_address - address))
        return tlm::TLM_ADDRESS_ERROR_RESPONSE;
    // Many initiators leave the streaming width at 0 when they do not stream.
    const bool is_streaming = request.get_streaming_width() != 0 && request.get_streaming_width() < length;
    if (length == 0 || address % max_request_bytes + length > max_request_bytes || is_streaming)
        return tlm::TLM_BURST_ERROR_RESPONSE;
    if (request.get_byte_enable_ptr() && request.get_byte_enable_length() == 0)
        return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    return tlm::TLM_OK_RESPONSE;
}

/// Returns the byte enables of `request`, each at its offset in the aligned block.
std::array<std::uint8_t, max_request_bytes> expand_byte_enables(const tlm::tlm_generic_payload& request) {
    std::array<std::uint8_t, max_request_bytes> enables{};
    const unsigned length = request.get_data_length(), period = request.get_byte_enable_length();
    for (unsigned offset = 0; offset < length; offset += period)
        std::memcpy(&enables[request.get_address() % max_request_bytes + offset],
                    request.get_byte_enable_ptr(), std::min(period, length - offset));
    return enables;
}

/// Packs the bits of `value` that `mask` selects into the low bits of the result.
std::uint64_t extract_bits(std::uint64_t value, std::uint64_t mask) {
    std::uint64_t result = 0;
    for (int i = 0; (value & mask) != 0; mask &= mask - 1, ++i)
        result |= (value >> std::countr_zero(mask) & 1) << i;
    return result;
}

}  // namespace

DramController::ClientBytes::ClientBytes(const std::string& client)
    : useful_bytes((client + "_useful_bytes").c_str(), "bytes",
                   "Useful bytes: the part of this client's transferred bytes that it uses"),
      transferred_bytes((client + "_moved_bytes").c_str(), "bytes",
                        "Bytes transferred for this client, rounded up to full bursts") {}

// Refreshes and display reads continue during a deadlock, so they do not count as progress.
std::uint64_t DramController::get_progress() const {
    std::uint64_t bytes = 0;
    for (const auto& client : clients_) bytes += client->transferred_bytes.value();
    return bytes - clients_[static_cast<std::size_t>(Client::Display)]->transferred_bytes.value();
}

bool DramController::has_pending_work() const {
    return !is_asleep() && (!channel_->empty() || free_tags_.size() < pending_reads_.size());
}

DramController::DramController(const sc_core::sc_module_name& name, Stepper& stepper,
                               const DramConfig& config, DataStorage data_storage)
    : Unit(name, stepper),
      requests("requests", config.link),
      max_address_(data_storage == DataStorage::Disabled ? ~Address{0} : config.get_capacity_bytes() - 1),
      bank_count_(config.get_bank_count()),
      row_count_(config.rows),
      has_masked_write_delay_(config.timing.ccd_mw.to_clocks(config.get_clock()) > 0),
      burst_shift_(std::countr_zero(config.get_access_bytes())),
      bursts_per_access_(std::min<int>(config.interleave_bytes, max_request_bytes) >> burst_shift_),
      address_mapper_(DramAddressMapper::make(config)),
      channel_(std::make_unique<DramChannel>(config, statistics_)),
      waves_(should_create_optional_probes ? std::make_unique<DramWaves>(config, *channel_) : nullptr),
      pending_reads_(config.pseudo_channels * config.read_entries + 1),
      traced_idle_interval_count_(count_traced_idle_intervals(config)),
      traced_idle_cycles_(traced_idle_interval_count_ * config.timing.refi.to_clocks(config.get_clock())) {
    if (get_clock().get_megahertz() != config.get_clock().get_megahertz())
        throw std::logic_error(fmt::format("{} needs a stepper on the DRAM's command clock", this->name()));
    for (std::size_t i = 0; i < clients_.size(); ++i)
        clients_[i] = std::make_unique<ClientBytes>(std::string(client_names[i]));
    for (std::uint32_t tag = 0; tag < pending_reads_.size(); ++tag) free_tags_.push_back(tag);
    if (config.checked) checker_ = std::make_unique<CommandChecker>(this->name(), config);
    get_resources().add_stage(
        "dram_bandwidth", {&config.data_rate}, [&bus = statistics_, bus_count = config.pseudo_channels()] {
            return static_cast<double>(bus.bus_read_clocks.value() + bus.bus_write_clocks.value() +
                                       bus.bus_turnaround_clocks.value() + bus.bus_spacing_clocks.value() +
                                       bus.bus_refresh_clocks.value()) /
                   bus_count;
        });
    get_resources().add_buffer("dram_banks", {&config.banks_per_group}, [this] {
        return channel_->is_queue_full(false) || channel_->is_queue_full(true);
    });
    if (data_storage == DataStorage::Disabled) return;
    requests.debug_transport_handler =
        std::bind_front(&SparseBytes::handle_debug_transport, &storage_.emplace(config.get_capacity_bytes()));
}

DramController::~DramController() = default;

Tap<const DramAccess&, Cycle>& DramController::get_access_tap() {
    return channel_->access_completed;
}

Cycle DramController::get_last_data_end_cycle() const {
    return channel_->get_last_data_end_cycle();
}

void DramController::step() {
    if (!std::exchange(has_started_, true)) {  // A waveform recorder may attach until the simulation starts.
        is_recording_ = waves_ && waves_->start_recording();
        channel_->is_logging =
            is_recording_ || checker_ || command_issued.has_listeners() || get_access_tap().has_listeners();
    }
    issue_commands(now());
    send_read_responses();
    Transaction* head_request = nullptr;
    while ((head_request = requests.peek())) {
        tlm::tlm_generic_payload& request = **head_request;
        const bool has_bursts = bursts_to_enqueue_ != 0 || try_begin_request(request);
        if (has_bursts && !try_enqueue_accesses()) break;
        if (has_bursts && storage_ && !get_traffic_extension(request).timing_only) copy_bytes(request);
        if (has_bursts && request.is_read()) {
            pending_reads_[free_tags_.back()].request = requests.pop();
            free_tags_.pop_back();
        } else {
            requests.send_response(requests.pop(), now());
        }
    }
    if (is_recording_) waves_->trace_queues(now());
    schedule_next_step(head_request != nullptr);
}

// Validates `request`, computes its bursts and counts its bytes. Returns true if it has any bursts.
inline bool DramController::try_begin_request(tlm::tlm_generic_payload& request) {
    if (const tlm::tlm_response_status status = validate_request(request, max_address_);
        status != tlm::TLM_OK_RESPONSE) {
        request.set_response_status(status);
        return false;
    }
    if (request.get_command() == tlm::TLM_IGNORE_COMMAND) return false;
    const unsigned offset = request.get_address() % max_request_bytes;
    unsigned useful_bytes = request.get_data_length();
    const unsigned first_burst = offset >> burst_shift_,
                   last_burst = (offset + useful_bytes - 1) >> burst_shift_;
    std::uint64_t partial_bursts = 0;
    if (request.get_byte_enable_ptr()) {
        const auto enables = expand_byte_enables(request);
        useful_bytes = 0;
        for (unsigned burst = first_burst; burst <= last_burst; ++burst) {
            const std::uint8_t* start = &enables[burst << burst_shift_];
            const auto enabled_count = std::count(start, start + (1 << burst_shift_), TLM_BYTE_ENABLED);
            bursts_to_enqueue_ |= std::uint64_t{enabled_count != 0} << burst;
            partial_bursts |= std::uint64_t{enabled_count != 1 << burst_shift_} << burst;
            useful_bytes += enabled_count;
        }
    } else {
        bursts_to_enqueue_ = make_low_bit_mask(last_burst - first_burst + 1) << first_burst;
        partial_bursts = std::uint64_t{offset != first_burst << burst_shift_} << first_burst |
                         std::uint64_t{offset + useful_bytes != (last_burst + 1) << burst_shift_}
                             << last_burst;
    }
    masked_bursts_ = has_masked_write_delay_ && request.is_write() ? partial_bursts : 0;
    const Traffic* traffic = find_traffic(request);
    next_access_.block = request.get_address() - offset;
    next_access_.is_write = request.is_write();
    next_access_.tag = free_tags_.back();
    next_access_.client = traffic ? traffic->client : Client::Other;
    ClientBytes& client = *clients_[static_cast<std::size_t>(next_access_.client)];
    client.useful_bytes += traffic ? std::min(useful_bytes, traffic->useful_bytes) : useful_bytes;
    client.transferred_bytes += std::popcount(bursts_to_enqueue_) << burst_shift_;
    return bursts_to_enqueue_ != 0;
}

// Queues as many accesses of the head request as the channel accepts. Returns true once all of them are
// queued.
inline bool DramController::try_enqueue_accesses() {
    DramAccess& access = next_access_;
    while (bursts_to_enqueue_ != 0) {
        if (access.bursts == 0) locate_next_access();
        if (!channel_->can_accept(access)) return false;
        channel_->enqueue(access, now());
        log_debug("enqueue a {} of block {:#x}: bank {}, row {}", access.is_write ? "write" : "read",
                  access.block, access.bank, access.row);
        bursts_to_enqueue_ &= ~std::exchange(access.bursts, 0);
        if (!access.is_write) ++pending_reads_[access.tag].pending_access_count;
    }
    return true;
}

void DramController::locate_next_access() {
    DramAccess& access = next_access_;
    const int first_burst = std::countr_zero(bursts_to_enqueue_) & -bursts_per_access_;
    const Address address = access.block + (first_burst << burst_shift_);
    const auto [bank, row] = address_mapper_->map_address(address);
    if (bank < 0 || bank >= bank_count_ || row < 0) [[unlikely]]
        throw SimulationError(
            fmt::format("{}: dram.mapping maps address {:#x} to row {} of bank {}, but the row must not be "
                        "negative and the bank must be from 0 to {}",
                        name(), address, row, bank, bank_count_ - 1));
    access.bursts = bursts_to_enqueue_ & make_low_bit_mask(bursts_per_access_) << first_burst;
    access.masked_bursts = extract_bits(masked_bursts_, access.bursts);
    access.bank = bank;
    access.row = row;
}

inline void DramController::send_read_responses() {
    for (const auto [tag, data_end_cycle] : channel_->finished_reads)
        prefetch_request(pending_reads_[tag].request.get());
    for (const auto [tag, data_end_cycle] : channel_->finished_reads) {
        PendingRead& read = pending_reads_[tag];
        read.data_end_cycle = std::max(read.data_end_cycle, data_end_cycle);
        if (--read.pending_access_count > 0 || !read.request) continue;
        requests.send_response(std::exchange(read.request, {}), std::exchange(read.data_end_cycle, 0));
        // The last free tag may be in use by a partly queued read, so it stays last.
        free_tags_.insert(free_tags_.end() - 1, tag);
    }
    channel_->finished_reads.clear();
}

// An idle channel only refreshes, which costs less time in one long step.
void DramController::advance_channel(Cycle cycle) {
    if (!channel_->empty()) issue_commands(cycle);
}

inline void DramController::issue_commands(Cycle cycle) {
    if (channel_->is_logging) return issue_and_report_commands(cycle);
    channel_->advance_to_cycle(cycle);
}

void DramController::issue_and_report_commands(Cycle cycle) {
    // Advance one command at a time, so that the log stays short after a long idle period.
    for (Cycle advanced_cycle = -1; advanced_cycle < cycle;) {
        const Cycle skipped_intervals = channel_->skip_idle_refreshes(cycle, traced_idle_interval_count_);
        if (checker_) checker_->skip_refreshes(skipped_intervals);
        advanced_cycle = std::min(channel_->get_next_command_cycle(), cycle);
        channel_->advance_to_cycle(advanced_cycle);
        while (!channel_->log.empty() && channel_->log.front().cycle <= advanced_cycle) {
            DramChannel::LogEntry entry = channel_->log.pop().packet;
            entry.command.row %= row_count_;  // The pins do not carry the row extension of DramAddressMap.
            if (checker_) checker_->check(entry.command);
            command_issued(entry.command, entry.block);
            if (is_recording_ && entry.command.cycle == now()) waves_->trace_command(entry);
        }
    }
}

// The channel is simulated lazily when the unit is stepped, so a wake-up is needed only for an externally
// visible event.
void DramController::schedule_next_step(bool is_request_blocked) {
    Cycle busy_end_cycle = channel_->get_last_data_end_cycle();
    if (!channel_->empty()) {
        const Cycle min_data_end_cycle = channel_->get_min_data_end_cycle();
        busy_end_cycle = std::max(busy_end_cycle, min_data_end_cycle);
        schedule_wake_up(is_recording_        ? channel_->get_next_command_cycle()
                         : is_request_blocked ? channel_->get_min_column_command_cycle()
                                              : min_data_end_cycle);
    } else if (is_recording_ && channel_->get_next_command_cycle() < busy_end_cycle + traced_idle_cycles_) {
        schedule_wake_up(channel_->get_next_command_cycle());
    }
    if (!channel_->log.empty())
        schedule_wake_up((is_recording_ ? channel_->log.front() : channel_->log.back()).cycle);
    busy_until(busy_end_cycle);
}

void DramController::update_lazy_counters(Cycle cycle) {
    issue_commands(cycle - 1);
    channel_->update_clock_counters(cycle);
}

void DramController::copy_bytes(const tlm::tlm_generic_payload& request) {
    const unsigned length = request.get_data_length();
    storage_->map_until(request.get_address() + length);
    std::uint8_t* destination = &storage_->get_mapped_bytes()[request.get_address()];
    std::uint8_t* source = request.get_data_ptr();
    if (request.is_read()) std::swap(destination, source);
    const std::uint8_t* enables = request.get_byte_enable_ptr();
    const unsigned period = request.get_byte_enable_length();
    if (!enables) {
        std::memcpy(destination, source, length);
        return;
    }
    for (unsigned offset = 0; offset < length; offset += period, destination += period, source += period)
        for (unsigned i = 0, count = std::min(period, length - offset); i < count; ++i)
            destination[i] =
                static_cast<std::uint8_t>((source[i] & enables[i]) | (destination[i] & ~enables[i]));
}

}  // namespace trilife
