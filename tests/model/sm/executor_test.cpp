#include "model/functional/executor/executor.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <numbers>
#include <random>

#include "tests/model/sm/test_assembler.h"

namespace trilife {
namespace {

using std::uint32_t;
using enum Opcode;

/// One warp of a program, with its executor, constants and outputs.
struct ExecutionFixture {
    explicit ExecutionFixture(Program assembled_program)
        : program(std::move(assembled_program)), outputs(program.header.output_row_count) {
        executor.bind_constants(banks);
        warp.outputs = outputs.data();
    }

    void run(const std::vector<Lanes>& inputs = {}) {
        std::ranges::copy(inputs, executor.get_input_rows());
        executor.start(warp, record, {});
    }

    Program program;
    Executor executor{program};
    Executor::ConstantBanks banks;
    std::vector<Lanes> outputs;
    WarpState warp;
    WarpRecord record;
};

template <class TestBody>
void for_each_simd_target(TestBody&& test) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        test();
    }
    hwy::SetSupportedTargetsForTest(0);
}

Program make_single_op_program(Opcode opcode, int mode = 0, Source first_source = r(0),
                               bool saturate = false) {
    TestAssembler code;
    std::array<Source, 4> sources{};
    for (int i = 0; i < 3; ++i) code.emit_input(i, i);
    for (int i = 0; i < get_opcode_info(opcode).source_count; ++i) sources[i] = i ? r(i) : first_source;
    code.emit(opcode, 0, sources, 0, mode).saturate = saturate;
    code.emit_output(0, 0);
    return code.build_program();
}

float bits_to_float(uint32_t bits) {
    return std::bit_cast<float>(bits);
}
uint32_t float_to_bits(float value) {
    return std::isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value);
}

long double decode_half(uint32_t half) {
    const int exponent = static_cast<int>(half >> 10 & 31), fraction = static_cast<int>(half & 1023);
    const long double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                  : exponent     ? std::ldexp(1024.0L + fraction, exponent - 25)
                                                 : std::ldexp(1.0L * fraction, -24);
    return half & 0x8000 ? -magnitude : magnitude;
}

/// Returns the nearest fp16 value, by a search of all values in which infinity counts as 65536.
uint32_t round_to_half(long double value) {
    static const std::vector<long double> magnitudes = [] {
        std::vector<long double> result(0x7c01, 65536);
        for (uint32_t half = 0; half < 0x7c00; ++half) result[half] = decode_half(half);
        return result;
    }();
    if (std::isnan(value)) return 0x7fff;
    const long double magnitude = std::min(std::abs(value), magnitudes.back());
    auto half = static_cast<uint32_t>(std::ranges::lower_bound(magnitudes, magnitude) - magnitudes.begin());
    if (half > 0) {
        const long double midpoint = (magnitudes[half - 1] + magnitudes[half]) / 2;
        half -= magnitude < midpoint || (magnitude == midpoint && half % 2);
    }
    return half | (std::signbit(value) ? 0x8000 : 0);
}

template <class T>
uint32_t evaluate_relation(T a, T b, int mode) {
    return mode & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8) ? ~0U : 0;
}
template <class T>
T compute_min(T a, T b) {
    return b < a || std::isnan(a) ? b : a;
}
template <class T>
T compute_max(T a, T b) {
    return b > a || std::isnan(a) ? b : a;
}

