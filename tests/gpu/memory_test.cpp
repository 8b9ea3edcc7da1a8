// Tests the memory system's optimizations on the full GPU, comparing each against a chip that has it
// disabled.
#include <fmt/format.h>

#include <cstring>
#include <random>
#include <set>

#include "base/config/config_file.h"
#include "tb/system/system.h"
#include "tests/support/generic_tlm_memory.h"
#include "tests/support/statistics.h"
#include "tests/workload/scene_files.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

using Settings = std::vector<std::string>;
using CounterNames = std::vector<std::string>;

Settings concatenate(Settings first, const Settings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

// A textured sphere of small triangles, an opaque quad behind it, a second quad that the first one occludes,
// and a blended quad. The top of the target keeps its clear value.
constexpr const char* layered_scene = R"(target: {width: 120, height: 100}
meshes: {quad: {grid: [1, 1]}, sphere: {sphere: [24, 12]}}
textures: {map: {noise: {seed: 1, cells: 8}, width: 64, height: 64}}
programs:
  solid:
    vertex: &vertex |
      #version 330
      uniform vec4 offset_scale; in vec3 position; in vec2 uv; out vec2 st;
      void main() { st = uv; gl_Position = vec4(position * offset_scale.w + offset_scale.xyz + vec3(0, 0, uv.x / 32), 1); }
    fragment: "#version 330\nuniform vec4 tint; out vec4 color; void main() { color = tint; }"
  textured:
    vertex: *vertex
    fragment: "#version 330\nuniform sampler2D map; in vec2 st; out vec4 color; void main() { color = texture(map, st); }"
commands:
  - clear: {color: [0.1, 0.2, 0.3, 1], depth: 1, stencil: 3}
  - draw: {program: textured, mesh: sphere, instances: 2, textures: {map: map}, depth: {test: less}, uniforms: {offset_scale: [0, 0, -0.4, 0.5]}}
  - draw: {program: solid, mesh: quad, depth: {test: less}, uniforms: {offset_scale: [0, -0.3, 0.3, 1], tint: [1, 0.5, 0, 1]}}
  - wait
  - draw: {program: textured, mesh: quad, textures: {map: map}, depth: {test: less}, uniforms: {offset_scale: [0, -0.4, 0.8, 1]}}
  - draw: {program: solid, mesh: quad, depth: {test: less}, blend: {src: src_alpha, dst: one_minus_src_alpha},
           uniforms: {offset_scale: [0.3, -0.3, -0.5, 0.6], tint: [0, 1, 1, 0.5]}}
)";

// Each pixel samples a texel far from those of its neighbors.
constexpr const char* scattered_scene = R"(target: {width: 48, height: 48}
meshes: {quad: {grid: [1, 1]}}
textures: {map: {noise: {seed: 1, cells: 8}, width: 256, height: 256, filter: nearest}}
programs:
  scattered:
    vertex: "#version 330\nin vec3 position; void main() { gl_Position = vec4(position, 1); }"
    fragment: |
      #version 330
      uniform sampler2D map; out vec4 color;
      void main() { color = texture(map, mat2(0.618, 0.755, 0.414, 0.57) * gl_FragCoord.xy); }
commands:
  - draw: {program: scattered, mesh: quad, textures: {map: map}}
)";

/// A small chip with the `ddr-2002` DRAM, whose caches are much smaller than the render target. The DRAM
/// command checker and the stale-read checker are enabled.
struct SmallGpuConfig : SystemConfig {
    explicit SmallGpuConfig(const Settings& settings) {
        load_config(*this, "ddr-2002");
        for (const char* setting :
             {"clock=300", "gpcs=1", "sms=2", "rop.count=2", "rop.cache.size=4096", "memory.partitions=4",
              "memory.l2.size=4096", "memory.check_stale_reads=true", "dram.rows=512", "dram.check=true",
              "dram.link.latency=4"})
            apply_setting(*this, setting);
        for (const std::string& setting : settings) apply_setting(*this, setting);
    }
};

