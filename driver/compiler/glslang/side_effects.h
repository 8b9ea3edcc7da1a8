#pragma once

#include <glslang/MachineIndependent/localintermediate.h>

#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>

namespace trilife::compiler {

/// Finds the expressions that may modify one of the shader's variables. Results are cached, so querying every
/// operand of a tree bottom-up takes linear time.
class SideEffectAnalysis {
public:
    /// A call of a function that has not been added is assumed to modify a global variable.
    void add_function(const glslang::TString& mangled_name, TIntermNode* body);
    bool has_side_effects(TIntermNode* node) { return get_effect(*node) != Effect::None; }

private:
    /// The widest scope of the modified variables.
    enum class Effect : std::uint8_t { None, Local, Global };
    class Traverser;

    Effect get_effect(TIntermNode& node);

    std::unordered_map<const TIntermNode*, Effect> effects_;
    std::unordered_set<std::string> pure_functions_;
};

/// Returns `node` as a binary node if it selects a part of its left operand, and otherwise null.
glslang::TIntermBinary* to_access_node(glslang::TIntermTyped* node);

}  // namespace trilife::compiler