/// Returns the result that the ISA defines for one lane, or nullopt if the ISA allows a tolerance.
std::optional<uint32_t> compute_expected_result(Opcode opcode, int mode, uint32_t a, uint32_t b, uint32_t c) {
    const float x = bits_to_float(a), y = bits_to_float(b), z = bits_to_float(c);
    const std::int64_t i = static_cast<std::int32_t>(a), j = static_cast<std::int32_t>(b);
    const auto apply_to_halves = [&](auto operation) {
        const auto apply_to_half = [&](int shift) {
            return round_to_half(
                       operation(decode_half(a >> shift), decode_half(b >> shift), decode_half(c >> shift)))
                   << shift;
        };
        return apply_to_half(0) | apply_to_half(16);
    };
    const auto clamp_to_integer = [x](double low, double high) {
        return std::isnan(x)
                   ? 0
                   : static_cast<uint32_t>(static_cast<std::int64_t>(std::clamp<double>(x, low, high)));
    };
    uint32_t reversed_bits = 0, looked_up_bits = 0;
    for (int bit = 0; bit < 32; ++bit) {
        reversed_bits |= (a >> bit & 1) << (31 - bit);
        looked_up_bits |= (mode >> (4 * (a >> bit & 1) + 2 * (b >> bit & 1) + (c >> bit & 1)) & 1U) << bit;
    }
    switch (opcode) {
        case Move: return a;
        case Select: return a ? b : c;
        case FloatAdd: return float_to_bits(x + y);
        case FloatMul: return float_to_bits(x * y);
        case FloatFma: return float_to_bits(std::fma(x, y, z));
        case FloatMin: return float_to_bits(compute_min(x, y));
        case FloatMax: return float_to_bits(compute_max(x, y));
        case FloatCompare: return evaluate_relation(x, y, mode);
        case FloatSet: return float_to_bits(evaluate_relation(x, y, mode) ? 1 : 0);
        case IntAdd: return a + b;
        case IntAdd3: return a + b + c;
        case IntMad: return a * b + c;
        case ShiftLeftAdd: return (a << mode) + b;
        case ShiftRightAdd: return (a >> mode) + b;
        case IntMulHigh: return i * j >> 32;
        case UintMulHigh: return std::uint64_t{a} * b >> 32;
        case IntMin: return std::min(i, j);
        case IntMax: return std::max(i, j);
        case UintMin: return std::min(a, b);
        case UintMax: return std::max(a, b);
        case IntCompare: return evaluate_relation(i, j, mode);
        case UintCompare: return evaluate_relation(a, b, mode);
        case BitTest: return evaluate_relation(a & b, 0U, mode);
        case Logic3: return looked_up_bits;
        case FunnelShift: return (std::uint64_t{a} << 32 | b) << mode >> 32;
        case ExtractBits: return (a >> b % 32) % (1U << mode);
        case And: return a & b;
        case Or: return a | b;
        case Xor: return a ^ b;
        case ShiftLeft: return a << b % 32;
        case IntShiftRight: return i >> b % 32;
        case UintShiftRight: return a >> b % 32;
        case BitCount: return std::popcount(a);
        case BitReverse: return reversed_bits;
        case FindHighBit: return a ? std::ilogb(static_cast<double>(a)) : -1;
        case HalfAdd: return apply_to_halves([](auto p, auto q, auto) { return p + q; });
        case HalfMul: return apply_to_halves([](auto p, auto q, auto) { return p * q; });
        case HalfFma: return apply_to_halves([](auto p, auto q, auto s) { return p * q + s; });
        case HalfMin: return apply_to_halves([](auto p, auto q, auto) { return compute_min(p, q); });
        case HalfMax: return apply_to_halves([](auto p, auto q, auto) { return compute_max(p, q); });
        case HalfCompare: return evaluate_relation(decode_half(a), decode_half(b), mode);
        case HalfPack: return a % 65536 + b * 65536;
        case FloatToInt: return clamp_to_integer(INT32_MIN, INT32_MAX);
        case FloatToUint: return clamp_to_integer(0, UINT32_MAX);
        case IntToFloat: return float_to_bits(static_cast<float>(i));
        case UintToFloat: return float_to_bits(static_cast<float>(a));
        case FloatToHalf: return round_to_half(x) | round_to_half(y) << 16;
        case HalfToFloat: return float_to_bits(static_cast<float>(decode_half(a)));
        case Floor: return float_to_bits(std::floor(x));
        case Ceil: return float_to_bits(std::ceil(x));
        case Truncate: return float_to_bits(std::trunc(x));
        case RoundEven: return float_to_bits(std::nearbyint(x));
        case Reciprocal: return float_to_bits(1 / x);
        case ReciprocalSqrt: return float_to_bits(1 / std::sqrt(x));
        case Sqrt: return float_to_bits(std::sqrt(x));
        default: return {};
    }
}

