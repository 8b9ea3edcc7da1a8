#include "analysis/tracing/memory_tracer.h"

#include <fmt/format.h>

#include "model/common/hierarchy.h"
#include "model/dram/dram_controller.h"
#include "model/gpu/gpu.h"
#include "model/memory/interleave.h"

namespace trilife {
namespace {

constexpr std::size_t max_event_count = 1 << 18;
// Units report events up to this many picoseconds out of order. The DRAM commands of one access span about
// the same time.
constexpr Time max_event_skew = 200'000;

constexpr Address get_line_address(Address address) {
    return address - address % max_request_bytes;
}

}  // namespace

MemoryTracer::MemoryTracer(Gpu& gpu, const MemoryConfig& config) : recent_events_(max_event_count) {
    for (Gpc& gpc : gpu.gpcs)
        for (Sm& sm : gpc.sms) {
            listen_to_client(sm.vertex_fetch.memory);
            listen_to_client(sm.texture.memory);
        }
    for (Rop& rop : gpu.rops) listen_to_client(rop.memory);
    const Interleave interleave(config.partitions, config.interleave_bytes, config.mapping.get_selection());
    int partition = 0;
    for (DramController* dram : find_all<DramController>({&gpu}))
        dram->command_issued.add_listener(
            [=, this, index = partition++](const DramCommand& command, Address block) {
                if (block == no_block) return;
                record_event({dram->get_clock().cycles_to_time(command.cycle),
                              interleave.to_global_address(index, block), dram->name(), TraceStage::Dram,
                              command.kind == DramCommand::Wr || command.kind == DramCommand::Wra, command});
            });
}

void MemoryTracer::listen_to_client(MemoryOutput& client) {
    client.sent.add_listener([this, &unit = client.get_owner()](const tlm::tlm_generic_payload& request) {
        record_event({unit.get_current_time(),
                      get_line_address(request.get_address()),
                      unit.name(),
                      TraceStage::L2,
                      request.is_write(),
                      {}});
    });
}

void MemoryTracer::record_event(const Event& event) {
    recent_events_.push_back(event);
    for (auto [entry, end] = watches_.equal_range(event.line_address); entry != end; ++entry) {
        Watch& watch = entry->second;
        const bool is_dram_event = event.stage == TraceStage::Dram;
        // After the line is written to the L2, further L2 accesses and DRAM reads belong to other triangles.
        const bool is_dram_read =
            event.command.kind == DramCommand::Rd || event.command.kind == DramCommand::Rda;
        if (event.time > watch.end_time || (watch.is_written_to_l2 && (!is_dram_event || is_dram_read)))
            continue;
        add_to_trace(*watch.trace, event, watch.data_label);
        if (event.is_write && is_dram_event && watch.is_written_to_l2)
            watch.end_time = std::min(watch.end_time, event.time + max_event_skew);
        watch.is_written_to_l2 |= event.is_write && !is_dram_event;
    }
}

void MemoryTracer::add_to_trace(PrimitiveTrace& trace, const Event& event, const char* data_label) {
    const DramCommand& command = event.command;
    trace.add_event(
        {event.stage, event.time, event.unit_name,
         event.stage == TraceStage::L2
             ? fmt::format("{} line {:#x} ({})", event.is_write ? "writes" : "reads", event.line_address,
                           data_label)
             : fmt::format("{} bank {} row {}, for line {:#x} ({})", DramCommand::names[command.kind],
                           command.bank, command.row, event.line_address, data_label)});
}

void MemoryTracer::add_past_events(PrimitiveTrace& trace, std::span<const Address> addresses,
                                   const char* data_label, Time start, Time end) const {
    std::vector<Address> line_addresses;
    for (const Address address : addresses) line_addresses.push_back(get_line_address(address));
    std::ranges::sort(line_addresses);
    auto event = recent_events_.end();
    while (event != recent_events_.begin() && std::prev(event)->time + max_event_skew >= start) --event;
    for (; event != recent_events_.end(); ++event)
        if (event->time >= start && event->time <= end &&
            std::ranges::binary_search(line_addresses, event->line_address))
            add_to_trace(trace, *event, data_label);
}

void MemoryTracer::watch_line(PrimitiveTrace& trace, Address address, const char* data_label) {
    const auto [first, end] = watches_.equal_range(get_line_address(address));
    if (std::none_of(first, end, [&](const auto& entry) { return entry.second.trace == &trace; }))
        watches_.insert({get_line_address(address), {&trace, data_label}});
}

}  // namespace trilife
