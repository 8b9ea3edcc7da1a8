#pragma once

#include <optional>

#include "model/cache/cache_array.h"
#include "model/cache/cache_config.h"
#include "model/common/memory_sockets.h"

namespace trilife {

/// The timing model of a cache inside a Unit: it determines when data is available and generates the memory
/// traffic. It holds only tags; the owner reads the values from `memory.get_memory_image()`.
///
///     const auto token = cache.read(address, byte_count);
///     if (!token) return;                          // The owner is stepped when a retry may succeed.
///     ...
///     if (!cache.poll_completion(*token)) return;  // The owner is stepped on completion.
class TagCache : public Module {
public:
    /// Identifies when an access completes. Requests complete in order, so one merged token can represent
    /// many accesses. A default-constructed token is complete.
    struct CompletionToken {
        std::uint64_t request_sequence = 0;
        Cycle cycle = 0;

        void merge(const CompletionToken& other) {
            request_sequence = std::max(request_sequence, other.request_sequence);
            cycle = std::max(cycle, other.cycle);
        }
    };

    MemoryOutput memory{"memory"};

    TagCache(const sc_core::sc_module_name& name, const CacheConfig& config, Client client);
    ~TagCache() override;

    /// Makes a read throw SimulationError if it hits bytes that have changed in memory since their fill,
    /// because hardware would return stale data. Call it before the first access.
    void enable_stale_read_check() {
        shadow_data_.resize(std::size_t{array_.get_line_bytes()} * array_.get_slot_count());
    }

    bool is_checking_stale_reads() const { return !shadow_data_.empty(); }
    [[noreturn]] void throw_stale_read_error(Address address) const;

    /// Returns the tag array, for geometry queries such as `get_line_bytes` and `compute_sector_mask`.
    const CacheArray& get_array() const { return array_; }

    /// Returns the number of bytes that have been requested from memory.
    std::uint64_t get_fill_bytes() const { return fill_bytes_.value(); }

    /// Reads `byte_count` bytes within one line. Returns no token if the read needs an MSHR or a link credit
    /// and none is free.
    std::optional<CompletionToken> read(Address address, unsigned byte_count) {
        return look_up(address, array_.compute_sector_mask(address, byte_count), byte_count);
    }

    /// Like `read`, for entire `sectors` of the line at `line_address`.
    std::optional<CompletionToken> read_sectors(Address line_address, SectorMask sectors) {
        return look_up(line_address, sectors, 0);
    }

    /// Writes `byte_count` bytes within one line. Use it for data whose values are carried in packets, such
    /// as attributes and spilled registers, because it models only latency and traffic
    /// (`Traffic::timing_only`).
    std::optional<CompletionToken> write(Address address, unsigned byte_count);

    /// Returns true if the access of `token` has completed. Otherwise it schedules a wake-up of the owner on
    /// completion.
    bool poll_completion(const CompletionToken& token) {
        if (token.request_sequence + mshr_count_ <= sent_count_) return get_owner().reached(token.cycle);
        if (token.request_sequence <= completed_count_)
            return get_owner().reached(
                std::max(token.cycle, get_request_entry(token.request_sequence).ready_cycle));
        wake_up_sequence_ = std::min(wake_up_sequence_, token.request_sequence);
        return false;
    }

    /// The next three methods serve a second user of the lines, which keeps its own sector states and sends
    /// its own requests. This one assigns a slot to the absent line of `address`. It returns
    /// `CacheArray::no_slot` if the victim's write-back cannot be sent in this cycle.
    int try_allocate_line(Address address) {
        const int slot = try_evict_victim(address);
        if (slot == CacheArray::no_slot) return slot;
        array_.assign_line(slot, address);
        last_fill_sequences_[slot] = 0;
        return slot;
    }
    /// Counts a read, which is a hit if `fill_bytes` is 0, and updates the replacement order of `slot`, if
    /// any.
    void record_read(int slot, unsigned fill_bytes) {
        if (slot != CacheArray::no_slot) array_.record_access(slot);
        ++(fill_bytes ? misses_ : hits_);
        fill_bytes_ += fill_bytes;
    }
    void record_write(unsigned written_bytes) {
        ++writes_;
        written_bytes_ += written_bytes;
    }

