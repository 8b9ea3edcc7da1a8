#include "driver/compiler/ir/use_list.h"

#include <numeric>

namespace trilife::compiler {

UseList::UseList(const Function& function) : offsets_(function.size() + 1) {
    const auto visit_uses = [&](const auto& visit) {
        for (int b = 0; b < std::ssize(function.blocks); ++b) {
            const Block& block = function.blocks[b];
            for (const auto* list : {&block.phis, &block.code})
                for (const Value user : *list)
                    for (const Operand& operand : function[user].operands)
                        if (operand.is_present()) visit(operand.value, Use{user, b});
            if (block.has_branch()) visit(block.condition.value, Use{no_value, b});
        }
    };
    // A counting sort: each offset starts at the end of its range and is decremented to the start.
    visit_uses([&](Value value, const Use&) { ++offsets_[value]; });
    std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
    uses_.resize(offsets_.back());
    visit_uses([&](Value value, const Use& use) { uses_[--offsets_[value]] = use; });
}

}  // namespace trilife::compiler
