#include "driver/compiler/glslang/hlsl/hlsl_matrix_types.h"

#include <glslang/Include/intermediate.h>

#include <glslang/SPIRV/spirv.hpp>
#include <set>
#include <span>

namespace trilife::compiler::hlsl {

using namespace glslang;

namespace {

class SingleColumnReplacer : public TIntermTraverser {
public:
    void visitSymbol(TIntermSymbol* node) override { replace_type(node->getWritableType()); }
    void visitConstantUnion(TIntermConstantUnion* node) override { replace_type(node->getWritableType()); }
    bool visitUnary(TVisit /*visit*/, TIntermUnary* node) override { return visit_node(*node); }
    bool visitBinary(TVisit /*visit*/, TIntermBinary* node) override { return visit_node(*node); }
    bool visitAggregate(TVisit /*visit*/, TIntermAggregate* node) override { return visit_node(*node); }
    bool visitSelection(TVisit /*visit*/, TIntermSelection* node) override { return visit_node(*node); }

private:
    bool visit_node(TIntermTyped& node) {
        replace_type(node.getWritableType());
        return true;
    }

    void replace_type(TType& type) {
        if (type.isStruct() && visited_structs_.insert(type.getStruct()).second)
            for (const TTypeLoc& member : *type.getStruct()) replace_type(*member.type);
        if (!type.isMatrix() || type.getMatrixRows() != 1) return;
        type.vectorSize = type.getMatrixCols();
        type.matrixCols = type.matrixRows = 0;
        if (type.getVectorSize() > 1) return;
        TArraySizes sizes;
        if (type.isArray()) sizes = *type.getArraySizes();
        sizes.addInnerSize(1);
        type.copyArraySizes(sizes);
    }

    std::set<const TTypeList*> visited_structs_;
};

constexpr std::uint32_t encode_instruction(spv::Op op, std::uint32_t word_count) {
    return word_count << spv::WordCountShift | op;
}

}  // namespace

void replace_single_column_matrices(TIntermNode& tree) {
    SingleColumnReplacer replacer;
    tree.traverse(&replacer);
}

std::vector<std::uint32_t> replace_matrices_with_arrays(const std::vector<std::uint32_t>& words) {
    constexpr std::size_t header_word_count = 5, bound_index = 3;
    std::vector<std::span<const std::uint32_t>> instructions;
    for (std::size_t i = header_word_count; i < words.size(); i += words[i] >> spv::WordCountShift)
        instructions.emplace_back(&words[i], words[i] >> spv::WordCountShift);
    const auto get_op = [](std::span<const std::uint32_t> instruction) {
        return instruction[0] & spv::OpCodeMask;
    };

    // Array lengths need the uint type, which may be declared only once, so it becomes the first type.
    std::vector<std::uint32_t> result(words.begin(), words.begin() + header_word_count);
    std::uint32_t uint_id = 0;
    for (const auto instruction : instructions)
        if (get_op(instruction) == spv::OpTypeInt && instruction[2] == 32 && instruction[3] == 0)
            uint_id = instruction[1];
    if (uint_id == 0) uint_id = result[bound_index]++;

    std::set<std::uint32_t> float_types;
    bool is_uint_declared = false;
    for (const auto instruction : instructions) {
        const std::uint32_t op = get_op(instruction);
        if (op >= spv::OpTypeVoid && op <= spv::OpTypeFunction && !std::exchange(is_uint_declared, true))
            result.insert(result.end(), {encode_instruction(spv::OpTypeInt, 4), uint_id, 32, 0});
        if (op == spv::OpTypeFloat || (op == spv::OpTypeVector && float_types.contains(instruction[2])))
            float_types.insert(instruction[1]);
        if (op == spv::OpTypeMatrix && (instruction[3] == 1 || !float_types.contains(instruction[2]))) {
            const std::uint32_t length_id = result[bound_index]++;
            result.insert(result.end(), {encode_instruction(spv::OpConstant, 4), uint_id, length_id,
                                         instruction[3], encode_instruction(spv::OpTypeArray, 4),
                                         instruction[1], instruction[2], length_id});
        } else if (op != spv::OpTypeInt || instruction[1] != uint_id) {
            result.insert(result.end(), instruction.begin(), instruction.end());
        }
    }
    return result;
}

}  // namespace trilife::compiler::hlsl
