#include <gmock/gmock.h>

#include <random>

#include "model/pixel_crossbar/pixel_crossbar.h"
#include "tests/support/harness.h"

namespace trilife {
namespace {

using testing::ElementsAre;

class PixelCrossbarTest : public testing::Test {
protected:
    static constexpr int gpc_count = 3, rop_count = 2;

    void build_crossbar() {
        config.request_width = 32;
        config.requests.latency = 10;
        crossbar.emplace("crossbar", clock, config, gpc_count, rop_count);
        // The sources are bound in reverse, so that the host's execution order differs from the port order.
        for (int i = 0; i < gpc_count; ++i) {
            get_source(i).output.bind(crossbar->requests.inputs[i]);
            get_source(i).send_interval = 0;
            crossbar->replies.outputs[i].bind(reply_sinks[i].input);
        }
        for (int i = 0; i < rop_count; ++i) {
            crossbar->requests.outputs[i].bind(sinks[i].input);
            reply_sources[i].output.bind(crossbar->replies.inputs[i]);
        }
    }

    PacketSource<RopRequest>& get_source(int gpc_index) const { return sources[gpc_count - 1 - gpc_index]; }

    void send_request(std::uint8_t gpc_index, std::uint16_t rop_index, std::uint16_t bytes, std::uint32_t tag,
                      Cycle cycle = 0) const {
        get_source(gpc_index).enqueue(
            {.source = gpc_index, .destination = rop_index, .bytes = bytes, .tag = tag}, cycle);
    }

    std::vector<std::uint32_t> get_received_tags(int rop_index) const {
        std::vector<std::uint32_t> tags;
        for (const RopRequest& request : sinks[rop_index].packets) tags.push_back(request.tag);
        return tags;
    }

    Clock clock{1000};
    Stepper stepper{"stepper", clock};
    PixelCrossbarConfig config;
    std::optional<PixelCrossbar> crossbar;
    ModuleArray<PacketSource<RopRequest>> sources{"source", gpc_count, stepper};
    ModuleArray<PacketSink<RopRequest>> sinks{"sink", rop_count, stepper, Link{12, 5}};
    ModuleArray<PacketSource<RopReply>> reply_sources{"reply_source", rop_count, stepper};
    ModuleArray<PacketSink<RopReply>> reply_sinks{"reply_sink", gpc_count, stepper, Link{12, 5}};
};

TEST_F(PixelCrossbarTest, OutputGrantsOldestPacketThenLowestPort) {
    build_crossbar();
    send_request(2, 0, 128, 1);
    send_request(1, 0, 64, 0);
    send_request(0, 0, 32, 2, 1);
    simulate();
    EXPECT_THAT(get_received_tags(0), ElementsAre(0, 1, 2));
    EXPECT_THAT(sinks[0].cycles, ElementsAre(15, 17, 21));
}

TEST_F(PixelCrossbarTest, InputBandwidthIsLimitedAndSmallPacketsShareCycle) {
    build_crossbar();
    send_request(0, 0, 96, 0);
    for (int tag = 1; tag <= 3; ++tag) send_request(0, 1, 16, tag);
    simulate();
    EXPECT_THAT(sinks[0].cycles, ElementsAre(15));
    EXPECT_THAT(sinks[1].cycles, ElementsAre(18, 18, 19));
}

TEST_F(PixelCrossbarTest, StalledRopDoesNotBlockOtherRopsOrReplies) {
    build_crossbar();
    sinks[0].next_accept_cycle = 1000;
    for (int tag = 0; tag < 20; ++tag) send_request(0, 0, 32, tag);
    send_request(0, 1, 32, 20);
    reply_sources[0].enqueue({.destination = 2, .bytes = 8}, 100);
    simulate();
    EXPECT_THAT(sinks[1].cycles, ElementsAre(35));
    EXPECT_THAT(reply_sinks[2].cycles, ElementsAre(100 + config.replies.latency + 5));
    EXPECT_EQ(sinks[0].packets.size(), 20);
}

TEST_F(PixelCrossbarTest, PreservesOrderPerPortPairWithMinimalQueueDepth) {
    config.requests.depth = 1;
    build_crossbar();
    sinks[1].accept_interval = 30;
    std::minstd_rand random;
    using Tags = std::array<std::array<std::vector<std::uint32_t>, rop_count>, gpc_count>;
    Tags sent, received;
    for (std::uint32_t tag = 0; tag < 2000; ++tag) {
        const auto gpc_index = random() % gpc_count, rop_index = random() % rop_count;
        send_request(gpc_index, rop_index, random() % 300, tag, static_cast<Cycle>(random() % 20 + tag));
        sent[gpc_index][rop_index].push_back(tag);
    }
    simulate();
    for (int rop_index = 0; rop_index < rop_count; ++rop_index)
        for (const RopRequest& request : sinks[rop_index].packets)
            received[request.source][rop_index].push_back(request.tag);
    EXPECT_EQ(received, sent);
}

}  // namespace
}  // namespace trilife
