// Translates the instructions on composites, integers and booleans, and those for conversion and packing.
#include <glslang/SPIRV/GLSL.std.450.h>

#include <algorithm>

#include "driver/compiler/frontend/operation.h"

namespace trilife::compiler {
namespace {

using enum Opcode;

/// The integer operands of an operation, each converted to 32 bits.
struct WordOperands {
    const Operation& operation;

    Composite operator[](std::size_t i) const {
        return operation.get_integer_operand(i, has_signed_operands(operation));
    }
};

/// Returns the index of the first scalar of the member or element that the literal `indices` select.
int get_scalar_offset(const Type* type, std::span<const std::uint32_t> indices) {
    int offset = 0;
    for (const std::uint32_t index : indices) {
        const bool is_struct = type->kind == Type::Kind::Struct;
        offset += is_struct ? type->members[index].first_scalar
                            : static_cast<int>(index) * type->element->scalar_count;
        type = is_struct ? type->members[index].type : type->element;
    }
    return offset;
}

Composite pack_halves(Builder& builder, const Composite& halves) {
    Composite words;
    for (std::size_t i = 0; i + 1 < halves.size(); i += 2)
        words.push_back(builder.emit(HalfPack, {halves[i], halves[i + 1]}));
    return words;
}

Composite unpack_halves(Builder& builder, const Composite& words) {
    Composite halves;
    for (const Value word : words) halves.insert(halves.end(), {word, builder.emit_high_half(word)});
    return halves;
}

/// Returns `conditions`, after a round trip through the integers 0 and 1 if the compiler keeps vectors of
/// booleans in that form. A vector of equal components stands for a scalar.
Composite get_select_conditions(Builder& builder, Composite conditions) {
    if (!builder.function.has_integer_booleans || conditions.front() == conditions.back()) return conditions;
    for (Value& condition : conditions)
        condition =
            builder.emit(IntCompare, {builder.emit_abs(SourceType::Int, condition), builder.make_bits(0)},
                         Relation::less | Relation::greater);
    return conditions;
}

/// Packs the operand's components into words, and unpacks those into the result's components.
Composite translate_bitcast(const Operation& operation) {
    Builder& builder = operation.builder;
    const IntegerMath math(builder);
    const Type &from = operation.get_operand_type(0), &to = operation.type;
    const std::uint32_t from_bits = 8 * std::min(from.scalar_bytes, 4),
                        to_bits = 8 * std::min(to.scalar_bytes, 4);
    operation.check_operands(from_bits * from.scalar_count == to_bits * to.scalar_count);
    Composite fields = operation[0], words, result;
    if (from.scalar == Scalar::Half && to_bits == 32) return pack_halves(builder, fields);
    if (from_bits == 32 && to.scalar == Scalar::Half) return unpack_halves(builder, fields);
    // The high half of a register that holds an fp16 value is undefined.
    if (from.scalar == Scalar::Half && to.scalar != Scalar::Half)
        for (Value& field : fields) field = math.emit_with_immediate(And, field, 0xffff);
    if (from_bits == to_bits) return fields;
    for (std::uint32_t i = 0; i < fields.size(); ++i) {
        if (i * from_bits % 32 == 0) words.push_back(builder.make_bits(0));
        words.back() = builder.emit(
            Or, {words.back(), math.emit_with_immediate(ShiftLeft, fields[i], i * from_bits % 32)});
    }
    for (std::uint32_t bit = 0; bit < to_bits * to.scalar_count; bit += to_bits)
        result.push_back(math.extract_bits(words[bit / 32], builder.make_bits(bit % 32),
                                           builder.make_bits(to_bits), false));
    return result;
}

Composite pack_normalised(Builder& builder, const Composite& components, bool is_signed) {
    const FloatMath float_math(builder, false);
    const IntegerMath integer(builder);
    const auto bits = static_cast<std::uint32_t>(32 / components.size()), mask = (1U << bits) - 1;
    Value word = builder.make_bits(0);
    for (std::uint32_t i = 0; i < components.size(); ++i) {
        const Value clamped = float_math.clamp(components[i], float_math.make_constant(is_signed ? -1 : 0),
                                               float_math.make_constant(1));
        const Value field = float_math.emit_unary(
            FloatToInt,
            float_math.emit_unary(RoundEven, float_math.scale(clamped, is_signed ? mask / 2 : mask)));
        word = builder.emit(
            Or, {word, integer.emit_with_immediate(
                           ShiftLeft, is_signed ? integer.emit_with_immediate(And, field, mask) : field,
                           i * bits)});
    }
    return {word};
}

Composite unpack_normalised(Builder& builder, Value word, std::uint32_t count, bool is_signed) {
    const FloatMath float_math(builder, false);
    const std::uint32_t bits = 32 / count, max_value = (1U << (is_signed ? bits - 1 : bits)) - 1;
    Composite components;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Value field = IntegerMath(builder).extract_bits(word, builder.make_bits(i * bits),
                                                              builder.make_bits(bits), is_signed);
        const Value scaled = float_math.scale(float_math.emit_unary(IntToFloat, field), 1.0 / max_value);
        components.push_back(is_signed ? float_math.max(scaled, float_math.make_constant(-1)) : scaled);
    }
    return components;
}

std::optional<Composite> translate_extended_integer(const Operation& operation) {
    Builder& builder = operation.builder;
    const IntegerMath math(builder);
    const WordOperands operands{operation};
    const auto emit_binary = [&](Opcode opcode, const Composite& left, const Composite& right) {
        return apply_componentwise(
            [&](Value a, Value b) {
                return builder.emit(opcode, {a, b});
            },
            left, right);
    };
    const auto map_unary = [&](auto apply) { return apply_componentwise(apply, operands[0]); };
    switch (operation.extended_opcode) {
        case GLSLstd450SAbs: return map_unary([&](Value a) { return builder.emit_abs(SourceType::Int, a); });
        case GLSLstd450SSign:
            return map_unary([&](Value a) {
                return math.emit_with_immediate(IntMin, math.emit_with_immediate(IntMax, a, -1), 1);
            });
        case GLSLstd450SMin: return emit_binary(IntMin, operands[0], operands[1]);
        case GLSLstd450SMax: return emit_binary(IntMax, operands[0], operands[1]);
        case GLSLstd450UMin: return emit_binary(UintMin, operands[0], operands[1]);
        case GLSLstd450UMax: return emit_binary(UintMax, operands[0], operands[1]);
        case GLSLstd450SClamp:
            return emit_binary(IntMin, emit_binary(IntMax, operands[0], operands[1]), operands[2]);
        case GLSLstd450UClamp:
            return emit_binary(UintMin, emit_binary(UintMax, operands[0], operands[1]), operands[2]);
        case GLSLstd450FindILsb: return map_unary([&](Value a) { return math.find_low_bit(a); });
        case GLSLstd450FindUMsb: return map_unary([&](Value a) { return builder.emit(FindHighBit, {a}); });
        case GLSLstd450FindSMsb:
            return map_unary([&](Value a) {
                return builder.emit(FindHighBit,
                                    {builder.emit(Xor, {a, math.emit_with_immediate(IntShiftRight, a, 31)})});
            });
        default: return std::nullopt;
    }
}

/// Translates an operation on booleans or on integers of at most 32 bits, and returns 32-bit results.
std::optional<Composite> translate_in_words(const Operation& operation) {
    Builder& builder = operation.builder;
    const IntegerMath math(builder);
    const WordOperands operands{operation};
    const auto map_unary = [&](auto apply) { return apply_componentwise(apply, operands[0]); };
    const auto map_binary = [&](auto apply) { return apply_componentwise(apply, operands[0], operands[1]); };
    const auto emit_binary = [&](Opcode opcode, int mode = 0) {
        return map_binary([&](Value a, Value b) { return builder.emit(opcode, {a, b}, mode); });
    };
    const auto emit_reduction = [&](Opcode opcode) {
        Value result = operands[0][0];
        for (const Value value : operands[0]) result = builder.emit(opcode, {result, value});
        return Composite{result};
    };
    const auto subtract = [&](Value a, Value b) { return math.subtract(a, b); };
    const auto multiply = [&](Value a, Value b) { return math.multiply(a, b); };
    const auto emit_unsigned_less = [&](Value a, Value b) {
        return math.emit_with_immediate(And, builder.emit(UintCompare, {a, b}, Relation::less), 1);
    };
    if (const std::optional<int> relation = get_integer_relation(operation.op)) {
        const bool is_unsigned = operation.op >= spv::OpUGreaterThan && !has_signed_operands(operation);
        return emit_binary(is_unsigned ? UintCompare : IntCompare, *relation);
    }
    switch (operation.op) {
        case spv::OpIAdd: return emit_binary(IntAdd);
        case spv::OpISub: return map_binary(subtract);
        case spv::OpIMul: return map_binary(multiply);
        case spv::OpSNegate:
            return map_unary([&](Value a) { return builder.emit_negate(SourceType::Int, a); });
        case spv::OpUDiv:
        case spv::OpSDiv:
            return map_binary(
                [&](Value a, Value b) { return math.divide(a, b, operation.op == spv::OpSDiv); });
        // glslang emits OpSMod for %, whose result has the dividend's sign in HLSL and on GPUs.
        case spv::OpSMod:
            if (operation.module.source.language == ShaderLanguage::Spirv)
                return map_binary([&](Value a, Value b) { return math.modulo(a, b); });
            [[fallthrough]];
        case spv::OpSRem:
        case spv::OpUMod:
            return map_binary(
                [&](Value a, Value b) { return math.remainder(a, b, operation.op != spv::OpUMod); });
        case spv::OpIAddCarry: {
            const Composite sum = emit_binary(IntAdd);
            return concatenate(sum, apply_componentwise(emit_unsigned_less, sum, operands[0]));
        }
        case spv::OpISubBorrow: return concatenate(map_binary(subtract), map_binary(emit_unsigned_less));
        case spv::OpUMulExtended: return concatenate(map_binary(multiply), emit_binary(UintMulHigh));
        case spv::OpSMulExtended: return concatenate(map_binary(multiply), emit_binary(IntMulHigh));

        case spv::OpShiftLeftLogical: return emit_binary(ShiftLeft);
        case spv::OpShiftRightLogical: return emit_binary(UintShiftRight);
        case spv::OpShiftRightArithmetic: return emit_binary(IntShiftRight);
        case spv::OpBitwiseAnd:
        case spv::OpLogicalAnd: return emit_binary(And);
        case spv::OpBitwiseOr:
        case spv::OpLogicalOr: return emit_binary(Or);
        case spv::OpBitwiseXor:
        case spv::OpLogicalNotEqual: return emit_binary(Xor);
        case spv::OpNot:
        case spv::OpLogicalNot: return map_unary([&](Value a) { return builder.emit_not(a); });
        case spv::OpAny: return emit_reduction(Or);
        case spv::OpAll: return emit_reduction(And);
        case spv::OpBitCount: return map_unary([&](Value a) { return builder.emit(BitCount, {a}); });
        case spv::OpBitReverse: return map_unary([&](Value a) { return builder.emit(BitReverse, {a}); });
        case spv::OpBitFieldInsert:
            return map_binary(
                [&](Value a, Value b) { return math.insert_bits(a, b, operands[2][0], operands[3][0]); });
        case spv::OpBitFieldSExtract:
        case spv::OpBitFieldUExtract:
            return map_unary([&](Value a) {
                return math.extract_bits(a, operands[1][0], operands[2][0],
                                         operation.op == spv::OpBitFieldSExtract);
            });

        default: return translate_extended_integer(operation);
    }
}

/// Translates the operations on 8-bit and 16-bit integers that differ from a truncated 32-bit operation.
std::optional<Composite> translate_narrow_integer(const Operation& operation) {
    const bool has_two_results = operation.op >= spv::OpIAddCarry && operation.op <= spv::OpSMulExtended;
    if (!has_two_results && operation.op != spv::OpBitReverse) return std::nullopt;
    const std::uint32_t bit_count = 8 * operation.get_operand_type(0).scalar_bytes;
    if (bit_count >= 32) return std::nullopt;
    const IntegerMath math(operation.builder);
    const std::uint32_t mask = (1U << bit_count) - 1;
    Composite low, high;
    const Composite words = translate_in_words(operation).value_or(Composite());
    for (int i = 0; i < operation.get_operand_type(0).scalar_count; ++i) {
        const Value shifted =
            math.emit_with_immediate(UintShiftRight, words[i], has_two_results ? bit_count : 32 - bit_count);
        if (has_two_results) low.push_back(math.emit_with_immediate(And, words[i], mask));
        high.push_back(math.emit_with_immediate(And, shifted, operation.op == spv::OpISubBorrow ? 1 : mask));
    }
    return concatenate(low, high);
}

}  // namespace