/// Returns operands that are edge cases, ordinary floats or random bits, with equal probability.
std::vector<Lanes> make_random_operands(std::mt19937& random) {
    static const std::vector<uint32_t> edge_cases{0,
                                                  1,
                                                  31,
                                                  32,
                                                  ~0U,
                                                  0x80000000,
                                                  0x7f800000,
                                                  0xff800000,
                                                  0x7fc00001,
                                                  0xff800001,
                                                  0x007fffff,
                                                  0x7f7fffff,
                                                  0x7c00fc00,
                                                  0x7bff0001,
                                                  0x80003c00,
                                                  float_to_bits(0.5F),
                                                  float_to_bits(-0.5F),
                                                  float_to_bits(0.49999997F),
                                                  float_to_bits(2.5F),
                                                  float_to_bits(1),
                                                  float_to_bits(65520),
                                                  float_to_bits(0x1p31F),
                                                  float_to_bits(-0x1p31F),
                                                  float_to_bits(0x1p32F),
                                                  float_to_bits(8388607.5F),
                                                  float_to_bits(0x1p-25F),
                                                  float_to_bits(-140)};
    std::vector<Lanes> rows(3);
    for (Lanes& row : rows)
        for (uint32_t& lane : row.bits) {
            const uint32_t kind = random() % 3, random_bits = random();
            lane = kind == 0   ? edge_cases[random_bits % edge_cases.size()]
                   : kind == 1 ? random_bits
                               : float_to_bits(static_cast<float>(random_bits) * 0x1p-26F - 32);
        }
    return rows;
}

TEST(Executor, ArithmeticOpcodesMatchReferenceOnEveryTarget) {
    std::map<std::pair<int, int>, std::vector<uint32_t>> first_target_results;
    for_each_simd_target([&] {
        for (int opcode_index = 0; opcode_index <= static_cast<int>(Cos); ++opcode_index) {
            const auto opcode = static_cast<Opcode>(opcode_index);
            std::mt19937 random(opcode_index);
            const bool has_bit_count = opcode == ShiftLeftAdd || opcode == ShiftRightAdd ||
                                       opcode == FunnelShift || opcode == ExtractBits;
            const int end_mode = opcode == Logic3 ? 256 : has_bit_count ? 32 : 16;
            for (int mode = has_bit_count ? 1 : 0; mode < end_mode; ++mode) {
                ExecutionFixture execution(make_single_op_program(opcode, mode));
                std::vector<uint32_t> results;
                for (int iteration = 0; iteration < 6; ++iteration) {
                    const std::vector<Lanes> inputs = make_random_operands(random);
                    execution.run(inputs);
                    for (int lane = 0; lane < warp_size; ++lane) {
                        const uint32_t a = inputs[0].bits[lane], b = inputs[1].bits[lane],
                                       c = inputs[2].bits[lane];
                        const uint32_t result = results.emplace_back(execution.outputs[0].bits[lane]);
                        ASSERT_EQ(result, compute_expected_result(opcode, mode, a, b, c).value_or(result))
                            << get_opcode_info(opcode).name << std::hex << " " << a << " " << b << " " << c;
                    }
                }
                ASSERT_EQ(first_target_results.try_emplace({opcode_index, mode}, results).first->second,
                          results)
                    << get_opcode_info(opcode).name;
            }
        }
    });
}

