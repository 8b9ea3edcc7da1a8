// Mutation fuzzing of every input parser. Each input must be accepted, or rejected with its file name. A
// crash or a timeout fails the test. TRILIFE_FUZZ=FIRST-LAST overrides the range of seeds.
#include <fmt/format.h>

#include "base/config/config_file.h"
#include "base/data_directory.h"
#include "base/text.h"
#include "driver/api/timed_backend.h"
#include "driver/compiler/frontend/to_spirv.h"
#include "driver/compiler/stage.h"
#include "model/common/hierarchy.h"
#include "model/hw/isa/program.h"
#include "tb/system/system.h"
#include "tb/trilife_dram/traffic/trace_reader.h"
#include "tests/fuzz/fuzz_fixture.h"
#include "workload/scene_player.h"

namespace trilife {
namespace {

const fs::path examples_directory = fs::path(__FILE__).parent_path() / "examples";

std::vector<Example> read_examples(std::initializer_list<fs::path> files_or_directories) {
    std::set<fs::path> files;
    for (const fs::path& path : files_or_directories) {
        if (is_directory(path))
            files.insert(fs::directory_iterator(path), {});
        else
            files.insert(path);
    }
    std::erase_if(files, [](const fs::path& file) { return is_directory(file); });
    std::vector<Example> corpus;
    corpus.reserve(files.size());
    for (const fs::path& file : files) corpus.push_back({file.filename(), read_file(file)});
    return corpus;
}

/// Simulates the first frame of a scene. `on_submit` is called between its submission and its execution.
void simulate_scene(const fs::path& file, const std::function<void()>& on_submit) {
    const Scene scene = load_scene(file);
    SystemConfig config;
    for (const char* setting : {"gpcs=1", "sms=2", "driver.pushbuffers=16"}) apply_setting(config, setting);
    System system(config);
    const LongWorkloadDetector detector("detector");
    ScenePlayer player(system.device, scene);
    player.submit_frame(0);
    on_submit();
    system.device.wait_idle();
}

void compile_file(const fs::path& file) {
    const ShaderSource source = ShaderSource::from_file(file);
    const Stage stage = detect_stage(source).value();
    const CompiledProgram program = compile_shader(source, stage, CompilerConfig());
    decode_program(program.shaders[stage].binary);
}

TEST_F(Fuzz, ParsesOrRejectsMutatedConfigs) {
    const fs::path configs = get_data_directory() / "configs";
    check_mutations(300, read_examples({configs / "chips", configs / "chips/hopper"}), &Mutator::mutate_text,
                    [](const fs::path& file) {
                        SystemConfig config;
                        load_config(config, file);
                        config.check_all();
                    });
}

TEST_F(Fuzz, ParsesOrRejectsMutatedTraces) {
    check_mutations(300, read_examples({examples_directory / "requests.trace"}), &Mutator::mutate_text,
                    [](const fs::path& file) {
                        for (TraceReader reader(file); reader.read_next_request();) {
                        }
                    });
}

TEST_F(Fuzz, LoadsOrRejectsMutatedModels) {
    check_mutations(100, read_examples({examples_directory / "model.gltf", examples_directory / "model.obj"}),
                    &Mutator::mutate_text, [](const fs::path& file) { load_scene(file); });
}

TEST_F(Fuzz, RunsOrRejectsMutatedScenes) {
    fs::copy(examples_directory / "model.obj", directory);
    check_mutations(40, read_examples({examples_directory / "scene.yaml"}), &Mutator::mutate_text,
                    [](const fs::path& file) { simulate_scene(file, [] {}); });
}

TEST_F(Fuzz, CompilesOrRejectsMutatedShaders) {
    const auto corpus =
        read_examples({examples_directory / "shader.hlsl", get_data_directory() / "configs/scenes/shaders"});
    check_mutations(100, corpus, &Mutator::mutate_text, compile_file);
}

TEST_F(Fuzz, CompilesOrRejectsMutatedSpirv) {
    const fs::path shaders = get_data_directory() / "configs/scenes/shaders";
    std::vector<Example> corpus;
    for (const fs::path& file :
         {examples_directory / "shader.hlsl", shaders / "land.vert", shaders / "land.frag"}) {
        // A subprocess translates `file` to SPIR-V, so that later subprocesses inherit no connection to
        // glslang.
        const std::string module = run_and_get_outcome([&] {
            const ShaderSource source = ShaderSource::from_file(file);
            std::vector<std::string> warnings;
            const auto words = compiler::to_spirv(source, detect_stage(source).value(), warnings);
            return std::string(reinterpret_cast<const char*>(words.data()), 4 * words.size());
        });
        corpus.push_back({file.filename().string() + ".spv", module});
    }
    check_mutations(900, corpus, &Mutator::mutate_words, compile_file);
}

/// Overwrites one to three bytes within the last `window_bytes` of allocated host memory, which hold the
/// pushbuffers.
void corrupt_pushbuffers(Mutator mutator) {
    constexpr Address window_bytes = 4096;
    TimedBackend& backend = *find_all<TimedBackend>().at(0);
    const Address end_address = backend.allocate_host_memory({0});
    for (std::size_t mutation_count = 1 + mutator.next_index(3); mutation_count > 0;) {
        auto byte = static_cast<unsigned char>(mutator.next_index(2) ? mutator.next_index(256)
                                                                     : mutator.next_index(4));
        tlm::tlm_generic_payload write;
        write.set_write();
        write.set_address(end_address - mutator.next_index(window_bytes));
        write.set_data_ptr(&byte);
        write.set_data_length(1);
        sc_core::sc_time delay;
        backend.memory.get_base_interface().b_transport(write, delay);
        mutation_count -= write.is_response_ok();
    }
}

TEST_F(Fuzz, RunsOrRejectsCorruptPushbuffers) {
    fs::copy(examples_directory / "model.obj", directory);
    const fs::path scene = write_file(
        "scene.yaml", replace_substring(read_file(examples_directory / "scene.yaml"), "- read_back", "#"));
    check_seeds(30, [&](unsigned seed) {
        return run_and_get_outcome([&]() -> std::string {
            try {
                simulate_scene(scene, [&] { corrupt_pushbuffers(Mutator(seed)); });
                return accepted;
            } catch (const SimulationError&) {
                return rejected;
            } catch (const std::exception& error) {
                return std::string("expected a SimulationError, got: ") + error.what();
            }
        });
    });
}

}  // namespace
}  // namespace trilife
