#include "workload/import/obj_importer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "workload/import/mesh_parts.h"
#include "workload/import/mtl_library.h"
#include "workload/import/triangulation.h"

namespace trilife {
namespace {

class ObjImporter {
public:
    ObjImporter(const std::filesystem::path& path, const ImportOptions& options)
        : content_(options.content),
          origin_{path.string()},
          // A mesh uses no material, so a missing material file does not change its workload.
          library_({.allow_missing_textures = options.allow_missing_textures || !is_full_scene()}, model_) {}

    Model import() {
        for (ObjStatementReader reader(origin_.file); reader.try_read_statement();) read_statement(reader);
        for (std::size_t kind = 0; kind < arrays_.size(); ++kind)
            if (arrays_[kind].max_index > arrays_[kind].element_count)
                throw_index_error(arrays_[kind].max_index, kind, arrays_[kind].max_index_line);
        // A file without elements is a point cloud.
        if (groups_.empty()) {
            std::vector<Corner>& corners = get_current_group().corners[2];
            const std::uint32_t has_normals =
                arrays_[Normal].element_count == arrays_[Position].element_count;
            for (std::uint32_t i = 1; i <= arrays_[Position].element_count; ++i)
                corners.push_back({{i, 0, has_normals * i}, i - 1});
        }
        for (Group& group : groups_) add_parts(std::exchange(group, {}));
        return std::move(model_);
    }

private:
    enum ArrayKind : std::uint8_t { Position, Uv, Normal };
    static constexpr std::array<std::string_view, 3> array_keywords{"v", "vt", "vn"};

    struct VertexArray {
        std::vector<float> values;  ///< Three values per element.
        std::int64_t element_count = 0, max_index = 0;
        int max_index_line = 0;
        std::map<std::int64_t, InputError>
            errors;  ///< The key is the element index. An invalid number is an error only if it is used.
    };

    struct Corner {
        std::array<std::uint32_t, 3> indices;  ///< One-based indices per ArrayKind; 0 if absent.
        std::uint32_t sequence_number;
    };

    struct Group {
        std::string name, material_name;
        int material_line = 0;
        /// Corners of polygons, line segments and points, in that order.
        std::array<std::vector<Corner>, 3> corners;
        std::vector<std::uint32_t> polygon_sizes;
    };

    bool is_full_scene() const { return content_ == ImportOptions::Content::Scene; }

    void read_statement(const ObjStatementReader& reader) {
        const std::string& keyword = reader.get_keyword();
        const std::size_t kind = std::ranges::find(array_keywords, keyword) - array_keywords.begin();
        if (kind < array_keywords.size()) {
            read_vertex(reader, kind);
        } else if (keyword == "f" || keyword == "l" || keyword == "p") {
            read_element(reader);
        } else if (keyword == "o" || keyword == "g") {
            if (std::exchange(next_group_.name, reader.get_name()) != next_group_.name)
                has_group_changed_ = true;
        } else if (keyword == "usemtl") {
            if (std::exchange(next_group_.material_name, reader.get_name()) != next_group_.material_name)
                has_group_changed_ = true;
            next_group_.material_line = reader.get_origin().line;
        } else if (keyword == "mtllib") {
            library_.read_files(reader);
        } else if (keyword == "curv" || keyword == "surf" || keyword == "call") {
            reader.throw_error(
                fmt::format("the statement '{}' is not supported; export the model as polygons", keyword));
        } else if (keyword != "s" && keyword != "lod" && keyword != "parm") {
            // A misspelt element would silently lose geometry.
            if (keyword.find_first_of("flp") == 0)
                reader.throw_error(fmt::format("there is no statement '{:.60}'", keyword));
            if (ignored_keywords_.insert(keyword).second)
                model_.warnings.push_back(fmt::format("{}: the statement '{:.60}' is ignored",
                                                      reader.get_origin().to_string(), keyword));
        }
    }

