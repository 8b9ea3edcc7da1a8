#include <gmock/gmock.h>

#include <bit>

#include "tests/model/memory/memory_bench.h"

namespace trilife {
namespace {

/// Mimics the interface behaviour of DRAMSys before 5.6: it sends one response at a time, ignores
/// TLM_COMPLETED, and requires naturally aligned lengths that are powers of two.
class DramsysMock : public sc_core::sc_module {
public:
    enum class Storage : std::uint8_t { Stored, BufferUntouched, ReturnsZeros };

    tlm_utils::simple_target_socket<DramsysMock> socket{"socket"};

    DramsysMock(const sc_core::sc_module_name& name, Storage storage) : sc_module(name), storage_(storage) {
        socket.register_nb_transport_fw(this, &DramsysMock::nb_transport_fw);
        SC_HAS_PROCESS(DramsysMock);
        SC_THREAD(send_responses);
    }

private:
    tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) {
        if (phase == tlm::END_RESP) {
            end_response_.notify(delay);
            return tlm::TLM_ACCEPTED;
        }
        const unsigned length = payload.get_data_length();
        EXPECT_TRUE(std::has_single_bit(length) && payload.get_address() % length == 0)
            << length << " bytes at " << payload.get_address();
        std::uint8_t* stored = &bytes_.at(payload.get_address());
        if (payload.is_write() && storage_ == Storage::Stored)
            std::copy_n(payload.get_data_ptr(), length, stored);
        if (payload.is_read() && storage_ != Storage::BufferUntouched)
            std::copy_n(stored, length, payload.get_data_ptr());
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        responses_.notify(payload, delay + sc_core::sc_time(30, sc_core::SC_NS));
        phase = tlm::END_REQ;
        return tlm::TLM_UPDATED;
    }

    void send_responses() {
        while (true) {
            wait(responses_.get_event());
            while (tlm::tlm_generic_payload* payload = responses_.get_next_transaction()) {
                tlm::tlm_phase phase = tlm::BEGIN_RESP;
                sc_core::sc_time delay;
                if (socket->nb_transport_bw(*payload, phase, delay) != tlm::TLM_UPDATED) wait(end_response_);
            }
        }
    }

    const Storage storage_;
    std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(4096);
    tlm_utils::peq_with_get<tlm::tlm_generic_payload> responses_{"responses"};
    sc_core::sc_event end_response_;
};

/// Writes a misaligned run of sectors and a compressible line through a disabled L2, and expects to read
/// both back from the mock.
void expect_data_round_trip(DramsysMock::Storage storage, const std::string& data_mode = "verify") {
    const TestMemoryConfig config({"l2.enabled=false", "partitions=1", "external_dram_data=" + data_mode});
    Stepper stepper("stepper", Clock(1126));
    MemorySource source("source", stepper);
    MemorySystem memory("memory", config, stepper.get_clock(), {{"port", {&source.output}}},
                        MemorySystem::Dram::External);
    DramsysMock dram("dram", storage);
    memory.dram_socket(0).bind(dram.socket);

    const auto raw_read = MemoryRequest::make_read(32, 224, Client::Other);
    const auto compressed_read = MemoryRequest::make_read(256, 256, Client::Color);
    source.enqueue(make_word_write(32, 224, Client::Other, 1, 0x01020304), 0);
    source.enqueue(make_word_write(256, 256, Client::Color, 0xabcdef12), 0);
    source.enqueue(raw_read, 1000);
    source.enqueue(compressed_read, 1000);
    simulate();
    ASSERT_EQ(source.response_cycles.size(), 4U);
    for (std::uint32_t i = 0; i < 56; ++i) EXPECT_EQ(get_word(*raw_read, i), 1 + i * 0x01020304U);
    for (std::uint32_t i = 0; i < 64; ++i) EXPECT_EQ(get_word(*compressed_read, i), 0xabcdef12U);
}

TEST(ExternalDram, TargetThatIgnoresTlmCompletedDoesNotDeadlock) {
    expect_data_round_trip(DramsysMock::Storage::Stored);
}

TEST(ExternalDram, TimingOnlyTargetReturnsCorrectData) {
    expect_data_round_trip(DramsysMock::Storage::BufferUntouched);
}

TEST(ExternalDram, TargetThatReturnsWrongDataStopsSimulation) {
    EXPECT_THAT([] { expect_data_round_trip(DramsysMock::Storage::ReturnsZeros); },
                testing::ThrowsMessage<std::exception>(
                    testing::HasSubstr("returned 0x00 at address 0x20, where 0x01 was written")));
}

TEST(ExternalDram, WrongDataCanBeIgnored) {
    expect_data_round_trip(DramsysMock::Storage::ReturnsZeros, "ignore");
}

}  // namespace
}  // namespace trilife
