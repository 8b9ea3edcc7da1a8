#pragma once

#include "model/functional/packets/launch_context.h"

namespace trilife {

/// A grid of workgroups. `call.count` is final, even for an indirect dispatch, and has no zero.
struct Dispatch : Pooled<Dispatch, LaunchContext> {
    DispatchCall call;
};

using DispatchRef = Ref<const Dispatch>;

/// The Giga Thread Engine sends this to an SM. The SM returns it when all of its warps have exited and their
/// stores have reached the L2. An SM may report the two `events` in separate packets.
struct Workgroup {
    /// The SM can accept another workgroup, or will once the stores of this one are complete.
    static constexpr std::uint8_t released = 1;
    static constexpr std::uint8_t completed = 2;  ///< The stores have reached the L2.

    DispatchRef dispatch;
    std::array<std::uint32_t, 3> id{};
    std::uint8_t events = released | completed;  ///< What a packet from the SM reports.
};

}  // namespace trilife