    /// See `CacheArray::set_usable_way_count`. Dirty data in the other ways is discarded.
    void set_usable_way_count(int way_count) { array_.set_usable_way_count(way_count); }

    /// Attributes subsequent accesses to `client`, for a cache that serves several clients.
    void set_client(Client client) { client_ = client; }

    /// Invalidates every line, and discards dirty data. Existing tokens remain valid.
    void invalidate();

    /// Invalidates the cache if `epoch`, a `Draw::cache_epoch`, is greater than every previous `epoch`.
    /// Returns true if the cache was invalidated.
    bool advance_epoch(std::uint32_t epoch) {
        if (epoch <= epoch_) return false;
        epoch_ = epoch;
        invalidate();
        return true;
    }

private:
    struct PrefetchState;
    struct RequestEntry {
        Cycle ready_cycle = 0;
        int slot = CacheArray::no_slot;
        bool is_prefetch = false;
    };

    Unit& get_owner() const { return memory.get_owner(); }
    RequestEntry& get_request_entry(std::uint64_t sequence) {
        return request_entries_[sequence & (request_entries_.size() - 1)];
    }

    // `byte_count` is 0 for a read of entire sectors.
    std::optional<CompletionToken> look_up(Address address, SectorMask sectors, unsigned byte_count) {
        if (prefetch_state_) [[unlikely]]
            return look_up_and_prefetch(address, sectors, byte_count);
        return look_up_demand(address, sectors, byte_count);
    }
    std::optional<CompletionToken> look_up_demand(Address address, SectorMask sectors, unsigned byte_count) {
        const int slot = array_.find(address);
        if (slot == CacheArray::no_slot) return handle_miss(slot, address, sectors, byte_count);
        if (!shadow_data_.empty()) [[unlikely]]
            check_not_stale(slot, address, sectors, byte_count);
        if (sectors & ~array_[slot].valid) return handle_miss(slot, address, sectors, byte_count);
        array_.record_access(slot);
        ++hits_;
        return CompletionToken{last_fill_sequences_[slot], get_owner().now() + hit_latency_};
    }

    std::optional<CompletionToken> look_up_and_prefetch(Address address, SectorMask sectors,
                                                        unsigned byte_count);
    void prefetch_line(Address address);
    std::optional<CompletionToken> handle_miss(int slot, Address address, SectorMask sectors,
                                               unsigned byte_count);
    /// Returns true if an MSHR and the memory socket are available. Otherwise it marks the owner as blocked
    /// and schedules a wake-up.
    bool poll_send_ready();
    /// Returns the victim slot for `address`, after sending a write-back if it is dirty. Returns
    /// `CacheArray::no_slot` if the write-back cannot be sent in this cycle.
    int try_evict_victim(Address address);
    void send_request(tlm::tlm_command command, Address line_address, SectorMask sectors,
                      unsigned useful_bytes, int slot, bool is_prefetch = false);
    void handle_response(Cycle cycle, const tlm::tlm_generic_payload& response);
    void check_not_stale(int slot, Address address, SectorMask sectors, unsigned byte_count);

    CacheArray array_;
    const bool is_enabled_, is_write_back_;
    const std::uint64_t mshr_count_;
    const Cycle hit_latency_;
    Client client_;
    bool is_empty_ = true;
    std::uint32_t epoch_ = 0;
    std::unique_ptr<PrefetchState> prefetch_state_;  // Null without a prefetcher.

    // Sequence numbers of requests start at 1.
    std::uint64_t sent_count_ = 0;
    std::uint64_t completed_count_ = 0;  // All requests up to this one have a final `ready_cycle`.
    std::uint64_t wake_up_sequence_;     // The first request whose response must wake the owner.
    std::vector<RequestEntry> request_entries_;
    std::vector<std::uint64_t> last_fill_sequences_;  // The latest fill request of each slot.
    std::vector<std::uint8_t> shadow_data_;           // A copy of the filled data, for the stale-read check.

    Counter hits_{"hits", "accesses", "Number of reads whose sectors were all resident or in flight"};
    Counter misses_{"misses", "accesses", "Number of reads that sent a request to memory"};
    Counter writes_{"writes", "accesses", "Number of write accesses"};
    Counter fill_bytes_{"fill_bytes", "bytes", "Bytes read from memory"};
    Counter written_bytes_{"written_bytes", "bytes", "Bytes written to memory"};
};

}  // namespace trilife
