#pragma once

#include "model/common/link_config.h"

namespace trilife {

struct RasterConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    LinkConfig batches{this, "batches", {16, 24}, "batches from the work crossbar"};
    Parameter<double> cull_rate{
        this,        "cull_rate",       2,
        {0.01, 256}, "triangles/cycle", "Cull rate: triangles rejected by face culling or for zero area"};
    Parameter<double> setup_rate{
        this,
        "setup_rate",
        1,
        {0.001, 256},
        "triangles/cycle",
        "Triangle setup rate: triangles whose edge functions and plane equations are computed"};
    Parameter<double> coarse_rate{this,
                                  "coarse_rate",
                                  4,
                                  {0.01, 256},
                                  "tiles/cycle",
                                  "Coarse raster rate: 8x8 tiles processed by the coarse raster and Z-cull"};
    Parameter<double> pixel_rate{
        this,        "pixel_rate",   16,
        {0.1, 1024}, "pixels/cycle", "Fine raster rate: pixels emitted, counted in full quads"};
    Parameter<double> depth_only_rate{
        this,
        "depth_only_rate",
        64,
        {0.1, 1024},
        "pixels/cycle",
        "Fine raster rate in draws that run no pixel shader, counted in full quads"};
    Parameter<double> block_rate{this,
                                 "block_rate",
                                 32,
                                 {0.01, 256},
                                 "blocks/cycle",
                                 "Edge test rate of the fine raster: aligned blocks of 64 samples, however "
                                 "few of them a triangle covers"};
    Flag z_cull{this, "z_cull", true, "Z-cull: reject occluded 8x8 tiles before the fine raster"};
    Parameter<int> z_cull_pixels{
        this,     "z_cull_pixels",
        16 << 20, {64, 1 << 28},
        "pixels", "Z-cull capacity: number of depth target pixels covered, starting at the bottom row"};
    Parameter<int> z_cull_bits{this,    "z_cull_bits", 24,
                               {4, 24}, "bits",        "Precision of Z-cull's depth bounds"};
    Parameter<int> z_cull_update_queue{this,
                                       "z_cull_update_queue",
                                       0,
                                       {0, 65536},
                                       "blocks",
                                       "Z-cull updates that are buffered: an update takes effect when later "
                                       "ones for this many blocks of 64 samples have arrived"};
    Flag z_cull_accept{this, "z_cull_accept", false,
                       "Trivial accept: the ROP reads no depth for a tile that Z-cull proves to be in front "
                       "of all stored depths"};
    LinkConfig depth_bounds{this, "depth_bounds", {16, 8}, "tile depth bounds from the pre-ROP"};
};

}  // namespace trilife
