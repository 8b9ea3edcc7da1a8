#pragma once

#include "tb/harness/stubs.h"

// Stubs that record the packets that they send or receive. Example:
//
//     Stepper stepper{"stepper", Clock(1000)};
//     PacketSource<In> source{"source", stepper};
//     PacketSink<Out> sink{"sink", stepper};
//     source.output.bind(unit.input);
//     unit.output.bind(sink.input);
//     source.enqueue(packet, 10);
//     simulate();
//     EXPECT_EQ(sink.cycles, ...);
namespace trilife {

/// Records the cycles in which a source sends its packets.
template <class Source>
class RecordingSource : public Source {
public:
    std::vector<Cycle> sent_cycles;

    RecordingSource(const sc_core::sc_module_name& name, Stepper& stepper) : Source(name, stepper) {
        this->on_send = [this](const auto&) { sent_cycles.push_back(this->now()); };
    }
};

/// Records the packets that a sink receives, and the cycles in which it receives them.
template <class Sink>
class RecordingSink : public Sink {
public:
    using Sink::Sink;

    std::vector<typename Sink::Packet> packets;
    std::vector<Cycle> cycles;

private:
    typename Sink::Packet& store_packet(typename Sink::Packet& packet) override {
        cycles.push_back(this->now());
        return packets.emplace_back(std::move(packet));
    }
};

template <class T>
using PacketSource = RecordingSource<stub::Source<T>>;

template <class T, class Socket = Input<T>>
using PacketSink = RecordingSink<stub::Sink<T, Socket>>;

/// A source of memory requests that also records the responses and their arrival cycles.
class MemorySource : public RecordingSource<stub::Requester> {
public:
    using RecordingSource::RecordingSource;

    std::vector<Transaction> responses;
    std::vector<Cycle> response_cycles;

private:
    void handle_response(const Transaction& response) override {
        responses.push_back(response);
        response_cycles.push_back(now());
    }
};

class MemorySink : public RecordingSink<stub::Memory> {
public:
    using RecordingSink::RecordingSink;

    /// Returns the total data length of the recorded requests with `command`.
    std::uint64_t count_transferred_bytes(tlm::tlm_command command) const {
        std::uint64_t sum = 0;
        for (const Transaction& request : packets)
            if (request->get_command() == command) sum += request->get_data_length();
        return sum;
    }
};

}  // namespace trilife
