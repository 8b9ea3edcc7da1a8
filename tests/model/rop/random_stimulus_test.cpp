// Compares the ROP with the reference implementation for random state and requests, on every SIMD target.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cstring>
#include <deque>

#include "base/random_generator.h"
#include "tb/reference/reference_rop.h"
#include "tests/model/rop/rop_bench.h"

namespace trilife {
namespace {

/// Generates random ROP state and pixel values.
class RopStateGenerator : public RandomGenerator {
public:
    using RandomGenerator::RandomGenerator;

    bool next_bool_one_in_n(int denominator) { return next_int(denominator) == 0; }
    template <class Enum>
    Enum next_enum(Enum last) {
        return static_cast<Enum>(next_int(static_cast<int>(last) + 1));
    }

    std::uint8_t next_stencil_byte() { return next_choice({255, 255, 0, 1, next_int(256)}); }
    std::uint64_t next_coverage() {
        return next_choice<std::uint64_t>(
            {~0ULL, ~0ULL, next_bits(), next_bits() & next_bits() & next_bits(), 1ULL << next_int(64)});
    }
    // Returns one of only a few values, so that equal depths are compared often.
    float next_depth() { return static_cast<float>(next_int(11) - 1) / 8; }
    float next_channel() {
        return next_bool_one_in_n(40) ? next_choice({0.0F, 1.0F, 1e5F, 1e-6F, INFINITY, NAN})
                                      : static_cast<float>(next_int(3000) - 500) / 2000;
    }
    reference::Color next_color() { return {next_channel(), next_channel(), next_channel(), next_channel()}; }
    DepthPlane next_depth_plane() {
        return next_bool_one_in_n(2)
                   ? DepthPlane{next_depth()}
                   : DepthPlane{next_depth(), (next_int(200) - 100) / 3e3, (next_int(200) - 100) / 3e3};
    }
    Format next_color_format() {
        return static_cast<Format>(1 + next_int(static_cast<int>(Format::Rgba32F)));
    }
    Format next_depth_format() {
        return next_choice({Format::D16, Format::D24S8, Format::D24S8, Format::D32F});
    }

    TargetBlend next_blend_state() {
        const auto next_factor = [&] {
            return next_bool_one_in_n(4) ? BlendFactor::Zero : next_enum(BlendFactor::SrcAlphaSaturate);
        };
        return {!next_bool_one_in_n(3),
                next_factor(),
                next_factor(),
                next_enum(BlendEquation::Max),
                next_factor(),
                next_factor(),
                next_enum(BlendEquation::Max),
                static_cast<std::uint8_t>(next_choice({15, next_int(16)}))};
    }
    StencilFace next_stencil_face() {
        const auto next_action = [&] { return next_enum(StencilAction::DecrWrap); };
        return {next_enum(Compare::Always), next_action(),       next_action(),      next_action(),
                next_stencil_byte(),        next_stencil_byte(), next_stencil_byte()};
    }
    DepthStencilState next_depth_stencil_state() {
        return {next_enum(Compare::Always), !next_bool_one_in_n(4), next_bool_one_in_n(2),
                next_stencil_face(), next_stencil_face()};
    }
};

class RopSimdTest : public testing::TestWithParam<std::int64_t> {
    void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
};

// A cache line with the padding that the SIMD kernels may access.
struct PaddedLine {
    std::array<std::uint8_t, max_request_bytes + 2 * PixelCache::padding_bytes> bytes{};

