#pragma once

#include "model/common/link_config.h"

namespace trilife {

struct PreRopConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    LinkConfig tiles{this, "tiles", {24, 12}, "tiles of quads from the raster engine"};
    Parameter<int> early_z_tiles{
        this,    "early_z_tiles",
        192,     {1, 4096},
        "tiles", "Depth of the early-Z queue: tiles waiting for a test result or for a reorder buffer entry"};
    Parameter<int> warps{
        this,    "warps",
        96,      {1, 4096},
        "warps", "Reorder buffer entries per SM: pixel warps between packing and export to the ROPs"};
    Parameter<int> warp_tiles{
        this,
        "warp_tiles",
        8,
        {1, 8},
        "tiles",
        "Without tile bins: maximum consecutive screen tiles that contribute quads to one pixel warp"};
    Parameter<int> tile_bins{this,
                             "tile_bins",
                             0,
                             {0, 256},
                             "bins",
                             "Tile coalescer: screen tiles that collect quads at the same time, each for its "
                             "own warps; with 0, each SM has one open warp"};
    Parameter<int> bin_warps{this, "bin_warps", 16, {1, 1024}, "warps", "Capacity of a tile bin"};
    Flag load_balancing{this, "load_balancing", false,
                        "With tile bins: send each bin's warps to the GPC's least loaded SM, instead of the "
                        "SM that owns the tile"};
    LinkConfig shaded{this, "shaded", {32, 24}, "shaded pixel warps from an SM"};
    Parameter<double> sm_width{this,
                               "sm_width",
                               16,
                               {0.1, 4096},
                               "bytes/cycle",
                               "Colour and depth export bandwidth per SM, measured in the targets' formats"};
    Parameter<double> export_width{
        this,        "export_width", 4096,
        {0.1, 4096}, "bytes/cycle",  "Colour and depth export bandwidth that the GPC's SMs share"};
    Parameter<double> rate{
        this,        "rate",         16,
        {0.1, 1024}, "pixels/cycle", "Export throughput to the ROPs, counted in full quads"};
    LinkConfig replies{this, "replies", {64, 16}, "replies from the pixel crossbar"};
};

}  // namespace trilife
