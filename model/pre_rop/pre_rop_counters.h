#pragma once

#include "model/common/counter.h"

namespace trilife {

/// The counters of a PreRop, which its stages share.
struct PreRopCounters {
    Counter fragment_invocations{"fragment_invocations", "pixels",
                                 "Pixel shader invocations, excluding helper lanes", Counter::Rank::Headline};
    Counter samples_passed{"samples_passed", "samples", "Samples that passed the depth and stencil tests",
                           Counter::Rank::Headline};
    Counter early_z_tiles{"early_z_tiles", "tiles", "Tiles sent to the ROPs for early Z"};
    Counter early_z_rejected{"early_z_rejected", "samples", "Samples that failed early Z"};
    Counter command_waits{"command_waits", "waits",
                          "Waits for the ROPs to complete the clears, resolves and flushes before a draw"};
    Counter warps{"warps", "warps", "Pixel warps packed"};
    Counter quads{"quads", "quads", "Quads packed into pixel warps"};
};

}  // namespace trilife
