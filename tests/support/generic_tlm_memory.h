#pragma once

#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>
#include <vector>

/// A model of a third-party memory, which uses only TLM-2.0 and no trilife code. An access takes effect on
/// arrival, and its response follows after `latency`. Any number of accesses may be in flight.
class GenericTlmMemory : public sc_core::sc_module {
public:
    enum class Dmi : std::uint8_t { Denied, Granted };
    /// With `Blocking`, only `b_transport` is registered, and the socket converts non-blocking calls.
    enum class TransportStyle : std::uint8_t { Pipelined, Blocking };

    tlm_utils::simple_target_socket<GenericTlmMemory> socket{"socket"};
    std::vector<std::uint8_t> bytes;
    std::uint64_t read_count = 0, write_count = 0, read_bytes = 0, written_bytes = 0;

    GenericTlmMemory(const sc_core::sc_module_name& name, std::size_t size,
                     const sc_core::sc_time& latency = {100, sc_core::SC_NS}, Dmi dmi = Dmi::Granted,
                     TransportStyle style = TransportStyle::Pipelined)
        : sc_module(name), bytes(size), latency_(latency) {
        socket.register_b_transport(this, &GenericTlmMemory::b_transport);
        socket.register_transport_dbg(this, &GenericTlmMemory::transfer_data);
        if (style == TransportStyle::Pipelined)
            socket.register_nb_transport_fw(this, &GenericTlmMemory::nb_transport_fw);
        if (dmi == Dmi::Granted)
            socket.register_get_direct_mem_ptr(this, &GenericTlmMemory::get_direct_mem_ptr);
        SC_HAS_PROCESS(GenericTlmMemory);
        SC_METHOD(send_responses);
        sensitive << response_queue_.get_event() << response_ended_event_;
    }

private:
    unsigned transfer_data(tlm::tlm_generic_payload& payload) {
        const std::uint64_t address = payload.get_address();
        const unsigned length = payload.get_data_length();
        if (address > bytes.size() || length > bytes.size() - address) {
            payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
            return 0;
        }
        const unsigned char* byte_enables = payload.get_byte_enable_ptr();
        for (unsigned i = 0; i < length; ++i) {
            if (byte_enables && byte_enables[i % payload.get_byte_enable_length()] != TLM_BYTE_ENABLED)
                continue;
            if (payload.is_read()) payload.get_data_ptr()[i] = bytes[address + i];
            if (payload.is_write()) bytes[address + i] = payload.get_data_ptr()[i];
        }
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        return length;
    }

    void serve_request(tlm::tlm_generic_payload& payload) {
        ++(payload.is_read() ? read_count : write_count);
        (payload.is_read() ? read_bytes : written_bytes) += transfer_data(payload);
    }

    void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        serve_request(payload);
        delay += latency_;
    }

    tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) {
        if (phase == tlm::END_RESP) {
            is_response_in_progress_ = false;
            response_ended_event_.notify(delay);
            return tlm::TLM_COMPLETED;
        }
        serve_request(payload);
        // A response on the return path would also end the request phase, and so delay the next request.
        response_queue_.notify(payload, delay + latency_);
        phase = tlm::END_REQ;
        return tlm::TLM_UPDATED;
    }

    void send_responses() {
        while (!is_response_in_progress_) {
            tlm::tlm_generic_payload* payload = response_queue_.get_next_transaction();
            if (!payload) return;
            tlm::tlm_phase phase = tlm::BEGIN_RESP;
            sc_core::sc_time delay;
            is_response_in_progress_ = socket->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED;
        }
    }

    bool get_direct_mem_ptr(tlm::tlm_generic_payload&, tlm::tlm_dmi& dmi) {
        dmi.set_dmi_ptr(bytes.data());
        dmi.set_start_address(0);
        dmi.set_end_address(bytes.size() - 1);
        dmi.allow_read_write();
        return true;
    }

    sc_core::sc_time latency_;
    tlm_utils::peq_with_get<tlm::tlm_generic_payload> response_queue_{"response_queue"};
    sc_core::sc_event response_ended_event_;
    bool is_response_in_progress_ = false;
};
