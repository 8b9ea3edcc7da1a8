#pragma once

#include <unordered_map>

#include "model/common/memory_sockets.h"
#include "model/common/sparse_bytes.h"
#include "model/memory/memory_config.h"

namespace trilife {

/// Adapts an L2 slice's requests to a third-party DRAM model. It adds no latency.
///
/// Requests are split into naturally aligned chunks whose lengths are powers of two, as DRAMSys requires.
///
/// A shadow copy holds every byte written to the model. Each read's buffer is initialized from that copy, so
/// a timing-only model that leaves the buffer untouched returns correct data. If a model returns different
/// data for a written sector, `memory.external_dram_data` selects the behaviour: `verify` throws
/// SimulationError, `trust` forwards the model's data, and `ignore` always uses the shadow copy.
class ExternalDramAdapter {
public:
    ExternalDramAdapter(MemoryOutput& socket, const MemoryConfig& config);

    /// Queues the chunks of `request`, which covers whole sectors, and calls `send_chunks`.
    void send_request(Transaction request);

    /// Sends queued chunks while the socket is ready. If any remain, the socket's owner is woken later.
    void send_chunks();

    /// Returns the original request if `response` is its last outstanding chunk, and null otherwise.
    Transaction receive_chunk(const tlm::tlm_generic_payload& response);

private:
    struct PendingRequest {
        Transaction request;                // For a read, its buffer holds the expected data.
        std::uint32_t written_sectors = 0;  // Bit i is set if the request's sector i had been written.
        int outstanding_chunk_count = 0;
    };

    void access_shadow_copy(PendingRequest& pending);
    void verify_chunk(const PendingRequest& pending, unsigned offset,
                      const tlm::tlm_generic_payload& response) const;

    MemoryOutput& socket_;
    const ExternalDramData data_mode_;
    const unsigned sector_bytes_;
    SparseBytes shadow_copy_, written_flags_;  // `written_flags_` holds one flag byte per sector.
    Fifo<Transaction> unsent_chunks_;
    // A chunk's tag is its request's key plus its byte offset in that request.
    std::unordered_map<std::uint64_t, PendingRequest> pending_requests_;
    std::uint64_t next_key_ = 0;
};

}  // namespace trilife
