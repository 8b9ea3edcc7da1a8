#pragma once

#include <optional>

#include "model/cache/cache_array.h"
#include "model/common/atomic_extension.h"
#include "model/common/memory_sockets.h"
#include "model/functional/rop/byte_mask.h"
#include "model/memory/atomic_unit.h"
#include "model/memory/client_traffic.h"
#include "model/memory/external_dram_adapter.h"
#include "model/memory/interleave.h"
#include "model/memory/memory_config.h"
#include "model/memory/memory_image.h"

namespace trilife {

/// One partition's slice of the L2, including the compression between it and the DRAM.
///
/// It serves requests in order. Each request lies within one line and takes effect when it is served. Reads
/// and atomics that miss wait in a separate list. A write fetches nothing, unless it covers part of a
/// compressed line. If the L2 is disabled, the slice keeps a line only while a fill for it is in flight.
///
/// If the L2 has two halves, the slice also receives its GPCs' requests for the lines of its peer in the
/// other half. They take effect here, and are then timed in the peer, unless a copy of the line serves a
/// read.
class L2Slice : public Unit {
public:
    MemoryInput requests;
    /// The DRAM socket. Addresses are partition-local. Accesses to one address must take effect in the order
    /// sent.
    MemoryOutput dram{"dram"};

    /// If `host_input` is not null, it receives the fills and write-backs of host memory, which are only
    /// timed.
    L2Slice(const sc_core::sc_module_name& name, Stepper& stepper, const MemoryConfig& config,
            const Interleave& interleave, int partition, MemoryImage& image, ClientTraffic& traffic,
            MemoryInput* host_input);

    /// Routes DRAM requests through an ExternalDramAdapter. Without this call, `dram` must be bound to a
    /// DramController, and fills for timing-only requests carry no data.
    void attach_external_dram(const MemoryConfig& config) {
        external_dram_ = std::make_unique<ExternalDramAdapter>(dram, config);
    }

    /// Binds the link between slices 2i and 2i + 1. It must be called if `l2.halves.enabled` is set.
    static void connect_peers(L2Slice& first, L2Slice& second);

    /// Invalidates the line at `address`, which the host has written or moved between host and video memory.
    void invalidate_host_line(Address address);

private:
    static constexpr int no_index = CacheArray::no_slot;
    // The tag array is indexed by keys: partition-local addresses, with these flags above them.
    static constexpr Address page_table_flag = MemoryConfig::max_capacity_bytes,
                             far_line_flag = 2 * page_table_flag;

    /// The socket on which a request has arrived.
    enum class Source : std::uint8_t { Crossbar, Peer };

    /// The per-slot state beyond the tags. Each fill in flight pins the line.
    struct Line {
        Address address = 0;
        SectorMask pending_sectors = 0;
        SectorMask partially_dirty_sectors = 0;  // Sectors in which only some bytes are written.
        int first_waiter = no_index, last_waiter = no_index;
        Client last_writer = Client::Other;
        std::uint8_t element_bytes = 0;  // 0 if the line must not be compressed.
        bool is_host_memory = false;     // If true, the line is written through.
        bool is_page_table = false;
    };

    struct Waiter {
        Transaction request;
        SectorMask sectors = 0;
        int next = no_index;
        Source source = Source::Crossbar;
    };

    struct QueuedRequest {
        Cycle arrival_cycle = 0;
        Address key = 0;
        Transaction request;
    };

    struct OutgoingRequest {
        Transaction request;
        bool is_for_host = false;
    };

    struct Fill {
        int slot = no_index;
        SectorMask sectors = 0;
        Transaction response;  // Null for a timing-only fill of a line.
    };

    /// A request, with the bytes and sectors that it accesses.
    struct Access {
        tlm::tlm_generic_payload& request;
        Source source;
        AtomicExtension* atomic;
        SectorMask sectors = 0;
        std::optional<ByteMask>
            byte_mask;  // Empty if the request accesses only entire sectors, or reads a range.
    };

    /// The connection to the slice with the same index in the other half of the L2.
    struct PeerLink {
        explicit PeerLink(const L2HalvesConfig& config)
            : input("peer_requests", config.link),
              request_bandwidth(config.link_width),
              response_bandwidth(config.link_response_width),
              flit_bytes(config.link_flit_bytes) {}

        MemoryInput input;
        MemoryOutput output{"peer"};
        L2Slice* peer = nullptr;
        Fifo<QueuedRequest> queue;
        Fifo<Arrival<Transaction>> responses;
        Throughput request_bandwidth, response_bandwidth;
        const unsigned flit_bytes;

        Counter far_requests{"far_requests", "requests",
                             "Number of requests sent to the other half of the L2"};
        Counter sent_bytes{"link_bytes", "bytes", "Data bytes sent to the other half of the L2"};
        Counter copy_hits{"copy_hits", "requests",
                          "Number of reads served by copies of the other half's lines"};
        Counter copy_invalidations{"copy_invalidations", "requests",
                                   "Number of writes in the other half that invalidated sectors of a copy"};
    };

    Address make_key(const tlm::tlm_generic_payload& request) const;
    Fifo<QueuedRequest>& get_queue(Source source) {
        return source == Source::Crossbar ? queue_ : link_->queue;
    }
    void enqueue(Source source, Cycle arrival_cycle, Transaction&& request);
    void step() override;
    bool try_serve_queue(Source source);
    Access decode_access(tlm::tlm_generic_payload& request, Source source) const;
    bool try_serve_request(tlm::tlm_generic_payload& request, Address key, Source source);
    /// Marks the slice as blocked, and returns false.
    bool report_blocked() {
        mark_blocked();
        return false;
    }
    void apply_to_image(const Access& access);
    void copy_read_data(tlm::tlm_generic_payload& request);
    int allocate_line(Address address, Address key);
    void serve_read(int slot, const Access& access);
    void serve_write(int slot, const Access& access);
    void serve_atomic(int slot, const Access& access);
    void add_waiter(int slot, const Access& access);
    void respond_to_waiters(int slot, bool has_data_changed);
    void mark_written(int slot, const Access& access);
    void serve_fast_clear(tlm::tlm_generic_payload& request);
    void send_response(Transaction request, SectorMask sectors, Source source);

