#pragma once

#include "model/hw/lanes.h"

namespace trilife {

/// The elements that one tap of a warp reads: each lane reads both of its columns in both of its rows.
struct TapElements {
    std::array<Lanes, 2> columns, rows;
};

/// Returns the cycles that bank conflicts add to a tap of `lanes`, which access the cache in aligned groups
/// of `group_size`, at most 8. `element_shift` is log2 of the element size in bytes.
///
/// A tag covers 32 bytes of 4 rows, and a data word 8 bytes of one row. There are `bank_count` data banks, a
/// power of two of at least 16, and a quarter as many tag banks. A group takes one pass for each line in its
/// busiest tag bank, and a pass takes one cycle for each word in its busiest data bank.
int count_texel_bank_conflicts(const TapElements& elements, LaneMask lanes, int group_size, int element_shift,
                               unsigned bank_count);

}  // namespace trilife
