#pragma once

#include <algorithm>

#include "base/clock.h"
#include "base/config/plug_in_config.h"
#include "model/cache/cache_config.h"
#include "model/common/link_config.h"
#include "model/hw/isa/opcode.h"
#include "model/hw/lanes.h"
#include "model/sm/instruction_timing_config.h"
#include "model/sm/l1_config.h"

namespace trilife {

struct ShaderHeader;

/// Values after the last enumerator select the policies registered in `warp_policies`.
enum class SchedulingPolicy : std::uint8_t {
    LooseRoundRobin,
    GreedyThenOldest,
    TwoLevel,
    GreedyThenRoundRobin
};
const PlugInList& get_warp_policy_list();

/// Parameters of the execution units of one kind. Each scheduler has an equal share of the lanes.
struct PipeConfig : ConfigGroup {
    PipeConfig(ConfigGroup* parent, std::string_view name, int default_lanes, int default_latency,
               const std::string& operations);

    Parameter<int> lanes, latency;
};

struct SharedMemoryConfig : ConfigGroup {
    static constexpr int max_banks = 128;

    using ConfigGroup::ConfigGroup;

    Parameter<int> size{this, "size", 96 << 10, {0, 1 << 24}, "bytes", "Shared memory capacity per SM"};
    Parameter<int> granule{
        this,
        "granule",
        256,
        {4, 1 << 16},
        "bytes",
        "Allocation granularity: a workgroup's shared memory size is rounded up to a multiple of this value"};
    Parameter<int> in_flight{this,
                             "in_flight",
                             32,
                             {1, 4096},
                             "instructions",
                             "Maximum number of shared memory accesses and shuffles in flight per scheduler"};
    Parameter<int> ports{this,
                         "ports",
                         1,
                         {1, 16},
                         "ports",
                         "Ports between the schedulers and the banks: each has an equal share of the "
                         "schedulers and of the bandwidth"};
    Parameter<int> banks{
        this,    "banks",
        32,      {1, max_banks},
        "banks", "Number of shared memory banks: each serves one word per pass, to any number of lanes"};
    Parameter<int> bank_bytes{this, "bank_bytes", 4, {4, 16}, "bytes", "Word size of a shared memory bank"};
    Parameter<int> pass_cycles{this,     "pass_cycles",
                               1,        {1, 4096},
                               "cycles", "Cycles for which one pass of a load or store occupies the banks"};
    Parameter<int> atomic_cycles{
        this,     "atomic_cycles",
        2,        {1, 4096},
        "cycles", "Cycles for which one pass of an atomic occupies the banks; it updates one lane per bank"};
    Flag merge_increments{
        this, "merge_increments", false,
        "Atomic additions of 1 to the same word take one pass together, if their results are unused"};
    Parameter<int> latency{
        this,     "latency",
        9,        {0, 4096},
        "cycles", "Shared memory latency after the last pass, without load_store.latency and return_latency"};

protected:
    void check() const override;
};

/// Parameters of an SM's shader core and L1. The defaults are those of a GTX 980.
struct SmConfig : ConfigGroup {
    static constexpr int max_warps_per_scheduler = 64;

    using ConfigGroup::ConfigGroup;

    Parameter<int> warps{this, "warps", 64, {2, 1024}, "warps", "Maximum number of resident warps"};
    Parameter<int> graphics_warps{
        this,    "graphics_warps",
        1024,    {2, 1024},
        "warps", "Maximum number of resident warps of the graphics stages, if that is below sm.warps"};
    Parameter<int> workgroups{this,      "workgroups", 32,
                              {1, 1024}, "workgroups", "Maximum number of resident workgroups"};
    Parameter<int> registers{
        this,        "registers",
        65536,       {256, 1 << 24},
        "registers", "Register file size in 32-bit registers, divided evenly among the schedulers"};
    Parameter<int> register_granule{this,
                                    "register_granule",
                                    8,
                                    {1, 64},
                                    "registers",
                                    "Register allocation granularity: a thread's register count is rounded "
                                    "up to a multiple of this value"};
    Parameter<int> register_banks{
        this,    "register_banks", 4,
        {1, 16}, "banks",          "Number of register banks: register r is in bank r modulo this value"};
    Parameter<int> bank_ports{this,   "bank_ports",     1,
                              {1, 4}, "operands/cycle", "Read ports per register bank"};
    Flag operand_reuse{this, "operand_reuse", true,
                       "Operand reuse cache: a register that the previous instruction read in the same "
                       "operand position needs no bank access"};

