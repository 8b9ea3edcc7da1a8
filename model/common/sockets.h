#pragma once

#include <tlm>

#include "base/module_array.h"
#include "model/common/link.h"

namespace trilife {

/// The phase of PacketProtocol that computes a packet's values without timing.
TLM_DECLARE_EXTENDED_PHASE(EVALUATE_PACKET);

/// The TLM-2.0 protocol traits of work packets. The protocol is non-blocking, and has three phases.
///
/// BEGIN_REQ transfers a packet, which the target moves from. The target returns TLM_COMPLETED, annotated
/// with the time at which it had a credit, or else TLM_ACCEPTED.
///
/// END_REQ follows TLM_ACCEPTED on the backward path, once the target has a credit. Until then the initiator
/// sends no other BEGIN_REQ.
///
/// EVALUATE_PACKET makes the target compute the packet's results in place and return TLM_COMPLETED. It is
/// allowed at any time, takes no time and no credit, and changes no timing state or counter.
template <class Packet>
struct PacketProtocol {
    using tlm_payload_type = Packet;
    using tlm_phase_type = tlm::tlm_phase;
};

/// The initiator socket through which a Unit sends packets. See Outbox for the flow control rules.
template <class Packet>
class Output : public tlm::tlm_initiator_socket<32, PacketProtocol<Packet>>,
               public tlm::tlm_bw_transport_if<PacketProtocol<Packet>>,
               public Outbox {
    using Socket = tlm::tlm_initiator_socket<32, PacketProtocol<Packet>>;

public:
    explicit Output(const char* name) : Socket(name), Outbox(static_cast<Socket&>(*this)) {
        this->get_base_export().bind(*this);
    }

    /// Sends `packet` in the current cycle; the receiver is stepped when it arrives. The next packet may
    /// follow `beats` cycles after this one has a credit, so 0 allows several per cycle. The call always
    /// takes the packet. Throws `std::logic_error` unless `ready` would return true.
    void send(const Packet& packet, Cycle beats = 1) { send(Packet(packet), beats); }
    void send(Packet&& packet, Cycle beats = 1) {
        sent(packet);
        sc_core::sc_time delay = begin_send(beats);
        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        if ((*this)->nb_transport_fw(packet, phase, delay) != tlm::TLM_ACCEPTED) handle_acceptance(delay);
    }

    /// Makes the receiver compute the results of `packet` immediately, before the packet is sent for its
    /// timing. It does not require `ready`, and wakes no unit.
    void evaluate(Packet& packet) {
        tlm::tlm_phase phase = EVALUATE_PACKET;
        sc_core::sc_time delay;
        (*this)->nb_transport_fw(packet, phase, delay);
    }

    /// Reports each packet as `send` is called.
    Tap<const Packet&> sent;

private:
    tlm::tlm_sync_enum nb_transport_bw(Packet&, tlm::tlm_phase&, sc_core::sc_time& delay) override {
        handle_acceptance(delay);
        return tlm::TLM_COMPLETED;
    }
    void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}
    void end_of_elaboration() override { set_peer(this->get_base_port().get_interface()); }
};

/// The target socket through which a Unit receives packets. See Inbox for the methods that read them. It
/// supports non-blocking transport only.
template <class Packet>
class Input : public tlm::tlm_target_socket<32, PacketProtocol<Packet>>,
              public tlm::tlm_fw_transport_if<PacketProtocol<Packet>>,
              public Inbox<Packet> {
    using Socket = tlm::tlm_target_socket<32, PacketProtocol<Packet>>;

public:
    /// Throws `std::logic_error` unless the depth and latency of `link` are at least 1.
    Input(const char* name, Link link) : Socket(name), Inbox<Packet>(static_cast<Socket&>(*this), link) {
        this->get_base_export().bind(*this);
    }

    /// Implements `Output::evaluate`, and runs in the sender's step. It must be set if the sender calls that.
    std::function<void(Packet&)> evaluator;

private:
    tlm::tlm_sync_enum nb_transport_fw(Packet& packet, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
        if (phase != tlm::BEGIN_REQ) {
            evaluator(packet);
            return tlm::TLM_COMPLETED;
        }
        return this->try_accept(std::move(packet), delay) ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
    }
    void notify_deferred_acceptance(Packet& packet, sc_core::sc_time delay) override {
        tlm::tlm_phase phase = tlm::END_REQ;
        (*this)->nb_transport_bw(packet, phase, delay);
    }
    unsigned transport_dbg(Packet&) override { return 0; }
    void b_transport(Packet&, sc_core::sc_time&) override {
        throw std::logic_error(std::string(this->name()) + " supports only nb_transport, not b_transport");
    }
    bool get_direct_mem_ptr(Packet&, tlm::tlm_dmi&) override { return false; }
    void end_of_elaboration() override { this->set_peer(this->get_base_port().get_interface()); }
};

}  // namespace trilife
