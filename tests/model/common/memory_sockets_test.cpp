// Tests of third-party behaviour that the TLM-2.0 base protocol allows.
#include "model/common/memory_sockets.h"

#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "tests/support/harness.h"

namespace trilife {
namespace {

DECLARE_EXTENDED_PHASE(IGNORABLE_PHASE);

/// A target that sends only an ignorable phase after a request.
struct IgnorablePhaseTarget : sc_core::sc_module {
    explicit IgnorablePhaseTarget(const sc_core::sc_module_name& name) : sc_module(name) {
        socket.register_nb_transport_fw(this, &IgnorablePhaseTarget::handle_forward_call);
        SC_HAS_PROCESS(IgnorablePhaseTarget);
        SC_THREAD(send_ignorable_phase);
    }
    tlm::tlm_sync_enum handle_forward_call(tlm::tlm_generic_payload& request, tlm::tlm_phase&,
                                           sc_core::sc_time&) {
        requests.push_back(&request);
        return tlm::TLM_ACCEPTED;
    }
    void send_ignorable_phase() {
        wait(10, sc_core::SC_NS);
        tlm::tlm_phase phase = IGNORABLE_PHASE;
        sc_core::sc_time delay;
        socket->nb_transport_bw(*requests.at(0), phase, delay);
    }

    tlm_utils::simple_target_socket<IgnorablePhaseTarget> socket{"socket"};
    std::vector<tlm::tlm_generic_payload*> requests;
};

TEST(MemoryOutput, IgnorablePhaseDoesNotEndRequest) {
    Stepper stepper("stepper", Clock(1000));
    MemorySource source("source", stepper);
    IgnorablePhaseTarget target("target");
    source.output.bind(target.socket);
    for (const Address address : {0, 256})
        source.enqueue(MemoryRequest::make_read(address, 4, Client::Other));
    simulate();
    EXPECT_EQ(target.requests.size(), 1U);
}

/// An initiator that makes two blocking calls and then one non-blocking call, 1 ns apart.
struct MixedInitiator : sc_core::sc_module {
    explicit MixedInitiator(const sc_core::sc_module_name& name) : sc_module(name) {
        socket.register_nb_transport_bw(this, &MixedInitiator::handle_backward_call);
        SC_HAS_PROCESS(MixedInitiator);
        SC_THREAD(send_blocking_read);
        SC_THREAD(send_delayed_blocking_read);
        SC_THREAD(send_non_blocking_read);
    }
    tlm::tlm_sync_enum handle_backward_call(tlm::tlm_generic_payload&, tlm::tlm_phase& phase,
                                            sc_core::sc_time&) {
        completed_count += phase == tlm::BEGIN_RESP;
        return phase == tlm::BEGIN_RESP ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
    }
    void send_blocking_read() {
        sc_core::sc_time delay;
        socket->b_transport(*MemoryRequest::make_read(0, 4, Client::Other), delay);
        ++completed_count;
    }
    void send_delayed_blocking_read() {
        wait(1, sc_core::SC_NS);
        send_blocking_read();
    }
    void send_non_blocking_read() {
        wait(2, sc_core::SC_NS);
        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        sc_core::sc_time delay;
        socket->nb_transport_fw(*MemoryRequest::make_read(0, 4, Client::Other), phase, delay);
    }

    tlm_utils::simple_initiator_socket<MixedInitiator> socket{"socket"};
    int completed_count = 0;
};

struct DelayedMemory : Unit {
    using Unit::Unit;
    void step() override {
        while (reached(100) && input.peek()) input.send_response(input.pop(), now());
    }

    MemoryInput input{"input", {.depth = 1}};
};

TEST(MemoryInput, BlockingAndNonBlockingCallsCanBothWaitForCredit) {
    Stepper stepper("stepper", Clock(1000));
    DelayedMemory memory("memory", stepper);
    MixedInitiator initiator("initiator");
    initiator.socket.bind(memory.input);
    simulate();
    EXPECT_EQ(initiator.completed_count, 3);
}

}  // namespace
}  // namespace trilife