/// The output, duration and counter deltas of one frame. The duration and counters exclude the readback.
struct FrameResult {
    std::vector<std::uint8_t> color, depth;
    Time time = 0;
    std::map<std::string, std::uint64_t> counter_deltas;
};

struct GpuBench : sc_core::sc_module {
    GpuBench(const sc_core::sc_module_name& name, const Settings& settings,
             MemorySystem::Dram dram = MemorySystem::Dram::Modelled)
        : sc_module(name), config(settings), system(config, dram) {}

    FrameResult render_frame(const Scene& scene, const CounterNames& counters = {}) {
        ScenePlayer player(system.device, scene);
        system.device.wait_idle();
        FrameResult result{.time = -system.device.host_time()};
        for (const std::string& counter : counters)
            result.counter_deltas[counter] -= sum_counters(counter, basename());
        player.submit_frame(0);
        system.device.wait_idle();
        result.time += system.device.host_time();
        for (const std::string& counter : counters)
            result.counter_deltas[counter] += sum_counters(counter, basename());
        result.color = player.read_picture().rgba;
        result.depth = player.read_image("target_depth");
        return result;
    }

    SmallGpuConfig config;
    System system;
};

void expect_same_buffers(const FrameResult& a, const FrameResult& b) {
    EXPECT_TRUE(a.color == b.color);
    EXPECT_TRUE(a.depth == b.depth);
    EXPECT_GT(std::set(a.color.begin(), a.color.end()).size(), 50U) << "the image is blank";
}

struct Optimization {
    const char* name;
    Settings disabling_settings;
    CounterNames counters;  ///< Counters whose sum is the cost. If empty, the cost is the frame time.
    double max_cost_ratio;  ///< Upper bound of the cost with the optimization divided by the cost without it.
    Settings common_settings;
    const char* scene = layered_scene;

    friend void PrintTo(const Optimization& optimization, std::ostream* out) { *out << optimization.name; }
};

class MemoryOptimization : public SceneFixture, public testing::WithParamInterface<Optimization> {};

TEST_P(MemoryOptimization, ReducesCostWithoutChangingColorOrDepth) {
    const Optimization& optimization = GetParam();
    GpuBench optimized_gpu("on", optimization.common_settings),
        baseline_gpu("off", concatenate(optimization.common_settings, optimization.disabling_settings));
    const Scene scene = load_from_bytes(optimization.scene);
    const FrameResult enabled = optimized_gpu.render_frame(scene, optimization.counters),
                      disabled = baseline_gpu.render_frame(scene, optimization.counters);
    expect_same_buffers(enabled, disabled);
    const auto compute_cost = [](const FrameResult& result) {
        auto sum = static_cast<double>(result.counter_deltas.empty() ? result.time : 0);
        for (const auto& [counter, count] : result.counter_deltas) sum += static_cast<double>(count);
        return sum;
    };
    EXPECT_GT(compute_cost(enabled), 0);
    EXPECT_LT(compute_cost(enabled), optimization.max_cost_ratio * compute_cost(disabled));
}

const CounterNames dram_counters{"dram_read_bytes", "dram_write_bytes"};
const CounterNames color_counters{"color_moved_bytes"}, depth_counters{"depth_moved_bytes"};
// The GeForce4 had no L2 to compensate for a disabled cache. With a single channel as well, DRAM is the
// bottleneck.
const Settings no_l2{"memory.l2.enabled=false"};
const Settings one_channel{"memory.l2.enabled=false", "memory.partitions=1",
                           "memory.l2.color_compression=false"};
// With deep queues, transfers from other banks would hide a row miss under any page policy.
const Settings short_queues = concatenate(one_channel, {"dram.read_entries=1", "dram.write_entries=1"});

