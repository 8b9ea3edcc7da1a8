#pragma once

#include "workload/import/gltf_document.h"
#include "workload/import/model.h"

namespace trilife {

/// Imports the default scene of a glTF 2 file. Throws InputError.
Model import_gltf(GltfDocument& document, const ImportOptions& options);

}  // namespace trilife
