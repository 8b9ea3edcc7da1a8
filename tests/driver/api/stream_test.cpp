// Tests the contents, order and timing of the front end's outputs for sequences of API calls.
#include <numeric>

#include "tests/driver/api/driver_testbench.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = RopCommand::Kind;

class CommandStreamTest : public ZeroCpuTimeTest {};

template <class T = float>
T read_constant(const Draw& draw, const UniformInfo& uniform, int offset = 0) {
    T value;
    std::memcpy(&value, &draw.constants[uniform.bank].bytes.at(uniform.offset + offset), sizeof value);
    return value;
}

void draw_tinted(CommandBuffer& commands, int draw_count) {
    for (int i = 1; i <= draw_count; ++i) {
        commands.set_uniform("tint", {static_cast<double>(i), 0, 0, 1});
        commands.draw({3});
    }
}

TEST_F(CommandStreamTest, DrawContainsBoundState) {
    DriverTestbench testbench(config);
    const PipelineRef pipeline = testbench.create_pipeline(
        tint_pixel_shader,
        {.topology = Topology::LineStrip, .primitive_restart = true, .raster = {CullMode::Back}},
        "in mat2 rotation; in vec2 position, unbound;"
        "void main() { gl_Position = vec4(rotation * position, unbound); }");
    const BufferRef buffer = testbench.device.create_buffer(100);
    CommandBuffer commands = testbench.begin_commands(pipeline);
    commands.set_scissor({-5, 4, 20, 100});
    commands.bind_vertex_input({{{"position", buffer, AttributeType::Snorm16, 2, 4, 12},
                                 {"rotation", buffer, AttributeType::Float32, 4, 0, 0, 2}},
                                buffer,
                                2});
    commands.draw({.count = 9, .instances = 5, .first = 3, .base_vertex = -1});
    testbench.submit_and_wait(commands);

    const Draw& draw = *testbench.draws.packets.at(0);
    EXPECT_EQ(draw.call.indices, buffer->address + 6);
    EXPECT_EQ(draw.call.first_vertex, -1);
    EXPECT_EQ(draw.call.topology, Topology::LineStrip);
    EXPECT_TRUE(draw.call.primitive_restart);
    EXPECT_EQ(draw.state.scissors[0], (Rectangle{0, 4, 15, 20}));
    EXPECT_EQ(draw.state.viewports[0], (Viewport{0, 0, 40, 24}));
    EXPECT_EQ(draw.state.raster.cull, CullMode::Back);
    EXPECT_EQ(draw.programs[Stage::Pixel]->encode(), pipeline->program->shaders[Stage::Pixel].binary);
    const auto get_attribute = [&](const char* name, int column = 0) {
        const auto info = std::ranges::find(pipeline->program->attributes, name, &AttributeInfo::name);
        return draw.state.attributes[info->location + column];
    };
    EXPECT_EQ(get_attribute("position"), (VertexAttribute{buffer->address + 4, 12, 8, 0, Format::Rg16Snorm}));
    EXPECT_EQ(get_attribute("rotation", 1), (VertexAttribute{buffer->address + 8, 16, 6, 2, Format::Rg32F}));
    EXPECT_EQ(get_attribute("unbound").format, Format::None);
}

TEST_F(CommandStreamTest, UniformsPersistPerProgramAcrossSubmissions) {
    DriverTestbench testbench(config);
    const PipelineRef first = testbench.create_pipeline(), second = testbench.create_pipeline();
    CommandBuffer commands = testbench.begin_commands(first);
    commands.draw({3});
    commands.set_uniform("tint", {1, 0, 0, 0});
    commands.set_uniform("unused", {1});
    commands.draw({3});
    commands.bind_pipeline(second);
    commands.draw({3});
    commands.set_uniform("tint", {2, 0, 0, 0});
    commands.bind_pipeline(first);
    commands.draw({3});
    testbench.submit_and_wait(commands);
    testbench.submit_and_wait(commands);
    std::vector<float> red_values;
    for (const DrawRef& draw : testbench.draws.packets)
        red_values.push_back(read_constant(*draw, *first->program->find_uniform("tint")));
    EXPECT_THAT(red_values, ElementsAre(0, 1, 0, 1, 1, 1, 2, 1));
}