TEST(Executor, HalfConversionsRoundTripAndRoundTiesToEven) {
    for_each_simd_target([] {
        ExecutionFixture to_float_execution(make_single_op_program(HalfToFloat)),
            to_half_execution(make_single_op_program(FloatToHalf));
        std::vector<Lanes> inputs(2);
        for (uint32_t first_half = 0; first_half < 65536; first_half += warp_size) {
            for (int lane = 0; lane < warp_size; ++lane) inputs[0].bits[lane] = first_half + lane;
            to_float_execution.run(inputs);
            // The low half converts each value itself. The high half converts the tie above it, and the two
            // floats adjacent to that tie.
            for (const int ulp_offset : {-1, 0, 1}) {
                inputs[0] = to_float_execution.outputs[0];
                for (int lane = 0; lane < warp_size; ++lane) {
                    const long double value = decode_half(first_half + lane),
                                      next_value = decode_half(first_half + lane + 1);
                    ASSERT_EQ(inputs[0].bits[lane], float_to_bits(static_cast<float>(value)));
                    inputs[1].bits[lane] =
                        float_to_bits(static_cast<float>(std::isinf(next_value) ? value * 65520 / 65504
                                                                                : (value + next_value) / 2)) +
                        ulp_offset;
                }
                to_half_execution.run(inputs);
                for (int lane = 0; lane < warp_size; ++lane) {
                    const uint32_t expected_low_half =
                        std::isnan(inputs[0].get_float(lane)) ? 0x7fff : first_half + lane;
                    ASSERT_EQ(to_half_execution.outputs[0].bits[lane],
                              expected_low_half | round_to_half(inputs[1].get_float(lane)) << 16)
                        << first_half + lane;
                }
            }
        }
    });
}

TEST(Executor, HalfFmaRoundsOnce) {
    // 3 x 683 = 2049 is a tie between two fp16 values. An fp32 sum would lose the small addend that breaks
    // the tie.
    for_each_simd_target([] {
        ExecutionFixture execution(make_single_op_program(HalfFma));
        std::vector<Lanes> inputs(3);
        inputs[0].bits[0] = round_to_half(3) * 0x10001;
        inputs[1].bits[0] = round_to_half(683) * 0x10001;
        inputs[2].bits[0] = 0x80010001;
        execution.run(inputs);
        EXPECT_EQ(execution.outputs[0].bits[0], round_to_half(2050) | round_to_half(2048) << 16);
    });
}

TEST(Executor, SpecialFunctionsMeetSpecifiedAccuracy) {
    const auto check_accuracy = [](Opcode opcode, auto get_argument, auto compute_reference,
                                   double absolute_tolerance, double ulp_tolerance) {
        ExecutionFixture execution(make_single_op_program(opcode));
        std::vector<Lanes> inputs(1);
        for (int iteration = 0; iteration < 2048; ++iteration) {
            for (int lane = 0; lane < warp_size; ++lane)
                inputs[0].set_float(lane, get_argument(iteration * warp_size + lane));
            execution.run(inputs);
            for (int lane = 0; lane < warp_size; ++lane) {
                const double expected = compute_reference(double{inputs[0].get_float(lane)});
                const double ulp = std::ldexp(1.0, std::max(std::ilogb(expected), -126) - 23);
                const float actual = execution.outputs[0].get_float(lane);
                if (float_to_bits(actual) == float_to_bits(static_cast<float>(expected))) continue;
                ASSERT_NEAR(actual, expected, std::max(absolute_tolerance, ulp_tolerance * ulp))
                    << get_opcode_info(opcode).name << " " << inputs[0].get_float(lane);
            }
        }
    };
    const auto exp2 = [](double x) { return std::exp2(x); };
    const auto log2 = [](double x) { return std::log2(x); };
    const auto get_angle = [](int i) { return static_cast<float>(i - 32768) * 0.000123F; };
    const auto get_arbitrary_float = [](int i) { return bits_to_float(i * 65537U); };
    check_accuracy(
        Exp2, [](int i) { return static_cast<float>(i - 32768) * 0.00513F; }, exp2, 0, 2);
    check_accuracy(Exp2, get_arbitrary_float, exp2, 0, 2);
    check_accuracy(
        Exp2, [](int i) { return static_cast<float>(i % 300 - 160); }, exp2, 0, 0);
    check_accuracy(Log2, get_arbitrary_float, log2, 0x1p-22, 2);
    check_accuracy(
        Log2, [](int i) { return std::ldexp(1.0F, i % 280 - 150); }, log2, 0, 0);
    check_accuracy(
        Sin, get_angle, [](double x) { return std::sin(2 * std::numbers::pi * x); }, 0x1p-21, 0);
    check_accuracy(
        Cos, get_angle, [](double x) { return std::cos(2 * std::numbers::pi * x); }, 0x1p-21, 0);
}

