// Tests the driver and the front end on the full GPU: ordering, barriers, queries and host overhead.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tb/system/system.h"
#include "tests/support/statistics.h"

namespace trilife {
namespace {

using testing::Each;

class Api : public testing::Test {
protected:
    static constexpr int image_size = 64, pixel_count = image_size * image_size;

    /// Constructs the system on the first call, so a test must modify `config` before calling this.
    Device& get_device() {
        if (!system_) system_.emplace(config);
        return system_->device;
    }

    /// Creates a pipeline whose three vertices cover the target at the depth given by the uniform `z`. The
    /// pixel shader outputs `value`.
    PipelineRef create_pipeline(const std::string& declarations, const std::string& value,
                                PipelineInfo info = {}) {
        info.program = get_device().create_program(
            {.text =
                 "#version 450\nuniform float z; in float in_value; flat out float flat_value; void main() { "
                 "flat_value = in_value;"
                 "gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, z, 1); }"},
            {.text = fmt::format("#version 450\nflat in float flat_value; out vec4 color; {} void main() {{ "
                                 "color = vec4({}); }}",
                                 declarations, value)});
        return get_device().create_pipeline(std::move(info));
    }
    PipelineRef create_additive_pipeline(const std::string& declarations, const std::string& value) {
        return create_pipeline(declarations, value,
                               {.blend = {{{{.enabled = true, .dst = BlendFactor::One}}}}});
    }
    ImageRef create_image(Format format = Format::R32F, int samples = 1) {
        return get_device().create_image(
            {.format = format, .width = image_size, .height = image_size, .samples = samples});
    }
    static CommandBuffer begin_commands(const ImageRef& target, const PipelineRef& pipeline) {
        CommandBuffer commands;
        commands.set_targets({{target}});
        commands.clear({.color = {{0, 0, 0, 0}}});
        commands.bind_pipeline(pipeline);
        return commands;
    }
    std::vector<float> read_pixels(const ImageRef& image) {
        std::vector<float> values(pixel_count);
        std::memcpy(values.data(), get_device().read(ImageView(image)).data(), sizeof(float) * pixel_count);
        return values;
    }
    /// Returns the host time that `function` takes, waiting for the GPU to be idle before and after it.
    Time measure_host_time(const std::function<void()>& function) {
        get_device().wait_idle();
        const Time start = get_device().host_time();
        function();
        get_device().wait_idle();
        return get_device().host_time() - start;
    }

    /// Records `draw_count` additive draws to one pixel, whose final value is 1 + 2 + ... + `draw_count`.
    CommandBuffer record_small_draws(const ImageRef& target, int draw_count) {
        CommandBuffer commands =
            begin_commands(target, create_additive_pipeline("uniform float addend;", "addend"));
        commands.set_viewport({0, 0, 1, 1});
        for (int i = 1; i <= draw_count; ++i) {
            commands.set_uniform("addend", {1.0 * i});
            commands.draw({3});
        }
        return commands;
    }