TEST_F(CommandStreamTest, UniformBlockUsesStd140LayoutOrBoundBuffer) {
    DriverTestbench testbench(config);
    const PipelineRef pipeline = testbench.create_pipeline(
        "layout(std140) uniform Block { int count; mat3 rotation[2]; float weights[100]; }; out vec4 color;"
        "void main() { color = vec4(rotation[count][1], weights[count]); }");
    std::vector<double> ramp(100);
    std::iota(ramp.begin(), ramp.end(), 1);
    const std::vector<std::uint8_t> contents = make_random_bytes(2048);
    CommandBuffer commands = testbench.begin_commands(pipeline);
    commands.set_uniform("count", {-7});
    commands.set_uniform("rotation", std::span(ramp).first(18));
    commands.set_uniform("weights", ramp);
    commands.set_uniform("weights[50]", {-1, -2});
    commands.draw({3});
    commands.bind_uniform_buffer("Block", testbench.device.create_buffer(contents), 32);
    commands.draw({3});
    commands.bind_uniform_buffer("Block", nullptr);
    commands.draw({3});
    testbench.submit_and_wait(commands);

    const UniformInfo& first_member = *pipeline->program->find_uniform("count");
    const auto& draws = testbench.draws.packets;
    EXPECT_EQ(read_constant<int>(*draws[0], first_member), -7);
    EXPECT_EQ(read_constant(*draws[0], first_member, 16 + 48 + 16 + 8), 15);
    EXPECT_EQ(read_constant(*draws[0], first_member, 112 + 51 * 16), -2);
    EXPECT_EQ(read_constant(*draws[0], first_member, 112 + 99 * 16), 100);
    EXPECT_EQ(draws[1]->constants[first_member.bank].bytes[5], contents[37]);
    EXPECT_EQ(draws[2]->constants[first_member.bank].bytes, draws[0]->constants[first_member.bank].bytes);
    for (const DrawRef& draw : draws) {
        const ConstantBank& bank = draw->constants[first_member.bank];
        EXPECT_TRUE(std::equal(bank.bytes.begin(), bank.bytes.end(), &testbench.memory.bytes[bank.address]));
    }
}

TEST_F(CommandStreamTest, UnchangedStateIsNotSentAgain) {
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    draw_tinted(commands, 10);
    testbench.submit_and_wait(commands);
    const std::uint64_t initial_method_count = read_counter("front_end.methods");
    testbench.submit_and_wait(commands);
    EXPECT_EQ(read_counter("front_end.methods") - initial_method_count,
              10 * 2 + 1);  // There are two methods per draw, and one fence.
}

TEST_F(CommandStreamTest, SmallDrawsLaunchAtMostFiftyCyclesApart) {
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    draw_tinted(commands, 101);
    testbench.submit_and_wait(commands);
    EXPECT_LE(testbench.draws.cycles.back() - testbench.draws.cycles.front(), 100 * 50);
}

TEST_F(CommandStreamTest, ContextCountLimitsDrawsInFlight) {
    config.front_end.contexts = 4;
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    draw_tinted(commands, 12);
    testbench.submit_and_wait(commands);
    const std::vector<Cycle>& launch_cycles = testbench.draws.cycles;
    EXPECT_LT(launch_cycles[3] - launch_cycles[0], DriverTestbench::draw_latency);
    for (int i = 4; i < 12; ++i)
        EXPECT_GT(launch_cycles[i] - launch_cycles[i - 4], DriverTestbench::draw_latency);
    EXPECT_GT(read_counter("front_end.context_wait_cycles"), 2 * (DriverTestbench::draw_latency - 100));
}

