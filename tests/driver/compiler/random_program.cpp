#include "tests/driver/compiler/random_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "base/random_generator.h"

namespace trilife {
namespace {

using Word = std::uint32_t;

constexpr int scalar_count = 20, max_depth = 4;

struct State {
    std::array<Word, scalar_count> scalars{};
    std::array<Word, 3> small_array{};
    std::array<Word, 12> large_array{};
    std::array<int, 4> floats{}, halves{};
    std::array<Word, RandomProgram::uniform_count> table{};
    std::vector<Word> loop_counters;
};

enum class ControlFlow : std::uint8_t { Next, Break, Continue, Return, Discard };

template <class Result>
struct Code {
    std::string text;
    std::function<Result(State&)> evaluate;
};
using Expression = Code<Word>;
using Condition = Code<bool>;
using Statement = Code<ControlFlow>;

struct BinaryOperator {
    const char* format;
    Word (*apply)(Word, Word);
};

int to_int(Word word) {
    return static_cast<int>(word);
}

const std::array<BinaryOperator, 24> binary_operators{{
    {"({} + {})", [](Word a, Word b) { return a + b; }},
    {"({} - {})", [](Word a, Word b) { return a - b; }},
    {"({} * {})", [](Word a, Word b) { return a * b; }},
    {"({} ^ {})", [](Word a, Word b) { return a ^ b; }},
    {"({} & ~{})", [](Word a, Word b) { return a & ~b; }},
    {"({} | {})", [](Word a, Word b) { return a | b; }},
    {"({} >> ({} & 31u))", [](Word a, Word b) { return a >> (b & 31); }},
    {"({} << ({} & 7u))", [](Word a, Word b) { return a << (b & 7); }},
    {"({} / max({}, 1u))", [](Word a, Word b) { return a / std::max(b, 1U); }},
    {"({} % max({}, 1u))", [](Word a, Word b) { return a % std::max(b, 1U); }},
    {"uint((int({}) >> 1) / (int({}) | 1))",
     [](Word a, Word b) { return static_cast<Word>((to_int(a) >> 1) / (to_int(b) | 1)); }},
    {"min({}, {})", [](Word a, Word b) { return std::min(a, b); }},
    {"uint(max(int({}), int({})))",
     [](Word a, Word b) { return static_cast<Word>(std::max(to_int(a), to_int(b))); }},
    {"(uint(abs(int({}) >> 1)) - {})", [](Word a, Word b) { return std::abs(to_int(a) >> 1) - b; }},
    {"(uint(bitCount({})) + {})", [](Word a, Word b) { return std::popcount(a) + b; }},
    {"(-{} + {})", [](Word a, Word b) { return b - a; }},
    {"({} * 8u + {})", [](Word a, Word b) { return a * 8 + b; }},
    {"({1} - ({0} << 5))", [](Word a, Word b) { return b - (a << 5); }},
    {"(({} >> 7) + {})", [](Word a, Word b) { return (a >> 7) + b; }},
    {"(({} << 11) | ({} >> 21))", [](Word a, Word b) { return a << 11 | b >> 21; }},
    {"((({} >> 9) & 127u) ^ {})", [](Word a, Word b) { return (a >> 9 & 127) ^ b; }},
    {"(~({} ^ {}) & 0x7fff0fffu)", [](Word a, Word b) { return ~(a ^ b) & 0x7fff0fff; }},
    {"(77u - ({} - {}))", [](Word a, Word b) { return 77 - (a - b); }},
    {"({} / (({} >> 20) | 1u))", [](Word a, Word b) { return a / (b >> 20 | 1); }},
}};

class Generator {
public:
    explicit Generator(Word seed) : random_(seed) {}

    std::string functions;

    /// Generates a separate function, so that a `return` exits only that function. Appends its definition to
    /// `functions` and returns the call.
    Statement generate_function(int statement_count) {
        const Scope outer_scope = std::exchange(scope_, {.depth = scope_.depth});
        const Statement body = generate_block(statement_count);
        scope_ = outer_scope;
        const std::string name = fmt::format("part{}", function_count_++);
        functions += fmt::format("void {}() {}", name, body.text);
        return {name + "();\n", [body](State& s) {
                    const std::vector<Word> saved_counters = std::exchange(s.loop_counters, {});
                    const ControlFlow flow = body.evaluate(s);
                    s.loop_counters = saved_counters;
                    return flow == ControlFlow::Discard ? flow : ControlFlow::Next;
                }};
    }

private:
    struct Scope {
        int depth = 0, loop_counter_count = 0;
        bool can_break = false;
    };