    Parameter<int> wide_access_cycles{this,
                                      "wide_access_cycles",
                                      0,
                                      {0, 16},
                                      "cycles",
                                      "Cycles for which a 128-bit shared memory or buffer access takes the "
                                      "register banks from other instructions"};

    Parameter<int> schedulers{
        this,    "schedulers", 4,
        {1, 16}, "schedulers", "Number of warp schedulers: each selects one warp per cycle"};
    Parameter<int> dispatch_units{this,
                                  "dispatch_units",
                                  2,
                                  {1, 4},
                                  "units",
                                  "Dispatch units per scheduler: the maximum number of instructions that the "
                                  "selected warp issues per cycle"};
    PlugInChoice<SchedulingPolicy> policy{this, "policy", SchedulingPolicy::GreedyThenOldest,
                                          get_warp_policy_list(),
                                          "Warp scheduling policy: selects among a scheduler's ready warps"};
    Parameter<int> greedy_cycles{
        this,     "greedy_cycles",
        1 << 20,  {1, 1 << 20},
        "cycles", "Consecutive issue cycles after which a greedy policy stops preferring its warp"};
    Parameter<int> active_warps{this,    "active_warps",
                                4,       {1, max_warps_per_scheduler},
                                "warps", "Active pool size per scheduler, under the two_level policy"};
    Parameter<int> launch_interval{this,      "launch_interval", 2,
                                   {1, 4096}, "cycles",          "Minimum interval between warp launches"};
    Parameter<int> launch_latency{this,     "launch_latency",
                                  32,       {1, 4096},
                                  "cycles", "Latency from a warp's launch to its first instruction"};
    Parameter<int> jump_latency{this,
                                "jump_latency",
                                6,
                                {0, 4096},
                                "cycles",
                                "Taken-branch penalty: added to control.latency when a warp does not "
                                "continue at the next instruction"};
    Parameter<int> divergence_latency{this,
                                      "divergence_latency",
                                      0,
                                      {0, 4096},
                                      "cycles",
                                      "Added to control.latency when a branch splits a warp, or when the "
                                      "warp continues with lanes that waited"};
    Parameter<int> condition_latency{
        this,
        "condition_latency",
        0,
        {0, 4096},
        "cycles",
        "Added to the latency of a comparison whose result is first used by a branch or as a guard"};

    PipeConfig fp32{this, "fp32", 128, 6, "fp32 arithmetic and moves (the cores)"};
    PipeConfig integer{this, "integer", 128, 6, "integer arithmetic, logic, comparisons and selects"};
    PipeConfig multiply{this, "multiply", 43, 13, "integer multiplications"};
    PipeConfig uniform{this, "uniform", 64, 12,
                       "integer instructions on the uniform data path, counted as whole warps"};
    PipeConfig fp16{this, "fp16", 64, 6, "fp16 arithmetic, on two values per lane"};
    PipeConfig fp64{this, "fp64", 4, 48, "fp64 arithmetic and conversions"};
    Parameter<int> fp64_divide_passes{
        this,     "fp64_divide_passes",
        8,        {1, 64},
        "passes", "Dependent passes through the fp64 pipe for one division or square root"};
    PipeConfig conversion{this, "conversion", 32, 14, "conversions, rounding and bit counts"};
    PipeConfig sfu{this, "sfu", 32, 18, "reciprocals, roots and transcendentals"};
    PipeConfig attribute{this, "attribute", 64, 24, "reading an input or writing an output"};
    PipeConfig load_store{this, "load_store", 32, 2, "memory accesses, indexed constants and shuffles"};
    PipeConfig texture{this, "texture", 32, 1, "sending texture instructions"};
    PipeConfig control{this, "control", 128, 5, "branches, barriers, discards and exits"};
    InstructionTimingConfig instructions{this, "instructions"};
    Flag scalar_interpolation{this, "scalar_interpolation", false,
                              "Scalar interpolation: each pixel input takes one scheduler cycle, and its "
                              "multiplication by w takes one more"};
    Flag integer_on_cores{this, "integer_on_cores", true, "Integer instructions occupy the fp32 pipe"};
    Flag fp16_on_cores{this, "fp16_on_cores", true, "fp16 instructions occupy the fp32 pipe"};

    Parameter<int> return_latency{
        this,     "return_latency",
        16,       {1, 4096},
        "cycles", "Result latency from the texture unit, a cache or the shuffle network to a scheduler"};
    Parameter<int> textures_in_flight{
        this,      "textures_in_flight", 32,
        {1, 4096}, "instructions",       "Maximum number of texture instructions in flight per scheduler"};
    Parameter<int> texture_queue{
        this,
        "texture_queue",
        4096,
        {1, 4096},
        "instructions",
        "Maximum number of texture instructions per scheduler that the texture unit has not yet accepted"};
    Parameter<int> loads_in_flight{
        this,      "loads_in_flight", 32,
        {1, 4096}, "instructions",    "Maximum number of loads and stores in flight per scheduler"};