    void read_vertex(const ObjStatementReader& reader, std::size_t kind) {
        VertexArray& array = arrays_[kind];
        const std::span<const std::string_view> arguments = reader.get_arguments();
        const std::size_t count = arguments.size();
        // A position may be followed by a weight, which only curves use, or by an RGB or RGBA colour.
        const bool has_color = kind == Position && (count == 6 || count == 7);
        if (count != 3 && !has_color && !(kind == Position && count == 4) &&
            !(kind == Uv && (count == 1 || count == 2)))
            reader.throw_error(fmt::format("'{}' cannot have {} numbers", array_keywords[kind], count));
        ++array.element_count;
        std::array<float, 7> numbers{};
        for (std::size_t i = 0; i < count; ++i) {
            if (const std::optional<float> number = parse_obj_float(arguments[i]))
                numbers[i] = *number;
            else
                array.errors.try_emplace(array.element_count, reader.get_origin(),
                                         fmt::format("'{:.60}' is not a number", arguments[i]));
        }
        if (kind == Uv) numbers[1] = 1 - numbers[1];  // OBJ has v = 0 at an image's last row.
        if (has_color) {
            colors_.resize(array.values.size(), 1);
            colors_.insert(colors_.end(), &numbers[3], &numbers[6]);
        }
        array.values.insert(array.values.end(), &numbers[0], &numbers[3]);
    }

    Group& get_current_group() {
        const bool starts_new_group =
            std::exchange(has_group_changed_, false) && content_ != ImportOptions::Content::MergedParts;
        if (groups_.empty() || starts_new_group) groups_.push_back(next_group_);
        return groups_.back();
    }

    void read_element(const ObjStatementReader& reader) {
        const std::size_t type = std::string_view("flp").find(reader.get_keyword());
        const std::span<const std::string_view> arguments = reader.get_arguments();
        if (arguments.size() < 3 - type)
            reader.throw_error(fmt::format("'{}' has too few vertices", reader.get_keyword()));
        Group& group = get_current_group();
        std::vector<Corner>& corners = group.corners[type];
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            // An inner vertex of a polyline ends one segment and starts the next.
            const int repeat_count = type == 1 && i > 0 && i + 1 < arguments.size() ? 2 : 1;
            for (int repeat = 0; repeat < repeat_count; ++repeat)
                corners.push_back(
                    {parse_indices(reader, arguments[i]), static_cast<std::uint32_t>(corners.size())});
        }
        if (type == 0) group.polygon_sizes.push_back(static_cast<std::uint32_t>(arguments.size()));
    }

    /// `token` is `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back from the latest element.
    std::array<std::uint32_t, 3> parse_indices(const ObjStatementReader& reader, std::string_view token) {
        std::array<std::uint32_t, 3> indices{};
        for (std::size_t kind = 0; !token.empty(); ++kind) {
            const std::string_view field = token.substr(0, token.find('/'));
            token.remove_prefix(std::min(token.size(), field.size() + 1));
            if (field.empty() && kind != Position) continue;
            const std::optional<std::int64_t> index = parse_obj_number<std::int64_t>(field);
            if (kind >= arrays_.size() || !index)
                reader.throw_error(fmt::format("'{:.60}' is not a vertex index", field));
            VertexArray& array = arrays_[kind];
            if (*index == 0 || *index < -array.element_count)
                throw_index_error(*index, kind, reader.get_origin().line);
            if (*index > array.max_index) {
                array.max_index = *index;
                array.max_index_line = reader.get_origin().line;
            }
            indices[kind] =
                static_cast<std::uint32_t>(*index < 0 ? array.element_count + 1 + *index : *index);
        }
        return indices;
    }

    [[noreturn]] void throw_index_error(std::int64_t index, std::size_t kind, int line) const {
        throw InputError({origin_.file, line},
                         fmt::format("index {} is outside the {} '{}' lines, which count from 1", index,
                                     arrays_[kind].element_count, array_keywords[kind]));
    }

