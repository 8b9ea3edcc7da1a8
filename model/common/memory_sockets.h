#pragma once

#include <span>
#include <tlm>

#include "base/module_array.h"
#include "model/common/link.h"
#include "model/common/memory_request.h"

namespace trilife {

/// The initiator socket through which a Unit accesses memory, with non-blocking calls of the TLM-2.0 base
/// protocol. Any base-protocol target may be bound to it. Requests follow the flow control of Outbox, where
/// END_REQ is the credit. Every request, including a write, gets one response, in any order. Responses have
/// no back-pressure, so the owner must limit the number of outstanding requests.
class MemoryOutput : public tlm::tlm_initiator_socket<>, public tlm::tlm_bw_transport_if<>, public Outbox {
public:
    explicit MemoryOutput(const char* name);

    /// Returns a request from the pool of the owner's context. `tag` is opaque to the target and is returned
    /// with the response. For a write, the caller then fills `data`.
    Ref<MemoryRequest> make_request(tlm::tlm_command command, Address address, unsigned byte_count,
                                    Client client, std::uint64_t tag = 0) {
        return request_pool_.allocate(command, address, byte_count, client, tag);
    }
    Ref<MemoryRequest> make_read(Address address, unsigned byte_count, Client client, std::uint64_t tag = 0) {
        return make_request(tlm::TLM_READ_COMMAND, address, byte_count, client, tag);
    }
    Ref<MemoryRequest> make_write(Address address, unsigned byte_count, Client client,
                                  std::uint64_t tag = 0) {
        return make_request(tlm::TLM_WRITE_COMMAND, address, byte_count, client, tag);
    }

    /// Sends `request` in the current cycle, and holds a reference to it until it returns as the response.
    /// The next request may follow `beats` cycles after END_REQ. Throws `std::logic_error` unless `ready`
    /// would return true.
    void send(Transaction request, Cycle beats = 1);

    /// Removes and returns the earliest response that has arrived, after calling `check_response` on it. If
    /// there is none, it returns null, and the owner is stepped when one arrives.
    Transaction receive() {
        if (responses_.empty() || !get_owner().reached(responses_.front().cycle)) return {};
        Transaction response = responses_.pop().packet;
        check_response(*response);
        return response;
    }

    /// Throws SimulationError unless the status of `response` is TLM_OK_RESPONSE.
    void check_response(const tlm::tlm_generic_payload& response) const {
        if (!response.is_response_ok()) [[unlikely]]
            throw_response_error(response);
    }

    /// Delivers responses to a callback instead of the queue, by the rules of `Inbox::divert`. They hold no
    /// credit, and the callback must call `check_response` itself.
    void divert(std::function<void(Cycle, Transaction&&)> receive) { receive_callback_ = std::move(receive); }

    /// Returns the current contents of all memory, from address 0, for units whose caches hold only tags. It
    /// takes no simulated time. Throws SimulationError if the target denies DMI; the L2 always grants it,
    /// regardless of the downstream memory model.
    std::span<const std::uint8_t> get_memory_image() {
        if (memory_image_.empty()) [[unlikely]]
            acquire_dmi_pointer();
        return memory_image_;
    }

    std::string describe_pending_work() const override;

    /// Reports each request as `send` is called.
    Tap<const tlm::tlm_generic_payload&> sent;

private:
    tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override;
    void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override { memory_image_ = {}; }
    void end_of_elaboration() override { set_peer(get_base_port().get_interface()); }
    void handle_response(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
    void acquire_dmi_pointer();
    [[noreturn]] void throw_response_error(const tlm::tlm_generic_payload& response) const;

    MemoryRequestPool& request_pool_ = get_owner().get_context().get_shared<MemoryRequestPool>();
    const tlm::tlm_generic_payload* unaccepted_request_ = nullptr;
    int outstanding_count_ = 0;
    ArrivalQueue<Transaction> responses_;
    std::function<void(Cycle, Transaction&&)> receive_callback_;
    std::span<const std::uint8_t> memory_image_;
};

/// The target socket through which a Unit serves memory requests, by the TLM-2.0 base protocol. The owner
/// reads them with the methods of Inbox, and must call `send_response` once for each. END_REQ is sent when a
/// request has a credit. `b_transport` takes the same path, and returns when the response arrives.
class MemoryInput : public tlm::tlm_target_socket<>,
                    public tlm::tlm_fw_transport_if<>,
                    public Inbox<Transaction> {
public:
    MemoryInput(const char* name, Link link);

    /// Sends the response to `request` in `cycle`, which is now or later; it arrives after the link's latency
    /// and wakes the initiator. The status becomes TLM_OK_RESPONSE unless the owner has set another. The call
    /// cannot fail: the socket queues responses while the initiator delays END_RESP. It does not return the
    /// credit.
    void send_response(Transaction request, Cycle cycle);

    /// Implements `get_direct_mem_ptr`. If it is empty, DMI is denied.
    std::function<bool(tlm::tlm_generic_payload&, tlm::tlm_dmi&)> dmi_handler;
    /// Implements `transport_dbg`. If it is empty, no bytes are transferred.
    std::function<unsigned(tlm::tlm_generic_payload&)> debug_transport_handler;

private:
    struct BlockingCall;

    tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override;
    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
    bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override {
        return dmi_handler && dmi_handler(payload, dmi);
    }
    unsigned transport_dbg(tlm::tlm_generic_payload& payload) override {
        return debug_transport_handler ? debug_transport_handler(payload) : 0;
    }
    void end_of_elaboration() override { set_peer(get_base_port().get_interface()); }
    void notify_deferred_acceptance(Transaction& request, sc_core::sc_time delay) override;
    BlockingCall* find_blocking_call(const tlm::tlm_generic_payload& payload) const;
    void begin_response(tlm::tlm_generic_payload& payload, Time time);
    void end_response(const sc_core::sc_time& delay);

    // These members serve third-party initiators only, which may call `b_transport` or delay END_RESP.
    std::vector<BlockingCall*> blocking_calls_;
    bool is_response_in_progress_ = false;
    Fifo<std::pair<Time, Transaction>> queued_responses_;
    std::unique_ptr<sc_core::sc_event> request_accepted_event_, response_ended_event_;
};

}  // namespace trilife
