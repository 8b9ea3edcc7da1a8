#include "model/functional/raster/screen_map.h"

#include <algorithm>

namespace trilife {

std::vector<SmLocation> interleave_sms(const std::vector<int>& sm_counts) {
    std::vector<SmLocation> locations;
    for (int sm = 0; sm < std::ranges::max(sm_counts); ++sm)
        for (int gpc = 0; gpc < std::ssize(sm_counts); ++gpc)
            if (sm < sm_counts[gpc]) locations.push_back({gpc, sm});
    return locations;
}

ScreenMap::ScreenMap(const ScreenConfig& config, const std::vector<int>& sm_counts)
    : sm_locations_(interleave_sms(sm_counts)),
      sm_count_divider_(sm_locations_.size()),
      all_gpcs_mask_(~std::uint64_t{0} >> (64 - sm_counts.size())),
      tile_shift_(std::countr_zero(static_cast<unsigned>(config.tile_size))),
      mapper_(tile_mappers().make(config.mapping.get_selection(), static_cast<int>(sm_locations_.size()))) {}

std::uint64_t ScreenMap::compute_gpc_mask(int left, int bottom, int right, int top) const {
    std::uint64_t gpc_mask = 0;
    for (int row = bottom >> tile_shift_; row <= top >> tile_shift_; ++row) {
        for (int column = left >> tile_shift_; column <= right >> tile_shift_; ++column) {
            gpc_mask |= std::uint64_t{1} << get_owner(column << tile_shift_, row << tile_shift_).gpc;
            if (gpc_mask == all_gpcs_mask_) return gpc_mask;
        }
    }
    return gpc_mask;
}

}  // namespace trilife
