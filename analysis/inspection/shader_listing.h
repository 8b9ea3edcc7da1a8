#pragma once

#include <functional>
#include <map>

#include "driver/core/pipeline.h"

namespace trilife {

class Gpu;

/// Collects the shaders that a GPU runs, under the numbers that the schedulers' `shader` signals show.
class ShaderListing {
public:
    /// `find_shader` returns the shader loaded at an address. The listing must outlive the simulation.
    ShaderListing(Gpu& gpu, std::function<ShaderRef(Address)> find_shader);
    ShaderListing(const ShaderListing&) = delete;
    ShaderListing& operator=(const ShaderListing&) = delete;

    /// Returns the disassembly of each shader, annotated with its source lines.
    std::string format_text() const;

private:
    std::function<ShaderRef(Address)> find_shader_;
    std::map<std::uint64_t, ShaderRef> shaders_by_program_id_;
};

}  // namespace trilife
