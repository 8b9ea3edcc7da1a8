#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "workload/scene.h"

namespace trilife {

/// A 3D model in glTF's data model, independent of its file format. Matrices are column-major.
struct Model {
    using Matrix = std::array<double, 16>;

    struct TextureMap {
        Scene::Texture texture;  ///< `texture.image` is an index into `images`.
        int uv_set = 0;
        std::array<double, 6> uv_transform{1, 0, 0, 1, 0, 0};
    };

    struct Material {
        enum Slot : std::uint8_t { Base, Normal, MetalRough, Occlusion, Emissive, Opacity, SlotCount };
        enum class AlphaMode : std::uint8_t { Opaque, Mask, Blend };

        std::array<float, 4> base_color{1, 1, 1, 1};  ///< All material colors are linear.
        std::array<float, 3> emissive{};
        float metallic = 0, roughness = 0.6f, transmission = 0;
        float normal_scale = 1, occlusion_strength = 1, alpha_cutoff = 0.5f;
        AlphaMode alpha_mode = AlphaMode::Opaque;
        bool is_double_sided = true, is_unlit = false;
        bool has_height_map = false;       ///< The Normal slot holds heights instead of normals.
        bool is_opacity_in_alpha = false;  ///< The Opacity slot is read from alpha instead of red.
        std::array<std::optional<TextureMap>, SlotCount> maps;
    };

    struct Instance {
        int mesh = 0, material = 0;
        Matrix to_world{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        std::uint32_t gpu_instance_count =
            1;  ///< The element count of the mesh's `instance_transform`, if it has one.
    };

    /// A camera, which looks along its local -z axis.
    struct Camera {
        Matrix to_world{};
        double fov = 0;            ///< Vertical field of view in radians, or 0 for an orthographic camera.
        double half_height = 0;    ///< Half the view height of an orthographic camera.
        double aspect = 0;         ///< Aspect ratio, or 0 if unspecified.
        double near = 0, far = 0;  ///< `far` is 0 if there is no far plane.
    };

    /// Each mesh has `position` and, if the file defines them, `normal`, `tangent`, `color`, `uv`, `uv1` and
    /// so on. An image's first row is v = 0.
    std::vector<Mesh> meshes;
    std::vector<Material> materials;
    std::vector<Scene::Image> images;
    std::vector<Instance> instances;
    std::optional<Camera> camera;  ///< The first camera in the file.
    std::vector<std::string> warnings;

    static constexpr std::size_t max_instance_count = 250'000;
    static constexpr std::uintmax_t max_file_bytes = 1 << 30;
    /// A per-instance 4x4 matrix attribute. It is never a reflection, and applies before
    /// `Instance::to_world`.
    static constexpr std::string_view instance_transform_name = "instance_transform";

    /// Throws InputError with `origin` if `instances` has more than `max_instance_count` entries.
    void check_draw_count(const Origin& origin) const;
    static std::string get_uv_attribute_name(int set) { return set == 0 ? "uv" : "uv" + std::to_string(set); }
};

struct ImportOptions {
    enum class Content : std::uint8_t {
        Scene,       ///< Meshes, instances, materials and the camera.
        Parts,       ///< No materials. `meshes` has one entry for each part, in the file's order.
        MergedParts  ///< No materials. `meshes` has all parts in a single entry.
    };

    Content content = Content::Scene;
    bool allow_missing_textures = false;
};

/// Imports a model in the format that the extension of `path` indicates. Throws InputError.
Model import_model(const std::filesystem::path& path, const ImportOptions& options = {});

}  // namespace trilife
