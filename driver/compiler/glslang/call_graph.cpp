#include "driver/compiler/glslang/call_graph.h"

#include <fmt/format.h>

#include <string_view>
#include <unordered_map>

#include "driver/compiler/glslang/dialect.h"

namespace trilife::compiler {
namespace {

using namespace glslang;

struct Function {
    enum class State : std::uint8_t { Unvisited, OnStack, Visited };

    std::vector<const TIntermAggregate*> calls;
    State state = State::Unvisited;
};

class CallCollector : public TIntermTraverser {
public:
    explicit CallCollector(Function& function) : function_(function) {}

    bool visitAggregate(TVisit /*visit*/, TIntermAggregate* node) override {
        if (node->getOp() == EOpFunctionCall && node->isUserDefined()) function_.calls.push_back(node);
        return true;
    }

private:
    Function& function_;
};

const TIntermAggregate* to_function_definition(const TIntermNode* node) {
    const TIntermAggregate* aggregate = node->getAsAggregate();
    return aggregate != nullptr && aggregate->getOp() == EOpFunction ? aggregate : nullptr;
}

class CallGraph {
public:
    explicit CallGraph(const ShaderSource& source) : source_(source) {}

    std::unordered_map<std::string_view, Function> functions;  ///< The functions, keyed by mangled name.

    /// Marks `root` and everything that it calls as visited, depth first.
    void visit_callees(Function& root, bool requires_bodies) {
        std::vector<std::pair<Function*, std::size_t>> stack;  // Each entry has the index of its next call.
        const auto push_function = [&](Function& function) {
            if (function.state == Function::State::Visited) return;
            function.state = Function::State::OnStack;
            stack.emplace_back(&function, 0);
        };
        for (push_function(root); !stack.empty();) {
            auto& [function, call_index] = stack.back();
            if (call_index == function->calls.size()) {
                function->state = Function::State::Visited;
                stack.pop_back();
                continue;
            }
            const TIntermAggregate& call = *function->calls[call_index++];
            const auto callee = functions.find(call.getName());
            if (callee == functions.end()) {
                if (requires_bodies) throw_call_error(call, "has no body");
            } else if (callee->second.state == Function::State::OnStack) {
                throw_call_error(call, "calls itself, and recursion is not supported");
            } else {
                push_function(callee->second);
            }
        }
    }

private:
    [[noreturn]] void throw_call_error(const TIntermAggregate& call, std::string_view cause) const {
        std::string_view name = call.getName();
        if (name.starts_with('@')) name.remove_prefix(1);  // glslang renames HLSL's entry point.
        throw InputError(get_origin(source_, call.getLoc()),
                         fmt::format("the function '{}' {}", name.substr(0, name.find('(')), cause));
    }

    const ShaderSource& source_;
};

}  // namespace

void remove_uncalled_functions(TIntermediate& tree, const ShaderSource& source) {
    TIntermSequence& globals = tree.getTreeRoot()->getAsAggregate()->getSequence();
    const std::string_view entry_name = tree.getEntryPointMangledName();
    CallGraph graph(source);
    for (TIntermNode* global : globals) {
        const TIntermAggregate* definition = to_function_definition(global);
        // The initialisers of global variables run at the start of the entry point.
        CallCollector collector(graph.functions[definition != nullptr ? definition->getName() : entry_name]);
        global->traverse(&collector);
    }
    graph.visit_callees(graph.functions[entry_name], true);
    std::vector<Function*> uncalled_functions;
    std::erase_if(globals, [&](const TIntermNode* global) {
        const TIntermAggregate* definition = to_function_definition(global);
        Function& function = graph.functions[definition != nullptr ? definition->getName() : entry_name];
        if (function.state == Function::State::Visited) return false;
        uncalled_functions.push_back(&function);
        return true;
    });
    for (Function* function : uncalled_functions) graph.visit_callees(*function, false);
}

// glslang's own call graph stays empty.
void wrap_add_to_call_graph() asm("__wrap_" ADD_TO_CALL_GRAPH);
void wrap_add_to_call_graph() {}

}  // namespace trilife::compiler
