#pragma once

#include <vector>

#include "model/cache/cache_array.h"
#include "model/common/clear_data.h"
#include "model/common/memory_sockets.h"
#include "model/rop/line_access.h"
#include "model/rop/rop_config.h"

namespace trilife {

/// A ROP's write-back cache for color and depth. It stores the data and a per-byte dirty mask, so it fetches
/// only the sectors whose old values are needed. When it is disabled, it provides a temporary buffer for each
/// access.
///
/// The owning unit calls `try_reserve_access` in advance. Once `poll_access_ready` returns true, it operates
/// on `get_access_data` and calls `release_access`. A failed `try_` or `poll_` call arranges for the owner to
/// be woken when a retry can succeed.
class PixelCache : public Module {
public:
    /// SIMD code may read this many bytes before and after a line.
    static constexpr unsigned padding_bytes = 256;

    PixelCache(const sc_core::sc_module_name& name, const RopConfig& config, MemoryOutput& memory);

    unsigned get_line_bytes() const { return array_.get_line_bytes(); }

    /// Completes the fills and writes whose responses are due. The owner must call this at the start of each
    /// step.
    void process_responses() {
        is_waiting_for_fill_ = is_waiting_for_write_ = false;
        while (!fill_responses_.empty() && fill_responses_.front().cycle <= get_owner().now())
            complete_fill();
        while (!write_responses_.empty() && write_responses_.front().cycle <= get_owner().now())
            complete_write();
    }

    /// Pins the line of `access` and requests the missing sectors that it needs.
    bool try_reserve_access(LineAccess& access, const SurfaceUsage& usage);

    bool poll_access_ready(const LineAccess& access) {
        if (!access.sectors) return true;
        const Line& line = lines_[access.slot];
        return line.pending_sectors & access.sectors ? block_on_fill()
                                                     : get_owner().reached(line.fill_ready_cycle);
    }

    std::uint8_t* get_access_data(const LineAccess& access) {
        return get_line_data(access.slot) + get_line_offset(access.address);
    }

    void prefetch_line(const LineAccess& access) {
        prefetch(&lines_[access.slot]);
        prefetch(&array_[access.slot]);
        prefetch(get_line_data(access.slot), max_request_bytes);
    }

    /// Marks the bytes in `written_byte_mask`, which is relative to `access.address`, as dirty, and releases
    /// the line. `try_write_through` must succeed before the owner operates on another access.
    void release_access(const LineAccess& access, const ByteMask& written_byte_mask,
                        std::uint8_t written_planes) {
        lines_[access.slot].dirty_planes |= written_planes;
        auto& dirty_words = lines_[access.slot].dirty_bytes.words;
        for (std::size_t source_word = 0,
                         destination_word = get_line_offset(access.address) / mask_word_bytes;
             destination_word < dirty_words.size(); ++source_word, ++destination_word)
            dirty_words[destination_word] |= written_byte_mask.words[source_word];
        if (clean_delay_) schedule_cleaning(access.slot);
        if (is_enabled_)
            --array_[access.slot].pin_count;
        else
            released_access_ = access;
    }
    /// With the cache disabled, writes back the last released access. Returns true once no such write is left
    /// to send.
    bool try_write_through() {
        return released_access_.slot == CacheArray::no_slot || try_write_back_released_access();
    }

    bool is_line_dirty(const LineAccess& access) const { return lines_[access.slot].is_dirty(); }
    /// Delays later writes by the time that the write port needs for `byte_count` bytes.
    void occupy_write_port(std::int64_t byte_count) {
        write_port_.reserve_cycles(get_owner().now(), byte_count);
    }

    /// Writes back the fully written lines that have been unused for `clean_delay`, while the port is idle.
    /// The owner calls this at the end of each step.
    void clean_lines();

    /// Returns the `bytes` bytes at `address`, which must lie in one line, or null if any of them is not
    /// valid in the cache. With `ignores_stencil`, the last byte of every four need not be valid.
    const std::uint8_t* find_cached_data(Address address, unsigned bytes, bool ignores_stencil);

    /// Requests that the L2 fill entire blocks with `element` by updating only their tags. No line in the
    /// range may be reserved, now or until `poll_writes_complete` returns true.
    bool try_fast_clear(Address address, unsigned bytes, const std::uint8_t* element,
                        const SurfaceUsage& usage);
    /// Writes back and invalidates every line, and returns true when complete. No line may be reserved.
    bool try_flush();
    /// Returns true if the L2 has acknowledged every write. Otherwise the owner is woken by the next write
    /// response.
    bool poll_writes_complete() { return pending_write_count_ == 0 || block_on_write(); }

private:
    struct alignas(host_cache_line_bytes) Line {
        bool is_dirty() const {
            return dirty_bytes.words[0] | dirty_bytes.words[1] | dirty_bytes.words[2] | dirty_bytes.words[3];
        }
        bool is_dirty_in_every_word() const {
            return dirty_bytes.words[0] && dirty_bytes.words[1] && dirty_bytes.words[2] &&
                   dirty_bytes.words[3];
        }
        bool is_fully_dirty() const {
            return !~(dirty_bytes.words[0] & dirty_bytes.words[1] & dirty_bytes.words[2] &
                      dirty_bytes.words[3]);
        }

