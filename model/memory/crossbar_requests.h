#pragma once

#include "model/common/memory_sockets.h"

// The functions with which the memory crossbar checks requests and splits them into chunks.

namespace trilife {

/// Returns the response status of a request that must not be executed, or TLM_INCOMPLETE_RESPONSE for a valid
/// one.
tlm::tlm_response_status validate_request(const tlm::tlm_generic_payload& request, Address capacity_bytes);

/// Returns true if an L2 slice can accept `request` without splitting or conversion.
bool is_single_line_request(const tlm::tlm_generic_payload& request, const Traffic* traffic);

/// Returns true if `request` is a valid fast clear. Any other write is executed as an ordinary write.
bool is_fast_clear(const tlm::tlm_generic_payload& request);

/// Returns a request for the part of `original` from byte `offset` to at most the end of that line.
Ref<MemoryRequest> make_chunk(MemoryOutput& output, const tlm::tlm_generic_payload& original,
                              unsigned offset);

/// Returns a fast clear of the `length` bytes at `offset` in `original`, with which it shares the data array.
Ref<MemoryRequest> make_clear_chunk(MemoryOutput& output, const tlm::tlm_generic_payload& original,
                                    unsigned offset, unsigned length);

}  // namespace trilife