    std::uint8_t* get_element(Format format, std::size_t element_index) {
        return &bytes[PixelCache::padding_bytes + element_index * get_format_info(format).bytes];
    }
};

TEST_P(RopSimdTest, BlendingMatchesReference) {
    RopStateGenerator random(1);
    for (int iteration = 0; iteration < 4000; ++iteration) {
        const Format format = random.next_color_format();
        const int sample_count = 1 << random.next_int(4);
        const reference::Color constant = random.next_color();
        const ColorWrite write(random.next_blend_state(), constant, format, sample_count);
        const int element_count = std::min(max_samples_per_access, 256 / get_format_info(format).bytes);
        const int first_warp_sample =
            4 * (random.next_int(8 * sample_count + element_count / 4 - 1) - element_count / 4 + 1);
        const SampleMask covered_samples =
            random.next_coverage() &
            make_low_bit_mask(std::min(element_count, warp_size * sample_count - first_warp_sample)) &
            ~make_low_bit_mask(std::max(-first_warp_sample, 0));
        if (!covered_samples) continue;
        std::array<Lanes, 4> rows{};
        for (Lanes& row : rows)
            for (int lane = 0; lane < warp_size; ++lane) row.set_float(lane, random.next_channel());
        PaddedLine line;
        for (int i = 0; i < element_count; ++i)
            reference::write_color(format, random.next_color(), 15, line.get_element(format, i));
        PaddedLine expected = line, zeroed_line;
        for (int i = 0; i < element_count; ++i)
            if (const int lane = (first_warp_sample + i) / sample_count; covered_samples >> i & 1)
                reference::blend_color(format, write.blend, constant,
                                       {rows[0].get_float(lane), rows[1].get_float(lane),
                                        rows[2].get_float(lane), rows[3].get_float(lane)},
                                       expected.get_element(format, i));

        const ByteMask written_byte_mask =
            write_colors(write, rows.data(), first_warp_sample, covered_samples, line.get_element(format, 0));
        ASSERT_EQ(line.bytes, expected.bytes)
            << "iteration " << iteration << ", " << get_format_info(format).name;
        ASSERT_EQ(written_byte_mask.count_set_bytes(),
                  std::popcount(covered_samples) * std::popcount(write.mask.byte_mask));
        if (write.needs_destination_read()) continue;
        write_colors(write, rows.data(), first_warp_sample, covered_samples,
                     zeroed_line.get_element(format, 0));
        copy_with_mask(line.get_element(format, 0), zeroed_line.get_element(format, 0), written_byte_mask);
        ASSERT_EQ(line.bytes, expected.bytes)
            << "iteration " << iteration
            << ": the result depends on the destination although needs_destination_read() is false";
    }
}

TEST_P(RopSimdTest, DepthStencilTestMatchesReference) {
    RopStateGenerator random(2);
    for (int iteration = 0; iteration < 4000; ++iteration) {
        const Format format = random.next_depth_format();
        const int sample_count = 1 << random.next_int(4);
        const DepthStencilState state = random.next_depth_stencil_state();
        const DepthPlane plane = random.next_depth_plane();
        std::array<float, max_samples_per_access> shader_depths{};
        for (float& depth : shader_depths)
            depth = random.next_bool_one_in_n(2) ? random.next_depth() : random.next_channel();
        const DepthSamples input{random.next_coverage() | 1ULL << random.next_int(64),
                                 64 * random.next_int(sample_count), random.next_bool_one_in_n(2),
                                 plane.to_tile_plane(0, 0),
                                 random.next_bool_one_in_n(3) ? shader_depths.data() : nullptr};
        PaddedLine line;
        for (int i = 0; i < max_samples_per_access; ++i) {
            reference::test_sample(format, {.depth_write = true}, true, random.next_depth(),
                                   line.get_element(format, i));
            if (format == Format::D24S8) line.get_element(format, i)[3] = random.next_stencil_byte();
        }
        PaddedLine original = line, expected = line;
        SampleMask expected_passed_samples = 0, changed_samples = 0;
        for (int i = 0; i < max_samples_per_access; ++i) {
            const int pixel_index = (input.first_sample + i) / sample_count;
            const float depth = input.shader_depths
                                    ? shader_depths[i]
                                    : reference::compute_sample_depth(plane, tile_index_to_x(pixel_index),
                                                                      tile_index_to_y(pixel_index),
                                                                      i % sample_count, sample_count);
            if (input.covered >> i & 1 && reference::test_sample(format, state, input.is_front_facing, depth,
                                                                 expected.get_element(format, i)))
                expected_passed_samples |= SampleMask{1} << i;
            if (!std::equal(original.get_element(format, i), original.get_element(format, i + 1),
                            expected.get_element(format, i)))
                changed_samples |= SampleMask{1} << i;
        }

        const DepthTestResult result =
            test_depth_stencil({state, format, sample_count}, input, line.get_element(format, 0));
        ASSERT_EQ(result.passed, expected_passed_samples) << "iteration " << iteration;
        ASSERT_EQ(result.written, changed_samples | (state.depth_write ? expected_passed_samples : 0))
            << "iteration " << iteration;
        ASSERT_EQ(line.bytes, expected.bytes) << "iteration " << iteration;
    }
}

void randomize_config(RopConfig& config, RopStateGenerator& random) {
    config.count = 1;
    config.window = random.next_choice({1, 3, 64});
    config.fast_color_clear = random.next_bool_one_in_n(2);
    config.fast_depth_clear = random.next_bool_one_in_n(2);
    config.requests.depth = random.next_choice({1, 48});
    config.requests.latency = random.next_choice({1, 16});
    CacheConfig& cache = config.cache;
    cache.enabled = !random.next_bool_one_in_n(4);
    cache.line_bytes = random.next_choice({16, 32, 64, 128, 256, 256, 256});
    cache.sector_bytes = std::max(cache.line_bytes >> random.next_int(6), 8);
    cache.ways = random.next_choice({1, 3, 16});
    cache.size = cache.line_bytes * cache.ways * random.next_choice({1, 2, 7});
    cache.replacement = random.next_enum(Replacement::Random);
    cache.miss_registers = random.next_choice({1, 4, 64});
    cache.hit_latency = random.next_choice({0, 4});
    config.separate_stencil = random.next_bool_one_in_n(2);
    config.skip_unchanged = random.next_bool_one_in_n(2);
    config.color_group = random.next_enum(ColorGroup::EightSamples);
    config.clean_delay = random.next_choice({0, 1, 30});
    config.read_header = random.next_choice({0, 32});
    config.depth_merge_bytes = random.next_choice({0, 32});
    config.read_width = random.next_choice({16, 4096});
    config.draw_switch_cycles = random.next_choice({0, 9});
    config.check_all();
}

// A random frame of clears, draws and resolves on small targets. The reference ROP computes its expected
// results.
class RandomFrame {
public:
    explicit RandomFrame(unsigned seed) : random_(seed) {
        randomize_config(config, random_);
        targets_ = {.width = 9 + random_.next_int(28),
                    .height = 9 + random_.next_int(12),
                    .samples = 1 << random_.next_int(4)};
        for (int t = random_.next_int(4); t-- > 0;)
            targets_.color[t] = add_surface(random_.next_color_format(), targets_.samples);
        if (surfaces.empty() || !random_.next_bool_one_in_n(8))
            targets_.depth = add_surface(random_.next_depth_format(), targets_.samples);
        const std::vector<Surface> render_targets = surfaces;
        for (const Surface& surface : render_targets)
            add_command({.kind = RopCommand::Kind::Clear, .surface = surface, .clears_depth = true});
        for (int i = 0; i < 6; ++i) {
            add_draws();
            if (random_.next_bool_one_in_n(2))
                add_clear(render_targets[random_.next_int(static_cast<int>(render_targets.size()))]);
            if (random_.next_bool_one_in_n(4)) steps.emplace_back(RopCommand{});
        }
        for (const Surface& surface : render_targets)
            add_command({.kind = RopCommand::Kind::Resolve,
                         .surface = surface,
                         .resolved = add_surface(surface.format, 1),
                         .area = generate_area()});
        steps.emplace_back(RopCommand{});
    }