    Expression generate_leaf() {
        const int i = random_.next_int(scalar_count), c = random_.next_int(4);
        const Word constant =
            random_.next_int(2) == 0 ? random_.next_int(10) : static_cast<Word>(random_.next_bits());
        switch (random_.next_int(9)) {
            case 0:
            case 1: return {fmt::format("{}u", constant), [=](State&) { return constant; }};
            case 2: return {fmt::format("table[{}]", c), [=](State& s) { return s.table[c]; }};
            case 3: return {fmt::format("uint(int(f[{}]))", c), [=](State& s) { return s.floats[c]; }};
            case 4: return {fmt::format("uint(int(h[{}]))", c), [=](State& s) { return s.halves[c]; }};
            case 5:
                if (scope_.loop_counter_count == 0) break;
                return {fmt::format("i{}", i % scope_.loop_counter_count),
                        [counter_index = i % scope_.loop_counter_count](State& s) {
                            return s.loop_counters[counter_index];
                        }};
            default: break;
        }
        return {fmt::format("u{}", i), [=](State& s) { return s.scalars[i]; }};
    }

    Expression generate_expression(int depth = 2) {
        if (depth == 0 || random_.next_int(5) == 0) return generate_leaf();
        const Expression a = generate_expression(depth - 1), b = generate_expression(depth - 1);
        switch (random_.next_int(16)) {
            case 0:
                return {fmt::format("small_array[{} % 3u]", a.text),
                        [=](State& s) { return s.small_array[a.evaluate(s) % 3]; }};
            case 1:
                return {fmt::format("large_array[{} % 12u]", a.text),
                        [=](State& s) { return s.large_array[a.evaluate(s) % 12]; }};
            case 2:
                return {fmt::format("table[{} & 7u]", a.text),
                        [=](State& s) { return s.table[a.evaluate(s) & 7]; }};
            case 3: {
                const Condition condition_code = generate_condition(0);
                return {fmt::format("({} ? {} : {})", condition_code.text, a.text, b.text),
                        [=](State& s) { return condition_code.evaluate(s) ? a.evaluate(s) : b.evaluate(s); }};
            }
            default: break;
        }
        const BinaryOperator op = binary_operators[random_.next_int(binary_operators.size())];
        return {fmt::format(fmt::runtime(op.format), a.text, b.text),
                [=](State& s) { return op.apply(a.evaluate(s), b.evaluate(s)); }};
    }

    Condition generate_condition(int depth = 1) {
        if (depth > 0 && random_.next_int(4) == 0) {
            const Condition a = generate_condition(depth - 1), b = generate_condition(depth - 1);
            if (random_.next_int(2) == 0)
                return {fmt::format("({} && !{})", a.text, b.text),
                        [=](State& s) { return a.evaluate(s) && !b.evaluate(s); }};
            return {fmt::format("({} || {})", a.text, b.text),
                    [=](State& s) { return a.evaluate(s) || b.evaluate(s); }};
        }
        const Expression a = generate_expression(depth), b = generate_leaf();
        const int i = random_.next_int(4), j = random_.next_int(4);
        switch (random_.next_int(6)) {
            case 0:
                return {fmt::format("({} < {})", a.text, b.text),
                        [=](State& s) { return a.evaluate(s) < b.evaluate(s); }};
            case 1:
                return {fmt::format("(f[{}] >= float(h[{}]))", i, j),
                        [=](State& s) { return s.floats[i] >= s.halves[j]; }};
            case 2:
                return {fmt::format("(h[{}] < -h[{}])", i, j),
                        [=](State& s) { return s.halves[i] < -s.halves[j]; }};
            default:
                return {fmt::format("(({} & {}u) != 0u)", a.text, 1 << i),
                        [=](State& s) { return (a.evaluate(s) >> i & 1) != 0; }};
        }
    }

