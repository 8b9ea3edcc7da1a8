#include "model/texture/texture_unit.h"
#include "model/functional/packets/draw.h"

#include <gmock/gmock.h>

#include "tests/model/texture/test_warp.h"
#include "tests/support/harness.h"

namespace trilife {
namespace {

class TextureUnitTest : public testing::Test {
protected:
    /// Much longer than a miss, so a request sent in this cycle finds the unit idle and the cache warm.
    static constexpr Cycle warm_cycle = 5000;

    struct Bench {
        Stepper stepper{"stepper", Clock(1000)};
        PacketSource<Ref<TextureRequest>> source{"source", stepper};
        PacketSink<Ref<TextureRequest>> sink{"sink", stepper};
        MemorySink memory{"memory", stepper, 1 << 21, {4096, 1}};
        TextureUnit unit;

        explicit Bench(const TextureConfig& config) : unit("unit", stepper, config) {
            source.output.bind(unit.requests);
            unit.replies.bind(sink.input);
            unit.memory.bind(memory.input);
            memory.latency = 200;
        }
    };

    Bench& get_bench() { return bench_ ? *bench_ : bench_.emplace(config_); }

    /// Queues `warp_count` warps whose pixels are `texel_step` texels apart, starting at texel (`u`, 0).
    void add_warps(int warp_count, double u, double texel_step, Cycle cycle = 0) {
        for (int i = 0; i < warp_count; ++i) {
            Ref<Draw> draw = Draw::make();
            draw->textures = {binding_};
            draw->cache_epoch = epoch_;
            warp_.set_grid_coordinates(binding_.image, u + 0.75, 0.75, texel_step, texel_step);
            Ref<TextureRequest> request = TextureRequest::make();
            request->context = draw;
            request->operands = warp_.make_operands(kind_);
            std::fill(request->operands.result.begin() + result_count_, request->operands.result.end(),
                      nullptr);
            request->tag = request_count_++;
            requests_.emplace_back(request, cycle, warp_);
        }
    }

    void run_simulation() {
        Bench& bench = get_bench();
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
        for (auto& [request, cycle, warp] : requests_) {
            warp_ = warp;
            bench.source.output.evaluate(request);
            bench.source.enqueue(request, cycle + 1);
        }
        simulate();
        ASSERT_EQ(bench.sink.packets.size(), request_count_);
        for (std::size_t i = 0; i < request_count_; ++i) ASSERT_EQ(bench.sink.packets[i]->tag, i);
    }

    Cycle get_latency(std::size_t request_index) {
        return get_bench().sink.cycles[request_index] - get_bench().source.sent_cycles[request_index];
    }

    /// Returns the steady-state cycles per warp for a stream of identical warps that hit in the cache.
    double measure_cycles_per_warp(double texel_step) {
        add_warps(1, 0, texel_step);
        add_warps(201, 0, texel_step, warm_cycle);
        run_simulation();
        return static_cast<double>(get_bench().sink.cycles[201] - get_bench().sink.cycles[1]) / 200;
    }

    Cycle get_hit_latency() const {
        return config_.requests.latency + config_.address_latency + config_.cache.hit_latency +
               config_.filter_latency +
               /* 32 taps at 8 per cycle */ 4 + /* the sink's link */ 1;
    }

