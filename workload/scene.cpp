#include "workload/scene.h"

#include "base/data_directory.h"
#include "base/text.h"
#include "workload/import/model_scene.h"
#include "workload/scene_file/options.h"
#include "workload/scene_file/readers.h"

namespace trilife {

void Scene::set_target(int width, int height, int samples, const Origin& origin, Format color, Format depth) {
    const auto add_image = [&](const char* name, Format format) {
        images.push_back(
            {origin,
             {{.name = name, .format = format, .width = width, .height = height, .samples = samples}}});
        return Attachment{static_cast<int>(images.size()) - 1};
    };
    target = {{add_image("target", color)}};
    if (depth != Format::None) target.depth = add_image("target_depth", depth);
}

std::optional<std::filesystem::path> find_scene_file(const std::filesystem::path& path) {
    if (is_yaml(path)) return path;
    if (std::error_code ignored; !exists(path, ignored))
        for (const auto& entry : std::filesystem::directory_iterator(get_data_directory() / "configs/scenes"))
            if (is_same_name(entry.path().filename().string(), path.string() + ".yaml")) return entry.path();
    return std::nullopt;
}

Scene load_scene(const std::filesystem::path& path, const std::vector<std::string>& settings) {
    if (const auto file = find_scene_file(path)) return read_scene_file(*file, settings);
    Scene::Options options;
    if (const std::vector<std::string> other_settings = apply_option_settings(settings, options);
        !other_settings.empty())
        throw InputError(
            {"--set " + other_settings.front()},
            "a 3D model has no such setting; load the model from a scene file with the 'model' command");
    return make_model_scene(path, options);
}

Scene load_default_scene(const std::vector<std::string>& settings) {
    return read_scene_file(get_data_directory() / "configs/scenes/still-life.yaml", settings);
}

}  // namespace trilife
