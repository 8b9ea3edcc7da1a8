#include "tb/trilife/compile_command.h"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "analysis/config/system_config.h"
#include "driver/compiler/frontend/to_spirv.h"
#include "driver/compiler/listing.h"
#include "driver/compiler/stage.h"
#include "tb/common/command_line.h"
#include "workload/scene.h"

namespace trilife {
namespace {

constexpr const char* stage_choices = "vertex, tess_control, tess_evaluation, geometry, pixel or compute";

/// Returns the lines that describe a compute shader's workgroups. Throws InputError if one does not fit an
/// SM.
std::string format_workgroup_occupancy(const SmConfig& sm, const CompiledShader& shader) try {
    const ShaderHeader& header = shader.header;
    const int workgroup_count = sm.compute_workgroup_limit(header), size = header.get_workgroup_warp_count();
    const int next_warp_count = (workgroup_count + 1) * size;
    const char* const limit = next_warp_count > sm.warps ? ""
                              : next_warp_count > sm.compute_occupancy(header.register_count)
                                  ? ", limited by registers"
                              : workgroup_count == sm.workgroups ? ", limited by workgroup slots"
                                                                 : ", limited by shared memory";
    return fmt::format(
        "workgroup     {} invocations, {} bytes of shared memory\n"
        "occupancy     {} of {} warps per SM, in {} workgroups{}\n",
        fmt::join(header.workgroup_size, " x "), header.shared_memory_bytes, workgroup_count * size,
        sm.warps(), workgroup_count, limit);
} catch (const InputError& error) {
    throw InputError(shader.source.get_origin(0), error.what());
}

std::string format_occupancy(const SmConfig& sm, const CompiledShader& shader) {
    if (shader.header.stage == Stage::Compute) return format_workgroup_occupancy(sm, shader);
    const int slot_count = std::min(sm.warps(), std::max(sm.graphics_warps(), sm.schedulers()));
    const int warp_count = std::min(sm.compute_occupancy(shader.header.register_count), slot_count);
    return fmt::format("occupancy     {} of {} warps per SM{}\n", warp_count, slot_count,
                       warp_count < slot_count ? ", limited by registers" : "");
}

void print_program(const CompiledProgram& program, const SmConfig& sm) {
    for (const CompiledShader& shader : program.shaders) {
        if (shader.binary.empty()) continue;
        const std::string decisions = format_decisions(shader);
        fmt::print("{}: {} shader\n\n{}\n{}{}{}{}\n", shader.source.get_origin(0).to_string(),
                   get_stage_name(shader.header.stage), format_disassembly(shader), decisions,
                   decisions.empty() ? "" : "\n", format_costs(shader), format_occupancy(sm, shader));
    }
    std::fflush(stdout);
    for (const std::string& warning : program.warnings) fmt::print(stderr, "trilife: warning: {}\n", warning);
}

/// The -D, -U and -I options.
struct PreprocessorOptions {
    std::vector<std::string> definitions, undefinitions, include_directories;

    /// A definition overrides earlier ones, including a scene's. -U takes effect after all definitions.
    void apply_to(ShaderSource& source) const {
        if (source.language == ShaderLanguage::Spirv && !(definitions.empty() && undefinitions.empty()))
            throw InputError(source.get_origin(0),
                             "-D and -U do not apply to SPIR-V, which is already compiled");
        for (const std::string& definition : definitions) {
            const std::size_t equals_position = definition.find('=');
            const std::string macro_signature = definition.substr(0, equals_position);
            source.defines += fmt::format(
                "#undef {}\n#define {} {}\n", get_macro_name("-D", definition), macro_signature,
                equals_position == std::string::npos ? "1" : definition.substr(equals_position + 1));
        }
        for (const std::string& name : undefinitions)
            source.defines += fmt::format("#undef {}\n", get_macro_name("-U", name));
        source.include_directories.insert(source.include_directories.end(), include_directories.begin(),
                                          include_directories.end());
    }

