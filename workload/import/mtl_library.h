#pragma once

#include <map>
#include <set>

#include "workload/import/obj_statement_reader.h"
#include "workload/import/phong_material.h"
#include "workload/import/texture_loader.h"

namespace trilife {

/// The materials of an OBJ file's MTL files. All functions throw InputError, and add to `Model::warnings`.
class MtlLibrary {
public:
    MtlLibrary(const ImportOptions& options, Model& model)
        : model_(model), loader_(options, model), converter_(model) {}

    /// Reads the files that the `mtllib` statement of `reader` names.
    void read_files(const ObjStatementReader& reader);

    /// Returns the material of a `usemtl` statement at `origin`, and loads its images. An empty `name` gives
    /// the default material.
    Model::Material load_material(const std::string& name, const Origin& origin);

private:
    struct MapStatement {
        Origin origin;
        std::string file_name;
        Model::TextureMap map;
    };

    struct Definition {
        Model::Material material{.base_color = {0.6f, 0.6f, 0.6f, 1}};
        float shininess = 0;
        bool has_dissolve = false, has_emission = false;
        std::map<Model::Material::Slot, MapStatement> maps;
        std::vector<std::string> warnings;  ///< These are reported only if the material is used.
    };

    void read_file(const std::filesystem::path& path);
    static void read_property(const ObjStatementReader& reader, Definition& definition);
    static void read_map(const ObjStatementReader& reader, Model::Material::Slot slot,
                         Definition& definition);

    Model& model_;
    TextureLoader loader_;
    PhongMaterialConverter converter_;
    std::set<std::filesystem::path> read_paths_;
    std::map<std::string, Definition> definitions_;
};

}  // namespace trilife
