#include "driver/compiler/compiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <stdexcept>

#include "base/text.h"
#include "driver/compiler/backend/backend.h"
#include "driver/compiler/compiler_config.h"
#include "driver/compiler/frontend/glslang_protocol.h"
#include "driver/compiler/frontend/to_spirv.h"
#include "driver/compiler/linker/linker.h"
#include "driver/compiler/passes/passes.h"

namespace trilife {
namespace {

using namespace compiler;

void optimise_function(Function& function, const CompilerConfig& config) {
    simplify_function(function);
    fuse_instructions(function);
    simplify_function(function);
    analyze_divergence(function);
    if (flatten_branches(function, config)) {
        simplify_function(function);
        fuse_instructions(function);
        simplify_function(function);
        analyze_divergence(function);
    }
}

std::vector<Remark> remove_duplicates(std::vector<Remark> remarks) {
    std::ranges::sort(remarks);
    remarks.erase(std::unique(remarks.begin(), remarks.end()), remarks.end());
    return remarks;
}

/// Returns the source line of the first access to the array or spill slot with the highest local memory
/// address.
int find_local_memory_overflow_line(const Function& function) {
    const Node* highest_access = nullptr;
    for (const Block& block : function.blocks)
        for (const Value value : block.code)
            if (const Node& node = function[value];
                (node.has_opcode(Opcode::LoadLocal) || node.has_opcode(Opcode::StoreLocal)) &&
                (highest_access == nullptr || node.word > highest_access->word))
                highest_access = &node;
    return highest_access != nullptr ? highest_access->line : 0;
}

void check_stages(const ProgramSource& source) {
    for (const Stage stage : all_stages) {
        if (!source[stage] || stage == Stage::Compute) continue;
        const Origin origin = source[stage]->get_origin(0);
        if (source[Stage::Compute])
            throw InputError(origin, fmt::format("a program with a compute shader cannot have a {} shader",
                                                 get_stage_name(stage)));
        if (!source[Stage::Vertex]) throw InputError(origin, "the program has no vertex shader");
        if (stage == Stage::TessControl && !source[Stage::TessEvaluation])
            throw InputError(origin, "a tess_control shader needs a tess_evaluation shader");
        if (stage == Stage::TessEvaluation && !source[Stage::TessControl])
            throw InputError(origin, "a tess_evaluation shader needs a tess_control shader");
    }
    if (!source[Stage::Vertex] && !source[Stage::Compute]) throw InputError("the program has no shaders");
}

/// Returns a pixel shader that does nothing. It is SPIR-V, which is faster to compile than GLSL.
ShaderSource make_empty_pixel_shader() {
    enum : std::uint32_t { void_type = 1, function_type, function, label, id_bound };
    std::vector<std::uint32_t> words{spv::MagicNumber, 0x10000, 0, id_bound, 0};
    const auto append = [&](spv::Op op, std::initializer_list<std::uint32_t> operands) {
        words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
        words.insert(words.end(), operands);
    };
    append(spv::OpCapability, {spv::CapabilityShader});
    append(spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    append(spv::OpEntryPoint, {spv::ExecutionModelFragment, function, 0});
    append(spv::OpExecutionMode, {function, spv::ExecutionModeOriginUpperLeft});
    append(spv::OpTypeVoid, {void_type});
    append(spv::OpTypeFunction, {function_type, void_type});
    append(spv::OpFunction, {void_type, function, 0, function_type});
    append(spv::OpLabel, {label});
    append(spv::OpReturn, {});
    append(spv::OpFunctionEnd, {});
    return {ShaderLanguage::Spirv, words_to_bytes(words), {"(empty pixel shader)"}};
}

/// Compiles the stages of one program from source to binary.
class ProgramCompiler {
public:
    ProgramCompiler(const ProgramSource& source, const CompilerConfig& config, const LinkOptions& options)
        : config_(config), options_(options) {
        for (const Stage stage : all_stages)
            if (source[stage])
                modules_[stage].emplace(to_spirv(*source[stage], stage, program_.warnings), *source[stage],
                                        options.is_vulkan);
    }

    CompiledProgram run() {
        for (const Stage stage : all_stages)
            if (modules_[stage]) program_.shaders[stage].header.stage = stage;
        link_execution_modes(modules_, modules_[Stage::Vertex].has_value(), program_);
        std::list<LinkedShader> shaders;
        for (auto stage = all_stages.rbegin(); stage != all_stages.rend(); ++stage) {
            if (!modules_[*stage]) continue;
            LinkedShader* consumer = shaders.empty() ? nullptr : &shaders.front();
            shaders.push_front({*modules_[*stage], program_.shaders[*stage].header});
            link_shader(shaders.front(), consumer);
        }
        for (const ShaderHeader* producer = nullptr; LinkedShader & shader : shaders) {
            resolve_varyings(shader, std::exchange(producer, &shader.header));
            generate_code(shader.translation.function, shader.module, program_.shaders[shader.header.stage]);
        }
        return std::move(program_);
    }

private:
    void link_shader(LinkedShader& shader, LinkedShader* consumer) {
        const Stage stage = shader.header.stage;
        const auto translate = [&](DiscardMode discard_mode) {
            shader.translation = translate_shader(shader.module, stage, resources_, config_, discard_mode);
            if (stage == Stage::Pixel) link_pixel_outputs(shader);
            if (stage < Stage::Pixel) link_vertex_outputs(shader, consumer, options_);
            optimise_function(shader.translation.function, config_);
        };
        translate(stage == Stage::Pixel ? DiscardMode::BecomeHelpers : DiscardMode::Terminate);
        // A discarded lane that continues as a helper might never exit a loop that the discard guarded.
        if (shader.translation.demotes_discarded_lanes &&
            has_divergent_loop_after_discard(shader.translation.function)) {
            shader.header = {.stage = stage};
            translate(DiscardMode::Terminate);
        }
        program_.attributes = link_inputs(shader, config_);
    }

    void generate_code(Function& function, const SpirvModule& module, CompiledShader& shader) try {
        resources_.assign_slots(function, module, shader.header);
        report_divergent_derivatives(function);
        shader.spilled_value_count = lower_function(function, config_, program_.banks[0]);
        if (function.local_word_count > max_local_words)
            module.throw_error(
                find_local_memory_overflow_line(function),
                fmt::format("the shader's arrays and spills need {} words per thread; the limit is {}",
                            function.local_word_count, max_local_words));

        Assembly assembly =
            assemble_function(function, allocate_registers(function, config_), shader.header, config_);
        if (assembly.program.code.size() > max_instructions)
            module.throw_error(assembly.lines[max_instructions],
                               fmt::format("the shader has {} instructions; the limit is {}",
                                           assembly.program.code.size(), max_instructions));
        shader.header = assembly.program.header;
        shader.binary = assembly.program.encode();
        shader.source_lines = std::move(assembly.lines);
        shader.source = module.source;
        shader.decisions = remove_duplicates(std::move(function.decisions));
        for (const Remark& warning : remove_duplicates(std::move(function.warnings)))
            program_.warnings.push_back(module.get_origin(warning.line).to_string() + ": " + warning.text);
    } catch (const std::length_error& error) {
        module.throw_error(0, error.what());
    }

    const CompilerConfig& config_;
    const LinkOptions& options_;
    CompiledProgram program_;
    Resources resources_{program_};
    StageArray<std::optional<SpirvModule>> modules_;
};

}  // namespace

ShaderSource ShaderSource::from_file(const std::filesystem::path& path) {
    const auto has_file_extension = [&](std::string_view extension) {
        return has_extension(path, extension);
    };
    const ShaderLanguage language = has_file_extension(".spv") ? ShaderLanguage::Spirv
                                    : has_file_extension(".hlsl") || has_file_extension(".fx")
                                        ? ShaderLanguage::Hlsl
                                        : ShaderLanguage::Glsl;
    return {language, read_file(path, max_bytes), {path.string(), language == ShaderLanguage::Spirv ? 0 : 1}};
}

CompiledProgram compile_program(const ProgramSource& source, const CompilerConfig& config,
                                const LinkOptions& options) {
    check_stages(source);
    ProgramSource complete_source = source;
    if (source[Stage::Vertex] && !source[Stage::Pixel])
        complete_source[Stage::Pixel] = make_empty_pixel_shader();
    return ProgramCompiler(complete_source, config, options).run();
}

CompiledProgram compile_program(const ShaderSource& vertex, const ShaderSource& pixel,
                                const CompilerConfig& config) {
    return compile_program(ProgramSource{{vertex, {}, {}, {}, pixel}}, config);
}

CompiledProgram compile_shader(const ShaderSource& source, Stage stage, const CompilerConfig& config) {
    ProgramSource program;
    program[stage] = source;
    return ProgramCompiler(program, config, {}).run();
}

}  // namespace trilife