TEST(Executor, ModifiersAndSaturationApplyToRegistersImmediatesAndConstants) {
    struct Case {
        Opcode opcode;
        bool negate, absolute;
        Swizzle swizzle;
        bool saturate;
        uint32_t a, b, expected;
    };
    using enum Swizzle;
    const std::vector<Case> cases{
        {FloatAdd, true, true, LowHigh, false, float_to_bits(-2), float_to_bits(5), float_to_bits(3)},
        {FloatAdd, true, false, LowHigh, true, float_to_bits(-2), float_to_bits(5), float_to_bits(1)},
        {FloatMul, false, true, LowHigh, true, float_to_bits(-2), float_to_bits(-0.0F), 0},
        {FloatMul, false, false, LowHigh, true, float_to_bits(NAN), float_to_bits(1), 0},
        {IntAdd, true, true, LowHigh, false, -7U, 10, 3},
        {IntAdd, false, true, LowHigh, false, -7U, 10, 17},
        {IntAdd, true, false, LowHigh, false, 7, 10, 3},
        {And, true, false, LowHigh, false, 0xf0, 0xff, 0x0f},
        {HalfAdd, true, false, HighLow, false, 0x3c004000, 0, 0xc000bc00},
        {HalfAdd, false, true, HighHigh, false, 0xbc004000, 0, 0x3c003c00},
        {HalfAdd, false, false, LowLow, true, 0x3c003800, 0x3c00bc00, 0x3c000000},
    };
    for_each_simd_target([&] {
        for (const Case& test_case : cases)
            for (Source source : {r(0), Source::make_immediate(), Source::make_constant()}) {
                source.negate = test_case.negate;
                source.absolute = test_case.absolute;
                source.swizzle = test_case.swizzle;
                Program program = make_single_op_program(test_case.opcode, 0, source, test_case.saturate);
                if (source.kind == Source::Kind::Immediate) program.code[3].word = test_case.a;
                ExecutionFixture execution(program);
                const auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(test_case.a);
                execution.banks[0].bytes.assign(bytes.begin(), bytes.end());
                execution.executor.bind_constants(execution.banks);
                execution.run({Lanes{{test_case.a}}, Lanes{{test_case.b}}});
                EXPECT_EQ(execution.outputs[0].bits[0], test_case.expected) << &test_case - cases.data();
            }
    });
}

TEST(Executor, CrossLaneOperationsAndSpecialRegistersMatchReference) {
    TestAssembler code;
    code.emit_lane_id(0);
    code.emit(IntMad, 1, {r(0), r(0), Source::make_zero()});
    code.emit(IntToFloat, 1, {r(1)});
    for (int i = 0; i < 4; ++i) code.emit(i < 2 ? DerivativeX : DerivativeY, 2 + i, {r(1)}, 0, i % 2);
    code.emit_with_immediate(ShuffleXor, 6, 0, 5);
    code.emit_with_immediate(Shuffle, 7, 0, 32 + 30);
    code.emit_with_immediate(And, 8, 0, 1);
    code.emit(Ballot, 8, {r(8)});
    for (int i = 1; i <= 5; ++i) code.emit(ReadSpecial, 8 + i, {}, 0, i);
    for (int i = 0; i < 12; ++i) code.emit_output(i, 2 + i);
    const Program program = code.build_program();
    for_each_simd_target([&] {
        ExecutionFixture execution(program);
        execution.warp.lanes = make_low_lane_mask(28);
        execution.warp.live_lanes = make_low_lane_mask(26);
        execution.warp.location = {.warp = 5, .sm = 6, .warps_per_sm = 7, .sm_count = 8};
        execution.run();
        for (uint32_t lane = 0; lane < 28; ++lane) {
            const auto compute_square_difference = [](uint32_t from, uint32_t to) {
                return float_to_bits(static_cast<float>(to * to - from * from));
            };
            const uint32_t quad = lane / 4 * 4, row = quad + (lane & 2), column = quad + (lane & 1);
            const std::vector<uint32_t> expected{compute_square_difference(row, row + 1),
                                                 compute_square_difference(quad, quad + 1),
                                                 compute_square_difference(column, column + 2),
                                                 compute_square_difference(quad, quad + 2),
                                                 (lane ^ 5) < 28 ? lane ^ 5 : lane,
                                                 lane,
                                                 0x0aaaaaaa,
                                                 5,
                                                 6,
                                                 7,
                                                 8,
                                                 lane < 26 ? 0 : ~0U};
            for (int i = 0; i < 12; ++i)
                EXPECT_EQ(execution.outputs[i].bits[lane], expected[i]) << i << " " << lane;
        }
    });
}

