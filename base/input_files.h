#pragma once

#include <filesystem>

namespace trilife {

// A sweep records which files a run reads, and repeats the run elsewhere on copies of them. Both features use
// environment variables, which the shader parser's process also inherits.

/// If TRILIFE_INPUT_LIST names a file, appends the absolute form of `path` to it, terminated by a zero byte.
void record_input_file(const std::filesystem::path& path);

/// Resolves `name`, which appears in a user's file in `directory`. An absolute `name` is resolved under
/// TRILIFE_INPUT_ROOT, if that is set.
std::filesystem::path resolve_input_path(const std::filesystem::path& directory,
                                         const std::filesystem::path& name);

}  // namespace trilife
