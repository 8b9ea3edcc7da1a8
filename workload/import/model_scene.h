#pragma once

#include <filesystem>

#include "workload/scene.h"

namespace trilife {

/// Returns a scene that draws the model at `path` on a solid background. Throws InputError.
Scene make_model_scene(const std::filesystem::path& path, const Scene::Options& options);

/// Appends the draws of the model at `path` to the current pass of `scene`, with the built-in material. It
/// uses the model's camera, or else one that fits the model in the view. Throws InputError.
void add_model(Scene& scene, const std::filesystem::path& path);

}  // namespace trilife