TEST(Executor, DivergentLoopReconvergesAcrossSegments) {
    // Lane n sums the even numbers below n in local memory. Lane 9 returns early.
    TestAssembler code;
    code.program.header.local_word_count = 2;
    code.emit_lane_id(0);
    code.emit_output(1, 0);
    code.emit_with_immediate(Xor, 4, 0, 9);
    const uint32_t continue_branch = code.emit_branch(r(4));
    code.emit(Exit, -1);
    code.bind_branch_target(continue_branch);
    const uint32_t loop_start = code.get_next_address();
    code.emit(IntCompare, 2, {r(1), r(0)}, 0, Relation::equal);
    const uint32_t exit_branch = code.emit_branch(r(2));
    code.emit_with_immediate(And, 2, 1, 1);
    const uint32_t odd_branch = code.emit_branch(r(2));
    code.emit(LoadLocal, 3, {Source::make_zero()}, 1);
    code.emit(IntAdd, 3, {r(3), r(1)});
    code.emit(StoreLocal, -1, {Source::make_zero(), r(3)}, 1);
    code.bind_branch_target(odd_branch);
    code.emit_with_immediate(IntAdd, 1, 1, 1);
    code.emit_branch(Source::make_true(), loop_start);
    code.bind_branch_target(exit_branch);
    code.emit(LoadLocal, 3, {Source::make_zero()}, 1);
    code.emit_output(0, 3);
    const Program program = code.build_program();
    for_each_simd_target([&] {
        ExecutionFixture execution(program);
        WarpState other_warp;
        std::vector<Lanes> other_outputs(2);
        other_warp.outputs = other_outputs.data();
        WarpRecord other_record;
        execution.executor.start(execution.warp, execution.record, {}, {.max_instructions = 7});
        while (!execution.warp.is_done()) {
            execution.executor.start(other_warp, other_record, {});
            execution.executor.resume(execution.warp, execution.record, {}, {.max_instructions = 7});
        }
        for (uint32_t lane = 0; lane < warp_size; ++lane) {
            const uint32_t even_count = (lane + 1) / 2;
            EXPECT_EQ(execution.outputs[0].bits[lane], lane == 9 ? 0 : even_count * (even_count - 1)) << lane;
            EXPECT_EQ(execution.outputs[1].bits[lane], lane);
        }
        EXPECT_EQ(other_record.runs.back().lanes, ~(1U << 9));
    });
}

TEST(Executor, DiscardedLanesStayHelpersWhileQuadHasLiveLane) {
    TestAssembler code;
    code.emit_lane_id(0);
    code.emit_with_immediate(UintCompare, 1, 0, 6, Relation::less);
    code.emit(Discard, -1, {r(1)});
    code.emit(ReadSpecial, 2, {}, 0, static_cast<int>(SpecialRegister::Helper));
    code.emit_output(0, 2);
    ExecutionFixture execution(code.build_program());
    execution.run();
    EXPECT_EQ(execution.warp.live_lanes, ~make_low_lane_mask(6));
    EXPECT_EQ(execution.record.runs.back().lanes, ~make_low_lane_mask(4));
    for (int lane = 0; lane < 8; ++lane)
        EXPECT_EQ(execution.outputs[0].bits[lane], lane == 4 || lane == 5 ? ~0U : 0);
}