    RopConfig config;
    std::vector<Surface> surfaces;
    std::vector<RopBench::Step> steps;
    std::vector<RopReply> expected_replies;
    reference::Rop reference_rop;

private:
    Surface add_surface(Format format, int sample_count) {
        const Surface surface{reference_rop.memory.size(), static_cast<std::uint16_t>(targets_.width),
                              static_cast<std::uint16_t>(targets_.height), format,
                              static_cast<std::uint8_t>(sample_count)};
        reference_rop.memory.resize(surface.address + surface.get_size_bytes());
        return surfaces.emplace_back(surface);
    }

    Rectangle generate_area() {
        return random_.next_bool_one_in_n(2) ? Rectangle{}
                                             : Rectangle{random_.next_int(12) - 4, random_.next_int(12) - 4,
                                                         random_.next_int(40), random_.next_int(30)};
    }

    void add_command(const RopCommand& command) {
        reference_rop.execute_command(command);
        steps.emplace_back(command);
    }

    void add_clear(const Surface& surface) {
        add_command({RopCommand::Kind::Clear,
                     surface,
                     {},
                     generate_area(),
                     random_.next_color(),
                     static_cast<std::uint8_t>(random_.next_choice({15, random_.next_int(16)})),
                     !random_.next_bool_one_in_n(4),
                     random_.next_stencil_byte(),
                     random_.next_stencil_byte(),
                     random_.next_depth()});
    }