    void add_parts(Group group) {
        for (std::size_t type = 0; type < group.corners.size(); ++type) {
            if (group.corners[type].empty()) continue;
            Mesh mesh = build_mesh(std::move(group.corners[type]));
            mesh.name = group.name;
            mesh.topology = std::array{Topology::Triangles, Topology::Lines, Topology::Points}[type];
            if (mesh.topology == Topology::Triangles &&
                mesh.indices.size() > 3 * group.polygon_sizes.size()) {
                const std::vector<std::uint32_t> polygons = std::exchange(mesh.indices, {});
                mesh.indices.reserve(3 * (polygons.size() - 2 * group.polygon_sizes.size()));
                std::size_t first = 0;
                for (const std::uint32_t size : group.polygon_sizes)
                    triangulate_polygon(std::span(polygons).subspan(std::exchange(first, first + size), size),
                                        mesh.attributes.front().values, mesh.indices, origin_);
            }
            const auto [material, is_new] =
                material_indices_.try_emplace(group.material_name, static_cast<int>(model_.materials.size()));
            if (is_new && is_full_scene())
                model_.materials.push_back(
                    library_.load_material(group.material_name, {origin_.file, group.material_line}));
            model_.instances.push_back({static_cast<int>(model_.meshes.size()), material->second});
            model_.check_draw_count(origin_);
            model_.meshes.push_back(std::move(mesh));
        }
    }

    /// Creates one vertex per distinct triple of indices, and one index per corner.
    Mesh build_mesh(std::vector<Corner> corners) {
        std::ranges::sort(corners, {}, &Corner::indices);
        Mesh mesh{.origin = origin_};
        mesh.indices.resize(corners.size());
        std::size_t vertex_count = 0;
        for (const Corner corner : corners) {
            if (vertex_count == 0 || corners[vertex_count - 1].indices != corner.indices)
                corners[vertex_count++] = corner;
            mesh.indices[corner.sequence_number] = static_cast<std::uint32_t>(vertex_count - 1);
        }
        corners.resize(vertex_count);
        mesh.index_bytes = get_min_index_bytes(vertex_count);

        const auto add_attribute = [&](const char* name, ArrayKind kind, int component_count) {
            const VertexArray& array = arrays_[kind];
            std::vector<float>& values =
                mesh.attributes.emplace_back(Mesh::Attribute{name, component_count}).values;
            values.resize(vertex_count * component_count);
            for (std::size_t vertex = 0; vertex < vertex_count; ++vertex) {
                const std::int64_t index = corners[vertex].indices[kind];
                if (const auto error = array.errors.find(index); error != array.errors.end())
                    throw InputError(error->second);
                if (index > 0)
                    std::copy_n(&array.values[3 * (index - 1)], component_count,
                                &values[vertex * component_count]);
            }
        };
        const auto count_vertices_with = [&](ArrayKind kind) -> std::size_t {
            return std::ranges::count_if(corners,
                                         [&](const Corner& corner) { return corner.indices[kind] != 0; });
        };
        add_attribute("position", Position, 3);
        if (const std::size_t normal_count = count_vertices_with(Normal); normal_count == vertex_count)
            add_attribute("normal", Normal, 3);
        else if (normal_count > 0)
            model_.warnings.push_back(origin_.to_string() +
                                      ": a part has normals on only some vertices, so they are ignored");
        if (count_vertices_with(Uv) > 0) add_attribute("uv", Uv, 2);
        if (!colors_.empty()) {
            colors_.resize(arrays_[Position].values.size(), 1);
            std::vector<float>& rgba = mesh.attributes.emplace_back(Mesh::Attribute{"color", 4}).values;
            rgba.resize(4 * vertex_count, 1);
            for (std::size_t vertex = 0; vertex < vertex_count; ++vertex)
                std::copy_n(&colors_[std::size_t{3} * (corners[vertex].indices[Position] - 1)], 3,
                            &rgba[4 * vertex]);
        }
        return mesh;
    }

    const ImportOptions::Content content_;
    const Origin origin_;
    Model model_;
    MtlLibrary library_;
    std::array<VertexArray, 3> arrays_;
    std::vector<float> colors_;  ///< Three values per position; empty if no position has a color.
    std::vector<Group> groups_;
    Group next_group_;  ///< Holds the current group and material names, and no elements.
    bool has_group_changed_ = false;
    std::map<std::string, int> material_indices_;
    std::set<std::string> ignored_keywords_;
};

}  // namespace

Model import_obj(const std::filesystem::path& path, const ImportOptions& options) {
    return ObjImporter(path, options).import();
}

}  // namespace trilife
