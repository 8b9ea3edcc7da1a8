// Compares the ROP's cycle and byte counts with values computed from its config.
#include <gmock/gmock.h>

#include <deque>

#include "model/common/hierarchy.h"
#include "tests/model/rop/rop_bench.h"

namespace trilife {
namespace {

constexpr int surface_size = 128;
constexpr int pixel_count = surface_size * surface_size;
// Upper bound on the time that the links and one memory round trip add to a step.
constexpr Cycle tolerance_cycles = 150;

Targets make_targets(Format color_format, Format depth_format = Format::None, std::uint8_t sample_count = 1) {
    Targets targets{.width = surface_size, .height = surface_size, .samples = sample_count};
    targets.color[0] = {0, surface_size, surface_size, color_format, sample_count};
    targets.depth = {targets.color[0].get_size_bytes(), surface_size, surface_size, depth_format,
                     sample_count};
    return targets;
}

Ref<Draw> make_color_draw(Format format, bool is_blend_enabled, std::uint8_t sample_count = 1) {
    Ref<Draw> draw = make_draw(make_targets(format, Format::None, sample_count), DepthTiming::None);
    draw->state.blend.targets[0] = {.enabled = is_blend_enabled, .dst = BlendFactor::One};
    return draw;
}

Ref<Draw> make_depth_draw(Format color_format, Compare depth_test = Compare::Greater) {
    Ref<Draw> draw = make_draw(make_targets(color_format, Format::D24S8), DepthTiming::Early);
    draw->state.depth_stencil = {.depth_test = depth_test, .depth_write = true};
    return draw;
}

RopRequest make_shaded_request(const DrawRef& draw, int x, int y, int first_quad, int quad_count,
                               std::uint32_t coverage) {
    RopRequest request{.kind = RopRequest::Kind::Shaded,
                       .quad_count = static_cast<std::uint8_t>(quad_count),
                       .x = static_cast<std::uint16_t>(x),
                       .y = static_cast<std::uint16_t>(y)};
    const Ref<PixelWarp> warp = make_warp(draw);
    for (int q = 0; q < quad_count; ++q)
        warp->quads.push_back(make_quad(request, {}, first_quad + q, coverage));
    request.warp = warp;
    return request;
}

RopRequest make_depth_request(const DrawRef& draw, int x, int y, std::uint64_t coverage,
                              const DepthPlane& plane = {0.5}) {
    return {.kind = RopRequest::Kind::TestDepth,
            .x = static_cast<std::uint16_t>(x),
            .y = static_cast<std::uint16_t>(y),
            .triangle = make_triangle(draw, plane),
            .coverage = {{coverage}}};
}

// Returns requests that cover every pixel once: depth tests if `draw` uses early Z, and shaded quads if it
// has a color target and `should_shade` is true.
std::vector<RopRequest> make_full_screen_requests(const DrawRef& draw, bool should_shade = true,
                                                  std::uint32_t coverage = ~0U) {
    std::vector<RopRequest> requests;
    for (int y = 0; y < surface_size; y += tile_size)
        for (int x = 0; x < surface_size; x += tile_size) {
            if (draw->depth_timing == DepthTiming::Early)
                requests.push_back(make_depth_request(draw, x, y, ~0ULL));
            for (int half = 0; half < 2 && should_shade && draw->color_target_mask; ++half)
                requests.push_back(make_shaded_request(
                    draw, x, y, 8 * half, 8, coverage & make_low_lane_mask(4 * draw->state.targets.samples)));
        }
    return requests;
}

RopCommand make_clear_command(const Surface& surface) {
    return {.kind = RopCommand::Kind::Clear,
            .surface = surface,
            .color = {1, 1, 1, 1},
            .clears_depth = true,
            .stencil_mask = 255};
}

auto is_within_tolerance(double expected_cycles) {
    return testing::AllOf(testing::Ge(expected_cycles), testing::Le(expected_cycles + tolerance_cycles));
}

std::uint64_t get_counter_value(const RopBench& bench, const std::string& name) {
    return get_object_by_name<Counter>(bench.rop.name() + ("." + name)).value();
}

std::uint64_t sum_useful_bytes(const RopBench& bench) {
    std::uint64_t bytes = 0;
    for (const Transaction& request : bench.memory.packets)
        bytes += get_traffic_extension(*request).useful_bytes;
    return bytes;
}

class RopTiming : public testing::Test {
protected:
    // Adds a bench whose ROP executes `steps`, followed by a flush.
    RopBench& add_bench(std::vector<RopBench::Step> steps,
                        const std::function<void(RopConfig&)>& configure = {}, int rop_index = 0) {
        RopConfig& config = configs_.emplace_back();
        config.count = 1;
        if (configure) configure(config);
        RopBench& bench = benches_.add("bench", config, 1 << 20, rop_index);
        bench.steps = std::move(steps);
        bench.steps.emplace_back(RopCommand{});
        return bench;
    }

private:
    std::deque<RopConfig> configs_;
    ModuleArray<RopBench> benches_;
};

TEST_F(RopTiming, ColorRateDependsOnFormatBlendingAndSampleCount) {
    const auto configure_rates = [](RopConfig& config) {
        config.color_rate = 7;
        config.blend_rate = 5;
        config.fp16_blend_rate = 3;
        config.fp32_blend_rate = 0.5;
        config.color_width = 40;
        config.samples_at_once = 2;
        config.memory_width = 128;
    };
    const RopBench& unblended =
        add_bench({make_full_screen_requests(make_color_draw(Format::Rgba8, false))}, configure_rates);
    const RopBench& rgba32f =
        add_bench({make_full_screen_requests(make_color_draw(Format::Rgba32F, false))}, configure_rates);
    const RopBench& blended =
        add_bench({make_full_screen_requests(make_color_draw(Format::Rgba8, true))}, configure_rates);
    const RopBench& blended_fp16 =
        add_bench({make_full_screen_requests(make_color_draw(Format::Rgba16F, true))}, configure_rates);
    const RopBench& blended_fp32 =
        add_bench({make_full_screen_requests(make_color_draw(Format::R32F, true))}, configure_rates);
    const RopBench& multisampled =
        add_bench({make_full_screen_requests(make_color_draw(Format::Rgba8, false, 4))}, configure_rates);
    const RopBench& sparse = add_bench(
        {make_full_screen_requests(make_color_draw(Format::Rgba8, false), true, 2)}, configure_rates);
    simulate();
    EXPECT_THAT(unblended.get_step_cycles(0), is_within_tolerance(pixel_count / 7.0));
    EXPECT_THAT(rgba32f.get_step_cycles(0), is_within_tolerance(pixel_count * 16 / 40.0));
    EXPECT_THAT(blended.get_step_cycles(0), is_within_tolerance(pixel_count / 5.0));
    EXPECT_THAT(blended_fp16.get_step_cycles(0), is_within_tolerance(pixel_count / 3.0));
    EXPECT_THAT(blended_fp32.get_step_cycles(0), is_within_tolerance(pixel_count / 0.5));
    EXPECT_THAT(multisampled.get_step_cycles(0), is_within_tolerance(pixel_count * 2 / 7.0));
    EXPECT_THAT(sparse.get_step_cycles(0), is_within_tolerance(pixel_count / 7.0))
        << "a partially covered quad must cost as much as a fully covered one";
    EXPECT_EQ(get_counter_value(sparse, "color_written"), pixel_count / 4);
    EXPECT_EQ(get_counter_value(unblended, "color_blended"), 0);
    EXPECT_EQ(get_counter_value(blended, "color_blended"), pixel_count);
    EXPECT_NEAR(unblended.rop.get_busy_cycles(), pixel_count / 7.0, 2);
}

TEST_F(RopTiming, DepthStageHasSeparateRatesAndOverlapsColorStage) {
    const auto configure_rates = [](RopConfig& config) {
        config.depth_rate = 10;
        config.depth_only_rate = 13;
        config.memory_width = 128;
    };
    const RopBench& depth_only =
        add_bench({make_full_screen_requests(make_depth_draw(Format::None))}, configure_rates);
    const RopBench& depth_without_shading =
        add_bench({make_full_screen_requests(make_depth_draw(Format::Rgba8), false)}, configure_rates);
    const RopBench& depth_and_color =
        add_bench({make_full_screen_requests(make_depth_draw(Format::Rgba8))}, configure_rates);
    simulate();
    EXPECT_THAT(depth_only.get_step_cycles(0), is_within_tolerance(pixel_count / 13.0));
    EXPECT_THAT(depth_without_shading.get_step_cycles(0), is_within_tolerance(pixel_count / 10.0));
    EXPECT_THAT(depth_and_color.get_step_cycles(0), is_within_tolerance(pixel_count / 8.0));
    EXPECT_EQ(get_counter_value(depth_and_color, "depth_tested"), pixel_count);
    EXPECT_EQ(get_counter_value(depth_and_color, "depth_passed"), pixel_count);
}

TEST_F(RopTiming, MissOverlapIsLimitedByWindowAndMshrs) {
    const std::vector<RopBench::Step> steps{
        make_full_screen_requests(make_depth_draw(Format::Rgba8, Compare::Less), false)};
    RopBench& unconstrained = add_bench(steps, [](RopConfig& config) { config.depth_rate = 8; });
    RopBench& small_window = add_bench(steps, [](RopConfig& config) { config.window = 2; });
    RopBench& few_mshrs = add_bench(steps, [](RopConfig& config) { config.cache.miss_registers = 4; });
    for (RopBench* bench : {&unconstrained, &small_window, &few_mshrs}) bench->memory.latency = 280;
    simulate();
    constexpr int tile_count = pixel_count / tile_pixels, round_trip_cycles = 300, hit_latency = 4;
    EXPECT_THAT(unconstrained.get_step_cycles(0), is_within_tolerance(round_trip_cycles + pixel_count / 8.0));
    EXPECT_THAT(small_window.get_step_cycles(0),
                is_within_tolerance(tile_count / 2.0 * (round_trip_cycles + hit_latency)));
    EXPECT_THAT(few_mshrs.get_step_cycles(0), is_within_tolerance(tile_count / 4.0 * round_trip_cycles));
}

TEST_F(RopTiming, ReadsMemoryOnlyForDepthTestBlendOrBitMask) {
    const auto make_masked_draw = [](Format format) {
        Ref<Draw> draw = make_color_draw(format, false);
        draw->state.blend.targets[0].write_mask = 2;
        return draw;
    };
    const RopBench& opaque = add_bench({make_full_screen_requests(make_color_draw(Format::Rgba8, false))});
    const RopBench& blended = add_bench({make_full_screen_requests(make_color_draw(Format::Rgba8, true))});
    const RopBench& byte_masked = add_bench({make_full_screen_requests(make_masked_draw(Format::Rgba8))});
    const RopBench& bit_masked = add_bench({make_full_screen_requests(make_masked_draw(Format::Rgb565))});
    const RopBench& always_passing =
        add_bench({make_full_screen_requests(make_depth_draw(Format::None, Compare::Always))});
    const RopBench& occluded =
        add_bench({make_full_screen_requests(make_depth_draw(Format::None, Compare::Less))});
    const RopBench& cached = add_bench({make_full_screen_requests(make_color_draw(Format::R8, false)),
                                        make_full_screen_requests(make_color_draw(Format::R8, true))});
    simulate();
    for (const RopBench* bench : {&opaque, &byte_masked, &always_passing, &cached})
        EXPECT_EQ(bench->memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 0) << bench->name();
    EXPECT_EQ(opaque.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 4 * pixel_count);
    EXPECT_EQ(blended.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 4 * pixel_count);
    EXPECT_EQ(bit_masked.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 2 * pixel_count);
    EXPECT_EQ(sum_useful_bytes(byte_masked), pixel_count);
    EXPECT_EQ(sum_useful_bytes(always_passing), 3 * pixel_count);
    EXPECT_EQ(occluded.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 0);
    EXPECT_EQ(cached.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), pixel_count);
}

TEST_F(RopTiming, DisabledCacheTransfersAccessedSectorsPerRequest) {
    const DrawRef draw = make_color_draw(Format::Rgba8, true);
    const std::vector<RopBench::Step> steps{std::vector(10, make_shaded_request(draw, 8, 8, 5, 1, 3))};
    const RopBench& cache_enabled = add_bench(steps);
    const RopBench& large_sectors = add_bench(steps, [](RopConfig& config) { config.cache.enabled = false; });
    const RopBench& small_sectors = add_bench(steps, [](RopConfig& config) {
        config.cache.enabled = false;
        config.cache.sector_bytes = 8;
    });
    simulate();
    for (const tlm::tlm_command command : {tlm::TLM_READ_COMMAND, tlm::TLM_WRITE_COMMAND}) {
        EXPECT_EQ(cache_enabled.memory.count_transferred_bytes(command), 32);
        EXPECT_EQ(large_sectors.memory.count_transferred_bytes(command), 10 * 32);
        EXPECT_EQ(small_sectors.memory.count_transferred_bytes(command), 10 * 8);
    }
    EXPECT_EQ(sum_useful_bytes(large_sectors), 2 * 10 * 8);
    EXPECT_EQ(get_counter_value(cache_enabled, "cache.hits"), 9);
    EXPECT_EQ(get_counter_value(large_sectors, "cache.misses"), 10);
}

TEST_F(RopTiming, ClearWritesEveryByteUnlessFastClearIsEnabled) {
    const Targets targets = make_targets(Format::Rgba8, Format::D24S8);
    const std::vector<RopBench::Step> steps{make_clear_command(targets.color[0]),
                                            make_clear_command(targets.depth)};
    const RopBench& slow_color = add_bench(steps, [](RopConfig& config) {
        config.fast_color_clear = false;
        config.clear_width = 20;
    });
    const RopBench& slow_depth = add_bench(steps, [](RopConfig& config) {
        config.fast_depth_clear = false;
        config.memory_width = 10;
        config.cache.size = 4096;
    });
    simulate();
    EXPECT_THAT(slow_color.get_step_cycles(0), is_within_tolerance(4 * pixel_count / 20.0));
    EXPECT_THAT(slow_color.get_step_cycles(1), is_within_tolerance(pixel_count / 256.0));
    EXPECT_THAT(slow_depth.get_step_cycles(0), is_within_tolerance(pixel_count / 256.0));
    EXPECT_THAT(slow_depth.get_step_cycles(1) + slow_depth.get_step_cycles(2),
                is_within_tolerance(4 * pixel_count / 10.0));
    EXPECT_EQ(slow_color.memory.bytes, slow_depth.memory.bytes);
    EXPECT_EQ(get_counter_value(slow_color, "cleared"), pixel_count);
    EXPECT_EQ(get_counter_value(slow_color, "cache.written_bytes"), 4 * pixel_count);
    EXPECT_EQ(get_counter_value(slow_color, "cache.fast_cleared_bytes"), 4 * pixel_count);
}

TEST_F(RopTiming, ResolveReadsEverySampleAndWritesEveryPixel) {
    const Surface multisampled_surface = make_targets(Format::Rgba8, Format::None, 4).color[0];
    const RopBench& bench = add_bench(
        {RopCommand{RopCommand::Kind::Resolve,
                    multisampled_surface,
                    {multisampled_surface.get_size_bytes(), surface_size, surface_size, Format::Rgba8}}});
    simulate();
    EXPECT_THAT(bench.get_step_cycles(0), is_within_tolerance(5 * 4 * pixel_count / 64.0));
    EXPECT_EQ(bench.memory.count_transferred_bytes(tlm::TLM_READ_COMMAND), 16 * pixel_count);
    EXPECT_EQ(bench.memory.count_transferred_bytes(tlm::TLM_WRITE_COMMAND), 4 * pixel_count);
    EXPECT_EQ(get_counter_value(bench, "resolved"), pixel_count);
}

TEST_F(RopTiming, EachRopClearsOnlyItsOwnRegions) {
    const Surface surface{0, 100, 70, Format::R8};
    std::array<const RopBench*, 3> rops{};
    for (int i = 0; i < 3; ++i)
        rops[i] = &add_bench(
            {make_clear_command(surface)}, [](RopConfig& config) { config.count = 3; }, i);
    simulate();
    for (int y = 0; y < surface.height; ++y)
        for (int x = 0; x < surface.width; ++x)
            for (int i = 0; i < 3; ++i)
                ASSERT_EQ(rops[i]->memory.bytes[surface.get_pixel_address(x, y)],
                          RopMap(3).get_owner(x, y) == i ? 255 : 0);
}

TEST_F(RopTiming, ReplyHasDepthBoundsOnceEntireTileIsRead) {
    const Ref<Draw> draw = make_depth_draw(Format::None);
    draw->state.targets.depth.width = 12;
    const DepthPlane slope{0.25, 0, 1.0 / 16};
    const std::vector<RopBench::Step> steps{std::vector{make_depth_request(draw, 0, 0, 1, slope)},
                                            std::vector{make_depth_request(draw, 0, 0, ~0ULL, slope),
                                                        make_depth_request(draw, 8, 0, 0xffffffff)}};
    const RopBench& cache_enabled = add_bench(steps);
    const RopBench& cache_disabled =
        add_bench(steps, [](RopConfig& config) { config.cache.enabled = false; });
    simulate();
    for (const RopBench* bench : {&cache_enabled, &cache_disabled}) {
        const std::vector<RopReply>& replies = bench->replies.packets;
        EXPECT_EQ(replies[0].min_depth, 0);
        EXPECT_EQ(replies[0].max_depth, 1);
        EXPECT_NEAR(replies[2].min_depth, 0.25 + 0.5 / 16, 1e-6);
        EXPECT_NEAR(replies[2].max_depth, 0.25 + 7.5 / 16, 1e-6);
        EXPECT_NEAR(replies[3].min_depth, 0.5, 1e-6)
            << "pixels outside the target must not affect the depth bounds";
    }
}

TEST_F(RopTiming, ColorGroupOfEightSamplesSpansTwoQuads) {
    const auto make_requests = [](int second_quad_index) {
        const Ref<Draw> draw = make_color_draw(Format::Rgba8, false);
        std::vector<RopRequest> requests(1000, make_shaded_request(draw, 0, 0, second_quad_index - 1, 2, 1));
        const Ref<PixelWarp> warp = make_warp(draw);
        warp->quads = requests.front().warp->quads;
        warp->quads[1].triangle = warp->quads[0].triangle;
        for (RopRequest& request : requests) request.warp = warp;
        return requests;
    };
    const auto configure = [](RopConfig& config) {
        config.color_group = ColorGroup::EightSamples;
        config.color_rate = 4;
    };
    const RopBench& aligned = add_bench({make_requests(1)}, configure);
    const RopBench& unaligned = add_bench({make_requests(2)}, configure);
    simulate();
    EXPECT_THAT(aligned.get_step_cycles(0), is_within_tolerance(1000 * 8 / 4.0));
    EXPECT_THAT(unaligned.get_step_cycles(0), is_within_tolerance(1000 * 16 / 4.0));
}

TEST_F(RopTiming, Fp32BlendTakesOnePassPerGroupOfChannels) {
    const RopBench& bench = add_bench({make_full_screen_requests(make_color_draw(Format::Rgba32F, true))},
                                      [](RopConfig& config) { config.fp32_blend_channels = 1; });
    simulate();
    EXPECT_THAT(bench.get_step_cycles(0), is_within_tolerance(pixel_count * 4 / 2.0));
}

TEST_F(RopTiming, SeparatePlanesAreReadOnlyIfNeededAndWrittenOnlyIfChanged) {
    const auto add_test = [&](Compare depth_test, std::optional<StencilFace> stencil,
                              bool is_accepted = false) -> const RopBench& {
        const Ref<Draw> draw = make_depth_draw(Format::None, depth_test);
        DepthStencilState& state = draw->state.depth_stencil;
        state.depth_write = !stencil;
        state.stencil = stencil.has_value();
        state.front = state.back = stencil.value_or(StencilFace{});
        std::vector<RopRequest> requests = make_full_screen_requests(draw);
        for (RopRequest& request : requests) {
            request.is_accepted = is_accepted;
            if (depth_test == Compare::Equal) request.triangle = make_triangle(draw, {0});
        }
        return add_bench({requests}, [](RopConfig& config) {
            config.separate_stencil = true;
            config.skip_unchanged = true;
        });
    };
    struct Case {
        const RopBench& bench;
        unsigned read_bytes, written_bytes;  // Per sample.
    };
    const std::array cases{Case{add_test(Compare::Greater, {}), 3, 3},
                           Case{add_test(Compare::Greater, {}, true), 0, 3},
                           Case{add_test(Compare::Equal, {}), 3, 0},
                           Case{add_test(Compare::Always, StencilFace{.test = Compare::Equal}), 1, 0},
                           Case{add_test(Compare::Always, StencilFace{.pass = StencilAction::Incr}), 1, 1},
                           Case{add_test(Compare::Always, StencilFace{.pass = StencilAction::Zero}), 0, 1}};
    simulate();
    for (const auto& [bench, read_bytes, written_bytes] : cases) {
        std::array<unsigned, 2> plane_bytes{};
        for (const Transaction& request : bench.memory.packets)
            plane_bytes[request->is_write()] += get_traffic_extension(*request).plane_bytes;
        EXPECT_THAT(plane_bytes, testing::ElementsAre(read_bytes * pixel_count, written_bytes * pixel_count))
            << bench.name();
        EXPECT_EQ(get_counter_value(bench, "depth_passed"), pixel_count) << bench.name();
    }
}

TEST_F(RopTiming, ReadsUseTheReadPortAndAHeaderOnTheWritePort) {
    const std::vector<RopBench::Step> steps{make_full_screen_requests(make_depth_draw(Format::None))};
    const RopBench& narrow_reads = add_bench(steps, [](RopConfig& config) { config.read_width = 8; });
    const RopBench& narrow_tests = add_bench(steps, [](RopConfig& config) { config.depth_width = 12; });
    const RopBench& large_headers = add_bench(steps, [](RopConfig& config) {
        config.memory_width = 16;
        config.read_header = 64;
    });
    simulate();
    EXPECT_THAT(narrow_reads.get_step_cycles(0), is_within_tolerance(pixel_count * 4 / 8.0));
    EXPECT_THAT(narrow_tests.get_step_cycles(0), is_within_tolerance(pixel_count * 3 / 12.0));
    EXPECT_THAT(large_headers.step_start_cycles.back(), is_within_tolerance(pixel_count * (4 + 1) / 16.0));
}

TEST_F(RopTiming, IdlePortCleansLinesBeforeTheFlush) {
    const std::vector<RopBench::Step> steps{make_full_screen_requests(make_color_draw(Format::Rgba8, false))};
    const RopBench& lazy = add_bench(steps);
    const RopBench& cleaning = add_bench(steps, [](RopConfig& config) { config.clean_delay = 20; });
    simulate();
    EXPECT_GE(lazy.get_step_cycles(1), (32 << 10) / 64);
    EXPECT_LT(cleaning.get_step_cycles(1), tolerance_cycles);
    EXPECT_EQ(get_counter_value(cleaning, "cache.written_bytes"), 4 * pixel_count);
}

}  // namespace
}  // namespace trilife
