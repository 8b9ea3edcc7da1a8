#pragma once

#include "base/fifo.h"
#include "model/sm/local_access.h"
#include "model/sm/warp.h"

namespace trilife {

/// A response from a shared unit to a scheduler.
struct Completion {
    enum class Kind : std::uint8_t {
        None,
        Result,
        InstructionLine,
        PrefetchedLine,
        ConstantLine,
        TextureAccepted,  ///< Frees an entry of the texture queue. It refers to no warp.
        Release,          ///< Ends a barrier or a fence.
        Resume,           ///< Makes the scheduler check whether a paused warp can continue.
    };

    Kind kind = Kind::None;
    std::uint8_t scheduler = 0, warp = 0;
    std::uint32_t instruction_index = 0;  ///< Valid for Kind::Result only.
    Address line_address = 0;

    /// Packs a completion of Kind::Result into a packet tag.
    std::uint64_t to_tag() const { return std::uint64_t{instruction_index} << 16 | scheduler << 8 | warp; }
    static Completion from_tag(std::uint64_t tag) {
        return {Kind::Result, static_cast<std::uint8_t>(tag >> 8), static_cast<std::uint8_t>(tag),
                static_cast<std::uint32_t>(tag >> 16)};
    }
};

/// A load, store or atomic on shared memory, a shuffle, a barrier, or a fence of workgroup scope.
struct SharedRequest {
    Cycle issue_cycle = 0;
    Opcode opcode = Opcode::LoadShared;
    std::uint8_t warp = 0;
    BankPasses passes;
    ScoreboardIndices destination{};
};

/// One scheduler's requests to shared memory, in issue order.
struct SharedPort {
    Fifo<SharedRequest> requests;
    Fifo<Ref<GlobalAccess>> atomics;  ///< The packets of the atomics among `requests`.
};

struct CacheRead {
    Address address = 0;
    unsigned bytes = 0;  ///< The size is 0 for lanes whose address is out of range.
    Completion completion;
};

/// Queues from the schedulers to the rest of the core, ordered by cycle and then by scheduler index. The
/// schedulers' in-flight limits bound their size.
struct SharedQueues {
    ArrivalQueue<Ref<TextureRequest>> textures;
    ArrivalQueue<LocalAccess> local;
    ArrivalQueue<CacheRead> instructions, constants;
    ArrivalQueue<Ref<GlobalAccess>> global;
    /// Per stage, the indices of finished warps within their schedulers.
    std::array<ArrivalQueue<int>, stage_count> finished_warps;
    /// The workgroup of each compute warp that has exited, if `sm.early_workgroup_release` is set.
    ArrivalQueue<WorkgroupSlot*> exited_warps;
    Cycle next_scheduler_cycle = never;  ///< The earliest cycle in which any scheduler has work.
    int pending_request_count = 0;       ///< Number of completions still pending.
    int shared_request_count = 0;        ///< Number of requests in `shared_memory`.
    /// The maximum time from the issue of a shared memory request to the step that serves it.
    Cycle shared_service_cycles = 1;
    std::vector<SharedPort> shared_memory;  ///< One port per scheduler.
};

}  // namespace trilife