    void create_link();
    void step_with_link();
    bool try_serve_far_request(tlm::tlm_generic_payload& request, Address key);
    bool try_read_copy(int slot, const Access& access);
    void update_copy(int slot, SectorMask sectors, bool is_read);
    void complete_far_request(Transaction request);
    void send_link_response(Transaction request, Cycle cycle);
    void invalidate_copy(Address local_address, SectorMask sectors);

    /// The memory image has no page tables, so their lines are uncompressed and their fills are not merged.
    LineStatus get_line_status(const Line& line) const {
        return line.is_page_table ? LineStatus{.is_dram_stale = true} : image_.get_line_status(line.address);
    }
    Address get_dram_address(int slot) const { return array_.get_slot_address(slot) & ~page_table_flag; }
    void send_dram_requests();
    void schedule_fill(Cycle cycle, Transaction&& response);
    /// Returns the sectors that a miss of `missing_sectors` must request.
    SectorMask get_sectors_to_fetch(int slot, SectorMask missing_sectors) const;
    void fetch_sectors(int slot, SectorMask sectors, const Traffic& request_traffic, unsigned useful_bytes);
    void complete_fill(const Fill& fill);
    bool merge_fill(int slot, SectorMask sectors, const std::uint8_t* data);
    void release_line(int slot);
    void write_back(int slot);
    void queue_ecc_reads(int slot, SectorMask partial_sectors, unsigned written_bytes);
    void queue_ecc_write(const tlm::tlm_generic_payload& read);
    /// Queues a timing-only access to host memory.
    void queue_host_request(tlm::tlm_command command, Address address, unsigned byte_count, Client client,
                            std::uint64_t tag = 0);
    bool is_write_back(int slot) const { return is_write_back_ && !lines_[slot].is_host_memory; }
    void mask_unwritten_bytes(int slot, SectorMask partial_sectors, MemoryRequest& request) const;
    bool try_write_back_compressed(int slot, unsigned useful_bytes);
    unsigned count_dirty_bytes(int slot) const;
    unsigned get_stored_bytes(Encoding encoding) const {
        return round_up(encoding.encoded_bytes, array_.get_sector_bytes());
    }

    const L2Config& config_;
    const Cycle hit_latency_ = config_.compute_hit_latency();
    const int partition_;
    const Interleave interleave_;
    const bool is_write_back_;
    const bool has_masked_write_delay_;
    const int fill_sector_count_;
    std::unique_ptr<PeerLink> link_;  // Null for a slice without a peer.
    std::unique_ptr<ExternalDramAdapter> external_dram_;
    std::optional<MemoryOutput> host_;
    MemoryImage& image_;
    ClientTraffic& traffic_;

    Fifo<QueuedRequest> queue_;
    CacheArray array_;
    std::vector<Line> lines_;
    std::vector<ByteMask> written_byte_masks_;  // The written bytes of each slot's partially dirty sectors.
    std::vector<Waiter> waiters_;
    int first_free_waiter_ = 0;
    Throughput tag_port_, data_port_, clear_port_;
    Cycle clear_end_cycle_ = 0, atomic_end_cycle_ = 0;
    Fifo<OutgoingRequest>
        dram_request_queue_;  // A request that may add to this queue stalls until it is empty.
    ArrivalQueue<Fill> fills_;
    int in_flight_fill_count_ = 0;

    Counter read_hits_{"read_hits", "requests", "Number of reads that hit in all their sectors"};
    Counter read_merges_{"read_merges", "requests", "Number of reads merged with fills already in flight"};
    Counter read_misses_{"read_misses", "requests", "Number of reads that sent a request to DRAM"};
    Counter writes_{"writes", "requests", "Number of writes, excluding fast clears"};
    Counter atomic_requests_{"atomic_requests", "requests", "Number of atomic requests, each for one line"};
    Counter atomic_operations_{"atomic_operations", "operations",
                               "Number of atomic operations, one per lane"};
    Counter atomic_passes_{"atomic_passes", "passes", "Number of passes through the atomic ALUs"};
    Counter atomic_conflict_cycles_{
        "atomic_conflict_cycles", "cycles",
        "Cycles in which an atomic operation waited for an earlier one on the same word"};
    Counter host_invalidations_{"host_invalidations", "lines",
                                "Number of lines invalidated because the host wrote or remapped them"};
    Counter expanded_lines_{"expansions", "lines",
                            "Number of compressed lines fetched because of a partial write"};
    Counter cleared_lines_{"cleared_lines", "lines", "Number of lines marked by fast clears"};
    Counter compressed_lines_{"compressed_lines", "lines", "Number of lines written back compressed"};
    Counter incompressible_lines_{"incompressible_lines", "lines",
                                  "Number of full lines that the codec could not compress"};
    Counter saved_bytes_{"saved_bytes", "bytes",
                         "Bytes saved by compressed fills and write-backs, relative to full lines"};
    Counter ecc_read_bytes_{"ecc_read_bytes", "bytes",
                            "Bytes read from DRAM to complete partly written sectors"};
    Probe fills_probe_{"fills", 13};
    Probe atomics_probe_{"atomics", 12};
    AtomicUnit atomic_unit_;
};

}  // namespace trilife