TEST(Executor, AddressesOutOfRangeReadZeroAndWriteNothing) {
    TestAssembler code;
    code.program.header.local_word_count = 3;
    code.emit_lane_id(0);
    code.emit_with_immediate(IntAdd, 1, 0, 100);
    code.emit(StoreLocal, -1, {r(0), r(1)}, -1U);
    code.emit(LoadLocal, 2, {r(0)}, -1U);
    code.emit(LoadConstant, 3, {r(0)}, 4).destination[1] = 4;
    for (int i = 0; i < 3; ++i) code.emit_output(i, 2 + i);
    const Program program = code.build_program();
    for_each_simd_target([&] {
        ExecutionFixture execution(program);
        execution.banks[0].bytes = {1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 9};
        execution.run();
        for (uint32_t lane = 0; lane < warp_size; ++lane) {
            EXPECT_EQ(execution.outputs[0].bits[lane], lane >= 1 && lane <= 3 ? 100 + lane : 0);
            EXPECT_EQ(execution.outputs[1].bits[lane], lane < 8 ? 2 + lane / 4 : 0);
            EXPECT_EQ(execution.outputs[2].bits[lane], lane < 4 ? 3U : 0);
        }
    });
}

std::uint64_t compute_double_reference(Opcode opcode, int mode, double a, double b, double c) {
    const auto encode = [](double value) {
        return std::isnan(value) ? 0x7fffffffffffffff : std::bit_cast<std::uint64_t>(value);
    };
    const auto high_word = static_cast<uint32_t>(std::bit_cast<std::uint64_t>(a) >> 32);
    const long double truncated = std::isnan(a) ? 0 : std::trunc(static_cast<long double>(a));
    switch (opcode) {
        case DoubleAdd: return encode(std::fma(a, 1, b));
        case DoubleMul: return encode(std::fma(a, b, -0.0));
        case DoubleFma: return encode(std::fma(a, b, c));
        case DoubleMin: return encode(a == b ? a : std::fmin(a, b));
        case DoubleMax: return encode(a == b ? a : std::fmax(a, b));
        case DoubleCompare: return mode >> (std::isunordered(a, b) ? 3 : (a >= b) + (a > b)) & 1 ? ~0U : 0;
        case DoubleDivide: return encode(a / b);
        case DoubleSqrt: return encode(std::sqrt(a));
        case DoubleRound:
            return encode(std::array{std::floor(a), std::ceil(a), std::trunc(a), std::rint(a)}[mode]);
        case FloatToDouble: return encode(bits_to_float(high_word));
        case IntToDouble: return encode(static_cast<std::int32_t>(high_word));
        case UintToDouble: return encode(high_word);
        case DoubleToFloat: return float_to_bits(static_cast<float>(a));
        case DoubleToInt:
            return static_cast<uint32_t>(std::llrint(std::clamp(truncated, -0x1p31L, 0x1p31L - 1)));
        default: return std::llrint(std::clamp(truncated, 0.0L, 0x1p32L - 1));
    }
}

