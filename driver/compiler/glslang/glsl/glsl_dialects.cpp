#include "driver/compiler/glslang/dialect.h"
#include "driver/compiler/glslang/glsl/argument_order.h"
#include "driver/compiler/glslang/glsl/locations.h"
#include "driver/compiler/glslang/glsl/scoping.h"

namespace trilife::compiler {
namespace {

bool has_include_directive(std::string_view text) {
    for (std::size_t index = text.find('#'); index != std::string_view::npos;
         index = text.find('#', index + 1))
        if (text.substr(std::min(text.find_first_not_of(" \t", index + 1), text.size()))
                .starts_with("include"))
            return true;
    return false;
}

class GlslDialect : public Dialect {
public:
    explicit GlslDialect(const ShaderSource& source) : source_(source) { reset_scanner_state(); }

    std::string get_preamble() const override {
        return has_include_directive(source_.text) ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
    }
    void process_linked_tree(glslang::TIntermediate& tree) override {
        assign_missing_locations(tree);
        order_call_arguments(tree);
    }

protected:
    const ShaderSource& source_;
};

/// Parses without a SPIR-V target, because a target would exclude old versions and loose uniforms.
class OpenGlDialect : public GlslDialect {
public:
    using GlslDialect::GlslDialect;

    EShMessages configure_shader(glslang::TShader& /*shader*/) override { return EShMsgDefault; }

    void process_linked_tree(glslang::TIntermediate& tree) override {
        if (tree.getOriginUpperLeft())
            throw InputError(source_.get_origin(0), "origin_upper_left is not supported");
        GlslDialect::process_linked_tree(tree);
        glslang::SpvVersion version;
        version.spv = glslang::EShTargetSpv_1_3;
        tree.setSpv(version);
    }
};

class WebGlDialect : public OpenGlDialect {
public:
    using OpenGlDialect::OpenGlDialect;

    /// Browsers accept these initialisers in WebGL 1.
    std::string get_preamble() const override {
        return OpenGlDialect::get_preamble() +
               "#extension GL_EXT_shader_non_constant_global_initializers : enable\n";
    }
    int get_default_version() const override { return 100; }
};

class VulkanDialect : public GlslDialect {
public:
    using GlslDialect::GlslDialect;

    EShMessages configure_shader(glslang::TShader& shader) override {
        shader.setEnvInputVulkanRulesRelaxed();
        return set_vulkan_target(shader, glslang::EShSourceGlsl);
    }
};

}  // namespace

std::unique_ptr<Dialect> create_opengl_dialect(const ShaderSource& source) {
    return std::make_unique<OpenGlDialect>(source);
}

std::unique_ptr<Dialect> create_webgl_dialect(const ShaderSource& source) {
    return std::make_unique<WebGlDialect>(source);
}

std::unique_ptr<Dialect> create_vulkan_dialect(const ShaderSource& source) {
    return std::make_unique<VulkanDialect>(source);
}

}  // namespace trilife::compiler
