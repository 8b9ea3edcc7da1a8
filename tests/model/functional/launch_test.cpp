// Tests the untimed semantics of launches: their resources, their validation and their indirect arguments.
#include <gmock/gmock.h>

#include "model/functional/commands/indirect_arguments.h"
#include "model/functional/commands/method_interpreter.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LaunchTest : public testing::Test {
protected:
    static constexpr Address data_address = 1 << 16;

    LaunchTest() { bind_shader({.stage = Stage::Vertex, .output_row_count = 4}); }

    template <class T>
    void apply_state(const T& payload, int slot = 0) {
        std::vector<std::uint8_t> pushbuffer;
        encode_method(pushbuffer, payload, slot);
        MethodDecoder decoder;
        decoder.append(pushbuffer);
        interpreter.apply_state<T>(decoder.peek().value());
    }

    void bind_shader(ShaderHeader header, std::vector<Instruction> code = {}) {
        header.register_count = 1;
        code.emplace_back();
        const std::vector<std::uint8_t> binary = Program{header, code}.encode();
        const Address address = programs[header.stage] = 4096 * (1 + static_cast<Address>(header.stage));
        std::ranges::copy(binary, &memory[address]);
        apply_state(InvalidateRange{address, binary.size()});
        apply_state(programs);
    }

    static Instruction make_instruction(Opcode opcode, std::uint8_t bank,
                                        Source source = Source::make(Source::Kind::Absent),
                                        std::uint32_t word = 0) {
        return Instruction{.opcode = opcode,
                           .bank = bank,
                           .destination = {0, no_register, no_register, no_register},
                           .source = {source},
                           .word = word};
    }

    DrawRef build_draw(const DrawCall& call = {.count = 3}) {
        return interpreter.build_draw(call, memory).draw;
    }
    DispatchRef build_dispatch() { return interpreter.build_dispatch({}, memory).dispatch; }

    template <class Function>
    static std::string get_error(Function function) {
        try {
            function();
        } catch (const SimulationError& error) {
            return error.what();
        }
        return "accepted";
    }
    std::string get_draw_error(const DrawCall& call = {.count = 3}) {
        return get_error([&] { build_draw(call); });
    }

    std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(1 << 17);
    ProgramAddresses programs{};
    Pool<Draw> draw_pool;
    MethodInterpreter interpreter{draw_pool};
};

TEST_F(LaunchTest, MemoryBankIsCopiedAsFarAsReachableAndAgainAfterBarrier) {
    constexpr int bank = max_constant_banks - 1;
    bind_shader({.stage = Stage::Compute},
                {make_instruction(Opcode::Move, bank, Source::make_constant(), 4)});
    apply_state(BankBinding{data_address, max_constant_bank_bytes}, bank);
    memory[data_address + 4] = 7;
    EXPECT_THAT(build_dispatch()->constants[bank].bytes, ElementsAre(0, 0, 0, 0, 7, 0, 0, 0));
    memory[data_address + 4] = 9;
    interpreter.record_barrier({});
    EXPECT_EQ(build_dispatch()->constants[bank].bytes.at(4), 9);
    apply_state(BankBinding{data_address + 4, 4}, bank);
    EXPECT_THAT(build_dispatch()->constants[bank].bytes, ElementsAre(9, 0, 0, 0));
    apply_state(BankBinding{}, bank);
    EXPECT_THAT(build_dispatch()->constants[bank].bytes, testing::IsEmpty());
}

TEST_F(LaunchTest, OnlyUsedBuffersAreCopiedAndChecked) {
    bind_shader({.stage = Stage::Compute}, {make_instruction(Opcode::BufferSize, 2)});
    apply_state(BufferBinding{memory.size(), 4}, 1);
    apply_state(BufferBinding{memory.size() - 4, 4}, 2);
    EXPECT_EQ(build_dispatch()->buffers.size(), 3U);
    EXPECT_THAT(build_draw()->buffers, testing::IsEmpty());
    apply_state(BufferBinding{memory.size() - 4, 8}, 2);
    EXPECT_THAT(get_error([&] { build_dispatch(); }), HasSubstr("past the end of memory"));
}

