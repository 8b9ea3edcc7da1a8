#include <algorithm>
#include <cstring>
#include <map>

#include "driver/compiler/ir/constant_folding.h"
#include "driver/compiler/passes/half_precision.h"
#include "driver/compiler/passes/passes.h"

namespace trilife {

void ConstantBankInfo::update_half_copies(std::vector<std::uint8_t>& contents) const {
    for (const HalfCopy& copy : half_copies) {
        float value = 0;
        std::memcpy(&value, &contents[copy.source_offset], sizeof(value));
        const auto half = static_cast<std::uint16_t>(compiler::round_to_half(value));
        std::memcpy(&contents[copy.target_offset], &half, sizeof(half));
    }
}

void compiler::fold_uniform_conversions(Function& function, ConstantBankInfo& default_bank) {
    const auto is_convertible = [&](const Operand& operand) {
        return is_default_bank_uniform(function[operand.value]) && !operand.has_modifiers();
    };
    std::map<std::vector<std::uint32_t>, Value> copies_by_sources;
    std::vector<Value> replacements(function.size(), no_value);
    for (const Block& block : function.blocks) {
        for (const Value value : block.code) {
            const Node& node = function[value];
            if (!node.has_opcode(Opcode::FloatToHalf) || !std::ranges::all_of(node.operands, is_convertible))
                continue;
            std::vector<std::uint32_t> source_offsets;
            for (const Operand& operand : node.operands)
                source_offsets.push_back(function[operand.value].word);
            if (!copies_by_sources.contains(source_offsets)) {
                const auto offset = static_cast<std::uint32_t>(default_bank.size_bytes);
                if (offset + 4 > max_constant_bank_bytes) continue;
                default_bank.size_bytes += 4;
                for (std::uint32_t i = 0; i < source_offsets.size(); ++i)
                    default_bank.half_copies.push_back({source_offsets[i], offset + 2 * i});
                copies_by_sources[source_offsets] = function.get_uniform(default_bank.bank, offset);
            }
            replacements[value] = copies_by_sources[source_offsets];
        }
    }
    if (copies_by_sources.empty()) return;
    function.for_each_operand([&](Operand& operand) {
        if (replacements[operand.value] != no_value) operand.value = replacements[operand.value];
    });
    remove_dead_code(function);
}

}  // namespace trilife
