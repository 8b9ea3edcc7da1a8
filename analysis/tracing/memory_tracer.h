#pragma once

#include <boost/circular_buffer.hpp>
#include <map>
#include <span>

#include "analysis/tracing/primitive_trace.h"
#include "model/common/memory_request.h"
#include "model/dram/dram_command.h"

namespace trilife {

class Gpu;
class MemoryOutput;
struct MemoryConfig;

/// Adds to each primitive trace the L2 requests and DRAM commands for the cache lines that the primitive
/// accesses.
class MemoryTracer {
public:
    /// Must be constructed before the simulation starts.
    MemoryTracer(Gpu& gpu, const MemoryConfig& config);
    MemoryTracer(const MemoryTracer&) = delete;
    MemoryTracer& operator=(const MemoryTracer&) = delete;

    /// Adds to `trace` the recorded events from `start` to `end` on the cache lines of `addresses`. Used for
    /// completed reads.
    void add_past_events(PrimitiveTrace& trace, std::span<const Address> addresses, const char* data_label,
                         Time start, Time end) const;
    /// Adds to `trace` the future events on the cache line of `address`, until it is written back to DRAM.
    /// Used for render targets.
    void watch_line(PrimitiveTrace& trace, Address address, const char* data_label);

private:
    struct Event {
        Time time;
        Address line_address;
        const char* unit_name;
        TraceStage stage;
        bool is_write;
        DramCommand command;
    };
    struct Watch {
        PrimitiveTrace* trace;
        const char* data_label;
        bool is_written_to_l2 = false;
        Time end_time = never;
    };

    void listen_to_client(MemoryOutput& client);
    void record_event(const Event& event);
    static void add_to_trace(PrimitiveTrace& trace, const Event& event, const char* data_label);

    boost::circular_buffer<Event> recent_events_;
    std::multimap<Address, Watch> watches_;
};

}  // namespace trilife
