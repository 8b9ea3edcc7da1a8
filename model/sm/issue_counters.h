#pragma once

#include "model/common/counter.h"
#include "model/hw/isa/opcode.h"
#include "model/sm/stall.h"

namespace trilife {

/// The counters that a core's schedulers share. An issue slot is one cycle of one dispatch unit. Each slot is
/// counted in `warp_instructions` or in exactly one `slots_` counter.
struct IssueCounters {
    Counter instructions{"warp_instructions", "instructions", "Instructions issued, counted once per warp",
                         Counter::Rank::Headline};
    std::array<Counter, pipe_count> per_pipe{{
        {"fp32_instructions", "instructions", "Instructions issued to the fp32 pipe"},
        {"integer_instructions", "instructions", "Instructions issued to the integer pipe"},
        {"fp16_instructions", "instructions", "Instructions issued to the fp16 pipe"},
        {"fp64_instructions", "instructions", "Instructions issued to the fp64 pipe"},
        {"conversion_instructions", "instructions", "Instructions issued to the conversion pipe"},
        {"sfu_instructions", "instructions", "Instructions issued to the special function units"},
        {"attribute_instructions", "instructions", "Instructions that read inputs or write outputs"},
        {"load_store_instructions", "instructions", "Instructions issued to the load/store units"},
        {"texture_instructions", "instructions", "Instructions issued to the texture unit"},
        {"control_instructions", "instructions", "Branches, joins, barriers, fences, discards and exits"},
        {"multiply_instructions", "instructions", "Instructions issued to the integer multiplier"},
        {"uniform_instructions", "instructions", "Instructions issued to the uniform data path"},
    }};
    Counter unpaired_slots{"slots_unpaired", "slots",
                           "Issue slots unused because the next instruction could not be dual-issued"};
    std::array<Counter, stall_count> stalled_slots{{
        {"slots_no_warp", "slots", "Issue slots unused because the scheduler had no resident warp"},
        {"slots_dependency", "slots", "Issue slots stalled on an arithmetic result"},
        {"slots_attribute", "slots", "Issue slots stalled on a shader input"},
        {"slots_texture", "slots", "Issue slots stalled on a texture result"},
        {"slots_memory", "slots", "Issue slots stalled on global or local memory, or on an indexed constant"},
        {"slots_branch", "slots", "Issue slots stalled on branch resolution"},
        {"slots_fetch", "slots", "Issue slots stalled on an instruction fetch"},
        {"slots_constant", "slots", "Issue slots stalled on a cache miss for a constant operand"},
        {"slots_pipe_busy", "slots", "Issue slots stalled on a busy execution unit"},
        {"slots_queue_full", "slots",
         "Issue slots stalled on the in-flight limit for texture instructions or for loads and stores"},
        {"slots_bank_conflict", "slots", "Issue slots stalled on a register bank conflict"},
        {"slots_shared_memory", "slots", "Issue slots stalled on a shared memory load or atomic"},
        {"slots_barrier", "slots", "Issue slots stalled on a workgroup barrier"},
        {"slots_fence", "slots", "Issue slots stalled on a memory fence"},
    }};
};

}  // namespace trilife
