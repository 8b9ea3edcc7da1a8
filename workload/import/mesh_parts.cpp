#include "workload/import/mesh_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace trilife {

void convert_to_list(Mesh& mesh) {
    using enum Topology;
    if (mesh.topology == Triangles || mesh.topology == Lines || mesh.topology == Points) return;
    const std::vector<std::uint32_t> source = std::exchange(mesh.indices, {});
    const bool has_triangles = mesh.topology == TriangleStrip || mesh.topology == TriangleFan;
    for (std::size_t last = has_triangles ? 2 : 1; last < source.size(); ++last) {
        if (mesh.topology == TriangleStrip)
            mesh.indices.insert(mesh.indices.end(),
                                {source[last - 2 + last % 2], source[last - 1 - last % 2]});
        else if (mesh.topology == TriangleFan)
            mesh.indices.insert(mesh.indices.end(), {source.front(), source[last - 1]});
        else
            mesh.indices.push_back(source[last - 1]);
        mesh.indices.push_back(source[last]);
    }
    if (mesh.topology == LineLoop && source.size() > 1)
        mesh.indices.insert(mesh.indices.end(), {source.back(), source.front()});
    mesh.topology = has_triangles ? Triangles : Lines;
}

void merge_parts(Model& model, const Origin& origin) {
    const auto has_common_transform = [&](const Model::Instance& instance) {
        return instance.gpu_instance_count == 1 && instance.to_world == model.instances.front().to_world;
    };
    if (!model.instances.empty() && (model.instances.size() != model.meshes.size() ||
                                     !std::ranges::all_of(model.instances, has_common_transform)))
        model.warnings.push_back(origin.to_string() +
                                 ": a mesh has each of the file's parts once, without the transforms and "
                                 "instances of the file's nodes; the command 'model' applies those");
    if (model.meshes.size() < 2) return;
    std::ranges::for_each(model.meshes, convert_to_list);
    Mesh merged{.origin = origin, .topology = model.meshes.front().topology};
    std::size_t vertex_count = 0;
    for (const Mesh& part : model.meshes) {
        if (part.topology != merged.topology)
            throw InputError(origin,
                             fmt::format("the file's {} parts mix triangles, lines or points, which one "
                                         "draw cannot; select one with 'part', or use the command 'model'",
                                         model.meshes.size()));
        for (const Mesh::Attribute& attribute : part.attributes)
            if (!merged.find_attribute(attribute.name))
                merged.attributes.push_back({attribute.name, attribute.component_count});
        for (const std::uint32_t index : part.indices)
            merged.indices.push_back(static_cast<std::uint32_t>(vertex_count + index));
        vertex_count += part.get_vertex_count();
    }
    for (Mesh::Attribute& attribute : merged.attributes) {
        attribute.values.reserve(vertex_count * attribute.component_count);
        std::size_t missing_count = 0;
        for (const Mesh& part : model.meshes) {
            if (const Mesh::Attribute* source = part.find_attribute(attribute.name)) {
                attribute.values.insert(attribute.values.end(), source->values.begin(), source->values.end());
                continue;
            }
            ++missing_count;
            for (std::size_t i = 0; i < part.get_vertex_count() * attribute.component_count; ++i)
                attribute.values.push_back(i % attribute.component_count == 3 ? 1 : 0);
        }
        if (missing_count > 0)
            model.warnings.push_back(fmt::format(
                "{}: {} of the file's {} parts have no attribute '{}', so it is (0, 0, 0, 1) there",
                origin.to_string(), missing_count, model.meshes.size(), attribute.name));
    }
    model.meshes.clear();
    model.meshes.push_back(std::move(merged));
}

}  // namespace trilife
