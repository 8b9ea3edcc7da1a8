#pragma once

#include <span>

#include "base/clock.h"
#include "model/common/memory_request.h"

namespace trilife {

/// The next chunk of the pushbuffer, sent from the host interface to the front end.
struct CommandBytes {
    Ref<MemoryRequest> read_request;
    Cycle arrival_cycle = 0;  ///< The cycle in which the chunk reached the prefetch buffer.

    std::span<const std::uint8_t> get_data() const {
        return {read_request->data.data(), read_request->get_data_length()};
    }
};

}  // namespace trilife