INSTANTIATE_TEST_SUITE_P(
    Memory, MemoryOptimization,
    testing::Values(
        Optimization{"DepthCompression", {"memory.l2.depth_compression=false"}, depth_counters, 0.75},
        Optimization{"ColorCompression", {"memory.l2.color_compression=false"}, color_counters, 0.6},
        Optimization{"FastDepthClear", {"rop.fast_depth_clear=false"}, depth_counters, 0.85},
        Optimization{"FastColorClear", {"rop.fast_color_clear=false"}, color_counters, 0.85},
        Optimization{"ZCull", {"raster.z_cull=false"}, depth_counters, 0.85},
        Optimization{
            "PrimitiveCache", {"distributor.cache.enabled=false"}, {"index_moved_bytes"}, 0.7, no_l2},
        Optimization{
            "VertexCache", {"polymorph.vertex_cache.enabled=false"}, {"vertex_moved_bytes"}, 0.7, no_l2},
        Optimization{"TextureCache", {"texture.cache.enabled=false"}, {"texture_moved_bytes"}, 0.4, no_l2},
        Optimization{"PixelCache", {"rop.cache.enabled=false"}, dram_counters, 0.7, no_l2},
        Optimization{"L2", no_l2, dram_counters, 0.5, {"memory.l2.size=32768"}},
        Optimization{"PredictivePolicyVersusOpenPage",
                     {"dram.page_policy=open"},
                     {},
                     0.95,
                     short_queues,
                     scattered_scene},
        Optimization{"PredictivePolicyVersusClosedPage", {"dram.page_policy=closed"}, {}, 0.98, short_queues},
        Optimization{"FourControllers",
                     {"memory.partitions=1", "dram.bus_bits=128", "dram.row_bytes=4096"},
                     dram_counters,
                     0.8,
                     {"memory.l2.enabled=false", "rop.cache.enabled=false", "rop.cache.sector_bytes=8"}}));

using MemoryIntegration = SceneFixture;

