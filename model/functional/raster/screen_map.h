#pragma once

#include <vector>

#include "base/divider.h"
#include "model/functional/raster/screen_config.h"

namespace trilife {

struct SmLocation {
    int gpc, sm;  ///< `sm` is the index within the GPC.
};

/// Returns all SMs in round-robin order over the GPCs, so that adjacent entries are in different GPCs.
/// `sm_counts` holds the number of SMs in each GPC.
std::vector<SmLocation> interleave_sms(const std::vector<int>& sm_counts);

/// Maps each screen tile to the SM, and thus the GPC, that owns it. The built-in mappings give every SM an
/// equal share of the tiles, for any number of SMs.
class ScreenMap {
public:
    ScreenMap(const ScreenConfig& config, const std::vector<int>& sm_counts);

    int get_tile_shift() const { return tile_shift_; }

    const std::vector<SmLocation>& get_sm_locations() const { return sm_locations_; }

    SmLocation get_owner(int x, int y) const { return sm_locations_[get_owner_index(x, y)]; }

    /// Returns the index of the owner of pixel (`x`, `y`) in the order of `interleave_sms`.
    int get_owner_index(int x, int y) const {
        const auto column = static_cast<std::uint32_t>(x >> tile_shift_),
                   row = static_cast<std::uint32_t>(y >> tile_shift_);
        return static_cast<int>(sm_count_divider_.compute_remainder(mapper_->compute_key(column, row)));
    }

    /// Returns a mask with one bit set for each GPC that owns a pixel of the inclusive rectangle.
    std::uint64_t compute_gpc_mask(int left, int bottom, int right, int top) const;

private:
    std::vector<SmLocation> sm_locations_;
    Divider sm_count_divider_;
    std::uint64_t all_gpcs_mask_;
    int tile_shift_;
    std::shared_ptr<const TileMapper> mapper_;
};

}  // namespace trilife