std::optional<Composite> translate_composite(const Operation& operation) {
    Builder& builder = operation.builder;
    Composite result;
    switch (operation.op) {
        case spv::OpUndef:
        case spv::OpConstantNull:
        case spv::OpConstantFalse:
        case spv::OpSpecConstantFalse: return Composite(operation.type.scalar_count, builder.make_bits(0));
        case spv::OpConstantTrue:
        case spv::OpSpecConstantTrue: return Composite{builder.make_bool(true)};
        case spv::OpConstant:
        case spv::OpSpecConstant:
            for (const std::uint32_t word : operation.words) result.push_back(builder.make_bits(word));
            return operation.truncate_integers(result);
        case spv::OpCopyObject:
        case spv::OpCopyLogical:
        case spv::OpSampledImage:  // Sampler state belongs to the texture, so the sampler operand is ignored.
        case spv::OpImage: return operation[0];
        case spv::OpConstantComposite:
        case spv::OpSpecConstantComposite:
        case spv::OpCompositeConstruct:
            for (std::size_t i = 0; i < operation.words.size(); ++i)
                result.insert(result.end(), operation[i].begin(), operation[i].end());
            return result;
        case spv::OpCompositeExtract: {
            const auto first = operation[0].begin() +
                               get_scalar_offset(&operation.get_operand_type(0), operation.words.subspan(1));
            return Composite(first, first + operation.type.scalar_count);
        }
        case spv::OpCompositeInsert:
            result = operation[1];
            std::copy(operation[0].begin(), operation[0].end(),
                      result.begin() + get_scalar_offset(&operation.type, operation.words.subspan(2)));
            return result;
        case spv::OpVectorShuffle: {
            const Composite sources = concatenate(operation.get_components(0), operation.get_components(1));
            const Value zero = operation.type.scalar_bytes == 8 ? builder.make_pair(0) : builder.make_bits(0);
            for (const std::uint32_t i : operation.words.subspan(2))
                result.push_back(i < sources.size() ? sources[i] : zero);
            return result;
        }
        case spv::OpVectorExtractDynamic: {
            const Composite vector = operation.get_components(0);
            result = {vector[0]};
            for (std::uint32_t i = 1; i < vector.size(); ++i)
                result[0] = builder.emit_select(builder.emit_equal(operation[1][0], builder.make_bits(i)),
                                                vector[i], result[0]);
            return result;
        }
        case spv::OpVectorInsertDynamic: {
            const Value component = operation.get_components(1)[0];
            result = operation.get_components(0);
            for (std::uint32_t i = 0; i < result.size(); ++i)
                result[i] = builder.emit_select(builder.emit_equal(operation[2][0], builder.make_bits(i)),
                                                component, result[i]);
            return result;
        }
        case spv::OpTranspose: {
            const Composite matrix = operation.get_components(0);
            for (int i = 0, rows = operation.type.element->element_count; i < std::ssize(matrix); ++i)
                result.push_back(matrix[i % rows * operation.type.element_count + i / rows]);
            return result;
        }
        case spv::OpSelect:
            operation.check_operands(operation.get_operand_type(1).scalar_bytes ==
                                     operation.get_operand_type(2).scalar_bytes);
            return apply_componentwise(
                [&](Value c, Value a, Value b) { return builder.emit_select(c, a, b); },
                get_select_conditions(builder, operation[0]), operation.get_components(1),
                operation.get_components(2));
        default: return std::nullopt;
    }
}

