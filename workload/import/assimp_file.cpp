#include "workload/import/assimp_file.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>

#include <set>
#include <sstream>

#include "base/input_files.h"
#include "base/text.h"
#include "workload/import/assimp_io_system.h"
#include "workload/import/model.h"
#include "workload/import/trial_read.h"

namespace trilife {
namespace {

/// Records each file that it opens as an input of the run.
class RecordingIoSystem : public RegularFileIoSystem {
public:
    Assimp::IOStream* Open(const char* name, const char* mode) override {
        Assimp::IOStream* stream = RegularFileIoSystem::Open(name, mode);
        if (stream) record_input_file(name);
        return stream;
    }
};

/// Collects Assimp's warnings and errors during its lifetime.
class AssimpLog {
public:
    AssimpLog() {
        Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
            ->attachStream(new Stream(lines), Assimp::Logger::Warn | Assimp::Logger::Err);
    }
    ~AssimpLog() { Assimp::DefaultLogger::kill(); }

    std::set<std::string> lines;

private:
    struct Stream : Assimp::LogStream {
        explicit Stream(std::set<std::string>& lines) : lines(lines) {}
        void write(const char* message) override {
            const std::string_view line =
                std::string_view(message).substr(0, std::string_view(message).find('\n'));
            lines.emplace(line.substr(std::min(line.size(), line.find(": ") + 2)));  // Skips "Warn, T0: ".
        }

        std::set<std::string>& lines;
    };
};

/// Throws InputError for a truncated ASCII PLY file, whose missing elements Assimp would fill in silently.
void check_ply_length(const std::filesystem::path& path) {
    std::istringstream lines(read_file(path, Model::max_file_bytes));
    std::int64_t missing_count = 0;
    std::string line, keyword, name;
    while (keyword != "end_header" && std::getline(lines, line)) {
        std::uint32_t count = 0;
        std::istringstream(line) >> keyword >> name >> count;
        if (keyword == "format" && name != "ascii") return;
        if (keyword == "element") missing_count += count;
    }
    while (std::getline(lines >> std::ws, line)) --missing_count;
    if (missing_count > 0)
        throw InputError({path.string()},
                         fmt::format("the model is truncated: it lacks {} of its elements", missing_count));
}

}  // namespace

std::unique_ptr<aiScene> read_assimp_scene(const std::filesystem::path& path,
                                           std::vector<std::string>& warnings) {
    const Origin origin{path.string()};
    AssimpLog log;
    Assimp::Importer importer;
    if (!importer.IsExtensionSupported(path.extension().string()))
        throw InputError(origin,
                         "the file extension is neither that of a scene file (.yaml) nor that of a 3D model "
                         "(.glb, .gltf, .obj, ...)");
    importer.SetIOHandler(new RecordingIoSystem);
    const bool is_gltf_1 = has_extension(path, ".gltf") || has_extension(path, ".glb"),
               is_ply = has_extension(path, ".ply");
    if (is_ply) check_ply_length(path);

    // A glTF file has indices, whose order affects the GPU's workload. For other formats, Assimp generates
    // indices only by joining identical vertices.
    unsigned post_process_flags = is_gltf_1 ? 0 : aiProcess_Triangulate | aiProcess_JoinIdenticalVertices;
    // The validator rejects point clouds and some cameras.
    if (!is_gltf_1 && !is_ply) post_process_flags |= aiProcess_ValidateDataStructure;
    // The buffers of a glTF file may be in other files, which the limits must allow for.
    constexpr std::uint64_t external_buffer_bytes = 4 << 20;
    run_trial_read("Assimp", {origin.file, std::to_string(post_process_flags)},
                   file_size(path) + (is_gltf_1 ? external_buffer_bytes : 0), origin);
    importer.ReadFile(origin.file, post_process_flags);
    const std::string error_message = importer.GetErrorString();  // The log may hold a more specific cause.
    std::unique_ptr<aiScene> scene(importer.GetOrphanedScene());
    for (const std::string& line : log.lines) {
        const auto line_contains = [&](std::string_view substring) {
            return line.find(substring) != std::string::npos;
        };
        if (line_contains("unexpected EOF") || line_contains("in the header is incorrect"))
            throw InputError(origin, "the model is truncated: " + line);
        if (line_contains("locate material") || line_contains("were dropped"))
            warnings.push_back(fmt::format("{}: {}", origin.file, line));
    }
    if (!scene) throw InputError(origin, error_message);
    return scene;
}

}  // namespace trilife
