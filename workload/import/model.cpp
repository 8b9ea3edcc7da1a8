#include "workload/import/model.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "workload/import/assimp_importer.h"
#include "workload/import/gltf_importer.h"
#include "workload/import/mesh_parts.h"
#include "workload/import/obj_importer.h"

namespace trilife {
namespace {

Model import_by_extension(const std::filesystem::path& path, const ImportOptions& options) {
    if (has_extension(path, ".obj")) return import_obj(path, options);
    if (has_extension(path, ".gltf") || has_extension(path, ".glb"))
        if (GltfDocument document(path); !document.is_version_1()) return import_gltf(document, options);
    return import_with_assimp(path, options);
}

}  // namespace

void Model::check_draw_count(const Origin& origin) const {
    if (instances.size() > max_instance_count)
        throw InputError(origin, fmt::format("the model exceeds the limit of {} draws", max_instance_count));
}

Model import_model(const std::filesystem::path& path, const ImportOptions& options) {
    const Origin origin{path.string()};
    if (std::error_code error;
        !is_regular_file(path, error) || file_size(path) == 0 || file_size(path) > Model::max_file_bytes) {
        read_file(path, Model::max_file_bytes);  // This throws with the cause, unless the file is empty.
        throw InputError(origin, "the file is empty");
    }
    Model model = import_by_extension(path, options);
    if (options.content == ImportOptions::Content::MergedParts) merge_parts(model, origin);
    std::set<std::string> reported;
    std::erase_if(model.warnings,
                  [&](const std::string& warning) { return !reported.insert(warning).second; });
    return model;
}

}  // namespace trilife
