#include "driver/compiler/ir/builder.h"

#include <algorithm>

#include "driver/compiler/ir/constant_folding.h"

namespace trilife::compiler {
namespace {

using enum Opcode;

struct Identity {
    Opcode opcode;
    std::uint32_t identity_bits;
};

Identity get_identity(SourceType type) {
    switch (type) {
        // The identity is -0, because adding +0 would change -0 to +0.
        case SourceType::Float: return {FloatAdd, 0x80000000};
        case SourceType::Half: return {HalfAdd, 0x8000};
        case SourceType::Int: return {IntAdd, 0};
        default: return {Or, 0};
    }
}

/// Returns `inner` with the modifiers of `outer` applied after its own.
Operand compose_modifiers(const Operand& outer, Operand inner) {
    inner.negate = outer.absolute ? outer.negate : inner.negate != outer.negate;
    inner.absolute = inner.absolute || outer.absolute;
    return inner;
}

bool is_commutative(Opcode opcode) {
    constexpr std::array opcodes{FloatAdd, FloatMul, HalfAdd, HalfMul, IntAdd, IntMad, And, Or, Xor};
    return std::ranges::find(opcodes, opcode) != opcodes.end();
}

}  // namespace

Value Builder::emit(Opcode opcode, std::initializer_list<Operand> operands, int mode) {
    return emit({.opcode = opcode, .mode = static_cast<std::uint8_t>(mode), .operands = operands});
}

Value Builder::emit(Node node) {
    node.is_precise = is_precise;
    node.is_relaxed =
        is_relaxed && (node.opcode == Select || (node.opcode >= FloatAdd && node.opcode <= FloatMax));
    if (const std::optional<Value> simplified = try_simplify(node)) return *simplified;
    ++emitted_count;
    node.line = line;
    node.block = block;
    return function.blocks[block].code.emplace_back(function.create_node(std::move(node)));
}

std::optional<std::uint64_t> Builder::get_constant_bits(Value value) const {
    if (!is_pair(value)) return function.get_immediate_bits(value);
    const auto low = function.get_immediate_bits(get_low_word(value)),
               high = function.get_immediate_bits(get_high_word(value));
    return low && high ? std::optional(std::uint64_t{*high} << 32 | *low) : std::nullopt;
}

Value Builder::emit_select(Value condition, Value true_value, Value false_value) {
    if (!is_pair(true_value)) return emit(Select, {condition, true_value, false_value});
    const Value low = emit_select(condition, get_low_word(true_value), get_low_word(false_value));
    return make_pair(low, emit_select(condition, get_high_word(true_value), get_high_word(false_value)));
}

Value Builder::emit_double(Opcode opcode, std::initializer_list<Value> operands, int mode) {
    Node node{.opcode = opcode, .mode = static_cast<std::uint8_t>(mode)};
    node.operands.resize(node.has_double_sources() ? Node::first_register_operand + operands.size() : 1);
    std::array<std::uint64_t, 3> constants{};
    bool is_constant = true;
    for (std::size_t i = 0; const Value operand : operands) {
        const std::optional<std::uint64_t> bits = get_constant_bits(operand);
        is_constant = is_constant && bits;
        constants[i] = bits.value_or(0);
        if (is_pair(operand)) node.operands[Node::first_register_operand + i] = get_low_word(operand);
        node.operands[i++] = is_pair(operand) ? get_high_word(operand) : operand;
    }
    const bool has_double_result = node.is_wide();
    if (is_constant) {
        const std::uint64_t bits = evaluate_double_instruction(node, constants);
        return has_double_result ? make_pair(bits) : make_bits(static_cast<std::uint32_t>(bits));
    }
    const Value result = emit(std::move(node));
    return has_double_result ? make_pair(Function::get_channel(result, 0), Function::get_channel(result, 1))
                             : result;
}

Value Builder::emit_with_modifiers(SourceType type, const Operand& operand, bool saturate) {
    const Identity identity = get_identity(type);
    return emit({.opcode = identity.opcode,
                 .saturate = saturate,
                 .operands = {operand, make_bits(identity.identity_bits)}});
}

Value Builder::emit_abs(SourceType type, Value value) {
    Operand operand = value;
    operand.absolute = true;
    return emit_with_modifiers(type, operand);
}

Value Builder::emit_high_half(Value word) {
    Operand operand = word;
    operand.swizzle = Swizzle::HighHigh;
    return emit_with_modifiers(SourceType::Half, operand);
}

bool Builder::is_identity_add(const Node& node) const {
    const Identity identity = get_identity(get_opcode_info(node.opcode).source_type);
    return node.has_opcode(identity.opcode) && is_immediate(node.operands[1], identity.identity_bits);
}

void Builder::absorb_modifiers(Operand& operand, SourceType type) {
    if (type == SourceType::Raw || !operand.is_present()) return;
    const Node& source = function[operand.value];
    if (source.kind == Node::Kind::Immediate) {
        if (operand.has_modifiers()) operand = make_bits(apply_modifiers(source.word, operand, type));
    } else if (get_opcode_info(source.opcode).source_type == type && is_identity_add(source) &&
               !source.saturate) {
        operand = compose_modifiers(operand, source.operands[0]);
    }
}

/// The sign of a double is changed by a bitwise instruction on its high word, which becomes a modifier.
void Builder::absorb_double_sign(Operand& high_word) {
    while (high_word.is_present()) {
        const Node& source = function[high_word.value];
        const bool is_negation = source.has_opcode(Xor) && is_immediate(source.operands[1], 0x80000000),
                   is_absolute = source.has_opcode(And) && is_immediate(source.operands[1], 0x7fffffff);
        if ((!is_negation && !is_absolute) || source.operands[0].has_modifiers()) return;
        Operand inner = source.operands[0];
        inner.negate = is_negation;
        inner.absolute = is_absolute;
        high_word = compose_modifiers(high_word, inner);
    }
}

std::optional<Value> Builder::try_simplify(Node& node) {
    if (node.has_double_sources()) {
        for (std::size_t i = 0; i < Node::first_register_operand; ++i) absorb_double_sign(node.operands[i]);
        return std::nullopt;
    }
    const SourceType type = get_opcode_info(node.opcode).source_type;
    for (Operand& operand : node.operands) absorb_modifiers(operand, type);
    if (node.is_wide() || node.is_pinned() || node.operands.empty()) return std::nullopt;

    const auto is_known = [&](const Operand& operand) {
        return function.get_immediate_bits(operand.value).has_value();
    };
    if (std::ranges::all_of(node.operands, is_known)) {
        std::array<std::uint32_t, 3> words{};
        for (std::size_t i = 0; i < node.operands.size(); ++i)
            words[i] = function[node.operands[i].value].word;
        if (const auto result = evaluate_instruction(node, words[0], words[1], words[2]))
            return make_bits(*result);
    }
    if (is_commutative(node.opcode) && is_known(node.operands[0]))
        std::swap(node.operands[0], node.operands[1]);
    if (is_identity_add(node) && !node.saturate && !node.operands[0].has_modifiers())
        return node.operands[0].value;

    if (node.opcode == Move) return node.operands[0].value;
    if (node.opcode == Select) return simplify_select(node);
    if (node.opcode == FloatToHalf || node.opcode == FloatCompare || node.opcode == HalfPack)
        return simplify_conversion(node);
    if (type == SourceType::Bits) return simplify_logic(node);
    return type >= SourceType::Float ? simplify_float(node) : simplify_integer(node);
}

std::optional<Value> Builder::simplify_float(Node& node) {
    const SourceType type = get_opcode_info(node.opcode).source_type;
    const bool is_half = type == SourceType::Half;
    const auto equals_constant = [&](const Operand& operand, float value) {
        return is_immediate(operand, is_half ? round_to_half(value) : std::bit_cast<std::uint32_t>(value));
    };
    const Operand a = node.operands.front(), b = node.operands.back();
    const Node& source = function[a.value];
    switch (node.opcode) {
        case FloatAdd:
        case HalfAdd:
            if (equals_constant(b, 0) && !node.is_precise) return emit_with_modifiers(type, a, node.saturate);
            break;
        case FloatMul:
        case HalfMul:
            if (equals_constant(b, 1)) return emit_with_modifiers(type, a, node.saturate);
            if (equals_constant(b, -1)) return emit_with_modifiers(type, a.get_negated(), node.saturate);
            break;
        case FloatMin:
        case HalfMin:
            if (equals_constant(b, 1) && !a.has_modifiers() &&
                source.has_opcode(is_half ? HalfMax : FloatMax) && equals_constant(source.operands[1], 0))
                return emit_with_modifiers(type, source.operands[0], true);
            break;
        default: break;
    }
    return std::nullopt;
}

/// Combines the constant of an addition or multiplication with those of its first operand, which shortens the
/// index arithmetic of unrolled loops.
std::optional<Value> Builder::combine_integer_constants(const Node& node) {
    const auto get_constant = [&](const Node& candidate, Opcode opcode) {
        return candidate.has_opcode(opcode) ? function.get_immediate_bits(candidate.operands[1].value)
                                            : std::nullopt;
    };
    if (node.operands[0].has_modifiers()) return std::nullopt;
    const Node& inner = function[node.operands[0].value];
    if (const auto a = get_constant(node, IntAdd), b = get_constant(inner, IntAdd); a && b)
        return emit(IntAdd, {inner.operands[0], make_bits(*a + *b)});
    const std::optional<std::uint32_t> factor = get_constant(node, IntMad);
    if (!factor) return std::nullopt;
    if (const auto inner_factor = get_constant(inner, IntMad);
        inner_factor && is_immediate(inner.operands[2], 0))
        return emit(IntMad, {inner.operands[0], make_bits(*factor * *inner_factor), node.operands[2]});

    // ((x >> s) & mask) << k is (x >> (s - k)) & (mask << k).
    const std::optional<std::uint32_t> mask = get_constant(inner, And);
    if (!mask || !std::has_single_bit(*factor) || !is_immediate(node.operands[2], 0) ||
        inner.operands[0].has_modifiers())
        return std::nullopt;
    const Node& field = function[inner.operands[0].value];
    const std::uint32_t left = std::countr_zero(*factor),
                        right = get_constant(field, UintShiftRight).value_or(0) % 32;
    if (left == 0 || right < left) return std::nullopt;
    return emit(
        And, {emit(UintShiftRight, {field.operands[0], make_bits(right - left)}), make_bits(*mask << left)});
}

std::optional<Value> Builder::simplify_integer(Node& node) {
    if (const std::optional<Value> combined = combine_integer_constants(node)) return combined;
    const Operand a = node.operands.front();
    switch (node.opcode) {
        case IntMad: {
            const Operand addend = node.operands[2];
            const std::optional<std::uint32_t> factor = function.get_immediate_bits(node.operands[1].value);
            if (factor == 0U) return addend.value;
            if (factor == 1U) return emit(IntAdd, {a, addend});
            if (factor && function.get_immediate_bits(a.value))
                return emit(IntAdd, {addend, make_bits(function[a.value].word * *factor)});
            break;
        }
        case ShiftLeft:
        case IntShiftRight:
        case UintShiftRight:
            if (is_immediate(node.operands[1], 0)) return a.value;
            break;
        case IntCompare:
        case UintCompare:
            if (a == node.operands[1]) return make_bool((node.mode & Relation::equal) != 0);
            break;
        default: break;
    }
    return std::nullopt;
}

std::optional<Value> Builder::simplify_logic(Node& node) {
    const Operand a = node.operands.front(), b = node.operands.back();
    const auto emit_first_operand = [&] { return emit_with_modifiers(SourceType::Bits, a); };
    if (node.opcode == And && (is_immediate(b, ~0U) || a == b)) return emit_first_operand();
    if (node.opcode == Or && a == b) return emit_first_operand();
    if (node.opcode == Xor && is_immediate(b, 0)) return emit_first_operand();
    if ((node.opcode == And && is_immediate(b, 0)) || (node.opcode == Or && is_immediate(b, ~0U)))
        return b.value;
    if (!is_identity_add(node)) return std::nullopt;

    Node inverse_compare = function[a.value];
    if (!inverse_compare.is_comparison() && !inverse_compare.has_opcode(DoubleCompare)) return std::nullopt;
    inverse_compare.mode = inverse_compare.get_inverse_relation();
    return emit(std::move(inverse_compare));
}

std::optional<Value> Builder::simplify_select(Node& node) {
    const Value condition = node.operands[0].value, true_value = node.operands[1].value,
                false_value = node.operands[2].value;
    const Node& condition_node = function[condition];
    if (condition_node.kind == Node::Kind::Immediate)
        return condition_node.word != 0 ? true_value : false_value;
    if (true_value == false_value) return true_value;
    if (condition_node.has_opcode(Or) && is_identity_add(condition_node) && condition_node.operands[0].negate)
        return emit_select(condition_node.operands[0].value, false_value, true_value);
    if (false_value == condition) return emit(And, {condition, true_value});
    if (true_value == condition) return emit(Or, {condition, false_value});
    if (is_immediate(true_value, ~0U) && is_immediate(false_value, 0)) return condition;
    if (is_immediate(true_value, 0) && is_immediate(false_value, ~0U)) return emit_not(condition);
    if (condition_node.has_opcode(FloatCompare) && true_value == make_float(1) &&
        is_immediate(false_value, 0))
        return emit(FloatSet, {condition_node.operands[0], condition_node.operands[1]}, condition_node.mode);
    if (!function[true_value].has_opcode(HalfToFloat) && !function[false_value].has_opcode(HalfToFloat))
        return std::nullopt;
    const std::optional<Operand> true_half = find_half_source(true_value),
                                 false_half = find_half_source(false_value);
    if (!true_half || !false_half) return std::nullopt;
    return to_float(emit_select(condition, emit_with_modifiers(SourceType::Half, *true_half),
                                emit_with_modifiers(SourceType::Half, *false_half)));
}

std::optional<Operand> Builder::find_half_source(const Operand& operand) {
    const Node& source = function[operand.value];
    if (source.has_opcode(HalfToFloat)) return compose_modifiers(operand, source.operands[0]);
    if (source.kind != Node::Kind::Immediate) return std::nullopt;
    const std::uint32_t half = round_to_half(std::bit_cast<float>(source.word));
    if (std::bit_cast<std::uint32_t>(widen_half(half)) != source.word) return std::nullopt;
    return make_bits(half);
}

std::optional<Value> Builder::simplify_conversion(Node& node) {
    if (node.opcode == HalfPack) {
        const auto get_conversion_source = [&](const Operand& operand) {
            const Node& source = function[operand.value];
            return !operand.has_modifiers() && source.has_opcode(FloatToHalf) ? source.operands[0]
                                                                              : Operand();
        };
        const Operand low = get_conversion_source(node.operands[0]),
                      high = get_conversion_source(node.operands[1]);
        if (low.is_present() && high.is_present()) return emit(FloatToHalf, {low, high});
        return std::nullopt;
    }
    const std::optional<Operand> a = find_half_source(node.operands.front()),
                                 b = find_half_source(node.operands.back());
    if (!a || !b) return std::nullopt;
    if (node.opcode == FloatCompare) return emit(HalfCompare, {*a, *b}, node.mode);
    return node.operands.size() == 1 ? emit_with_modifiers(SourceType::Half, *a) : emit(HalfPack, {*a, *b});
}

}  // namespace trilife::compiler
