#pragma once

#include "workload/import/model.h"

namespace trilife {

/// Imports a model in any format other than glTF 2 and OBJ. Throws InputError.
Model import_with_assimp(const std::filesystem::path& path, const ImportOptions& options);

}  // namespace trilife