TEST_F(MemoryIntegration, GenericTlmMemoryWithoutDmiCanReplaceDram) {
    GpuBench internal_dram("internal_dram", {}),
        external_dram("external_dram", {}, MemorySystem::Dram::External);
    ModuleArray<GenericTlmMemory> memories;
    for (int i = 0; i < external_dram.config.memory.partitions; ++i) {
        const auto style =
            i % 2 ? GenericTlmMemory::TransportStyle::Blocking : GenericTlmMemory::TransportStyle::Pipelined;
        GenericTlmMemory& memory =
            memories.add("memory", external_dram.config.memory.dram.get_capacity_bytes(),
                         sc_core::sc_time(50, sc_core::SC_NS), GenericTlmMemory::Dmi::Denied, style);
        external_dram.system.gpu.memory.dram_socket(i).bind(memory.socket);
    }
    const Scene scene = load_from_bytes(layered_scene);
    expect_same_buffers(internal_dram.render_frame(scene), external_dram.render_frame(scene));
    for (const GenericTlmMemory& memory : memories) {
        EXPECT_GT(memory.written_bytes, 10'000U);
        EXPECT_GT(memory.read_bytes, 10'000U);
    }
}

TEST_F(MemoryIntegration, HostReadsDecompressFastClearedAndCompressedLines) {
    GpuBench compressed("compressed", {});
    GpuBench raw("raw", {"memory.l2.depth_compression=false", "memory.l2.color_compression=false",
                         "rop.fast_depth_clear=false", "rop.fast_color_clear=false"});
    Scene scene =
        load_from_bytes(std::string(layered_scene).insert(std::strlen("target: {"), "samples: 4, "));
    const FrameResult result = compressed.render_frame(scene);
    expect_same_buffers(result, raw.render_frame(scene));
    EXPECT_THAT(std::span(result.color).first(4),
                testing::ElementsAre(testing::AnyOf(25, 26), 51, testing::AnyOf(76, 77), 255));
    EXPECT_THAT(std::span(result.depth).last(4), testing::ElementsAre(255, 255, 255, 3));
    EXPECT_LT(2 * sum_counters("host.fill_bytes", "compressed"), sum_counters("host.fill_bytes", "raw"));
}

TEST_F(MemoryIntegration, VaryingsConsumeL1AndL2Bandwidth) {
    const Settings on_chip{"polymorph.varyings_on_chip=true"}, narrow_l1{"sm.l1.bandwidth=4"};
    GpuBench baseline("baseline", {}), narrow_l1_gpu("narrow", narrow_l1),
        on_chip_gpu("direct", concatenate(on_chip, narrow_l1));
    const Scene scene = load_from_bytes(layered_scene);
    const CounterNames counters{"l1.attribute_bytes", "attribute.crossbar_bytes"};
    const FrameResult baseline_result = baseline.render_frame(scene, counters),
                      narrow_l1_result = narrow_l1_gpu.render_frame(scene, counters),
                      on_chip_result = on_chip_gpu.render_frame(scene, counters);
    expect_same_buffers(narrow_l1_result, on_chip_result);
    for (const std::string& counter : counters) {
        EXPECT_GT(baseline_result.counter_deltas.at(counter), 2 * 24 * 12 * 8U)
            << "two spheres, with two floats per vertex";
        EXPECT_EQ(on_chip_result.counter_deltas.at(counter), 0U);
    }
    EXPECT_GT(narrow_l1_result.time, baseline_result.time);
    EXPECT_GT(narrow_l1_result.time, on_chip_result.time);
}

TEST_F(MemoryIntegration, DisplayScanoutSlowsRendering) {
    const Settings display_settings{"display.enabled=true", "display.refresh_rate=15000",
                                    "display.fifo_bytes=32768"};
    GpuBench display_on("display_on", concatenate(one_channel, display_settings)),
        display_off("display_off", one_channel);
    const Scene scene = load_from_bytes(layered_scene);
    display_on.render_frame(scene);  // Presents the first surface.
    display_off.render_frame(scene);
    const FrameResult with_display = display_on.render_frame(scene),
                      without_display = display_off.render_frame(scene);
    expect_same_buffers(with_display, without_display);
    EXPECT_GT(with_display.time, without_display.time * 105 / 100);
    EXPECT_GT(sum_counters("display.scanned_bytes"), 50'000U);
    EXPECT_EQ(sum_counters("display.underruns"), 0U);
}

TEST_F(MemoryIntegration, BackgroundUploadOverlapsDrawsUntilImageIsUsed) {
    GpuBench chip("chip", concatenate(one_channel, {"host.rate=0.5", "driver.queued_beforehand=true"}));
    const std::string two_textures = replace_substring(
        scattered_scene, "\ntextures: {", "\ntextures: {next: {noise: {}, width: 128, height: 128}, ");
    const auto render_with_upload = [&](const std::string& upload) {
        return chip.render_frame(
            load_from_bytes(replace_substring(two_textures, "commands:", "commands:\n  - " + upload)));
    };
    const FrameResult no_upload = render_with_upload("flush"),
                      foreground = render_with_upload("upload: {texture: next}"),
                      background = render_with_upload("upload: {texture: next, background: true}");
    expect_same_buffers(no_upload, background);
    EXPECT_GT(background.time, no_upload.time);
    EXPECT_LT(background.time, foreground.time - no_upload.time / 3);
    const Time foreground_time = render_with_upload("upload: {texture: map}").time;
    EXPECT_NEAR(render_with_upload("upload: {texture: map, background: true}").time, foreground_time,
                foreground_time / 100.0);
}

/// Runs commands on one chip with Z-cull and one without, and checks that their results match.
class ZCulling : public SceneFixture {
protected:
    static bool has_stencil(std::string_view target) { return !target.starts_with("depth:"); }

    /// Renders `commands` on both chips and returns the number of tiles that Z-cull rejected.
    std::uint64_t count_culled_tiles(const std::string& commands, const std::string& target = "samples: 1") {
        SCOPED_TRACE(target + "\n" + commands);
        const Scene scene = load_from_bytes(fmt::format(
            "target: {{width: 60, height: 44, {}}}\n{}  - clear: {{color: [0, 0, 0, 0], depth: 1{}}}\n{}",
            target, scene_header, has_stencil(target) ? ", stencil: 0" : "", commands));
        const CounterNames counters{"z_culled_tiles", "samples_passed"};
        const FrameResult with_z_cull = z_cull_on_.render_frame(scene, counters),
                          without_z_cull = z_cull_off_.render_frame(scene, counters);
        EXPECT_TRUE(with_z_cull.color == without_z_cull.color);
        EXPECT_TRUE(with_z_cull.depth == without_z_cull.depth);
        EXPECT_EQ(with_z_cull.counter_deltas.at("samples_passed"),
                  without_z_cull.counter_deltas.at("samples_passed"));
        return with_z_cull.counter_deltas.at("z_culled_tiles");
    }

    /// Returns a command that draws a full-screen quad at window depth `z` with the depth gradient `slope`.
    std::string format_quad_draw(double z, const std::string& state, const std::string& program = "solid",
                                 double slope = 0) {
        return fmt::format(
            "  - draw: {{program: {}, mesh: quad, uniforms: {{z: {}, slope: {}, tint: {}}}, {}}}\n", program,
            z, slope, ++quad_count_ % 31 / 31.0, state);
    }
    /// Returns a quad draw followed by a wait, which lets Z-cull finish updating its depth bounds.
    std::string format_quad_draw_and_wait(double z, const std::string& test,
                                          const std::string& program = "solid") {
        return format_quad_draw(z, "depth: {test: " + test + "}", program) + "  - wait\n";
    }

    static constexpr unsigned tile_count = 8 * 6;

private:
    static constexpr const char* scene_header = R"(meshes: {quad: {grid: [1, 1]}}
images: {other: {width: 60, height: 44, format: d24s8}}
programs:
  solid:
    vertex: &vertex |
      #version 330
      uniform float z, slope; in vec2 position;
      void main() { gl_Position = vec4(position, 2 * z - 1 + slope * (position.x + position.y / 3), 1); }
    fragment: "#version 330\nuniform float tint; out vec4 color; void main() { color = vec4(tint); }"
  discarding:
    vertex: *vertex
    fragment: |
      #version 330
      uniform float tint; out vec4 color;
      void main() { if (int(gl_FragCoord.x) % 8 + int(gl_FragCoord.y) % 8 == 0) discard; color = vec4(tint); }
  inverted_depth:
    vertex: *vertex
    fragment: |
      #version 330
      uniform float tint; out vec4 color;
      void main() { gl_FragDepth = 1 - gl_FragCoord.z; color = vec4(tint); }
commands:
)";

    GpuBench z_cull_on_{"on", {"gpcs=2", "sms=1"}},
        z_cull_off_{"off", {"gpcs=2", "sms=1", "raster.z_cull=false"}};
    int quad_count_ = 0;
};

TEST_F(ZCulling, CullsInBothDirectionsAndInvalidatesOnDirectionChange) {
    EXPECT_GE(
        count_culled_tiles(format_quad_draw_and_wait(0.3, "less") + format_quad_draw_and_wait(0.6, "less")),
        tile_count);
    EXPECT_GE(count_culled_tiles("  - clear: {depth: 0}\n" + format_quad_draw_and_wait(0.6, "greater") +
                                 format_quad_draw_and_wait(0.3, "greater")),
              tile_count);
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.3, "less") +
                                 format_quad_draw_and_wait(0.3, "less_equal") +
                                 format_quad_draw_and_wait(0.3, "equal")),
              0U);
    for (const char* depth_test : {"greater", "always", "not_equal"})
        EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.3, "less") +
                                     format_quad_draw(0.9, fmt::format("depth: {{test: {}}}", depth_test)) +
                                     format_quad_draw_and_wait(0.6, "less")),
                  0U);
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.6, "always") +
                                 format_quad_draw(0.1, "depth: {test: less}") +
                                 format_quad_draw_and_wait(0.3, "greater")),
              0U);
}

