#include "driver/compiler/frontend/use_ranges.h"

#include <algorithm>

namespace trilife::compiler {

const SpirvInstruction& find_base_pointer(const SpirvModule& module, const SpirvInstruction& pointer) {
    const SpirvInstruction* source = &pointer;
    while (source->op == spv::OpAccessChain || source->op == spv::OpInBoundsAccessChain ||
           source->op == spv::OpCopyObject)
        source = module.get_definition((*source)[0]);
    return *source;
}

UseRanges::UseRanges(const SpirvModule& module, const SpirvFunction& function) {
    int loop_end = 0;
    for (int position = 0; position < std::ssize(function.blocks); ++position) {
        const SpirvBlock& block = function.blocks[position];
        if (block.is_loop_header())
            loop_end = std::max(loop_end, module.get_block_position((*block.merge)[0]) - 1);
        loop_ends_.push_back(std::max(loop_end, position));

        const auto add_use = [&](Id id) {
            ranges_.try_emplace(id, Range{position, position}).first->second.last = position;
        };
        const auto add_operands = [&](const SpirvInstruction& instruction) {
            for (const Id id : instruction.operands) {
                const SpirvInstruction* source = module.get_definition(id);
                if (source == nullptr || source->type == 0) continue;
                add_use(id);
                if (module.get_type(source->type).kind == Type::Kind::Pointer)
                    add_use(find_base_pointer(module, *source).result);
            }
        };
        std::ranges::for_each(block.code, add_operands);
        add_operands(*block.terminator);
    }
}

bool UseRanges::is_used_outside(Id id, int first, int end) const {
    const auto range = ranges_.find(id);
    return range != ranges_.end() && (range->second.first < first || range->second.last >= end);
}

int UseRanges::get_last_live_position(Id variable) const {
    const auto range = ranges_.find(variable);
    return range == ranges_.end() ? 0 : extend_to_loop_end(range->second.last);
}

}  // namespace trilife::compiler