TEST_F(CommandStreamTest, ConstantRingWrapDrainsAndInvalidatesCaches) {
    config.driver.constant_ring_bytes = 1024;
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    draw_tinted(commands, 5);
    testbench.submit_and_wait(commands);
    const auto& draws = testbench.draws.packets;
    EXPECT_EQ(draws[4]->constants[0].address, draws[0]->constants[0].address);
    EXPECT_EQ(draws[3]->cache_epoch, draws[0]->cache_epoch);
    EXPECT_GT(draws[4]->cache_epoch, draws[3]->cache_epoch);
    EXPECT_GT(testbench.draws.cycles[4], testbench.draws.cycles[3] + DriverTestbench::draw_latency);
}

TEST_F(CommandStreamTest, MinimumQueueDepthsPreserveAllCommands) {
    config.driver.pushbuffer_bytes = 512;
    config.driver.pushbuffers = 1;
    config.host.fetch_bytes = 256;
    config.host.copy_bytes = 256;
    config.front_end.contexts = 1;
    config.front_end.constant_writes = 1;
    config.host.requests.depth = 1;
    config.front_end.commands.depth = 1;
    config.front_end.copied.depth = 1;
    DriverTestbench testbench(config);
    const PipelineRef pipeline = testbench.create_pipeline();
    CommandBuffer commands = testbench.begin_commands(pipeline);
    std::vector<QueryRef> queries;
    for (unsigned i = 0; i < 60; ++i) {
        commands.begin_query(queries.emplace_back(testbench.device.create_query()));
        commands.set_uniform("tint", {static_cast<double>(i), 0, 0, 0});
        commands.draw({3 + i});
        commands.end_query();
    }
    testbench.device.submit(commands);
    for (int i = 0; i < 60; ++i) {
        EXPECT_EQ(testbench.device.result(queries[i]), DriverTestbench::gpc_count * i);
        EXPECT_EQ(read_constant(*testbench.draws.packets.at(i), *pipeline->program->find_uniform("tint")), i);
    }
    EXPECT_GE(read_counter("host.doorbells") * 512, read_counter("host.pushbuffer_bytes"));
}

