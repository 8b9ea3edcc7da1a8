#pragma once

#include <map>
#include <random>
#include <variant>

#include "model/rop/rop.h"
#include "tb/reference/rop_stimulus.h"
#include "tests/support/harness.h"

namespace trilife {

/// A memory that delays each request by a random number of cycles, so that requests complete out of order.
class ReorderingMemory : public MemorySink {
public:
    using MemorySink::MemorySink;

    Cycle max_delay_cycles = 0;

private:
    void handle_packet(Transaction& request) override {
        delayed_requests_.emplace(now() + random_() % (max_delay_cycles + 1), request);
    }
    void step() override {
        MemorySink::step();
        while (!delayed_requests_.empty() && reached(delayed_requests_.begin()->first))
            MemorySink::handle_packet(delayed_requests_.extract(delayed_requests_.begin()).mapped());
    }

    std::multimap<Cycle, Transaction> delayed_requests_;
    std::minstd_rand random_;
};

/// Test bench for one ROP. Like the front end, it never overlaps commands with draws.
struct RopBench : sc_core::sc_module {
    /// A step is either a list of requests, which are sent at full rate and followed by a fence, or one
    /// command.
    using Step = std::variant<std::vector<RopRequest>, RopCommand>;

    RopBench(const sc_core::sc_module_name& name, const RopConfig& config, std::size_t memory_bytes,
             int rop_index = 0)
        : sc_module(name),
          rop("rop", rop_stepper, config, rop_index),
          memory("memory", stepper, memory_bytes, {64, 10}) {
        requests.output.bind(rop.requests);
        commands.output.bind(rop.commands);
        rop.replies.bind(replies.input);
        rop.done.bind(done.input);
        rop.memory.bind(memory.input);
        replies.on_packet = [this](const RopReply& reply) {
            if (reply.kind == RopRequest::Kind::Fence) start_next_step();
        };
        done.on_packet = [this](RopDone) { start_next_step(); };
    }

    void start_of_simulation() override { start_next_step(); }

    void start_next_step() {
        step_start_cycles.push_back(requests.now());
        if (step_start_cycles.size() > steps.size()) return;
        const Step& step = steps[step_start_cycles.size() - 1];
        if (const auto* command = std::get_if<RopCommand>(&step)) return commands.enqueue(*command);
        for (const RopRequest& request : std::get<0>(step)) requests.enqueue(request);
        requests.enqueue({.kind = RopRequest::Kind::Fence});
    }

    bool is_finished() const { return step_start_cycles.size() == steps.size() + 1; }
    Cycle get_step_cycles(std::size_t step_index) const {
        return step_start_cycles.at(step_index + 1) - step_start_cycles.at(step_index);
    }

    Stepper stepper{"stepper", Clock(1000)}, rop_stepper{"rop_stepper", Clock(1000)};
    Rop rop;
    ReorderingMemory memory;
    PacketSource<RopRequest> requests{"requests", stepper};
    PacketSource<RopCommand> commands{"commands", stepper};
    PacketSink<RopReply> replies{"replies", stepper, {64, 10}};
    PacketSink<RopDone> done{"done", stepper, {4, 10}};
    std::vector<Step> steps;
    std::vector<Cycle> step_start_cycles;
};

}  // namespace trilife
