#pragma once

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ShaderLang.h>

#include <memory>
#include <string>

#include "driver/compiler/compiler.h"

namespace trilife::compiler {

/// The language-specific steps of one glslang run. An object is created before parsing starts and destroyed
/// after SPIR-V generation. Its methods are called in the order of their declaration, and may throw
/// InputError.
class Dialect {
public:
    virtual ~Dialect() = default;

    /// Returns source text that is parsed before the user's macro definitions and the shader.
    virtual std::string get_preamble() const { return {}; }
    /// Returns the GLSL version of a shader without `#version`.
    virtual int get_default_version() const { return 110; }
    /// Sets the options of `shader`, and returns the rules for parsing and linking.
    virtual EShMessages configure_shader(glslang::TShader& shader) = 0;
    /// Called after successful linking, immediately before SPIR-V generation.
    virtual void process_linked_tree(glslang::TIntermediate& /*tree*/) {}
    /// Called with a copy of the module, which is validated instead of the original and then discarded.
    virtual void prepare_for_validation(std::vector<std::uint32_t>& /*words*/) {}
};

/// `source` must outlive the returned object.
std::unique_ptr<Dialect> create_opengl_dialect(const ShaderSource& source);
/// Creates a dialect that treats a shader without `#version` as GLSL ES 1.00.
std::unique_ptr<Dialect> create_webgl_dialect(const ShaderSource& source);
std::unique_ptr<Dialect> create_vulkan_dialect(const ShaderSource& source);
std::unique_ptr<Dialect> create_hlsl_dialect(const ShaderSource& source);

/// Selects Vulkan 1.1 and SPIR-V 1.3 as the target of `shader`, and returns the matching rules.
EShMessages set_vulkan_target(glslang::TShader& shader, glslang::EShSource language);

/// Returns the user's file and line for `location`, which is in `source` or in a file that it includes.
Origin get_origin(const ShaderSource& source, const glslang::TSourceLoc& location);

}  // namespace trilife::compiler