    TextureConfig config_;
    TextureBinding binding_{.image = {.width = 256, .height = 256, .format = Format::Rgba8, .levels = 9}};
    TestWarp warp_;
    TextureOp::Kind kind_ = TextureOp::Kind::Sample;
    int result_count_ = 4;
    std::uint32_t epoch_ = 0;

private:
    std::optional<Bench> bench_;
    std::vector<std::tuple<Ref<TextureRequest>, Cycle, TestWarp>> requests_;
    std::size_t request_count_ = 0;
};

TEST_F(TextureUnitTest, EvaluationReadsTheMemory) {
    std::ranges::fill(get_bench().memory.bytes, 51);
    add_warps(1, 0, 1);
    run_simulation();
    EXPECT_EQ(warp_.result[2].get_float(31), 0.2F);
}

TEST_F(TextureUnitTest, MissAddsMemoryRoundTrip) {
    add_warps(1, 0, 1);
    add_warps(1, 0, 1, warm_cycle);
    run_simulation();
    EXPECT_EQ(get_latency(0), get_hit_latency() + 202);
    EXPECT_EQ(get_latency(1), get_hit_latency());
    // 5x9 texels, in sectors of 4x2 texels.
    EXPECT_EQ(get_bench().memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 2 * 5 * 32);
}

TEST_F(TextureUnitTest, BilinearRunsAtTheFilterRate) {
    EXPECT_EQ(measure_cycles_per_warp(1), 4);
}

TEST_F(TextureUnitTest, TrilinearTakesTwiceAsLong) {
    EXPECT_EQ(measure_cycles_per_warp(1.5), 8);
}

TEST_F(TextureUnitTest, FilterRateNeedNotDivideWarpSize) {
    config_.filter_rate = 5;
    EXPECT_NEAR(measure_cycles_per_warp(1), 6.4, 0.01);
}

TEST_F(TextureUnitTest, WideTexelsTakeMorePasses) {
    binding_.image.format = Format::Rgba32F;
    config_.filter_bits = 32;
    EXPECT_EQ(measure_cycles_per_warp(1), 16);
}

TEST_F(TextureUnitTest, AddressRateLimitsThroughput) {
    config_.address_rate = 2;
    EXPECT_EQ(measure_cycles_per_warp(1), 16);
}

TEST_F(TextureUnitTest, TagRateLimitsScatteredReads) {
    binding_.sampler.mip = MipFilter::None;
    EXPECT_EQ(measure_cycles_per_warp(8), 32 / config_.tag_rate);  // Each thread reads a different line.
}

TEST_F(TextureUnitTest, SectorRateLimitsThroughput) {
    config_.sector_rate = 1;
    EXPECT_EQ(measure_cycles_per_warp(1), 10);
}

TEST_F(TextureUnitTest, BankConflictsRepeatQuads) {
    binding_.sampler.mip = MipFilter::None;
    config_.tag_rate = 64;
    config_.sector_rate = 64;
    config_.banks = 16;
    EXPECT_EQ(measure_cycles_per_warp(8), 4 * 4);  // The four threads of a quad use the same banks.
}

TEST_F(TextureUnitTest, MissRateLimitsThroughput) {
    config_.miss_rate = 0.5;
    for (int i = 0; i < 30; ++i) add_warps(1, 8 * i, 1);
    run_simulation();
    EXPECT_EQ(get_bench().sink.cycles[29] - get_bench().sink.cycles[19],
              10 * 10 / 0.5);  // A warp reads 10 sectors.
}

TEST_F(TextureUnitTest, DivergentGradientsCountTwice) {
    kind_ = TextureOp::Kind::Gradient;
    config_.gradient_rate = 2;
    warp_.dx[0].set_float(5, 1e-4F);
    EXPECT_EQ(measure_cycles_per_warp(1), (32 + 4) / 2);
}

TEST_F(TextureUnitTest, FetchPassesTwoQuadsAtOnce) {
    kind_ = TextureOp::Kind::Fetch;
    config_.fetch_quads = 2;
    config_.filter_rate = 2;
    EXPECT_EQ(measure_cycles_per_warp(1), 8);
}

TEST_F(TextureUnitTest, ThreeWideChannelsAreFilteredTwice) {
    binding_.image.format = Format::Rgba32F;
    config_.channel_bits = 64;
    result_count_ = 3;
    EXPECT_EQ(measure_cycles_per_warp(1), 16);
}

TEST_F(TextureUnitTest, TwoWideChannelsAreFilteredOnce) {
    binding_.image.format = Format::Rgba32F;
    config_.channel_bits = 64;
    result_count_ = 2;
    EXPECT_EQ(measure_cycles_per_warp(1), 8);
}

TEST_F(TextureUnitTest, FifoHidesMissLatency) {
    for (int i = 0; i < 30; ++i) add_warps(1, 8 * i, 1);
    run_simulation();
    EXPECT_EQ(get_bench().sink.cycles[29] - get_bench().sink.cycles[0], 29 * 4);
}

TEST_F(TextureUnitTest, ShallowFifoExposesMissLatency) {
    config_.fifo_depth = 1;
    for (int i = 0; i < 3; ++i) add_warps(1, 8 * i, 1);
    run_simulation();
    EXPECT_EQ(get_bench().sink.cycles[2] - get_bench().sink.cycles[1],
              202 + config_.cache.hit_latency + 4 + config_.filter_latency);
}

TEST_F(TextureUnitTest, HitWaitsBehindMiss) {
    add_warps(1, 0, 1);
    add_warps(1, 64, 1, warm_cycle);
    add_warps(1, 0, 1, warm_cycle);
    run_simulation();
    EXPECT_EQ(get_bench().sink.cycles[2], get_bench().sink.cycles[1] + 4);
    EXPECT_EQ(get_latency(1), get_hit_latency() + 202);
}

TEST_F(TextureUnitTest, NewEpochInvalidatesCache) {
    add_warps(2, 0, 1);
    epoch_ = 1;
    add_warps(2, 0, 1, warm_cycle);
    run_simulation();
    EXPECT_EQ(get_bench().memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 2 * 320);
}

TEST_F(TextureUnitTest, DisabledCacheReadsEveryTexel) {
    config_.cache.enabled = false;
    config_.cache.sector_bytes = 4;
    add_warps(3, 0, 1.5);
    run_simulation();
    EXPECT_EQ(get_bench().memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 3 * 32 * 8 * 4);
}

TEST_F(TextureUnitTest, MinimalConfigRepliesInOrder) {
    config_.requests.depth = 1;
    config_.fifo_depth = 1;
    config_.address_latency = 0;
    config_.filter_latency = 0;
    config_.cache.size = 128;
    config_.cache.ways = 1;
    config_.cache.miss_registers = 1;
    config_.cache.hit_latency = 0;
    get_bench().sink.accept_interval = 3000;
    add_warps(70, 0, 1.5);
    run_simulation();
}

}  // namespace
}  // namespace trilife
