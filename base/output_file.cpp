#include "base/output_file.h"

#include <fmt/format.h>

#include <cstring>

namespace trilife {

OutputFile::OutputFile(const std::filesystem::path& path)
    : std::ofstream(path, std::ios::binary), path_(path) {
    check_status();
}

void OutputFile::check_status() {
    if (fail())
        throw std::runtime_error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

void OutputFile::finish() {
    close();
    check_status();
}

}  // namespace trilife
