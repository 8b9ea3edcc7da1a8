#pragma once

#include <filesystem>

namespace trilife {

/// Returns the directory of the presets, scenes and wave layouts: `../share/trilife` relative to the
/// executable's directory if that exists, and otherwise the source tree or installation that the program was
/// built with.
std::filesystem::path get_data_directory();

}  // namespace trilife
