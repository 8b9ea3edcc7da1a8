#pragma once

#include "model/functional/packets/launch_context.h"
#include "model/hw/lanes.h"

namespace trilife {

/// One warp's access to a storage buffer or image, as raw bytes at GPU addresses. The shader core sends it to
/// the L1, which returns it when every lane is complete: a store or an atomic has then taken effect in the
/// L2.
struct GlobalAccess : Pooled<GlobalAccess> {
    enum class Kind : std::uint8_t {
        Load,  ///< Fills `data`.
        /// A load that the executor has already evaluated, because the launch cannot write its memory. It is
        /// only timed.
        EvaluatedLoad,
        Store,
        Atomic,  ///< `data[0]` is the operand, and receives the old value. `data[1]` is the comparand.
        /// Has no lanes. It invalidates the L1's copies of global memory, for a fence of device scope.
        Invalidate,
    };

    Kind kind = Kind::Load;
    AtomicOperation operation = AtomicOperation::Add;
    bool is_coherent = false;
    bool is_image = false;        ///< True for a storage image, and false for a buffer of any kind.
    bool returns_value = true;    ///< False for an atomic whose old value is not used.
    std::uint8_t lane_bytes = 4;  ///< From 1 to 16 contiguous bytes, which may cross a cache line.
    LaneMask lanes = 0;           ///< The lanes that are in range; for a store or an atomic, no helper lanes.
    std::uint32_t cache_epoch = 0;
    std::uint64_t tag = 0;  ///< Identifies the instruction to the shader core.
    std::array<Address, warp_size> addresses{};
    std::array<Lanes, 4> data{};  ///< Row i holds bytes 4i to 4i + 3 of each lane.

    void clear() {}
};

}  // namespace trilife
