#include "driver/compiler/declared_names.h"

#include "driver/compiler/frontend/spirv_module.h"
#include "driver/compiler/frontend/to_spirv.h"

namespace trilife {
namespace {

/// Adds the name of each uniform in a variable of `type`, such as `lights.color`, without array indices.
void collect_uniform_names(const compiler::Type& type, const std::string& name,
                           std::set<std::string>& names) {
    const compiler::Type& element = type.strip_arrays();
    if (element.members.empty()) names.insert(name);
    // Only a supported type has a bounded size and nesting depth.
    if (element.scalar_count == 0 || !element.unsupported_feature.empty()) return;
    for (const compiler::Type::Member& member : element.members) {
        const std::string path =
            name.empty() ? member.decorations.name : name + "." + member.decorations.name;
        collect_uniform_names(*member.type, element.decorations->is_wrapper ? name : path, names);
    }
}

}  // namespace

std::set<std::string> get_declared_uniform_names(const ShaderSource& source, Stage stage) {
    std::vector<std::string> warnings;
    const compiler::SpirvModule module(compiler::to_spirv(source, stage, warnings), source);
    std::set<std::string> names;
    for (const compiler::SpirvInstruction& global : module.get_globals()) {
        if (global.op != spv::OpVariable ||
            (global[0] != spv::StorageClassUniform && global[0] != spv::StorageClassUniformConstant &&
             global[0] != spv::StorageClassPushConstant))
            continue;
        const compiler::Type& type = *module.get_type(global.type).element;
        const compiler::Decorations& block = *type.strip_arrays().decorations;
        std::string name = module.get_decorations(global.result).name;
        // In GLSL, the block's name qualifies the members of a block that has an instance name.
        if (block.name == "$Global" || block.name == "gl_DefaultUniformBlock")
            name.clear();
        else if (block.is_block && !name.empty() && !module.is_from_hlsl)
            name = block.name;
        collect_uniform_names(type, name, names);
    }
    return names;
}

}  // namespace trilife
