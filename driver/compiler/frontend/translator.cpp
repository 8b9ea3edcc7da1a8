#include "driver/compiler/frontend/translator.h"

#include <fmt/format.h>
#include <glslang/SPIRV/GLSL.std.450.h>

#include <algorithm>

#include "driver/compiler/compiler_config.h"
#include "driver/compiler/frontend/operation.h"

namespace trilife::compiler {
namespace {

constexpr std::int64_t min_step_budget = 8'000'000, step_budget_per_id = 64, steps_per_node = 8;

/// The budget stops exponential inlining, and grows with the module so that length alone never exhausts it.
std::int64_t compute_step_budget(const SpirvModule& module) {
    std::int64_t id_count = 0;
    for (Id id = 0; id < module.get_id_bound(); ++id)
        id_count += module.get_definition(id) != nullptr ? 1 : 0;
    return std::max(min_step_budget, step_budget_per_id * id_count);
}

}  // namespace

Translation translate_shader(const SpirvModule& module, Stage stage, Resources& resources,
                             const CompilerConfig& config, DiscardMode discard_mode) {
    for (std::set<Id> memory_variables;;) {
        const std::size_t previous_count = memory_variables.size();
        Translation translation =
            Translator(module, stage, resources, config, discard_mode, memory_variables).run();
        if (memory_variables.size() == previous_count) return translation;
    }
}

Translator::Translator(const SpirvModule& module, Stage stage, Resources& resources,
                       const CompilerConfig& config, DiscardMode discard_mode, std::set<Id>& memory_variables)
    : module_(module),
      stage_(stage),
      resources_(resources),
      config_(config),
      discard_mode_(discard_mode),
      entry_(module.get_entry_point(stage)),
      step_budget_(compute_step_budget(module)),
      variables_(builder_, resources, config, memory_variables),
      values_(module.get_id_bound()) {}

Translation Translator::run() {
    function_.stage = stage_;
    function_.has_integer_booleans = config_.integer_booleans;
    create_block();
    stage_io_.begin_shader();
    if (stage_ == Stage::Compute) {
        const auto [x, y, z] = entry_.workgroup_size;
        function_.has_full_warps = x * y * z % warp_size == 0;
        function_.workgroup_register_limit =
            config_.get_workgroup_register_limit(static_cast<int>(x * y * z + warp_size - 1) / warp_size);
    }
    for (const SpirvInstruction& global : module_.get_globals()) {
        consume_steps(0);
        if (global.op == spv::OpVariable)
            declare_global(global);
        else if (global.type != 0 && global.op != spv::OpExtInst &&
                 module_.get_type(global.type).unsupported_feature.empty())
            translate_instruction(global);
    }
    inline_call(entry_.function, {});
    result_.has_reachable_exit = is_reachable_;
    result_.has_early_tests = entry_.has_early_tests;
    stage_io_.end_shader();
    return std::move(result_);
}

void Translator::consume_steps(std::int64_t step_count) {
    step_count_ += step_count + std::exchange(variables_.processed_scalar_count, 0) / 2;
    if (step_count_ + steps_per_node * static_cast<std::int64_t>(function_.size()) > step_budget_ ||
        builder_.emitted_count > max_operations)
        module_.throw_error(builder_.line, fmt::format("the shader is too large once its calls are inlined; "
                                                       "the limit is {} operations, or {} translation steps",
                                                       max_operations, step_budget_));
}

void Translator::declare_global(const SpirvInstruction& variable) {
    const Id id = variable.result;
    const std::string& name = module_.get_decorations(id).name;
    switch (variable[0]) {
        case spv::StorageClassUniformConstant:
            if (name.starts_with("gl_") && name != DrawUniforms::depth_range && name != DrawUniforms::samples)
                unsupported_variables_[id] = "the built-in uniform " + name;
            // The initialiser also applies to the other shader, even if this one never reads the uniform.
            if (variable.size() > 1 && module_.get_value_type(variable[1]).unsupported_feature.empty())
                resolve_pointer(id);
            break;
        case spv::StorageClassStorageBuffer:
        case spv::StorageClassAtomicCounter:
        case spv::StorageClassWorkgroup:
        case spv::StorageClassUniform:
        case spv::StorageClassPushConstant: break;
        case spv::StorageClassPrivate: declare_variable(variable); break;
        case spv::StorageClassInput:
        case spv::StorageClassOutput: declare_port_variable(variable); break;
        default: unsupported_variables_[id] = fmt::format("storage class {}", variable[0]);
    }
}

bool Translator::is_relaxed(Id id, const Type& type) const {
    return config_.relaxed_as_half && module_.get_decorations(id).is_relaxed && type.scalar == Scalar::Float;
}

bool Translator::is_half_forced(Id id, const Type& type) const {
    return !config_.relaxed_cost_model && is_relaxed(id, type);
}

bool Translator::is_half_optional(Id id, const Type& type) const {
    return config_.relaxed_cost_model && is_relaxed(id, type);
}

void Translator::allocate_variable(Id id, const Type& type, bool allow_fp16) {
    relaxed_slots_.resize(variables_.slots.size());
    variables_.declare_variable(id, type, allow_fp16 && is_half_forced(id, type));
    relaxed_slots_.resize(variables_.slots.size(), is_half_optional(id, type));
}

void Translator::declare_variable(const SpirvInstruction& variable) {
    const Type& type = *module_.get_type(variable.type).element;
    if (!type.unsupported_feature.empty()) return;
    allocate_variable(variable.result, type, true);
    const Pointer& variable_pointer = pointers_[variable.result] = {variable.result, &type};
    if (variable.size() > 1) variables_.store(variable_pointer, get_value(variable[1]));
}

void Translator::declare_port_variable(const SpirvInstruction& variable) {
    const Id id = variable.result;
    const Type& type = *module_.get_type(variable.type).element;
    if (std::ranges::count(entry_.interface, id) == 0 || !type.unsupported_feature.empty()) {
        unsupported_variables_[id] = "a variable outside the entry point's interface";
        return;
    }
    const PortStorage storage = get_port_storage(module_, stage_, id);
    if (storage == PortStorage::Rows) allocate_variable(id, type, false);
    stage_io_.declare_variable(pointers_[id] = {id, &type}, storage);
    if (variable.size() > 1) store_pointer(pointers_[id], get_value(variable[1]));
}

const Composite& Translator::get_value(Id id) const {
    const Type& type = module_.get_value_type(id);
    if (!type.unsupported_feature.empty()) module_.throw_unsupported(builder_.line, type.unsupported_feature);
    return values_[id];
}

/// A uniform or a shared variable is allocated on its first use.
const Pointer& Translator::resolve_pointer(Id id) {
    if (const auto it = pointers_.find(id); it != pointers_.end()) return it->second;
    const SpirvInstruction& variable = *module_.get_definition(id);
    if (variable.op != spv::OpVariable) module_.throw_unsupported(builder_.line, "a variable pointer");
    if (variable[0] == spv::StorageClassWorkgroup && stage_ != Stage::Compute)
        module_.throw_unsupported(builder_.line, "a shared variable outside a compute shader");
    if (std::optional<Pointer> pointer = layout_.create_pointer(variable)) return pointers_[id] = *pointer;
    const Type& type = *module_.get_type(variable.type).element;
    const auto unsupported = unsupported_variables_.find(id);
    if (unsupported != unsupported_variables_.end() && type.unsupported_feature.empty())
        module_.throw_unsupported(builder_.line, unsupported->second);
    if (!type.unsupported_feature.empty()) module_.throw_unsupported(builder_.line, type.unsupported_feature);

    UniformLayout layout = resources_.allocate_uniform(module_, id, builder_.line);
    if (variable.size() > 1) {
        std::vector<std::uint32_t> words;
        for (const Value scalar : get_value(variable[1])) words.push_back(function_[scalar].word);
        resources_.set_initial_value(layout, words);
    }
    variables_.declare_uniform(id, std::move(layout));
    return pointers_[id] = {id, &type};
}

Composite Translator::load_pointer(const Pointer& source) {
    // `HelperInvocation` is read on every load, because it changes when the lane is demoted.
    if (module_.get_decorations(source.variable).built_in == spv::BuiltInHelperInvocation &&
        source.type->scalar_count == 1)
        return {builder_.emit_read_special(SpecialRegister::Helper)};
    if (stage_io_.is_in_stage_array(source.variable)) return stage_io_.load_from_stage_array(source);
    if (source.memory) return memory_.load(source);
    Composite values = variables_.load(source);
    if (source.type->strip_arrays().is_storage)
        memory_.qualify_images(values, module_.get_decorations(source.variable).qualifiers);
    return values;
}

void Translator::store_pointer(const Pointer& target, const Composite& values) {
    if (target.memory) return memory_.store(target, values);
    const std::uint32_t storage = (*module_.get_definition(target.variable))[0];
    if (storage == spv::StorageClassUniform || storage == spv::StorageClassUniformConstant ||
        storage == spv::StorageClassPushConstant)
        module_.throw_unsupported(builder_.line, "writing to a uniform");
    if (storage == spv::StorageClassInput && stage_io_.is_in_stage_array(target.variable))
        module_.throw_unsupported(builder_.line, "writing to an input");
    if (storage == spv::StorageClassOutput) return stage_io_.store_output(target, values);
    variables_.store(target, values);
}

void Translator::translate_instruction(const SpirvInstruction& instruction) {
    if (instruction.line != 0) builder_.line = instruction.line;
    consume_steps(1);
    builder_.is_precise = module_.get_decorations(instruction.result).is_precise;
    const auto resolve_access = [&](std::size_t pointer_index, std::size_t mask_index) {
        return MemoryOperations::apply_memory_operands(resolve_pointer(instruction[pointer_index]),
                                                       instruction.operands.subspan(mask_index));
    };
    switch (instruction.op) {
        case spv::OpNop: break;
        case spv::OpSpecConstantOp: {
            SpirvInstruction operation = instruction;
            operation.op = static_cast<spv::Op>(instruction[0]);
            translate_operation(operation, instruction.operands.subspan(1), 0);
            break;
        }
        case spv::OpVariable: declare_variable(instruction); break;
        case spv::OpAccessChain:
        case spv::OpInBoundsAccessChain: {
            Pointer member_pointer = resolve_pointer(instruction[0]);
            for (const Id index : instruction.operands.subspan(1))
                layout_.apply_index(member_pointer, get_value(index)[0]);
            pointers_[instruction.result] = std::move(member_pointer);
            break;
        }
        case spv::OpLoad: values_[instruction.result] = load_pointer(resolve_access(0, 1)); break;
        case spv::OpStore: store_pointer(resolve_access(0, 2), get_value(instruction[1])); break;
        case spv::OpCopyMemory: {
            const Composite values = load_pointer(resolve_access(1, 2));
            store_pointer(resolve_access(0, 2), values);
            break;
        }
        case spv::OpPhi: values_[instruction.result] = variables_.load(pointers_[instruction.result]); break;
        case spv::OpFunctionCall:
            values_[instruction.result] = inline_call(instruction[0], instruction.operands.subspan(1));
            break;
        case spv::OpDemoteToHelperInvocation:
            builder_.emit(Opcode::Discard, {builder_.make_bool(true)});
            break;
        case spv::OpEmitVertex:
        case spv::OpEndPrimitive: stage_io_.translate_emission(instruction.op, builder_.make_bits(0)); break;
        case spv::OpEmitStreamVertex:
        case spv::OpEndStreamPrimitive:
            stage_io_.translate_emission(instruction.op, get_value(instruction[0])[0]);
            break;
        case spv::OpExtInst: translate_extended(instruction); break;
        default:
            if (instruction.op == spv::OpCopyObject &&
                module_.get_type(instruction.type).kind == Type::Kind::Pointer)
                pointers_[instruction.result] = resolve_pointer(instruction[0]);
            else if (!try_translate_memory(instruction))
                translate_operation(instruction, instruction.operands, 0);
    }
}

Operation Translator::make_operation(const SpirvInstruction& instruction,
                                     std::span<const std::uint32_t> words, std::uint32_t extended_opcode) {
    static const Type void_type;
    const Type& type = instruction.type != 0 ? module_.get_type(instruction.type) : void_type;
    return {module_,
            values_,
            builder_,
            stage_,
            instruction.op,
            extended_opcode,
            words,
            type,
            is_half_forced(instruction.result, type),
            is_half_optional(instruction.result, type)};
}

bool Translator::try_translate_memory(const SpirvInstruction& instruction) {
    const Operation operation = make_operation(instruction, instruction.operands, 0);
    if (instruction.op == spv::OpImageTexelPointer) {
        const Pointer& image = resolve_pointer(instruction[0]);
        pointers_[instruction.result] =
            memory_.translate_texel_pointer(operation, image, load_pointer(image)[0]);
        return true;
    }
    if (instruction.op == spv::OpSampledImage && module_.is_vulkan) {
        values_[instruction.result] = {
            resources_.combine_texture_and_sampler(module_, builder_, operation[0][0], operation[1][0])};
        return true;
    }
    if (instruction.op == spv::OpImageRead &&
        operation.get_operand_type(0).dimension == spv::DimSubpassData) {
        values_[instruction.result] =
            translate_attachment_read(operation, stage_io_.load_attachment_coordinates());
        return true;
    }
    std::optional<Composite> result =
        is_atomic_instruction(instruction.op)
            ? memory_.translate_atomic(operation, resolve_pointer(instruction[0]))
        : instruction.op == spv::OpArrayLength
            ? memory_.translate_array_length(operation, resolve_pointer(instruction[0]))
            : memory_.translate(operation);
    if (!result) return false;
    operation.check_operands(std::ssize(*result) == operation.type.scalar_count);
    values_[instruction.result] = std::move(*result);
    return true;
}

void Translator::translate_operation(const SpirvInstruction& instruction,
                                     std::span<const std::uint32_t> words, std::uint32_t extended_opcode) {
    if (instruction.type != 0 && module_.get_type(instruction.type).kind != Type::Kind::Pointer) {
        const Operation operation = make_operation(instruction, words, extended_opcode);
        const Type& type = operation.type;
        if (!type.unsupported_feature.empty()) operation.throw_unsupported(type.unsupported_feature);
        // An empty struct has no value.
        if (type.scalar_count == 0 && type.kind != Type::Kind::Other) return;
        builder_.is_relaxed = operation.is_relaxed && instruction.op == spv::OpSelect;
        for (const auto translate_kind : {translate_composite, translate_float, translate_integer,
                                          translate_conversion, translate_texture, translate_subgroup}) {
            if (std::optional<Composite> result = translate_kind(operation)) {
                builder_.is_relaxed = false;
                result = split_pairs(builder_, *result);
                const bool has_two_results =
                    extended_opcode == GLSLstd450Modf || extended_opcode == GLSLstd450Frexp;
                operation.check_operands(has_two_results ? std::ssize(*result) > type.scalar_count
                                                         : std::ssize(*result) == type.scalar_count);
                consume_steps(type.scalar_count / 8);
                values_[instruction.result] = std::move(*result);
                return;
            }
        }
    }
    module_.throw_unsupported(builder_.line, extended_opcode != 0
                                                 ? fmt::format("function {} of GLSL.std.450", extended_opcode)
                                                 : format_opcode(instruction.op));
}

void Translator::translate_extended(const SpirvInstruction& instruction) {
    const std::string set_name = module_.get_import_name(instruction[0]);
    if (set_name.starts_with("NonSemantic.") || set_name.find("DebugInfo") != std::string::npos) return;
    if (set_name != "GLSL.std.450") module_.throw_unsupported(builder_.line, set_name);
    const std::uint32_t function = instruction[1];
    const auto words = instruction.operands.subspan(2);
    Composite& result = values_[instruction.result];
    if (function >= GLSLstd450InterpolateAtCentroid && function <= GLSLstd450InterpolateAtOffset) {
        result = translate_interpolation(function, words);
        return;
    }
    translate_operation(instruction, words, function);
    if (function != GLSLstd450Modf && function != GLSLstd450Frexp) return;
    const auto middle = result.begin() + module_.get_type(instruction.type).scalar_count;
    Composite second(middle, result.end());
    const Pointer& target = resolve_pointer(words[1]);
    // In HLSL, the exponent is a float.
    if (function == GLSLstd450Frexp)
        for (Value& exponent : second)
            exponent = target.type->is_floating_point()
                           ? convert_float(builder_, builder_.emit(Opcode::IntToFloat, {exponent}),
                                           Scalar::Float, target.type->scalar)
                           : resize_integer(builder_, exponent, 4, target.type->scalar_bytes, true);
    second = split_pairs(builder_, second);
    if (std::ssize(second) != target.type->scalar_count)
        module_.throw_error(builder_.line, "invalid operands for frexp or modf");
    store_pointer(target, second);
    result.erase(middle, result.end());
}

Composite Translator::load_sample_offset(Value sample) {
    const UniformInfo& table = resources_.get_or_create_sample_offsets(module_, builder_.line);
    const Value address = IntegerMath(builder_).multiply(sample, builder_.make_bits(table.element_stride));
    const Value constant_load = builder_.emit({.opcode = Opcode::LoadConstant,
                                               .word = static_cast<std::uint32_t>(table.offset),
                                               .operands = {address}});
    return {Function::get_channel(constant_load, 0), Function::get_channel(constant_load, 1)};
}

Composite Translator::translate_interpolation(std::uint32_t function, std::span<const std::uint32_t> words) {
    Composite offset;
    if (function == GLSLstd450InterpolateAtSample) offset = load_sample_offset(get_value(words[1])[0]);
    if (function == GLSLstd450InterpolateAtOffset) offset = get_value(words[1]);
    return stage_io_.interpolate(resolve_pointer(words[0]), offset);
}

}  // namespace trilife::compiler