TEST_F(ZCulling, InvalidatesOnClearAndTargetChange) {
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.3, "less") + "  - clear: {depth: 1}\n" +
                                 format_quad_draw_and_wait(0.6, "less")),
              0U);
    EXPECT_EQ(count_culled_tiles("  - clear: {depth: 0.3}\n  - clear: {depth: 1, scissor: [3, 3, 20, 20]}\n" +
                                 format_quad_draw(0.6, "depth: {test: less}, scissor: [3, 3, 4, 4]")),
              0U);
    EXPECT_EQ(count_culled_tiles("  - pass: {depth: other}\n  - clear: {depth: 0.1}\n  - pass: target\n" +
                                 format_quad_draw_and_wait(0.6, "less")),
              0U);
}

TEST_F(ZCulling, IgnoresDepthThatShaderReplacesOrDiscards) {
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.3, "less") +
                                 format_quad_draw_and_wait(0.9, "less", "inverted_depth")),
              0U);
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.1, "less", "inverted_depth") +
                                 format_quad_draw_and_wait(0.6, "less")),
              0U);
    EXPECT_EQ(count_culled_tiles(format_quad_draw_and_wait(0.3, "less", "discarding") +
                                 format_quad_draw(0.6, "depth: {test: less, write: false}")),
              0U);
    // An occluded draw is culled even if its shader discards fragments.
    EXPECT_GE(count_culled_tiles(format_quad_draw_and_wait(0.3, "less") +
                                 format_quad_draw_and_wait(0.6, "less", "discarding")),
              tile_count);
}