    // An instruction takes 32 bytes, four times as many as on Maxwell, so the two instruction caches default
    // to four times Maxwell's sizes.
    Parameter<int> instruction_buffer{this,     "instruction_buffer",
                                      32 << 10, {32, 1 << 22},
                                      "bytes",  "L0 instruction cache size per scheduler (direct-mapped)"};
    CacheConfig instruction_cache{
        this, "instruction_cache", {.size = 128 << 10, .ways = 8, .line_bytes = 256, .hit_latency = 8}};
    Parameter<int> instruction_prefetch{
        this,    "instruction_prefetch",
        3,       {0, 64},
        "lines", "Instruction prefetch depth: lines fetched after a miss in an instruction buffer"};
    Flag retain_instructions{
        this, "retain_instructions", false,
        "Only a newly loaded program invalidates the instruction caches; otherwise barriers and copies do"};
    Parameter<int> constant_buffer{this,    "constant_buffer",
                                   2 << 10, {16, 1 << 22},
                                   "bytes", "L0 constant cache size per scheduler (direct-mapped)"};
    CacheConfig constant_cache{
        this, "constant_cache", {.size = 32 << 10, .ways = 8, .line_bytes = 64, .hit_latency = 8}};
    L1Config l1{this, "l1"};
    SharedMemoryConfig shared_memory{this, "shared_memory"};
    Parameter<int> barrier_latency{
        this,     "barrier_latency",
        4,        {0, 4096},
        "cycles", "Latency from the last warp's arrival at a barrier to the release, without return_latency"};
    Parameter<int> barrier_interval{
        this,     "barrier_interval",
        1,        {0, 4096},
        "cycles", "Cycles for which one warp's barrier or workgroup fence occupies the SM's barrier unit"};
    Flag early_workgroup_release{
        this, "early_workgroup_release", false,
        "The SM requests a workgroup's successor when the last warp exits, without waiting for its stores"};

    LinkConfig tasks{this, "tasks", {2, 1}, "warps waiting to launch, per stage"};
    LinkConfig workgroup_queue{this, "workgroup_queue", {8, 32}, "workgroups from the Giga Thread Engine"};
    LinkConfig replies{this, "replies", {8, 2}, "results from the texture unit and the L1"};
    Parameter<std::int64_t> watchdog{this,
                                     "watchdog",
                                     1 << 24,
                                     {1, std::int64_t{1} << 40},
                                     "instructions",
                                     "Watchdog limit: a warp that executes more instructions aborts the "
                                     "simulation; each texture tap and indexed access counts as one"};

    const PipeConfig& get_pipe_config(Pipe kind) const;

    /// Returns the number of warp slots of the scheduler at `scheduler_index`. Slot s belongs to scheduler s
    /// modulo `schedulers`.
    int get_slot_count(int scheduler_index) const {
        return divide_round_up(warps - scheduler_index, schedulers());
    }
    /// Returns the number of those slots that the graphics stages can occupy at once, which is at least 1.
    int get_graphics_slot_count(int scheduler_index) const {
        return std::clamp(divide_round_up(std::max(graphics_warps - scheduler_index, 0), schedulers()), 1,
                          get_slot_count(scheduler_index));
    }
    /// Returns each scheduler's share of the register file in rows. A row is one register for each thread of
    /// a warp.
    int get_rows_per_scheduler() const { return registers / schedulers / warp_size; }
    int get_rows_per_warp(int registers_per_thread) const {
        return round_up(std::max(registers_per_thread, 1), register_granule());
    }
    /// Returns the maximum number of registers per thread.
    int get_max_thread_registers() const {
        return get_rows_per_scheduler() / register_granule * register_granule;
    }
    /// Returns the number of resident warps for a shader that uses `registers_per_thread` registers, or 0 if
    /// a warp does not fit.
    int compute_occupancy(int registers_per_thread) const;

    /// Returns the shared memory that one workgroup of the shader with `header` is allocated.
    int get_shared_allocation_bytes(const ShaderHeader& header) const;
    /// Returns the number of workgroups of the shader with `header` that an empty SM holds. Throws
    /// InputError, which names the insufficient parameter, if not even one fits.
    int compute_workgroup_limit(const ShaderHeader& header) const;

protected:
    void check() const override;
};

}  // namespace trilife