    Statement make_statement(const std::string& text, const std::function<void(State&)>& evaluate) {
        return {text + "\n", [=](State& s) { return evaluate(s), ControlFlow::Next; }};
    }

    /// Generates arithmetic on two to four components, with swizzles within and across fp16 pairs.
    Statement generate_float_arithmetic(const Expression& a) {
        const bool is_half = random_.next_int(3) != 0, should_negate = random_.next_int(2) == 0;
        const int width = 2 + random_.next_int(3);
        std::array<std::array<int, 4>, 3> swizzles{};
        std::array<std::string, 3> names;
        for (int i = 0; i < 3; ++i) {
            swizzles[i] = {0, 1, 2, 3};
            for (int k = random_.next_int(2) * 3; k > 0; --k)
                std::swap(swizzles[i][k], swizzles[i][random_.next_int(k + 1)]);
            names[i] = is_half ? "h." : "f.";
            for (int k = 0; k < width; ++k) names[i] += "xyzw"[swizzles[i][k]];
        }
        return make_statement(fmt::format("{0} = clamp({1} * {3}({4} & 3u) {5} abs({2}), {3}(-99), {3}(99));",
                                          names[0], names[1], names[2], is_half ? "float16_t" : "float",
                                          a.text, should_negate ? '-' : '+'),
                              [=](State& s) {
                                  const int factor = to_int(a.evaluate(s) & 3);
                                  auto& values = is_half ? s.halves : s.floats;
                                  const auto old_values = values;
                                  for (int k = 0; k < width; ++k)
                                      values[swizzles[0][k]] = std::clamp(
                                          old_values[swizzles[1][k]] * factor +
                                              (should_negate ? -1 : 1) * std::abs(old_values[swizzles[2][k]]),
                                          -99, 99);
                              });
    }

    Statement generate_assignment() {
        const Expression a = generate_expression(), b = generate_leaf();
        const int i = random_.next_int(scalar_count), j = random_.next_int(scalar_count),
                  c = random_.next_int(4);
        switch (random_.next_int(12)) {
            case 0:
                return make_statement(fmt::format("small_array[{} % 3u] = {};", b.text, a.text),
                                      [=](State& s) { s.small_array[b.evaluate(s) % 3] = a.evaluate(s); });
            case 1:
                return make_statement(fmt::format("large_array[{} % 12u] += {};", b.text, a.text),
                                      [=](State& s) { s.large_array[b.evaluate(s) % 12] += a.evaluate(s); });
            case 2:
                return make_statement(fmt::format("exchange(u{}, u{});", i, j),
                                      [=](State& s) { std::swap(s.scalars[i], s.scalars[j]); });
            case 3:
                return make_statement(fmt::format("h[{}] = float16_t({} & 63u);", c, a.text),
                                      [=](State& s) { s.halves[c] = to_int(a.evaluate(s) & 63); });
            case 4:
                return make_statement("h = h.yzwx;", [](State& s) {
                    std::rotate(s.halves.begin(), s.halves.begin() + 1, s.halves.end());
                });
            case 5:
            case 6:
            case 7: return generate_float_arithmetic(a);
            default:
                return make_statement(fmt::format("u{} += {};", i, a.text),
                                      [=](State& s) { s.scalars[i] += a.evaluate(s); });
        }
    }

    Statement generate_jump() {
        const Condition condition_code = generate_condition();
        const int choice = random_.next_int(16);
        const ControlFlow flow = choice == 0                                   ? ControlFlow::Discard
                                 : choice < 6 && scope_.loop_counter_count > 0 ? ControlFlow::Continue
                                 : choice < 13 && scope_.can_break             ? ControlFlow::Break
                                                                               : ControlFlow::Return;
        constexpr std::array keywords{"", "break", "continue", "return", "discard"};
        const Statement before_jump =
            random_.next_int(2) == 0 ? generate_assignment() : make_statement("", [](State&) {});
        return {fmt::format("if ({}) {{ {} {}; }}\n", condition_code.text, before_jump.text,
                            keywords[static_cast<int>(flow)]),
                [=](State& s) {
                    return condition_code.evaluate(s) ? (before_jump.evaluate(s), flow) : ControlFlow::Next;
                }};
    }

