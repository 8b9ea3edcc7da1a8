#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct aiScene;

namespace trilife {

/// Reads a model with Assimp, and triangulates its polygons. Appends to `warnings`. Throws InputError,
/// including for errors that Assimp would only log.
std::unique_ptr<aiScene> read_assimp_scene(const std::filesystem::path& path,
                                           std::vector<std::string>& warnings);

}  // namespace trilife
