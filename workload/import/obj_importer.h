#pragma once

#include "workload/import/model.h"

namespace trilife {

/// Imports an OBJ file and its MTL files. A part is a run of elements with one object, group, material and
/// primitive type. Its vertices are in the order of the `v` statements. Throws InputError.
Model import_obj(const std::filesystem::path& path, const ImportOptions& options);

}  // namespace trilife
