#include "model/hw/isa/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/bool_validation.h"
#include "base/errors.h"

namespace trilife {
namespace {

void require(bool condition, const char* message) {
    if (!condition) throw InputError(fmt::format("Invalid shader binary: {}", message));
}

bool is_available_in_stage(ShaderInput::Source source, Stage stage) {
    using enum ShaderInput::Source;
    const bool has_stage_inputs = stage >= Stage::TessControl && stage <= Stage::Geometry;
    switch (source) {
        case Attribute:
        case VertexId:
        case InstanceId:
        case BaseVertex:
        case BaseInstance:
        case DrawId: return stage == Stage::Vertex;
        case PrimitiveId: return has_stage_inputs || stage == Stage::Pixel;
        case ViewIndex: return stage != Stage::Compute;
        case InvocationId:
        case OutputBase: return stage == Stage::TessControl || stage == Stage::Geometry;
        case PatchVertices: return stage == Stage::TessControl || stage == Stage::TessEvaluation;
        case TessCoord: return stage == Stage::TessEvaluation;
        case InputBase: return has_stage_inputs;
        case LocalInvocationId:
        case WorkgroupId:
        case WorkgroupCount:
        case SubgroupId: return stage == Stage::Compute;
        default: return stage == Stage::Pixel;
    }
}

void check_input(const ShaderInput& input, Stage stage) {
    using enum ShaderInput::Source;
    require(input.source <= SubgroupId && input.interpolation <= ShaderInput::Interpolation::Flat &&
                input.position <= ShaderInput::Position::Sample &&
                input.component < (input.source >= TessCoord ? 3 : 4) &&
                are_valid_bools(input.is_half_precision),
            "an input descriptor has an invalid field");
    require(is_available_in_stage(input.source, stage),
            "an input's source is not valid in this shader stage");
    require(input.index < (input.source == Attribute ? max_vertex_attributes : max_shader_outputs),
            "an input's index is out of range");
}

/// Returns the number of rows that the header's output mappings can refer to.
int get_mapped_row_count(const ShaderHeader& header) {
    return header.stage == Stage::Geometry || header.stage == Stage::TessControl
               ? header.layout.output_vertex_words
               : header.output_row_count;
}

void check_outputs(const ShaderHeader& header) {
    const int row_count = get_mapped_row_count(header);
    const auto is_row_in_range = [&](int row, int count) {
        return row == ShaderHeader::no_row || (row >= 0 && row + count <= row_count);
    };
    const auto are_distances_in_range = [&](int row, int count) {
        return (count == 0 || row != ShaderHeader::no_row) && is_row_in_range(row, count);
    };
    require(header.stage >= Stage::Pixel || header.stage == Stage::TessControl || row_count >= 4,
            "a vertex needs at least 4 output rows, for the position");
    require(
        header.clip_distance_count + header.cull_distance_count <= max_clip_distances &&
            are_distances_in_range(header.clip_distance_row, header.clip_distance_count) &&
            are_distances_in_range(header.cull_distance_row, header.cull_distance_count) &&
            std::ranges::all_of(std::array{header.point_size_row, header.layer_row, header.viewport_row,
                                           header.primitive_id_row, header.depth_row, header.sample_mask_row},
                                [&](int row) { return is_row_in_range(row, 1); }) &&
            is_row_in_range(header.second_color_row, 4) &&
            std::ranges::all_of(header.color_row, [&](int row) { return is_row_in_range(row, 4); }),
        "the header maps an output to a row that is out of range");
}

void check_stage_layout(const ShaderHeader& header) {
    const StageLayout& layout = header.layout;
    const TessellationMode& mode = layout.tessellation;
    require(mode.domain <= TessellationDomain::Isolines &&
                mode.spacing <= TessellationSpacing::FractionalEven &&
                are_valid_bools(mode.is_clockwise, mode.is_point_mode) &&
                layout.input_primitive <= PrimitiveType::TrianglesAdjacency &&
                layout.output_primitive <= PrimitiveType::Triangles,
            "the header has an invalid tessellation mode or primitive type");
    require(layout.input_vertex_words <= max_shader_outputs &&
                layout.output_vertex_words <= max_shader_outputs &&
                layout.patch_words <= PatchRecord::first_user_word + max_shader_outputs,
            "the size of a vertex or a patch is out of range");
    require(layout.invocation_count >= 1 && layout.invocation_count <= max_geometry_invocations &&
                layout.output_vertex_count <= max_geometry_vertices,
            "the number of invocations or output vertices is out of range");
    if (header.stage == Stage::TessControl)
        require(layout.output_vertex_count >= 1 && layout.output_vertex_count <= max_patch_vertices &&
                    layout.patch_words >= PatchRecord::first_user_word,
                "a patch needs tessellation levels and 1 to 32 vertices");
    require(header.stage != Stage::Compute || header.output_row_count == 0,
            "a compute shader has output rows");
    require(header.stage != Stage::Geometry || header.output_row_count >= 1,
            "a geometry shader needs an output row for its vertex count");
}

void check_feedback_layout(const ShaderHeader& header) {
    const FeedbackLayout& feedback = header.feedback;
    require(feedback.output_count <= max_feedback_outputs &&
                std::ranges::max(feedback.streams) < max_vertex_streams,
            "the number of transform feedback outputs or a vertex stream is out of range");
    for (const FeedbackLayout::Output& output : std::span(feedback.outputs).first(feedback.output_count))
        require(output.row < get_mapped_row_count(header) && output.buffer < max_feedback_buffers &&
                    output.offset + 4 <= feedback.strides[output.buffer],
                "a transform feedback output is out of range");
}

void check_workgroup(const ShaderHeader& header) {
    const auto [x, y, z] = header.workgroup_size;
    const std::uint64_t invocation_count = std::uint64_t{x} * y * z;
    require(invocation_count >= 1 && invocation_count <= max_workgroup_invocations,
            "the workgroup size is out of range");
    require(header.shared_memory_bytes <= (header.stage == Stage::Compute ? max_shared_memory_bytes : 0),
            "the shared memory size is out of range");
}

void check_sources(const Instruction& instruction) {
    const OpcodeInfo& opcode_info = get_opcode_info(instruction.opcode);
    for (int i = 0; i < 4; ++i) {
        const Source& source = instruction.source[i];
        require(source.kind <= Source::Kind::Constant &&
                    (source.kind == Source::Kind::Register) == (source.index != no_register),
                "a source operand has an invalid kind or register index");
        if (i == Instruction::condition_index && instruction.has_condition()) {
            require(source.kind == Source::Kind::Register && !source.absolute &&
                        source.swizzle == Swizzle::LowHigh,
                    "a condition must be a register, with no modifier other than inversion");
            continue;
        }
        require(source.kind == Source::Kind::Absent
                    ? i >= opcode_info.source_count || opcode_info.source_count == 4
                    : i < opcode_info.source_count,
                "an instruction has the wrong number of sources");
        require(source.kind < Source::Kind::Immediate || !uses_word_field(instruction.opcode),
                "a source must be a register, because the opcode uses the immediate field");
        require((!source.negate || opcode_info.source_type >= SourceType::Bits) &&
                    (!source.absolute || opcode_info.source_type >= SourceType::Int) &&
                    (source.swizzle == Swizzle::LowHigh || opcode_info.source_type == SourceType::Half),
                "a source has a modifier that its opcode does not support");
    }
    if (instruction.has_constant_source() || instruction.opcode == Opcode::LoadConstant)
        require(instruction.word % 4 == 0 && instruction.word < max_constant_bank_bytes,
                "a constant's address is unaligned or out of range");
}

void check_registers(const Instruction& instruction, std::ptrdiff_t pc, const ShaderHeader& header) {
    const int destination_count = get_opcode_info(instruction.opcode).destination_count;
    for (int i = 0; i < 4; ++i)
        require(instruction.destination[i] == no_register ? i >= destination_count || destination_count > 1
                                                          : i < destination_count,
                "an instruction has the wrong number of destinations");
    const auto check_register = [&](Register index) {
        if (index >= header.get_total_register_count())
            throw InputError(
                fmt::format("Invalid shader binary: instruction {}: register r{} exceeds the shader's "
                            "register count ({})",
                            pc, index, header.get_total_register_count()));
    };
    instruction.for_each_read_register(check_register);
    instruction.for_each_written_register(check_register);
}

void check_memory_access(const Instruction& instruction, const ShaderHeader& header) {
    const Opcode opcode = instruction.opcode;
    const MemorySpace space = get_memory_space(opcode);
    require(space != MemorySpace::Shared || header.stage == Stage::Compute,
            "only a compute shader has shared memory");
    require(space != MemorySpace::Image || instruction.texture.slot < max_textures,
            "an image slot is out of range");
    require(space < MemorySpace::Buffer || is_load(opcode) || header.writes_memory,
            "the code has a store or an atomic that the header does not declare");
    if (is_atomic(opcode)) {
        require(instruction.mode <= static_cast<int>(AtomicOperation::FloatAdd),
                "an atomic operation is unknown");
        require(std::ranges::count(std::span(instruction.destination).subspan(1), no_register) == 3,
                "an atomic has more than one destination");
        return;
    }
    const int size_bits = instruction.mode & ~AccessMode::coherent;
    require(size_bits == 0 || ((size_bits == AccessMode::byte || size_bits == AccessMode::half_word) &&
                               (space == MemorySpace::Shared || space == MemorySpace::Buffer) &&
                               instruction.get_word_mask() <= 1),
            "the access mode is invalid for the instruction");
}

void check_opcode_fields(const Instruction& instruction, const ShaderHeader& header) {
    const std::uint64_t word = instruction.word;
    const TextureOp& texture = instruction.texture;
    const MemorySpace space = get_memory_space(instruction.opcode);
    if (space == MemorySpace::Buffer || instruction.opcode == Opcode::BufferSize)
        require(instruction.bank < max_storage_buffers, "a storage buffer slot is out of range");
    else
        require(instruction.bank < max_constant_banks, "a constant bank is out of range");
    if (space != MemorySpace::None) check_memory_access(instruction, header);
    require(!instruction.saturate || get_opcode_info(instruction.opcode).can_saturate,
            "the saturate flag is invalid for the opcode");
    require(instruction.route == Route::Default || instruction.opcode <= Opcode::RoundEven,
            "the route is invalid for the opcode");
    switch (instruction.opcode) {
        case Opcode::LoadInput:
            for (int i = 0; i < 4; ++i)
                require(instruction.destination[i] == no_register || word + i < header.input_row_count,
                        "an input row is out of range");
            break;
        case Opcode::StoreOutput:
            for (int i = 0; i < 4; ++i)
                require(
                    instruction.source[i].kind == Source::Kind::Absent || word + i < header.output_row_count,
                    "an output row is out of range");
            break;
        case Opcode::Texture:
            require(texture.kind <= TextureOp::Kind::QueryLod && texture.slot < max_textures &&
                        are_valid_bools(texture.is_shadow) && texture.gather_component < 4,
                    "a texture operation has an invalid field");
            break;
        case Opcode::ReadSpecial:
            require(instruction.mode <= static_cast<int>(SpecialRegister::Helper),
                    "a special register is unknown");
            break;
        case Opcode::DoubleRound:
            require(instruction.mode <= static_cast<int>(Rounding::NearestEven),
                    "a rounding mode is unknown");
            break;
        case Opcode::MemoryFence:
            require(instruction.mode <= static_cast<int>(MemoryScope::Device), "a memory scope is unknown");
            break;
        case Opcode::Branch:
            require(word < header.instruction_count, "a branch target is out of range");
            break;
        case Opcode::Discard:
            require(header.stage == Stage::Pixel, "only a pixel shader can discard");
            require(header.has_discard,
                    "the code has a discard instruction that the header does not declare");
            break;
        case Opcode::Logic3: break;
        case Opcode::ShiftLeftAdd:
        case Opcode::ShiftRightAdd:
        case Opcode::FunnelShift:
        case Opcode::ExtractBits:
            require(instruction.mode >= 1 && instruction.mode < 32,
                    "a shift or a field width is out of range");
            break;
        default:
            require(instruction.mode < (is_comparison(instruction.opcode) ? 32 : 16),
                    "an instruction's mode field is out of range");
    }
}

}  // namespace

std::vector<std::uint8_t> Program::encode() const {
    // Implicit padding would copy uninitialized host bytes into GPU memory.
    static_assert(std::has_unique_object_representations_v<ShaderHeader>);
    ShaderHeader encoded_header = header;
    encoded_header.instruction_count = static_cast<std::uint32_t>(code.size());
    std::vector<std::uint8_t> binary(get_size_bytes());
    std::memcpy(binary.data(), &encoded_header, sizeof encoded_header);
    std::ranges::copy(std::as_bytes(std::span(code)),
                      reinterpret_cast<std::byte*>(binary.data()) + code_offset);
    return binary;
}

ShaderHeader decode_header(std::span<const std::uint8_t> bytes) {
    require(bytes.size() >= Program::code_offset, "the binary is shorter than a shader header");
    ShaderHeader header;
    std::memcpy(&header, bytes.data(), sizeof header);
    require(header.stage <= Stage::Compute && are_valid_bools(header.has_discard, header.forces_early_tests,
                                                              header.is_per_sample, header.writes_memory),
            "the header has an invalid stage or flag");
    require(header.instruction_count > 0 && header.instruction_count <= max_instructions,
            "the number of instructions is out of range");
    require(header.get_total_register_count() <= max_registers &&
                header.local_word_count <= max_local_words && header.input_row_count <= max_shader_inputs &&
                header.output_row_count <= max_shader_outputs,
            "the register count, local memory size or row count exceeds the per-thread limit");
    for (const ShaderInput& input : header.get_inputs()) check_input(input, header.stage);
    check_stage_layout(header);
    check_outputs(header);
    check_feedback_layout(header);
    check_workgroup(header);
    return header;
}

Program decode_program(std::span<const std::uint8_t> bytes) {
    Program program{decode_header(bytes), {}};
    require(bytes.size() >= Program::get_instruction_offset(program.header.instruction_count),
            "the code is truncated");
    program.code.resize(program.header.instruction_count);
    std::memcpy(program.code.data(), bytes.data() + Program::code_offset,
                std::span(program.code).size_bytes());
    for (const Instruction& instruction : program.code) {
        require(instruction.opcode <= Opcode::Exit, "an opcode is unknown");
        check_sources(instruction);
        check_registers(instruction, &instruction - program.code.data(), program.header);
        check_opcode_fields(instruction, program.header);
    }
    require(program.code.back().opcode == Opcode::Exit, "the code does not end in exit");
    return program;
}

}  // namespace trilife