    // Interleaves the requests of two draws, as if they came from GPCs that are processing different draws.
    void add_draws() {
        std::array<Ref<Draw>, 2> draws;
        for (Ref<Draw>& draw : draws) {
            const DepthTiming timing = random_.next_enum(DepthTiming::Late);
            draw = make_draw(targets_, timing, timing == DepthTiming::Late && random_.next_bool_one_in_n(2));
            draw->state.depth_stencil = random_.next_depth_stencil_state();
            draw->state.blend = {
                {random_.next_blend_state(), random_.next_blend_state(), random_.next_blend_state()},
                random_.next_color()};
        }
        std::vector<RopRequest> requests(16);
        for (RopRequest& request : requests) {
            const DrawRef draw = draws[random_.next_int(2)];
            request.x = random_.next_int(targets_.width) & -tile_size;
            request.y = random_.next_int(targets_.height) & -tile_size;
            request.tag = expected_replies.size();
            if (draw->depth_timing == DepthTiming::Early && random_.next_bool_one_in_n(2)) {
                request.kind = RopRequest::Kind::TestDepth;
                request.triangle =
                    make_triangle(draw, random_.next_depth_plane(), random_.next_bool_one_in_n(2));
                for (int i = 0; i < targets_.samples; ++i)
                    request.coverage.words[i] =
                        random_.next_coverage() & get_target_coverage(request).words[i];
            } else {
                fill_shaded_request(request, draw);
            }
            const RopReply reply = reference_rop.execute_request(request);
            if (request.triangle || draw->depth_timing == DepthTiming::Late)
                expected_replies.push_back(reply);
        }
        expected_replies.push_back({});
        steps.emplace_back(requests);
    }

    // Returns the samples of the request's tile that are inside the target. The contents of the padding are
    // undefined.
    TileCoverage get_target_coverage(const RopRequest& request) const {
        return compute_area_coverage({0, 0, targets_.width, targets_.height}, request.x, request.y,
                                     targets_.samples);
    }

    void fill_shaded_request(RopRequest& request, const DrawRef& draw) {
        const Ref<PixelWarp> warp = make_warp(draw);
        for (Lanes& row : warp->outputs)
            for (int lane = 0; lane < warp_size; ++lane) row.set_float(lane, random_.next_channel());
        const int mean_run_length = random_.next_choice({2, 100});
        Ref<Triangle> triangle;
        for (int q = 0, quad_index = 0; q < quads_per_warp; ++q, quad_index = (quad_index + 1) % 16) {
            if (q == 0 || random_.next_bool_one_in_n(mean_run_length))
                quad_index = random_.next_choice({0, 8, random_.next_int(16)});
            if (q == 0 || random_.next_bool_one_in_n(mean_run_length))
                triangle = make_triangle(draw, random_.next_depth_plane(), random_.next_bool_one_in_n(2));
            warp->quads.push_back(
                make_quad(request, triangle, quad_index,
                          random_.next_coverage() &
                              get_target_coverage(request).get_quad_mask(quad_index, targets_.samples)));
        }
        request.kind = RopRequest::Kind::Shaded;
        request.warp = warp;
        request.first_quad = random_.next_choice({0, random_.next_int(8)});
        request.quad_count =
            8 - request.first_quad - random_.next_choice({0, random_.next_int(8 - request.first_quad)});
    }