        ByteMask dirty_bytes;
        SectorMask pending_sectors = 0;  // Sectors with a fill in flight. They are already marked valid.
        // With the cache disabled, the sectors that accesses hold exclusively.
        SectorMask locked_sectors = 0;
        Cycle fill_ready_cycle = 0;
        SurfaceUsage usage;
        std::uint8_t dirty_planes = 0;  // Always 0 unless the surface has separate planes.
        bool is_in_cleaning_queue = false;
    };
    struct alignas(64) AlignedBlock {
        std::array<std::uint8_t, 64> bytes;
    };
    struct AddressRange {
        Address begin = 0, end = 0;
    };
    struct Fill {
        int slot = 0;
        SectorMask sectors = 0;
        unsigned transferred_bytes = 0;
    };
    struct CleaningCandidate {
        Cycle due_cycle = 0;
        int slot = 0;
    };

    Unit& get_owner() const { return memory_.get_owner(); }
    unsigned get_line_offset(Address address) const { return address - array_.get_line_address(address); }
    std::uint8_t* get_line_data(int slot) {
        return reinterpret_cast<std::uint8_t*>(storage_.data()) + padding_bytes +
               static_cast<std::size_t>(slot) * get_line_bytes();
    }
    std::uint16_t& get_write_filter_entry(Address address) {
        return write_filter_[compute_hash16(address / max_request_bytes) % write_filter_.size()];
    }

    SectorMask compute_sector_mask(const LineAccess& access, const SurfaceUsage& usage) const;
    AddressRange get_address_range(int slot, SectorMask sectors) const;
    SectorMask update_valid_sectors(int slot);
    int try_allocate_line(Address address);
    bool try_request_fill(const LineAccess& access, SectorMask sectors, const SurfaceUsage& usage);
    void schedule_cleaning(int slot);
    bool try_write_back(int slot);
    bool try_write_back_released_access();
    bool poll_send_ready();
    bool poll_range_hazard_free(AddressRange range);
    void send_write(Ref<MemoryRequest> request, const SurfaceUsage& usage);
    void handle_response(Cycle cycle, const MemoryRequest& response);
    void copy_fill_data(const Fill& fill, const MemoryRequest& response);
    void complete_fill();
    void complete_write();
    bool block_on_fill();
    bool block_on_write();

    MemoryOutput& memory_;
    CacheArray array_;
    const bool is_enabled_;
    const int mshr_count_;
    const Cycle hit_latency_, clean_delay_;
    const unsigned write_header_bytes_, read_header_bytes_;
    Throughput write_port_, read_port_;
    std::vector<Line> lines_;
    std::vector<AlignedBlock> storage_;
    Fifo<CleaningCandidate> cleaning_queue_;
    std::vector<Cycle> last_use_cycles_;  // Indexed by slot.
    LineAccess released_access_;
    int next_flush_slot_ = 0;
    ClearData clear_data_;

    // A response wakes the owner only if the owner is waiting for one.
    ArrivalQueue<Fill> fill_responses_;
    ArrivalQueue<int> write_responses_;  // Each entry holds the tag of a write.
    bool is_waiting_for_fill_ = false, is_waiting_for_write_ = false;
    int pending_fill_count_ = 0, pending_write_count_ = 0;
    // Memory may reorder requests, so no request may overlap a write that is in flight.
    std::vector<AddressRange> pending_write_ranges_;  // Indexed by write tag.
    std::vector<int> free_tags_;
    // Number of writes in flight per address hash. It avoids most searches of `pending_write_ranges_`.
    std::array<std::uint16_t, 512> write_filter_{};

    Counter hits_{"hits", "accesses", "Number of accesses that needed no memory read"};
    Counter misses_{"misses", "accesses", "Number of accesses that read from memory"};
    Counter fill_bytes_{"fill_bytes", "bytes", "Fill traffic: bytes of the sectors read from memory"};
    Counter written_bytes_{"written_bytes", "bytes", "Write-back traffic: dirty bytes written to memory"};
    Counter cleaned_lines_{"cleaned_lines", "lines",
                           "Number of lines written back before their eviction, while the port was idle"};
    Counter fast_cleared_bytes_{"fast_cleared_bytes", "bytes",
                                "Bytes cleared by fast clears, without a data write"};
};

}  // namespace trilife