TEST(Executor, DoubleOpcodesMatchTheHost) {
    std::mt19937_64 random(1);
    const std::array special_values{
        0.0,        -0.0, 0.5, -2.5, 1.5, 0x1p31, -0x1p31 - 1, 0x1p32, 0x1p-1074, 1e308, double{INFINITY},
        double{NAN}};
    const auto make_value = [&] {
        return random() % 3 ? std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                                         static_cast<int>(random() % 40) - 66)
                            : special_values[random() % special_values.size()];
    };
    for (int round = 0; round < 16 * 15; ++round) {
        const auto opcode = static_cast<Opcode>(static_cast<int>(DoubleAdd) + round % 15);
        const int mode = round / 15 % (opcode == DoubleCompare ? 16 : 4);
        const OpcodeInfo& info = get_opcode_info(opcode);
        const bool is_negated = round % 2 && info.source_type == SourceType::Float;
        TestAssembler code;
        for (int i = 0; i < 6; ++i) code.emit_input(i, i);
        // The result overwrites the first source, with its words exchanged.
        Instruction& instruction = code.emit(opcode, 1, {}, 0, mode);
        if (info.destination_count == 2) instruction.destination[1] = 0;
        for (int i = 0; i < info.source_count; ++i) {
            instruction.source[i] = Source::make(Source::Kind::Register, 2 * i + 1, is_negated && i == 0);
            instruction.extra_registers[i] = 2 * i;
        }
        code.emit_output(0, 1);
        code.emit_output(1, 0);
        std::array<std::array<double, 3>, warp_size> values{};
        std::vector<Lanes> inputs(6);
        for (int lane = 0; lane < warp_size; ++lane)
            for (int i = 0; i < 3; ++i) {
                const auto bits = std::bit_cast<std::uint64_t>(values[lane][i] = make_value());
                inputs[2 * i].bits[lane] = static_cast<uint32_t>(bits);
                inputs[2 * i + 1].bits[lane] = static_cast<uint32_t>(bits >> 32);
            }
        ExecutionFixture fixture(code.build_program());
        fixture.run(inputs);
        for (int lane = 0; lane < warp_size; ++lane) {
            const auto [a, b, c] = values[lane];
            const std::uint64_t high_word = info.destination_count == 2 ? fixture.outputs[1].bits[lane] : 0;
            ASSERT_EQ(high_word << 32 | fixture.outputs[0].bits[lane],
                      compute_double_reference(opcode, mode, is_negated ? -a : a, b, c))
                << info.name << " of " << a << ", " << b << ", " << c;
        }
    }
}

TEST(Executor, StageWordsMatchScalarReferenceOnEveryTarget) {
    for_each_simd_target([] {
        std::mt19937 random(1);
        for (int round = 0; round < 200; ++round) {
            // The addresses are uniform, consecutive, strided or random, and cross either end of the array.
            const uint32_t stride = std::array{0U, 1U, 4U, 0x9e3779b9U}[round % 4],
                           offset = random() % 140 - 20;
            const bool is_wide = round / 4 % 2;
            Lanes addresses;
            for (uint32_t lane = 0; lane < warp_size; ++lane) addresses.bits[lane] = lane * stride % 131;
            TestAssembler code;
            code.emit_input(0, 0);
            code.emit_input(4, 0);
            code.emit_lane_id(1);
            code.emit_access(StoreStageOutput, 0, {1, -1, is_wide ? 1 : -1}, offset);
            code.emit_access(LoadStageInput, 0, {0, -1, -1, 3}, offset);
            code.emit_access(LoadStageOutput, 4, {4}, offset);
            for (const int index : {0, 3, 4}) code.emit_output(index, index);
            std::vector<uint32_t> inputs(100), outputs(100), expected_outputs(100);
            std::ranges::generate(inputs, std::ref(random));
            ExecutionFixture fixture(code.build_program());
            fixture.warp.lanes = round % 3 ? all_lanes : random() | 1;
            fixture.warp.stage_inputs = inputs;
            fixture.warp.stage_outputs = outputs;
            fixture.run({addresses});

            const auto find_word = [&](std::vector<uint32_t>& words, int lane, std::uint64_t word) {
                const std::uint64_t index = static_cast<uint32_t>(addresses.bits[lane] + offset) + word;
                return fixture.warp.lanes >> lane & 1 && index < words.size() ? &words[index] : nullptr;
            };
            for (int lane = 0; lane < warp_size; ++lane)
                for (const int word : {0, is_wide ? 2 : 0})
                    if (uint32_t* stored = find_word(expected_outputs, lane, word)) *stored = lane;
            ASSERT_EQ(outputs, expected_outputs) << round;
            for (int lane = 0; lane < warp_size; ++lane)
                for (const int row : {0, 3, 4}) {
                    const uint32_t* loaded = find_word(row == 4 ? outputs : inputs, lane, row % 4);
                    ASSERT_EQ(fixture.outputs[row].bits[lane], loaded ? *loaded : 0) << round;
                }
        }
    });
}

}  // namespace
}  // namespace trilife