    SystemConfig config;

private:
    std::optional<System> system_;
};

TEST_F(Api, UploadIsVisibleOnlyToLaterDrawsInAllCaches) {
    const ImageRef target = create_image(), texture = get_device().create_image({.format = Format::R32F});
    const BufferRef vertices = get_device().create_buffer(12),
                    uniform_buffer = get_device().create_buffer(16);
    const PipelineRef sum_pipeline =
        create_additive_pipeline("uniform sampler2D map; uniform Block { float addend; };",
                                 "flat_value + addend + texture(map, vec2(0)).r");
    get_device().submit(begin_commands(target, sum_pipeline));
    CommandBuffer commands;
    commands.set_targets({{target}});
    commands.bind_pipeline(sum_pipeline);
    commands.bind_vertex_input({{{"in_value", vertices, AttributeType::Float32, 1}}});
    commands.bind_texture("map", texture, get_device().create_sampler());
    commands.bind_uniform_buffer("Block", uniform_buffer);
    commands.draw({3});
    for (const float value : {1.0f, 8.0f, 64.0f}) {
        get_device().upload(vertices, bytes_of(std::array{value, value, value}));
        get_device().upload(uniform_buffer, bytes_of(std::array{2 * value}));
        get_device().upload(ImageView(texture), bytes_of(std::array{4 * value}));
        get_device().submit(commands);
    }
    EXPECT_THAT(read_pixels(target), Each(511));
}

TEST_F(Api, EachPassSamplesOutputOfPreviousPass) {
    std::array images{create_image(), create_image()};
    // Each pixel samples the opposite corner, which another GPC and ROP have written.
    CommandBuffer commands = begin_commands(
        images[0],
        create_pipeline("uniform sampler2D map;", "texelFetch(map, 63 - ivec2(gl_FragCoord.xy), 0) * 2 + 1"));
    for (int pass = 0; pass < 8; ++pass) {
        std::swap(images[0], images[1]);
        commands.set_targets({{images[0]}});
        commands.bind_texture("map", images[1], get_device().create_sampler());
        commands.draw({3});
    }
    get_device().submit(commands);
    EXPECT_THAT(read_pixels(images[0]), Each(255));
}

TEST_F(Api, DrawSamplesDepthAndResolvedImages) {
    const ImageRef multisampled = create_image(Format::R32F, 4), resolved = create_image(),
                   depth = create_image(Format::D32F), target = create_image();
    CommandBuffer commands =
        begin_commands(multisampled, create_pipeline("", "16", {.raster = {.sample_mask = 7}}));
    commands.draw({3});
    commands.resolve(multisampled, resolved);
    commands.set_targets({.depth = depth});
    commands.clear({.depth = 1});
    commands.bind_pipeline(create_pipeline("", "0", {.depth_stencil = {Compare::Less, true}}));
    commands.set_uniform("z", {-0.5});
    commands.draw({3});
    commands.set_targets({{target}});
    commands.bind_pipeline(create_pipeline(
        "uniform sampler2D a, b;",
        "texelFetch(a, ivec2(gl_FragCoord.xy), 0) + texelFetch(b, ivec2(gl_FragCoord.xy), 0)"));
    commands.bind_texture("a", resolved, get_device().create_sampler());
    commands.bind_texture("b", depth, get_device().create_sampler());
    commands.draw({3});
    get_device().submit(commands);
    EXPECT_THAT(read_pixels(target), Each(12.25));
}

TEST_F(Api, UniformsSurvivePushbufferAndConstantRingWraparound) {
    config.driver.pushbuffer_bytes = 512;
    config.driver.pushbuffers = 2;
    config.driver.constant_ring_bytes = 1024;
    const ImageRef target = create_image();
    get_device().submit(record_small_draws(target, 100));
    EXPECT_EQ(read_pixels(target)[0], 5050);
    EXPECT_GT(sum_counters("constant_ring_wraps"), 0u);
}

TEST_F(Api, ProgramInReusedMemoryDoesNotRunStaleCode) {
    const ImageRef target = create_image();
    for (const int value : {1, 2, 3}) {
        CommandBuffer commands = begin_commands(target, create_pipeline("", std::to_string(value)));
        commands.draw({3});
        get_device().submit(commands);
        EXPECT_THAT(read_pixels(target), Each(value));
    }
}

TEST_F(Api, QueriesCountSamplesAndControlConditionalDraws) {
    const ImageRef target = create_image();
    const QueryRef hidden = get_device().create_query(), visible = get_device().create_query();
    CommandBuffer commands =
        begin_commands(target, create_pipeline("", "0", {.depth_stencil = {Compare::Less}}));
    commands.set_targets({.depth = create_image(Format::D24S8)});
    commands.clear({.depth = 0});
    commands.clear({.depth = 0.5, .area = {3, 5, 7, 11}});
    commands.set_uniform("z", {-0.5});
    commands.draw({3});
    for (const auto& [query, z] : {std::pair(hidden, 0.5), std::pair(visible, -0.5)}) {
        commands.set_uniform("z", {z});
        commands.begin_query(query);
        commands.draw({.count = 3, .instances = 2});
        commands.end_query();
    }
    commands.set_targets({{target}});
    commands.bind_pipeline(create_additive_pipeline("uniform float addend;", "addend"));
    for (const auto& [query, inverted, addend] :
         {std::tuple(hidden, false, 1.0), {visible, false, 2}, {hidden, true, 4}, {visible, true, 8}}) {
        commands.begin_conditional(query, inverted);
        commands.set_uniform("addend", {addend});
        commands.draw({3});
        commands.end_conditional();
    }
    get_device().submit(commands);
    EXPECT_EQ(get_device().result(hidden), 0u);
    EXPECT_EQ(get_device().result(visible), 2u * 7 * 11);
    EXPECT_THAT(read_pixels(target), Each(2 + 4));
}

TEST_F(Api, TimestampIntervalsScaleWithWork) {
    const std::array timestamps{get_device().create_query(), get_device().create_query(),
                                get_device().create_query()};
    CommandBuffer commands = begin_commands(create_image(), create_additive_pipeline("", "1"));
    commands.draw({3});
    commands.write_timestamp(timestamps[0]);
    commands.draw({.count = 3, .instances = 20});
    commands.write_timestamp(timestamps[1]);
    // Without the barrier, GPCs that finish early would start the next draw and slow down the others.
    commands.barrier();
    commands.draw({.count = 3, .instances = 60});
    commands.write_timestamp(timestamps[2]);
    get_device().submit(commands);
    const auto get_timestamp = [&](int i) { return static_cast<double>(get_device().result(timestamps[i])); };
    EXPECT_NEAR((get_timestamp(2) - get_timestamp(1)) / (get_timestamp(1) - get_timestamp(0)), 3, 0.6);
    EXPECT_GT(get_device().host_time(), get_timestamp(2));
}

TEST_F(Api, DrawsOverlapUnlessHostWaitsAfterEach) {
    config.driver.queued_beforehand = true;
    const ImageRef target = create_image();
    const CommandBuffer single_draw = record_small_draws(target, 1),
                        batched_draws = record_small_draws(target, 50);
    const Time batched_time = measure_host_time([&] { get_device().submit(batched_draws); });
    const Time serialized_time = measure_host_time([&] {
        for (int i = 0; i < 50; ++i) get_device().wait(get_device().submit(single_draw));
    });
    EXPECT_GT(serialized_time, 5 * batched_time);
}

TEST_F(Api, SlowDriverLimitsRateOfSmallDraws) {
    config.driver.draw_time = 10'000;
    const CommandBuffer commands = record_small_draws(create_image(), 100);
    EXPECT_NEAR(measure_host_time([&] { get_device().submit(commands); }), 1e9, 0.05e9);
}

TEST_F(Api, InvalidDrawIsRejectedAndOtherDrawsRun) {
    const ImageRef target = create_image();
    CommandBuffer commands = begin_commands(target, create_additive_pipeline("", "1"));
    commands.draw({3});
    commands.bind_pipeline(create_additive_pipeline("uniform sampler2D map;", "texture(map, vec2(0))"));
    EXPECT_THAT([&] { commands.draw({3}); },
                testing::ThrowsMessage<InputError>(testing::StrEq("draw 2: sampler 'map' has no texture")));
    get_device().submit(commands);
    EXPECT_THAT(read_pixels(target), Each(1));
}

}  // namespace
}  // namespace trilife