    Statement generate_if() {
        const Condition condition_code = generate_condition();
        const Statement then_block = generate_block(1 + random_.next_int(3)),
                        else_block = generate_block(random_.next_int(3));
        constexpr std::array hints{"", "", "", "[[flatten]] ", "[[branch]] "};
        return {fmt::format("{}if ({}) {} else {}", hints[random_.next_int(hints.size())],
                            condition_code.text, then_block.text, else_block.text),
                [=](State& s) {
                    return condition_code.evaluate(s) ? then_block.evaluate(s) : else_block.evaluate(s);
                }};
    }

    Statement generate_switch() {
        const Expression selector = generate_expression(1);
        const bool outer_can_break = std::exchange(scope_.can_break, true);
        std::string text = fmt::format("switch ({} & 3u) {{\n", selector.text);
        std::vector<std::pair<Statement, bool>> cases;
        for (const char* label : {"case 0u: case 3u:", "default:", "case 2u:"}) {
            const Statement body = generate_block(1);
            const bool has_break = cases.emplace_back(body, random_.next_int(3) != 0).second;
            text += fmt::format("{} {} {}\n", label, body.text, has_break ? "break;" : "");
        }
        scope_.can_break = outer_can_break;
        return {text + "}\n", [=](State& s) {
                    for (std::size_t i = (selector.evaluate(s) & 3) % 3; i < cases.size(); ++i) {
                        const ControlFlow flow = cases[i].first.evaluate(s);
                        if (flow != ControlFlow::Next || cases[i].second)
                            return flow == ControlFlow::Break ? ControlFlow::Next : flow;
                    }
                    return ControlFlow::Next;
                }};
    }

    Statement generate_loop() {
        const Expression bound =
            random_.next_int(3) == 0 ? Expression{"3u", [](State&) { return 3; }} : generate_leaf();
        const bool is_do_while = random_.next_int(3) == 0;
        const Scope outer_scope = std::exchange(scope_, {scope_.depth, scope_.loop_counter_count + 1, true});
        const Statement body = generate_block(1 + random_.next_int(4));
        scope_ = outer_scope;
        constexpr auto forms = std::array{"for (uint i{0} = 0u; i{0} < ({1} & 3u); ++i{0}) {2}",
                                          "{{ uint i{0} = 0u; do {2} while (++i{0} < ({1} & 3u)); }}\n"};
        return {fmt::format(fmt::runtime(forms[is_do_while ? 1 : 0]), scope_.loop_counter_count, bound.text,
                            body.text),
                [=](State& s) {
                    ControlFlow flow = ControlFlow::Next;
                    for (s.loop_counters.push_back(0); (is_do_while && s.loop_counters.back() == 0) ||
                                                       s.loop_counters.back() < (bound.evaluate(s) & 3);
                         ++s.loop_counters.back()) {
                        flow = body.evaluate(s);
                        if (flow != ControlFlow::Next && flow != ControlFlow::Continue) break;
                    }
                    s.loop_counters.pop_back();
                    return flow >= ControlFlow::Return ? flow : ControlFlow::Next;
                }};
    }

    /// Generates a loop with an invariant bound and a short body, which can be unrolled partially.
    Statement generate_counted_loop() {
        const Expression span = generate_leaf();
        const bool is_ascending = random_.next_int(2) == 0, is_inclusive = random_.next_int(2) == 0;
        const Word step = 1 + random_.next_int(3);
        const Scope outer_scope = std::exchange(scope_, {max_depth - 1, scope_.loop_counter_count + 1, true});
        const Statement body = generate_block(1);
        scope_ = outer_scope;
        constexpr auto forms =
            std::array{"for (uint n = ({1} & 15u) + 3u, i{0} = n; i{0} >{2} 3u; i{0} -= {3}u) {4}",
                       "for (uint n = {1}, i{0} = 0u; i{0} <{2} (n & 15u); i{0} += {3}u) {4}"};
        return {fmt::format(fmt::runtime(forms[is_ascending ? 1 : 0]), scope_.loop_counter_count, span.text,
                            is_inclusive ? "=" : "", step, body.text),
                [=](State& s) {
                    const Word length = span.evaluate(s) & 15;
                    ControlFlow flow = ControlFlow::Next;
                    for (Word distance = 0; distance < length + (is_inclusive ? 1 : 0) &&
                                            (flow == ControlFlow::Next || flow == ControlFlow::Continue);
                         distance += step) {
                        s.loop_counters.push_back(is_ascending ? distance : length + 3 - distance);
                        flow = body.evaluate(s);
                        s.loop_counters.pop_back();
                    }
                    return flow >= ControlFlow::Return ? flow : ControlFlow::Next;
                }};
    }

