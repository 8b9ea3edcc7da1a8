#include "model/hw/isa/program.h"

#include <gmock/gmock.h>

#include "base/errors.h"
#include "model/hw/isa/disassembler.h"

namespace trilife {
namespace {

Program make_example_program() {
    constexpr Register none = no_register;
    Program program{
        {.stage = Stage::Pixel, .register_count = 2, .input_row_count = 1, .output_row_count = 1}};
    program.header.input_table[0].source = ShaderInput::Source::Varying;
    program.code = {
        Instruction{.opcode = Opcode::LoadInput, .destination = {0, none, none, none}},
        Instruction{
            .opcode = Opcode::Branch, .source = {Source::make(Source::Kind::Register, 0, true)}, .word = 3},
        Instruction{.opcode = Opcode::FloatFma,
                    .bank = 2,
                    .saturate = true,
                    .destination = {1, none, none, none},
                    .source = {Source::make(Source::Kind::Register, 0, true), Source::make_constant(),
                               Source::make_zero()},
                    .word = 16},
        Instruction{.opcode = Opcode::StoreOutput, .source = {Source::make_register(1)}},
        Instruction{.opcode = Opcode::Exit}};
    return program;
}

TEST(Program, EncodeDecodeRoundTrip) {
    EXPECT_EQ(disassemble(decode_program(make_example_program().encode())),
              "    0  ldin r0, in[0]\n"
              "    1  bra @3, ~r0\n"
              "    2  ffma.sat r1, -r0, c2[0x10], 0\n"
              "    3  stout out[0], r1\n"
              "    4  exit\n");
}

TEST(Program, RejectsInvalidBinaries) {
    const std::vector<std::pair<const char*, void (*)(Program&)>> cases{
        {"exceeds the shader's register count", [](Program& p) { p.header.register_count = 1; }},
        {"an input row", [](Program& p) { p.code[0].word = 1; }},
        {"an output row", [](Program& p) { p.code[3].word = ~0U; }},
        {"maps an output to a row", [](Program& p) { p.header.color_row[0] = 0; }},
        {"not valid in this shader stage", [](Program& p) { p.header.input_table[0] = {}; }},
        {"a branch target", [](Program& p) { p.code[1].word = 5; }},
        {"a constant's address", [](Program& p) { p.code[2].word = 2; }},
        {"a constant bank", [](Program& p) { p.code[2].bank = max_constant_banks; }},
        {"number of sources", [](Program& p) { p.code[2].source[2] = Source(); }},
        {"a modifier", [](Program& p) { p.code[3].source[0].negate = true; }},
        {"an opcode is unknown", [](Program& p) { p.code[2].opcode = static_cast<Opcode>(opcode_count); }},
        {"does not end in exit", [](Program& p) { p.code.pop_back(); }},
    };
    for (const auto& [expected_message, corrupt_program] : cases) {
        Program program = make_example_program();
        corrupt_program(program);
        EXPECT_THAT([&] { decode_program(program.encode()); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(expected_message)));
    }
    const std::vector<std::uint8_t> binary = make_example_program().encode();
    for (const std::size_t size : {std::size_t{0}, Program::code_offset, binary.size() - 1})
        EXPECT_THROW(decode_program({binary.data(), size}), InputError);
}

Program make_compute_program() {
    constexpr Register none = no_register;
    constexpr Source r0 = Source::make_register(0);
    const auto with_data = [](Instruction instruction, Register first, Register second) {
        instruction.extra_registers[0] = first;
        instruction.extra_registers[1] = second;
        return instruction;
    };
    Program program{{.stage = Stage::Compute,
                     .register_count = 4,
                     .input_row_count = 1,
                     .writes_memory = true,
                     .shared_memory_bytes = 64}};
    program.header.input_table[0].source = ShaderInput::Source::WorkgroupId;
    program.code = {
        Instruction{.opcode = Opcode::LoadGlobal,
                    .mode = AccessMode::coherent,
                    .bank = 100,
                    .destination = {1, none, 2, none},
                    .source = {r0},
                    .word = 16},
        with_data(Instruction{.opcode = Opcode::StoreShared, .mode = AccessMode::byte, .source = {r0}}, 1,
                  none),
        with_data(Instruction{.opcode = Opcode::AtomicImage,
                              .mode = static_cast<int>(AtomicOperation::CompareExchange),
                              .destination = {3, none, none, none},
                              .source = {r0, r0},
                              .texture = {.slot = 5}},
                  1, 2),
        with_data(
            Instruction{.opcode = Opcode::DoubleAdd,
                        .destination = {none, 3, none, none},
                        .source = {Source::make(Source::Kind::Register, 0, true), Source::make_immediate()},
                        .word = 0x3ff00000},
            1, none),
        Instruction{.opcode = Opcode::MemoryFence, .mode = static_cast<int>(MemoryScope::Device)},
        Instruction{.opcode = Opcode::Barrier},
        Instruction{.opcode = Opcode::Exit}};
    return program;
}

TEST(Program, DisassemblesMemoryAndDoubleInstructions) {
    EXPECT_EQ(disassemble(decode_program(make_compute_program().encode())),
              "    0  ldg.coherent r1, _, r2, b100[r0+0x10]\n"
              "    1  sts.u8 shared[r0+0x0], {r1}\n"
              "    2  atomimg.cas r3, t5, r0, r0, {r1, r2}\n"
              "    3  dadd _, r3, -r0:r1, 0x3ff00000:0\n"
              "    4  fence.device\n"
              "    5  bar\n"
              "    6  exit\n");
}

TEST(Program, RejectsInvalidStagesAndMemoryInstructions) {
    const std::vector<std::pair<const char*, void (*)(Program&)>> cases{
        {"a storage buffer slot", [](Program& p) { p.code[0].bank = max_storage_buffers; }},
        {"an image slot", [](Program& p) { p.code[2].texture.slot = max_textures; }},
        {"the access mode", [](Program& p) { p.code[0].mode = AccessMode::byte; }},
        {"an atomic operation", [](Program& p) { p.code[2].mode = 11; }},
        {"more than one destination", [](Program& p) { p.code[2].destination[1] = 0; }},
        {"the header does not declare", [](Program& p) { p.header.writes_memory = false; }},
        {"register r4", [](Program& p) { p.code[3].extra_registers[1] = 4; }},
        {"a memory scope", [](Program& p) { p.code[4].mode = 2; }},
        {"the workgroup size",
         [](Program& p) {
             p.header.workgroup_size = {1, 0, 1};
         }},
        {"the workgroup size",
         [](Program& p) {
             p.header.workgroup_size = {32768, 32768, 4};
         }},
        {"the shared memory size",
         [](Program& p) { p.header.shared_memory_bytes = max_shared_memory_bytes + 1; }},
        {"an input descriptor", [](Program& p) { p.header.input_table[0].component = 3; }},
        {"not valid in this shader stage", [](Program& p) { p.header.stage = Stage::Geometry; }},
        {"invalid stage", [](Program& p) { p.header.stage = static_cast<Stage>(stage_count); }},
        {"invocations or output vertices", [](Program& p) { p.header.layout.invocation_count = 33; }},
        {"a vertex or a patch", [](Program& p) { p.header.layout.input_vertex_words = 145; }},
        {"maps an output to a row", [](Program& p) { p.header.layer_row = 0; }},
        {"a transform feedback output", [](Program& p) { p.header.feedback.output_count = 1; }},
        {"only a compute shader",
         [](Program& p) { p.header = {.stage = Stage::Pixel, .register_count = 4}; }},
    };
    for (const auto& [expected_message, corrupt_program] : cases) {
        Program program = make_compute_program();
        corrupt_program(program);
        EXPECT_THAT([&] { decode_program(program.encode()); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(expected_message)));
    }
}

}  // namespace
}  // namespace trilife