    RopStateGenerator random_;
    Targets targets_;
};

void expect_results_match_reference(RandomFrame& frame, RopBench& bench) {
    ASSERT_TRUE(bench.is_finished()) << format_deadlock_report();
    ASSERT_EQ(bench.replies.packets.size(), frame.expected_replies.size());
    for (std::size_t i = 0; i < frame.expected_replies.size(); ++i) {
        const RopReply &actual = bench.replies.packets[i], &expected = frame.expected_replies[i];
        ASSERT_EQ(actual.kind, expected.kind);
        ASSERT_EQ(actual.tag, expected.tag);
        ASSERT_EQ(actual.samples_passed, expected.samples_passed) << "reply " << i;
        ASSERT_EQ(actual.coverage.words, expected.coverage.words) << "reply " << i;
        if (actual.min_depth == 0 && actual.max_depth == 1) continue;
        ASSERT_THAT(expected.min_depth - actual.min_depth, testing::AllOf(testing::Ge(0), testing::Le(4e-5)));
        ASSERT_THAT(actual.max_depth - expected.max_depth, testing::AllOf(testing::Ge(0), testing::Le(4e-5)));
    }
    for (const Surface& surface : frame.surfaces)
        for (int y = 0; y < surface.height; ++y)
            for (int x = 0; x < surface.width; ++x)
                ASSERT_EQ(std::memcmp(frame.reference_rop.get_sample_data(surface, x, y, 0),
                                      &bench.memory.bytes[surface.get_pixel_address(x, y)],
                                      surface.get_pixel_bytes()),
                          0)
                    << get_format_info(surface.format).name << " at " << x << ", " << y;
}

TEST_P(RopSimdTest, RandomFramesWithRandomConfigsMatchReference) {
    std::deque<RandomFrame> frames;
    ModuleArray<RopBench> benches;
    for (unsigned seed = 0; seed < 80; ++seed) {
        const RandomFrame& frame = frames.emplace_back(seed);
        RopBench& bench = benches.add("bench", frame.config, frame.reference_rop.memory.size());
        bench.steps = frame.steps;
        bench.memory.max_delay_cycles = seed % 3 * 100;
        bench.replies.accept_interval = seed % 5 == 0 ? 50 : 0;
    }
    simulate();
    for (int seed = 0; seed < benches.size(); ++seed) {
        SCOPED_TRACE(seed);
        expect_results_match_reference(frames[seed], benches[seed]);
    }
}

INSTANTIATE_TEST_SUITE_P(Simd, RopSimdTest, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

// Wakes the ROP in every cycle, which must not affect its behavior.
class SpuriousStepGenerator : public Unit {
public:
    SpuriousStepGenerator(const sc_core::sc_module_name& name, RopBench& bench)
        : Unit(name, bench.rop_stepper), bench_(bench) {}

private:
    void step() override {
        bench_.rop.schedule_wake_up(now());
        if (!bench_.is_finished()) schedule_wake_up(now() + 1);
    }

    RopBench& bench_;
};

TEST(Rop, SpuriousStepsDoNotChangeTiming) {
    std::deque<RandomFrame> frames;
    ModuleArray<RopBench> benches;
    ModuleArray<SpuriousStepGenerator> step_generators;
    for (unsigned seed = 100; seed < 120; ++seed) {
        const RandomFrame& frame = frames.emplace_back(seed);
        for (int copy_index = 0; copy_index < 2; ++copy_index) {
            RopBench& bench = benches.add("bench", frame.config, frame.reference_rop.memory.size());
            bench.steps = frame.steps;
            bench.memory.max_delay_cycles = 20;
            if (copy_index == 1) step_generators.add("step_generator", bench);
        }
    }
    simulate();
    for (int i = 0; i < benches.size(); i += 2) {
        EXPECT_TRUE(benches[i].is_finished());
        EXPECT_EQ(benches[i].step_start_cycles, benches[i + 1].step_start_cycles) << i;
        EXPECT_EQ(benches[i].replies.cycles, benches[i + 1].replies.cycles) << i;
        EXPECT_EQ(benches[i].memory.cycles, benches[i + 1].memory.cycles) << i;
    }
}

}  // namespace
}  // namespace trilife
