#pragma once

#include <functional>

#include "base/config/parameter.h"

namespace trilife {

struct CompilerConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> register_limit{
        this,      "register_limit", 255,
        {16, 255}, "registers",      "Maximum registers per thread; further values spill to local memory"};
    Parameter<int> register_target{
        this,        "register_target",
        32,          {0, 255},
        "registers", "Register budget per thread that the instruction scheduler may use to hide latency"};
    Parameter<int> extra_graphics_registers{
        this,        "extra_graphics_registers",
        0,           {0, 255},
        "registers", "Added to register_target in the graphics stages, which may have fewer resident warps"};
    Parameter<int> reserved_registers{
        this,        "reserved_registers",
        0,           {0, 8},
        "registers", "Registers per thread that are allocated but not available to the shader"};
    Parameter<int> register_banks{
        this,
        "register_banks",
        4,
        {1, 16},
        "banks",
        "Number of register banks over which the allocator distributes each instruction's source operands"};
    Parameter<int> flatten_limit{
        this,
        "flatten_limit",
        10,
        {0, 1 << 20},
        "instructions",
        "If-conversion threshold: maximum total cost of both arms for which a divergent branch is flattened"};
    Parameter<int> uniform_flatten_limit{
        this,
        "uniform_flatten_limit",
        4,
        {0, 1 << 20},
        "instructions",
        "If-conversion threshold: maximum total cost of both arms for which a uniform branch is flattened"};
    Flag predication{this, "predication", true,
                     "Guarded instructions: a flattened branch may access memory, and needs no select for a "
                     "value that it computes"};
    Parameter<int> unroll_limit{
        this,         "unroll_limit",
        2048,         {0, 65536},
        "operations", "Unroll threshold: maximum size of an unrolled loop, before multiply-adds are fused"};
    Parameter<int> partial_unroll_limit{
        this,
        "partial_unroll_limit",
        19,
        {0, 4096},
        "instructions",
        "Maximum size of a loop body that is unrolled four times if its trip count is unknown"};
    Flag unroll_geometric_loops{this, "unroll_geometric_loops", true,
                                "Also unroll loops whose counter is shifted, multiplied or divided"};
    Parameter<int> predicate_registers{
        this,        "predicate_registers",
        7,           {0, 32},
        "registers", "Predicate registers per thread; further booleans take general registers"};
    Parameter<int> uniform_registers{
        this,
        "uniform_registers",
        0,
        {0, 63},
        "registers",
        "Uniform registers per warp, which the uniform data path computes; 0 if the SM has no such path"};
    Flag three_input_integer{this, "three_input_integer", true,
                             "The SM has three-input addition and logic, funnel shifts, a right shift with "
                             "an addition, and bit tests"};
    Flag bit_field_extract{this, "bit_field_extract", true, "The SM extracts a bit field in one instruction"};
    Flag add_on_multiplier{this, "add_on_multiplier", false,
                           "Move integer additions and left shifts to the multiplier where that balances it "
                           "with the integer pipe"};
    Flag fast_conversions{
        this, "fast_conversions", false,
        "Conversions from integers, and between fp32 and fp16, run in the integer pipe and the multiplier"};
    Flag integer_booleans{
        this, "integer_booleans", false,
        "A boolean that is converted to a float, or is a component of a vector, passes through an integer"};
    Flag announce_joins{
        this, "announce_joins", true,
        "A divergent branch or loop needs one instruction before it, which names its reconvergence point"};
    Flag check_each_access{
        this, "check_each_access", false,
        "Compute and check each storage buffer index separately, so that nearby elements share no address"};
    Flag aggregate_shared_atomics{this, "aggregate_shared_atomics", false,
                                  "Combine the operands of a shared atomic with a uniform address within the "
                                  "warp, so that one lane executes it"};
    Parameter<int> select_limit{
        this,     "select_limit", 8,
        {1, 256}, "elements",     "Maximum length of a dynamically indexed array that stays in registers"};
    Flag relaxed_as_half{this, "relaxed_as_half", true,
                         "Allow fp16 for mediump, min16float and RelaxedPrecision"};
    Flag relaxed_cost_model{
        this, "relaxed_cost_model", true,
        "Keep relaxed-precision arithmetic in fp32 unless fp16 is estimated to be faster"};
    Parameter<double> fp16_cost{
        this,
        "fp16_cost",
        2,
        {0.25, 128},
        "fp32 instructions",
        "Cost of one paired fp16 instruction in the relaxed-precision cost model: fp32 lanes per fp16 lane"};
    Flag pair_halves{
        this, "pair_halves", true,
        "Packed fp16: store two fp16 values per register, and process both with one instruction"};

    /// Returns the most registers per thread with which a workgroup of `warp_count` warps fits an SM.
    /// `SystemConfig` replaces the default, which describes four schedulers with 16384 registers each.
    std::function<int(int warp_count)> get_workgroup_register_limit = [](int warp_count) {
        return 64 / ((warp_count + 3) / 4) * 8;
    };
};

}  // namespace trilife