TEST_F(CommandStreamTest, CpuBoundFrameTimeMatchesCostModel) {
    config.driver.queued_beforehand = false;
    config.driver.call_time = 100;
    config.driver.state_time = 300;
    config.driver.draw_time = 2000;
    config.driver.submit_time = 10'000;
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    draw_tinted(commands, 2);
    commands.end_frame();
    for (int frame = 0; frame < 4; ++frame) testbench.device.submit(commands);
    testbench.device.wait_idle();
    const int call_count = 2 + 2 * 2 + 1 + 1;
    EXPECT_EQ(testbench.frame_end_times.at(3) - testbench.frame_end_times.at(2),
              (call_count * 100 + 2 * (300 + 2000) + 10'000) * 1000);
}

TEST_F(CommandStreamTest, UploadChargesStagingTime) {
    config.driver.queued_beforehand = false;
    config.driver.call_time = 0;
    config.driver.staging_rate = 2;
    DriverTestbench testbench(config);
    const Time start_time = testbench.device.host_time();
    testbench.device.create_buffer(make_random_bytes(1000));
    EXPECT_EQ(testbench.device.host_time() - start_time, 500'000);
}

TEST_F(CommandStreamTest, FencePollingUsesHostTime) {
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    commands.draw({3});
    const Fence fence = testbench.device.submit(commands);
    EXPECT_EQ(testbench.device.host_time(), 0);
    while (!testbench.device.passed(fence)) testbench.device.spend(50'000);
    const Time signal_time = (testbench.draws.cycles.at(0) + DriverTestbench::draw_latency + 300) * 1000;
    EXPECT_GT(testbench.device.host_time(), signal_time);
    EXPECT_LT(testbench.device.host_time(), signal_time + 100'000);
}

TEST_F(CommandStreamTest, QueriesAndTimestampsDoNotStallDraws) {
    DriverTestbench testbench(config);
    const QueryRef samples_query = testbench.device.create_query(),
                   timestamp_query = testbench.device.create_query();
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    commands.draw({100});
    commands.begin_query(samples_query);
    commands.draw({4});
    commands.draw({13});
    commands.end_query();
    commands.write_timestamp(timestamp_query);
    commands.draw({100});
    testbench.submit_and_wait(commands);
    EXPECT_EQ(testbench.device.result(samples_query), DriverTestbench::gpc_count * 11);
    EXPECT_NEAR(testbench.device.result(timestamp_query) / 1000.0,
                testbench.draws.cycles[2] + DriverTestbench::draw_latency, 20);
    EXPECT_LT(testbench.draws.cycles[3] - testbench.draws.cycles[0], DriverTestbench::draw_latency);
}

TEST_F(CommandStreamTest, ConditionWaitsForQueryAndSkipsDrawsAndClears) {
    DriverTestbench testbench(config);
    const QueryRef query = testbench.device.create_query();
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    for (const unsigned count : {3, 4}) {
        commands.begin_query(query);
        commands.draw({count});
        commands.end_query();
        for (const bool inverted : {false, true}) {
            commands.begin_conditional(query, inverted);
            commands.draw({10 * count + inverted});
            commands.clear({.stencil = 10 * count + inverted});
            commands.end_conditional();
        }
    }
    testbench.submit_and_wait(commands);
    std::vector<unsigned> vertex_counts, stencil_values;
    for (const DrawRef& draw : testbench.draws.packets) vertex_counts.push_back(draw->call.count);
    for (const RopCommand& clear : testbench.rop_commands[0].packets) stencil_values.push_back(clear.stencil);
    EXPECT_THAT(vertex_counts, ElementsAre(3, 31, 4, 40));
    EXPECT_THAT(stencil_values, ElementsAre(31, 40));
    EXPECT_GT(testbench.draws.cycles[3], testbench.draws.cycles[2] + DriverTestbench::draw_latency +
                                             2 * DriverTestbench::memory_latency);
}

TEST_F(CommandStreamTest, ClearsAndFrameEndsDrainEarlierWork) {
    DriverTestbench testbench(config);
    const ImageRef presented_image = testbench.create_image();
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    commands.draw({3});
    commands.clear({.color = {{1, 0, 0, 1}}, .depth = 2});
    commands.draw({3});
    commands.present(presented_image);
    testbench.submit_and_wait(commands);
    const auto& rop = testbench.rop_commands[DriverTestbench::rop_count - 1];
    ASSERT_EQ(rop.packets.size(), 3);
    EXPECT_EQ(rop.packets[1].depth, 1);
    EXPECT_EQ(rop.packets[2].kind, Kind::Flush);
    EXPECT_GT(rop.cycles[0], testbench.draws.cycles[0] + DriverTestbench::draw_latency);
    EXPECT_LT(testbench.draws.cycles[1], rop.cycles[1] + DriverTestbench::rop_latency)
        << "the draw must wait for the clear in the pre-ROP, not in the front end";
    EXPECT_EQ(testbench.draws.packets[1]->preceding_rop_command_count, 2U);
    EXPECT_GT(rop.cycles[2], testbench.draws.cycles[1] + DriverTestbench::draw_latency);
    EXPECT_GT(testbench.frame_end_times.at(0), (rop.cycles[2] + DriverTestbench::rop_latency) * 1000);
    EXPECT_THAT(testbench.display.packets, ElementsAre(presented_image->layout.get_surface(0)));
}

TEST_F(CommandStreamTest, RenderToTextureInsertsOnlyRequiredBarriers) {
    DriverTestbench testbench(config);
    const PipelineRef untextured = testbench.create_pipeline(),
                      textured = testbench.create_pipeline(texture_pixel_shader);
    const ImageRef texture = testbench.create_image(), target = testbench.create_image();
    CommandBuffer commands;
    commands.bind_texture("map", texture, testbench.device.create_sampler());
    for (const bool is_sampling : {false, false, true, true, false}) {
        commands.set_targets({{is_sampling ? target : texture}});
        commands.bind_pipeline(is_sampling ? textured : untextured);
        commands.draw({3});
    }
    testbench.submit_and_wait(commands);
    std::vector<bool> invalidated, drained;
    for (int i = 1; i < 5; ++i) {
        invalidated.push_back(testbench.draws.packets[i]->cache_epoch >
                              testbench.draws.packets[i - 1]->cache_epoch);
        drained.push_back(testbench.draws.cycles[i] >
                          testbench.draws.cycles[i - 1] + DriverTestbench::draw_latency);
    }
    EXPECT_THAT(invalidated, ElementsAre(false, true, false, true));
    EXPECT_EQ(drained, invalidated);
    EXPECT_EQ(testbench.rop_commands[0].packets.at(0).kind, Kind::Flush);
}

TEST_F(CommandStreamTest, NamedBindingsFollowProgramAndBindingChanges) {
    DriverTestbench testbench(config);
    const auto create_pipeline = [&](const char* first, const char* second) {
        return testbench.create_pipeline(
            fmt::format("uniform sampler2D a, b; out vec4 c; void main() {{ "
                        "c = texture({}, gl_FragCoord.xy); c += texture({}, c.xy); }}",
                        first, second));
    };
    const PipelineRef forward = create_pipeline("a", "b"), reversed = create_pipeline("b", "a");
    const ImageRef a = testbench.create_image(), b = testbench.create_image(),
                   replacement = testbench.create_image();
    const SamplerRef sampler = testbench.device.create_sampler();
    CommandBuffer commands = testbench.begin_commands(forward);
    commands.bind_texture("a", a, sampler);
    commands.bind_texture("b", b, sampler);
    commands.draw({3});
    commands.bind_pipeline(reversed);
    commands.draw({3});
    commands.bind_texture("b", replacement, sampler);
    commands.draw({3});
    testbench.submit_and_wait(commands);
    std::vector<Address> first_slots;
    for (const DrawRef& draw : testbench.draws.packets)
        first_slots.push_back(draw->textures[0].image.address);
    EXPECT_THAT(first_slots, ElementsAre(a->layout.address, b->layout.address, replacement->layout.address));
}

TEST_F(CommandStreamTest, OverwrittenProgramIsDecodedAgain) {
    DriverTestbench testbench(config);
    const ImageRef target = testbench.create_image();
    for (const char* red : {"0.25", "0.75"}) {
        const PipelineRef pipeline =
            testbench.create_pipeline(fmt::format("out vec4 c; void main() {{ c = vec4({}); }}", red));
        CommandBuffer commands;
        commands.set_targets({{target}});
        commands.bind_pipeline(pipeline);
        commands.draw({3});
        testbench.submit_and_wait(commands);
        EXPECT_EQ(testbench.draws.packets.back()->programs[Stage::Pixel]->encode(),
                  pipeline->program->shaders[Stage::Pixel].binary);
    }
    EXPECT_EQ(testbench.draws.packets[0]->programs[Stage::Pixel]->address,
              testbench.draws.packets[1]->programs[Stage::Pixel]->address);
}

TEST_F(CommandStreamTest, IndexBufferOutsideMemoryThrowsSimulationError) {
    DriverTestbench testbench(config);
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    commands.bind_vertex_input({.indices = std::make_shared<Buffer>(Buffer{Address{1} << 40, 12})});
    commands.draw({3});
    EXPECT_THAT([&] { testbench.submit_and_wait(commands); },
                testing::ThrowsMessage<SimulationError>(HasSubstr("past the end of memory")));
}

TEST_F(CommandStreamTest, DeadlockThrowsSimulationError) {
    DriverTestbench testbench(config);
    testbench.responding_gpc_count = 1;
    CommandBuffer commands = testbench.begin_commands(testbench.create_pipeline());
    commands.draw({3});
    EXPECT_THAT([&] { testbench.submit_and_wait(commands); },
                testing::ThrowsMessage<SimulationError>(HasSubstr("deadlock at")));
}

}  // namespace
}  // namespace trilife
