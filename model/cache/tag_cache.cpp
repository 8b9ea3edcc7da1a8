#include "model/cache/tag_cache.h"

#include <fmt/format.h>

#include <cstring>

#include "base/errors.h"
#include "model/cache/prefetcher.h"
#include "model/cache/sector_request.h"

namespace trilife {
namespace {

constexpr std::uint64_t no_request = ~std::uint64_t{0};

}  // namespace

struct TagCache::PrefetchState {
    std::unique_ptr<Prefetcher> prefetcher;
    std::vector<bool> is_unread;  // For each slot, true if it was prefetched and has not been read since.
    std::vector<Address> predictions;
    Counter issued{"prefetches", "lines", "Number of lines that were prefetched"};
    Counter useful{"useful_prefetches", "lines", "Number of prefetched lines that were read"};
    Counter dropped{"dropped_prefetches", "lines", "Number of predicted lines without an MSHR or a credit"};
};

TagCache::TagCache(const sc_core::sc_module_name& name, const CacheConfig& config, Client client)
    : Module(name),
      array_(config.get_geometry()),
      is_enabled_(config.enabled),
      is_write_back_(config.is_write_back()),
      mshr_count_(config.miss_registers),
      hit_latency_(config.compute_hit_latency()),
      client_(client),
      wake_up_sequence_(no_request),
      request_entries_(std::bit_ceil(mshr_count_ + 1)),
      last_fill_sequences_(array_.get_slot_count()) {
    if (is_enabled_ && config.prefetcher && (*config.prefetcher)() != PrefetcherKind::None) {
        prefetch_state_ = std::make_unique<PrefetchState>();
        prefetch_state_->prefetcher =
            prefetchers().make(config.prefetcher->get_selection(), config.get_geometry());
        prefetch_state_->is_unread.resize(array_.get_slot_count());
    }
    memory.divert([this](Cycle cycle, Transaction&& response) { handle_response(cycle, *response); });
    if (is_enabled_)
        get_owner().get_resources().add_cache(config.size, array_.get_slot_count(), array_.get_taps());
    get_owner().get_resources().add_buffer(
        fmt::format("{}_misses", client_names[static_cast<std::size_t>(client)]), {&config.miss_registers},
        [this] {
            const std::uint64_t oldest_sequence = sent_count_ + 1 - mshr_count_;
            return sent_count_ >= mshr_count_ &&
                   (oldest_sequence > completed_count_ ||
                    get_request_entry(oldest_sequence).ready_cycle > get_owner().now());
        });
}

TagCache::~TagCache() = default;

void TagCache::invalidate() {
    log_debug("invalidate all lines");
    if (!std::exchange(is_empty_, true)) array_.invalidate_all();
}

std::optional<TagCache::CompletionToken> TagCache::look_up_and_prefetch(Address address, SectorMask sectors,
                                                                        unsigned byte_count) {
    using enum Prefetcher::Outcome;
    const std::uint64_t previous_miss_count = misses_.value();
    const auto token = look_up_demand(address, sectors, byte_count);
    if (!token) return token;

    PrefetchState& state = *prefetch_state_;
    auto is_unread = state.is_unread[array_.find(address)];
    const auto outcome = misses_.value() != previous_miss_count ? Miss : is_unread ? PrefetchHit : Hit;
    is_unread = false;
    state.useful += outcome == PrefetchHit;
    state.predictions.clear();
    state.prefetcher->predict_lines(array_.get_line_address(address), outcome, state.predictions);
    for (const Address prediction : state.predictions) prefetch_line(array_.get_line_address(prediction));
    return token;
}

void TagCache::prefetch_line(Address address) {
    if (array_.find(address) != CacheArray::no_slot) return;
    if (!poll_send_ready()) return ++prefetch_state_->dropped;
    const int slot = try_allocate_line(address);
    array_[slot].valid = array_.get_full_sector_mask();
    last_fill_sequences_[slot] = sent_count_ + 1;
    prefetch_state_->is_unread[slot] = true;
    ++prefetch_state_->issued;
    log_debug("prefetch {:#x}", address);
    send_request(tlm::TLM_READ_COMMAND, address, array_[slot].valid, 0, slot, true);
}

std::optional<TagCache::CompletionToken> TagCache::handle_miss(int slot, Address address, SectorMask sectors,
                                                               unsigned byte_count) {
    const bool needs_new_line = is_enabled_ && slot == CacheArray::no_slot;
    if (needs_new_line && (slot = try_evict_victim(address)) == CacheArray::no_slot) return {};
    if (!poll_send_ready()) return {};
    if (needs_new_line) array_.assign_line(slot, address);
    if (is_enabled_) {
        sectors &= ~array_[slot].valid;
        array_[slot].valid |= sectors;
        array_.record_access(slot);
        last_fill_sequences_[slot] = sent_count_ + 1;
    }
    ++misses_;
    log_debug("miss at {:#x}, sector mask {:#x}", address, sectors);
    // Cached data may serve later reads, so every fetched byte counts as useful.
    send_request(tlm::TLM_READ_COMMAND, array_.get_line_address(address), sectors,
                 is_enabled_ ? 0 : byte_count, slot);
    return CompletionToken{sent_count_, get_owner().now()};
}

std::optional<TagCache::CompletionToken> TagCache::write(Address address, unsigned byte_count) {
    const SectorMask sectors = array_.compute_sector_mask(address, byte_count);
    int slot = array_.find(address);
    if (!is_write_back_ && !poll_send_ready()) return {};
    if (is_enabled_) {
        if (slot == CacheArray::no_slot && (slot = try_allocate_line(address)) == CacheArray::no_slot)
            return {};
        array_[slot].valid |= sectors;
        if (is_write_back_) array_[slot].dirty |= sectors;
        array_.record_access(slot);
    }
    ++writes_;
    const CompletionToken hit_token{0, get_owner().now() + hit_latency_};
    if (is_write_back_) return hit_token;

    const Address line_address = array_.get_line_address(address);
    send_request(tlm::TLM_WRITE_COMMAND, line_address, sectors, byte_count, CacheArray::no_slot);
    if (!is_enabled_) return CompletionToken{sent_count_, hit_token.cycle};
    // The written sectors are clean without a fill, so the stale-read check takes their bytes from memory.
    if (!shadow_data_.empty())
        std::memcpy(&shadow_data_[Address{array_.get_line_bytes()} * slot],
                    &memory.get_memory_image()[line_address], array_.get_line_bytes());
    return hit_token;
}

bool TagCache::poll_send_ready() {
    if (sent_count_ >= mshr_count_ && !poll_completion({sent_count_ + 1 - mshr_count_})) {
        get_owner().mark_blocked();
        return false;
    }
    return memory.ready();
}

int TagCache::try_evict_victim(Address address) {
    is_empty_ = false;
    const int slot = array_.find_victim(address);
    if (array_[slot].dirty) {
        if (!poll_send_ready()) return CacheArray::no_slot;
        send_request(tlm::TLM_WRITE_COMMAND, array_.get_slot_address(slot),
                     std::exchange(array_[slot].dirty, 0), 0, CacheArray::no_slot);
    }
    return slot;
}

void TagCache::send_request(tlm::tlm_command command, Address line_address, SectorMask sectors,
                            unsigned useful_bytes, int slot, bool is_prefetch) {
    Ref<MemoryRequest> request = make_sector_request(memory, command, line_address, sectors,
                                                     array_.get_sector_bytes(), client_, ++sent_count_);
    const unsigned transferred_bytes = request->traffic.useful_bytes;
    if (useful_bytes) request->traffic.useful_bytes = useful_bytes;
    request->traffic.timing_only = shadow_data_.empty() || request->is_write();
    (request->is_read() ? fill_bytes_ : written_bytes_) += transferred_bytes;
    get_request_entry(sent_count_) = {never, slot, is_prefetch};
    memory.send(std::move(request), 0);
}

void TagCache::handle_response(Cycle cycle, const tlm::tlm_generic_payload& response) {
    RequestEntry& entry = get_request_entry(get_traffic_extension(response).tag);
    // A prediction may lie outside the memory.
    if (!entry.is_prefetch) memory.check_response(response);
    entry.ready_cycle = cycle + hit_latency_;
    const Address address = response.get_address();
    if (!shadow_data_.empty() && entry.slot != CacheArray::no_slot && array_.find(address) == entry.slot) {
        std::uint8_t* cached_data = &shadow_data_[Address{array_.get_line_bytes()} * entry.slot + address -
                                                  array_.get_line_address(address)];
        const std::uint8_t* byte_enables = response.get_byte_enable_ptr();
        for (unsigned i = 0; i < response.get_data_length(); ++i)
            if (!byte_enables || byte_enables[i]) cached_data[i] = response.get_data_ptr()[i];
    }
    for (; completed_count_ < sent_count_ && get_request_entry(completed_count_ + 1).ready_cycle != never;
         ++completed_count_)
        get_request_entry(completed_count_ + 1).ready_cycle =
            std::max(get_request_entry(completed_count_ + 1).ready_cycle,
                     get_request_entry(completed_count_).ready_cycle);
    if (wake_up_sequence_ <= completed_count_)
        get_owner().schedule_wake_up(
            get_request_entry(std::exchange(wake_up_sequence_, no_request)).ready_cycle);
}

void TagCache::check_not_stale(int slot, Address address, SectorMask sectors, unsigned byte_count) {
    if (last_fill_sequences_[slot] > completed_count_) return;
    sectors &= array_[slot].valid & ~array_[slot].dirty;
    const Address line_address = array_.get_line_address(address);
    const std::uint8_t* cached_data = &shadow_data_[Address{array_.get_line_bytes()} * slot];
    const std::uint8_t* current_data = &memory.get_memory_image()[line_address];
    const Address end = byte_count ? address - line_address + byte_count : array_.get_line_bytes();
    for (Address i = address - line_address; i < end; ++i)
        if (cached_data[i] != current_data[i] && (sectors & array_.compute_sector_mask(i, 1)))
            throw_stale_read_error(line_address + i);
}

void TagCache::throw_stale_read_error(Address address) const {
    throw SimulationError(
        fmt::format("{}: stale read of {:#x} in cycle {}: the address was written after the line was filled",
                    name(), address, get_owner().now()));
}

}  // namespace trilife