bool has_signed_operands(const Operation& operation) {
    constexpr std::array instructions{spv::OpSDiv,
                                      spv::OpSRem,
                                      spv::OpSMod,
                                      spv::OpSMulExtended,
                                      spv::OpShiftRightArithmetic,
                                      spv::OpBitFieldSExtract,
                                      spv::OpSLessThan,
                                      spv::OpSLessThanEqual,
                                      spv::OpSGreaterThan,
                                      spv::OpSGreaterThanEqual,
                                      spv::OpConvertSToF,
                                      spv::OpSConvert,
                                      spv::OpGroupNonUniformSMin,
                                      spv::OpGroupNonUniformSMax};
    constexpr std::array<std::uint32_t, 6> functions{GLSLstd450SAbs, GLSLstd450SSign,  GLSLstd450SMin,
                                                     GLSLstd450SMax, GLSLstd450SClamp, GLSLstd450FindSMsb};
    return std::ranges::count(instructions, operation.op) +
               std::ranges::count(functions, operation.extended_opcode) >
           0;
}

std::optional<int> get_integer_relation(spv::Op op) {
    constexpr int less = Relation::less, equal = Relation::equal, greater = Relation::greater;
    // SPIR-V numbers each signed comparison after its unsigned one.
    constexpr std::array relations{greater, greater | equal, less, less | equal};
    if (op == spv::OpIEqual || op == spv::OpLogicalEqual) return equal;
    if (op == spv::OpINotEqual) return less | greater;
    if (op < spv::OpUGreaterThan || op > spv::OpSLessThanEqual) return std::nullopt;
    return relations[(op - spv::OpUGreaterThan) / 2];
}

