#pragma once

#include "base/pool.h"
#include "model/functional/packets/launch_context.h"
#include "model/functional/sampler/footprint.h"
#include "model/hw/isa/texture_op.h"

namespace trilife {

/// One warp's texture instruction. The SM sets `context` and `operands` and evaluates the packet
/// functionally, which writes the results. When the instruction issues, the SM sends the same packet, and
/// receives it back as the reply.
struct TextureRequest : Pooled<TextureRequest> {
    Ref<const LaunchContext> context;
    std::uint64_t tag = 0;  ///< Identifies the instruction to the SM; the texture unit returns it unchanged.
    Footprint footprint;    ///< Written by the evaluation.
    TextureOperands operands;  ///< The pointers need to be valid only during the evaluation.

    /// The work in each stage of the texture unit, in taps or threads. The evaluation writes it.
    int address_count = 0, gradient_count = 0, replay_count = 0, pass_count = 0;

    void clear() { context.reset(); }
};

}  // namespace trilife