    /// Returns the identifier at the start of `argument`. Throws InputError if `argument` is malformed.
    static std::string get_macro_name(std::string_view option, const std::string& argument) {
        std::string name = argument.substr(0, argument.find_first_of("=("));
        if (name.empty() || boost::is_digit()(name.front()) ||
            !boost::all(name, boost::is_alnum() || boost::is_any_of("_")) ||
            argument.find_first_of("\r\n") != std::string::npos || argument.ends_with('\\'))
            throw InputError({fmt::format("{} {}", option, argument)},
                             "expected NAME or NAME=VALUE on one line, where NAME is an identifier");
        return name;
    }
};

}  // namespace

int execute_compile_command(int argc, char** argv) {
    namespace po = boost::program_options;
    CommandLine command_line(
        "Usage: trilife compile SHADER|SCENE [OPTION]...\n\n"
        "Prints a shader's assembly beside its source, with its registers, spills and occupancy, and the\n"
        "reason for each flatten-or-branch choice. SHADER is GLSL, HLSL (.hlsl, .fx) or SPIR-V (.spv).\n"
        "A scene file's programs are linked as in a run. The default preset is gtx980.");
    std::string stage, entry;
    command_line.options.add_options()(
        "stage", po::value(&stage)->value_name("STAGE"),
        fmt::format("The shader stage, if neither the file name nor the source determines it: {}",
                    stage_choices)
            .c_str());
    command_line.options.add_options()("entry", po::value(&entry)->value_name("NAME"),
                                       "The entry point of HLSL or SPIR-V (default: main)");
    PreprocessorOptions preprocessor;
    auto add_option = command_line.options.add_options();
    add_option("define-macro,define,D", po::value(&preprocessor.definitions)->value_name("NAME[=VALUE]"),
               "Define a macro (default value: 1)");
    add_option("undef-macro,U", po::value(&preprocessor.undefinitions)->value_name("NAME"),
               "Undefine a macro");
    add_option("include-directory,I", po::value(&preprocessor.include_directories)->value_name("DIR"),
               "Search DIR for included files");
    if (!command_line.parse(argc, argv)) return 0;
    if (command_line.input.empty()) throw InputError("missing shader or scene file; see --help");
    compiler::start_parser();
    SystemConfig config;
    const std::vector<std::string> scene_settings = command_line.extract_scene_settings();
    command_line.apply_to_config(config, default_preset_name);

    if (find_scene_file(command_line.input)) {
        if (!stage.empty() || !entry.empty())
            throw InputError("--stage and --entry are for a shader, not a scene");
        Scene scene = load_scene(command_line.input, scene_settings);
        if (scene.programs.empty()) throw InputError({command_line.input}, "the scene has no programs");
        for (Scene::Program& program : scene.programs) {
            for (std::optional<ShaderSource>& source : program.stages)
                if (source) preprocessor.apply_to(*source);
            print_program(compile_program(program.stages, config.compiler, program.link_options), config.sm);
        }
        return 0;
    }
    if (!scene_settings.empty())
        throw InputError({"--set " + scene_settings.front()}, "the input is not a scene");
    ShaderSource source = ShaderSource::from_file(command_line.input);
    if (!entry.empty()) source.entry = entry;
    preprocessor.apply_to(source);
    const std::optional<Stage> resolved_stage = stage.empty() ? detect_stage(source) : parse_stage(stage);
    if (!resolved_stage && !stage.empty())
        throw InputError({"--stage"}, fmt::format("'{}' is not {}", stage, stage_choices));
    if (!resolved_stage)
        throw InputError(
            {command_line.input},
            fmt::format("cannot determine the shader stage; give --stage with {}", stage_choices));
    print_program(compile_shader(source, *resolved_stage, config.compiler), config.sm);
    return 0;
}

}  // namespace trilife
