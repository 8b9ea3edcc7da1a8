// The host interface with a third-party host memory, whose blocking transport waits.
#include <gmock/gmock.h>

#include "base/errors.h"
#include "model/host_interface/host_interface.h"
#include "tests/support/harness.h"

namespace trilife {
namespace {

/// Submits one 512-byte pushbuffer, which takes two read requests, at time 0. Each byte of its memory equals
/// its address divided by 256.
struct BlockingHost : sc_core::sc_module {
    SC_CTOR(BlockingHost) {
        memory.register_b_transport(this, &BlockingHost::read_memory);
        SC_THREAD(submit_pushbuffer);
    }

    void submit_pushbuffer() {
        const Submission submission{256, 512};
        const Ref<MemoryRequest> request = MemoryRequest::make_write(0, sizeof submission, Client::Host);
        std::memcpy(request->data.data(), &submission, sizeof submission);
        sc_core::sc_time delay;
        doorbell->b_transport(*request, delay);
    }

    void read_memory(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        wait(delay + sc_core::sc_time(5, sc_core::SC_US));
        delay = sc_core::SC_ZERO_TIME;
        std::fill_n(payload.get_data_ptr(), payload.get_data_length(), payload.get_address() / 256);
        payload.set_response_status(status);
    }

    tlm_utils::simple_initiator_socket<BlockingHost> doorbell{"doorbell"};
    tlm_utils::simple_target_socket<BlockingHost> memory{"memory"};
    tlm::tlm_response_status status = tlm::TLM_OK_RESPONSE;
};

class HostMemoryTest : public testing::Test {
protected:
    struct Config : ConfigGroup {
        HostConfig host{this, "host"};
    };

    HostMemoryTest() {
        host.doorbell.bind(unit.doorbell);
        unit.host_memory.bind(host.memory);
        unit.commands.bind(commands.input);
        requests.output.bind(unit.requests);
        unit.copied.bind(copied.input);
        unit.memory.bind(gpu_memory.input);
    }

    Config config;
    Stepper stepper{"stepper", Clock(1000)};
    BlockingHost host{"host"};
    HostInterface unit{"unit", stepper, config.host};
    PacketSink<CommandBytes> commands{"commands", stepper};
    PacketSource<HostRequest> requests{"requests", stepper};
    PacketSink<CopiesDone> copied{"copied", stepper};
    MemorySink gpu_memory{"gpu_memory", stepper, 0};
};

TEST_F(HostMemoryTest, WaitInBlockingTransportDelaysReadData) {
    simulate();
    // The link's latency of 300 cycles applies to the doorbell, the request and the data. The sink's link
    // adds 1.
    ASSERT_THAT(commands.cycles, testing::ElementsAre(3 * 300 + 5000 + 1, 3 * 300 + 2 * 5000 + 1));
    EXPECT_EQ(std::ranges::count(commands.packets[0].get_data(), 1), 256);
    EXPECT_EQ(std::ranges::count(commands.packets[1].get_data(), 2), 256);
}

TEST_F(HostMemoryTest, ErrorResponseThrowsSimulationError) {
    host.status = tlm::TLM_ADDRESS_ERROR_RESPONSE;
    EXPECT_THAT([] { simulate(); },
                testing::ThrowsMessage<SimulationError>(testing::HasSubstr("TLM_ADDRESS_ERROR_RESPONSE")));
}

}  // namespace
}  // namespace trilife