TEST_F(LaunchTest, WritableBufferOverDepthTargetResetsItsHistory) {
    const Surface depth{data_address, 32, 32, Format::D32F};
    apply_state(Targets{.depth = depth, .width = 32, .height = 32});
    interpreter.record_rop_command({.kind = RopCommand::Kind::Clear, .surface = depth, .clears_depth = true});
    bind_shader({.stage = Stage::Compute}, {make_instruction(Opcode::BufferSize, 0)});
    for (const bool may_be_written : {false, true}) {
        apply_state(BufferBinding{data_address + 64, 4, may_be_written});
        build_dispatch();
        EXPECT_EQ(build_draw()->depth_history.clear_depth.has_value(), !may_be_written);
    }
}

TEST_F(LaunchTest, StagesMustFitEachOtherAndTheTopology) {
    EXPECT_EQ(get_draw_error(), "accepted");
    EXPECT_THAT(get_error([&] { build_dispatch(); }), HasSubstr("has no compute shader"));
    EXPECT_THAT(get_draw_error({.topology = Topology::Patches, .patch_vertices = 3}),
                HasSubstr("tessellation shaders"));
    ShaderHeader pixel{.stage = Stage::Pixel, .input_row_count = 1};
    pixel.input_table[0] = {ShaderInput::Source::Varying, 4};
    bind_shader(pixel);
    EXPECT_THAT(get_draw_error(), HasSubstr("reads 5 output rows, but the vertex shader writes 4"));
    programs[Stage::Pixel] = programs[Stage::Vertex];
    apply_state(programs);
    EXPECT_THAT(get_draw_error(), HasSubstr("to the pixel stage"));
}

TEST_F(LaunchTest, AttributesAndTargetLayersMustBeInMemory) {
    bind_shader({.stage = Stage::Vertex, .input_row_count = 1, .output_row_count = 4});
    for (const std::uint32_t element_count : {2, 3}) {
        apply_state(VertexAttribute{
            .address = memory.size() - 12, .stride = 8, .elements = element_count, .format = Format::R32F});
        EXPECT_EQ(get_draw_error() == "accepted", element_count == 2);
    }
    apply_state(VertexAttribute{});
    for (const int layer_count : {16, 17}) {
        apply_state(Targets{
            .depth = {data_address, 32, 32, Format::D32F}, .width = 32, .height = 32, .layers = layer_count});
        EXPECT_EQ(get_draw_error() == "accepted", layer_count == 16);
    }
}

TEST(IndirectArguments, IndexedDrawIsTruncatedAtEndOfIndexBuffer) {
    const IndirectDraw indirect{.call = {.indices = 1000, .count = 10, .index_bytes = 2}};
    const DrawCall call = make_draw_call(indirect, 2, {9, 5, 4, static_cast<std::uint32_t>(-3), 6}).value();
    EXPECT_EQ(std::tuple(call.indices, call.count, call.instances, call.first_vertex, call.first_instance,
                         call.draw_id),
              std::tuple(1008U, 6U, 5U, -3, 6U, 2));
    EXPECT_FALSE(make_draw_call(indirect, 0, {9, 1, 0xFFFFFFFF, 0, 0}));
}

TEST(IndirectArguments, ByteCountBelowOffsetDrawsNothing) {
    const IndirectDraw indirect{.vertex_stride = 12, .counter_offset = 8};
    EXPECT_EQ(make_draw_call(indirect, 0, {55}).value().count, 3U);
    EXPECT_FALSE(make_draw_call(indirect, 0, {4}));
}

TEST(Condition, Uses32BitsIfRequested) {
    EXPECT_FALSE(Condition{}.should_skip(std::uint64_t{1} << 32));
    EXPECT_TRUE(Condition{.is_32_bit = true}.should_skip(std::uint64_t{1} << 32));
}

}  // namespace
}  // namespace trilife
