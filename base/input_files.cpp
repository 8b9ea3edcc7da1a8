#include "base/input_files.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>

namespace trilife {

void record_input_file(const std::filesystem::path& path) {
    const char* list_path = std::getenv("TRILIFE_INPUT_LIST");
    if (list_path &&
        !(std::ofstream(list_path, std::ios::app) << absolute(path).string() << '\0' << std::flush))
        throw std::runtime_error(std::string("cannot write ") + list_path);
}

std::filesystem::path resolve_input_path(const std::filesystem::path& directory,
                                         const std::filesystem::path& name) {
    const char* root = std::getenv("TRILIFE_INPUT_ROOT");
    return root && name.is_absolute() ? root / name.relative_path() : directory / name;
}

}  // namespace trilife
