#include "base/data_directory.h"

namespace trilife {

extern const char* const default_data_directory;

std::filesystem::path get_data_directory() {
    static const std::filesystem::path directory = [] {
        const std::filesystem::path installed_directory =
            std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/trilife";
        return exists(installed_directory) ? installed_directory
                                           : std::filesystem::path(default_data_directory);
    }();
    return directory;
}

}  // namespace trilife