std::optional<Composite> translate_integer(const Operation& operation) {
    if (std::optional<Composite> result = translate_long_integer(operation)) return result;
    if (std::optional<Composite> result = translate_narrow_integer(operation)) return result;
    const std::optional<Composite> words = translate_in_words(operation);
    return words ? std::optional(operation.truncate_integers(*words)) : std::nullopt;
}

std::optional<Composite> translate_conversion(const Operation& operation) {
    Builder& builder = operation.builder;
    const Type& type = operation.type;
    const auto map_components = [&](auto convert) {
        return apply_componentwise(convert, operation.get_components(0));
    };
    switch (operation.op) {
        case spv::OpConvertFToS:
        case spv::OpConvertFToU:
            return map_components([&](Value a) {
                return convert_to_integer(builder, a, operation.get_operand_type(0).scalar, type.scalar_bytes,
                                          operation.op == spv::OpConvertFToS);
            });
        case spv::OpConvertSToF:
        case spv::OpConvertUToF:
            return map_components([&](Value a) {
                return convert_to_float(builder, a, operation.get_operand_type(0).scalar_bytes,
                                        has_signed_operands(operation), type.scalar);
            });
        case spv::OpSConvert:
        case spv::OpUConvert:
            return operation.get_integer_operand(0, has_signed_operands(operation), type.scalar_bytes);
        case spv::OpFConvert: return operation.get_float_operand(0, type.scalar);
        case spv::OpQuantizeToF16:
            return apply_componentwise(
                [&](Value a) { return FloatMath(builder, false).flush_below(a, 0x1p-14); },
                operation.convert_precision(operation.get_float_operand(0, true), true, false));
        case spv::OpBitcast: return translate_bitcast(operation);
        default: break;
    }
    switch (operation.extended_opcode) {
        case GLSLstd450PackDouble2x32:
        case GLSLstd450UnpackDouble2x32: return operation[0];
        case GLSLstd450PackHalf2x16: return pack_halves(builder, operation.get_float_operand(0, true));
        case GLSLstd450UnpackHalf2x16:
            return operation.convert_precision(unpack_halves(builder, operation[0]), true, false);
        case GLSLstd450PackSnorm4x8:
        case GLSLstd450PackSnorm2x16: return pack_normalised(builder, operation[0], true);
        case GLSLstd450PackUnorm4x8:
        case GLSLstd450PackUnorm2x16: return pack_normalised(builder, operation[0], false);
        case GLSLstd450UnpackSnorm4x8:
        case GLSLstd450UnpackSnorm2x16:
            return unpack_normalised(builder, operation[0][0], operation.type.scalar_count, true);
        case GLSLstd450UnpackUnorm4x8:
        case GLSLstd450UnpackUnorm2x16:
            return unpack_normalised(builder, operation[0][0], operation.type.scalar_count, false);
        default: return std::nullopt;
    }
}

}  // namespace trilife::compiler