    Statement generate_statement() {
        switch (scope_.depth < max_depth ? random_.next_int(14) : 5 + random_.next_int(9)) {
            case 0:
            case 1: return generate_if();
            case 2: return random_.next_int(2) == 0 ? generate_switch() : generate_function(3);
            case 3:
            case 4: return random_.next_int(3) == 0 ? generate_counted_loop() : generate_loop();
            case 5: return scope_.depth > 1 ? generate_jump() : generate_assignment();
            default: return generate_assignment();
        }
    }

    Statement generate_block(int statement_count) {
        ++scope_.depth;
        std::vector<Statement> statements;
        std::string text = "{\n";
        while (statement_count-- > 0) text += statements.emplace_back(generate_statement()).text;
        --scope_.depth;
        return {text + "}\n", [=](State& s) {
                    for (const Statement& statement : statements)
                        if (const ControlFlow flow = statement.evaluate(s); flow != ControlFlow::Next)
                            return flow;
                    return ControlFlow::Next;
                }};
    }

    RandomGenerator32 random_;
    Scope scope_;
    int function_count_ = 0;
};

RandomProgram::Result evaluate_program(const Statement& body, const std::array<Word, 4>& seed, State state) {
    for (int i = 0; i < scalar_count; ++i) state.scalars[i] = seed[i % 4] * (2 * i + 1);
    for (int i = 0; i < 12; ++i) state.large_array[i] = state.small_array[i % 3] = i;
    for (int i = 0; i < 4; ++i) state.floats[i] = state.halves[i] = to_int(seed[i] & 31);
    RandomProgram::Result result{body.evaluate(state) == ControlFlow::Discard};
    std::ranges::copy(state.scalars, result.words.begin());
    for (int i = 0; i < 4; ++i) {
        result.words[20 + i] = state.floats[i];
        result.words[24 + i] = state.halves[i];
        result.words[28 + i] = state.small_array[i % 3] + state.large_array[i] * 3 +
                               state.large_array[4 + i] * 5 + state.large_array[8 + i] * 7;
    }
    return result;
}

}  // namespace

RandomProgram make_random_program(Word seed) {
    Generator generator(seed);
    const Statement body = generator.generate_function(8);
    std::string declarations, prologue, epilogue;
    for (int i = 0; i < scalar_count; ++i) {
        declarations += fmt::format("uint u{};\n", i);
        prologue += fmt::format("u{} = seed[{}] * {}u;\n", i, i % 4, 2 * i + 1);
        epilogue += fmt::format("words[{}][{}] = uintBitsToFloat(u{});\n", i / 4, i % 4, i);
    }
    return {fmt::format(R"(#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(location = 0) flat in uvec4 seed;
layout(location = 0) out vec4 words[8];
layout(std140, binding = 0) uniform Constants {{ uint table[8]; }};
{}uint small_array[3], large_array[12]; vec4 f; f16vec4 h;
void exchange(inout uint a, inout uint b) {{ uint old = a; a = b; b = old; }}
{}void main() {{
{}for (int i = 0; i < 12; ++i) large_array[i] = small_array[i % 3] = uint(i);
f = vec4(seed & 31u); h = f16vec4(f);
{}{}words[5] = intBitsToFloat(ivec4(f)); words[6] = intBitsToFloat(ivec4(h));
for (int i = 0; i < 4; ++i) words[7][i] = uintBitsToFloat(small_array[i % 3] + large_array[i] * 3u +
    large_array[4 + i] * 5u + large_array[8 + i] * 7u);
}}
)",
                        declarations, generator.functions, prologue, body.text, epilogue),
            [body](const auto& inputs, const auto& table) {
                return evaluate_program(body, inputs, {.table = table});
            }};
}

}  // namespace trilife
