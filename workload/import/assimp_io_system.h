#pragma once

#include <assimp/DefaultIOSystem.h>

#include <filesystem>

namespace trilife {

/// Opens only regular files, because reading a pipe or a device could block forever.
class RegularFileIoSystem : public Assimp::DefaultIOSystem {
public:
    Assimp::IOStream* Open(const char* name, const char* mode) override {
        std::error_code error;
        return std::filesystem::is_regular_file(name, error) ? DefaultIOSystem::Open(name, mode) : nullptr;
    }
};

}  // namespace trilife
