#pragma once

#include <map>
#include <string>
#include <systemc>
#include <tlm>
#include <vector>

/// A pass-through module between an initiator and a target that records violations of the TLM-2.0 base
/// protocol by their non-blocking calls. It checks the order and direction of phases, the request and
/// response exclusion rules, timing annotations, memory management and immutable attributes.
class ProtocolMonitor : public sc_core::sc_module, tlm::tlm_fw_transport_if<>, tlm::tlm_bw_transport_if<> {
public:
    tlm::tlm_target_socket<> input{"input"};
    tlm::tlm_initiator_socket<> output{"output"};
    std::vector<std::string> violations;
    std::size_t completed_count = 0;

    explicit ProtocolMonitor(const sc_core::sc_module_name& name) : sc_module(name) {
        input.bind(*this);
        output.bind(*this);
    }

private:
    using Payload = tlm::tlm_generic_payload;
    using Attributes = std::tuple<tlm::tlm_command, sc_dt::uint64, unsigned, unsigned char*, unsigned char*>;

    struct TransactionState {
        tlm::tlm_phase phase;
        sc_core::sc_time time;
        Attributes attributes;
    };
    /// The request or the response channel, which carries one transaction at a time.
    struct Channel {
        const Payload* active_payload = nullptr;
        sc_core::sc_time release_time;
    };

    static Attributes get_attributes(const Payload& payload) {
        return {payload.get_command(), payload.get_address(), payload.get_data_length(),
                payload.get_data_ptr(), payload.get_byte_enable_ptr()};
    }

    void check_rule(bool condition, const char* rule) {
        if (!condition)
            violations.push_back(std::string(rule) + ", at " + sc_core::sc_time_stamp().to_string());
    }

    void begin_request(const Payload& payload, const sc_core::sc_time& time) {
        check_rule(!request_.active_payload && time >= request_.release_time,
                   "BEGIN_REQ before the last request ended");
        check_rule(payload.has_mm() && payload.get_ref_count() > 0, "no memory manager holds the payload");
        check_rule(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE, "a request has a status");
        check_rule(payload.get_data_length() > 0 && payload.get_data_ptr(), "a request has no data");
        check_rule(transactions_
                       .try_emplace(&payload, TransactionState{tlm::BEGIN_REQ, time, get_attributes(payload)})
                       .second,
                   "BEGIN_REQ for a payload in flight");
        request_.active_payload = &payload;
    }

    /// `is_early_completion` denotes a TLM_COMPLETED, which implies all remaining phases.
    void advance_phase(const Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& time,
                       bool is_early_completion = false) {
        const auto it = transactions_.find(&payload);
        if (it == transactions_.end())
            return check_rule(false, "a phase for a payload that is not in flight");
        TransactionState& state = it->second;
        check_rule(time >= state.time, "a transaction's time decreased");
        check_rule(get_attributes(payload) == state.attributes, "an attribute changed");
        check_rule(phase > state.phase, "phases out of order");
        check_rule(is_early_completion || phase != tlm::END_RESP || state.phase == tlm::BEGIN_RESP,
                   "END_RESP without BEGIN_RESP");
        if (request_.active_payload == &payload) request_ = {nullptr, time};
        if (phase >= tlm::BEGIN_RESP)
            check_rule(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE,
                       "a response has no status");
        if (phase == tlm::BEGIN_RESP) {
            check_rule(!response_.active_payload && time >= response_.release_time,
                       "BEGIN_RESP before the last response ended");
            response_.active_payload = &payload;
        }
        if (phase == tlm::END_RESP) {
            // A response that is accepted immediately never occupies the channel.
            if (response_.active_payload == &payload)
                response_ = {nullptr, time > state.time ? time : response_.release_time};
            transactions_.erase(it);
            ++completed_count;
            return;
        }
        state.phase = phase;
        state.time = time;
    }

    template <class Call>
    tlm::tlm_sync_enum monitor_call(bool is_forward, Payload& payload, tlm::tlm_phase& phase,
                                    sc_core::sc_time& delay, Call call) {
        const auto is_initiator_phase = [&] { return phase == tlm::BEGIN_REQ || phase == tlm::END_RESP; };
        const tlm::tlm_phase sent_phase = phase;
        const sc_core::sc_time sent_delay = delay, now = sc_core::sc_time_stamp();
        check_rule(is_initiator_phase() == is_forward, "a phase on the wrong path");
        check_rule(!is_in_call_, "a call from within a call in the opposite direction");
        if (phase == tlm::BEGIN_REQ)
            begin_request(payload, now + delay);
        else
            advance_phase(payload, phase, now + delay);

        is_in_call_ = true;
        const tlm::tlm_sync_enum status = call();
        is_in_call_ = false;

        check_rule(delay >= sent_delay, "the callee shortened the delay");
        if (status == tlm::TLM_ACCEPTED) {
            check_rule(phase == sent_phase && delay == sent_delay, "TLM_ACCEPTED with changed arguments");
        } else if (status == tlm::TLM_UPDATED) {
            check_rule(is_initiator_phase() != is_forward, "a phase on the wrong return path");
            advance_phase(payload, phase, now + delay);
        } else if (sent_phase != tlm::END_RESP) {
            check_rule(sent_phase != tlm::END_REQ, "TLM_COMPLETED in response to END_REQ");
            advance_phase(payload, tlm::END_RESP, now + delay, true);
        }
        return status;
    }

    tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
        return monitor_call(true, payload, phase, delay,
                            [&] { return output->nb_transport_fw(payload, phase, delay); });
    }
    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) override {
        return monitor_call(false, payload, phase, delay,
                            [&] { return input->nb_transport_bw(payload, phase, delay); });
    }
    void b_transport(Payload& payload, sc_core::sc_time& delay) override {
        output->b_transport(payload, delay);
    }
    unsigned transport_dbg(Payload& payload) override { return output->transport_dbg(payload); }
    bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override {
        return output->get_direct_mem_ptr(payload, dmi);
    }
    void invalidate_direct_mem_ptr(sc_dt::uint64 start, sc_dt::uint64 end) override {
        input->invalidate_direct_mem_ptr(start, end);
    }

    std::map<const Payload*, TransactionState> transactions_;
    Channel request_, response_;
    bool is_in_call_ = false;
};
