#include "model/functional/commands/method_interpreter.h"

#include <gtest/gtest.h>

#include "model/functional/commands/report_evaluator.h"

namespace trilife {
namespace {

/// The memory contains one shader, which only exits. It serves as the vertex stage.
class MethodInterpreterTest : public testing::Test {
protected:
    static constexpr Address program_address = 256, ring_address = 4096;

    MethodInterpreterTest() {
        Program program;
        program.header.register_count = 1;
        program.header.output_row_count = 4;
        program.header.instruction_count = 1;
        program.code.push_back(Instruction{.opcode = Opcode::Exit});
        std::ranges::copy(program.encode(), memory.begin() + program_address);
        apply_state(ProgramAddresses{program_address});
    }

    template <class T>
    void apply_state(const T& payload, int slot = 0, std::span<const std::uint8_t> data = {}) {
        std::vector<std::uint8_t> pushbuffer;
        encode_method(pushbuffer, payload, slot, data);
        MethodDecoder decoder;
        decoder.append(pushbuffer);
        interpreter.apply_state<T>(decoder.peek().value());
    }
    MethodInterpreter::BuiltDraw build_draw() { return interpreter.build_draw({.count = 3}, memory); }

    std::vector<std::uint8_t> memory = std::vector<std::uint8_t>(8192);
    Pool<Draw> draw_pool;
    MethodInterpreter interpreter{draw_pool};
};

TEST_F(MethodInterpreterTest, DrawsSnapshotStateAndOrdinalsCountSkippedDraws) {
    apply_state(Viewport{1, 2, 3, 4});
    const auto first = build_draw();
    interpreter.record_skipped_launch();
    apply_state(Viewport{5, 6, 7, 8});
    const auto second = build_draw();
    EXPECT_EQ(first.draw->state.viewports[0], (Viewport{1, 2, 3, 4}));
    EXPECT_EQ(second.draw->state.viewports[0], (Viewport{5, 6, 7, 8}));
    EXPECT_TRUE(first.switches_program);
    EXPECT_FALSE(second.switches_program);
    EXPECT_EQ(second.draw->sequence_number, 2U);
    EXPECT_EQ(second.draw->ordinal, 3U);
}

TEST_F(MethodInterpreterTest, OnlyChangedBanksConsumeRingSpace) {
    const std::vector<std::uint8_t> data{1, 2, 3, 4};
    apply_state(ConstantRing{ring_address, 512});
    apply_state(BankBinding{.bytes = 4}, 2);
    EXPECT_EQ(build_draw().unwritten_banks, 0b100U);
    EXPECT_EQ(build_draw().unwritten_banks, 0U);
    apply_state(LoadConstants{0, 4}, 2, data);
    const DrawRef draw = build_draw().draw;
    EXPECT_EQ(draw->constants[2].address, ring_address + 256);
    EXPECT_EQ(draw->constants[2].bytes, data);
    apply_state(LoadConstants{0, 4}, 2, data);
    EXPECT_FALSE(interpreter.has_constant_ring_space());
}

TEST_F(MethodInterpreterTest, UploadInvalidatesProgramsButReadBackDoesNot) {
    const DrawRef first = build_draw().draw;
    interpreter.record_copy({.gpu = program_address, .bytes = 1, .direction = Copy::Direction::ReadBack});
    const DrawRef second = build_draw().draw;
    interpreter.record_copy({.gpu = program_address, .bytes = 1});
    const DrawRef third = build_draw().draw;
    EXPECT_EQ(second->programs[Stage::Vertex], first->programs[Stage::Vertex]);
    EXPECT_EQ(second->cache_epoch, first->cache_epoch);
    EXPECT_NE(third->programs[Stage::Vertex], first->programs[Stage::Vertex]);
    EXPECT_GT(third->cache_epoch, first->cache_epoch);
}

QueryCounts make_sample_counts(std::uint64_t sample_count) {
    QueryCounts counts{};
    counts[QueryCounter::SamplesPassed] = sample_count;
    return counts;
}

TEST(ReportEvaluator, SampleCountStartsAtLastReset) {
    ReportEvaluator evaluator;
    evaluator.add_counts(make_sample_counts(100));
    evaluator.evaluate_report({Report::Kind::ResetCounter}, 0);
    evaluator.add_counts(make_sample_counts(5));
    evaluator.add_counts(make_sample_counts(2));
    EXPECT_EQ(evaluator.evaluate_report({Report::Kind::Counter}, 30), 7U);
    EXPECT_EQ(evaluator.evaluate_report({Report::Kind::Timestamp}, 30), 30U);
    EXPECT_EQ(evaluator.evaluate_report({.value = 9}, 30), 9U);
}

}  // namespace
}  // namespace trilife
