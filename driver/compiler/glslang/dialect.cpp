#include "driver/compiler/glslang/dialect.h"

namespace trilife::compiler {

EShMessages set_vulkan_target(glslang::TShader& shader, glslang::EShSource language) {
    shader.setEnvInput(language, shader.getStage(), glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
    shader.setAutoMapBindings(true);
    shader.setAutoMapLocations(true);
    return static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
}

Origin get_origin(const ShaderSource& source, const glslang::TSourceLoc& location) {
    return location.name != nullptr && !location.name->empty() ? Origin{location.name->c_str(), location.line}
                                                               : source.get_origin(location.line);
}

}  // namespace trilife::compiler