TEST_F(ZCulling, KeepsOccludedSamplesThatUpdateStencil) {
    const auto count_culled_with_stencil = [&](const std::string& stencil) {
        return count_culled_tiles(format_quad_draw_and_wait(0.3, "less") +
                                  format_quad_draw(0.6, "depth: {test: less}, stencil: " + stencil));
    };
    EXPECT_EQ(count_culled_with_stencil("{test: always, depth_fail: incr}"), 0U);
    EXPECT_EQ(count_culled_with_stencil("{test: never, fail: invert}"), 0U);
    EXPECT_EQ(count_culled_with_stencil("{test: always, back: {depth_fail: incr}}, front_face: cw"), 0U);
    EXPECT_GE(count_culled_with_stencil("{test: always, pass: incr}"), tile_count);
    // A quad that fails the stencil test occludes nothing.
    EXPECT_EQ(count_culled_tiles(format_quad_draw(0.3, "depth: {test: less}, stencil: {test: never}") +
                                 "  - wait\n" + format_quad_draw_and_wait(0.6, "less")),
              0U);
}

TEST_F(ZCulling, PreservesOutputUnderRandomStates) {
    std::mt19937 random(1);
    const auto choose_random = [&]<class T>(std::initializer_list<T> choices) {
        return choices.begin()[random() % choices.size()];
    };
    std::uint64_t culled_tile_count = 0;
    for (const char* target : {"samples: 1", "samples: 4", "depth: d16", "depth: d32f"}) {
        std::string commands;
        for (int i = 0; i < 150; ++i) {
            // A small set of depths makes ties common.
            const double z = choose_random({0.0, 0.25, 0.5, 0.50001, 0.75, 1.0});
            const char* test = choose_random({"less", "less", "less", "less_equal", "greater",
                                              "greater_equal", "equal", "not_equal", "always"});
            std::string state = fmt::format(
                "blend: {{src: one_minus_dst_color, dst: one_minus_src_color}}, depth: {{test: {}, ", test);
            state += choose_random(
                {"write: true}", "write: true}", "write: false}", "bias: -40}", "slope_bias: 2}"});
            state += choose_random(
                {"", "", "", ", scissor: [5, 9, 30, 22]", ", depth_range: [1, 0]", ", color_write: ''"});
            if (has_stencil(target))
                state += choose_random({"", "", "", "", "", "", ", stencil: {test: always, depth_fail: incr}",
                                        ", stencil: {test: greater, ref: 3, pass: invert}"});
            const char* program = choose_random({"solid", "solid", "solid", "discarding", "inverted_depth"});
            commands += format_quad_draw(z, state, program, choose_random({0.0, 0.0, 0.01, -0.7}));
            commands +=
                choose_random({"", "", "", "", "  - wait\n", "  - wait\n", "  - clear: {depth: 0.5}\n",
                               "  - clear: {depth: 1, scissor: [20, 0, 19, 30]}\n"});
        }
        culled_tile_count += count_culled_tiles(commands, target);
    }
    EXPECT_GT(culled_tile_count, 50 * tile_count);
}

}  // namespace
}  // namespace trilife
