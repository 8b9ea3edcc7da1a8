#pragma once

#include "model/common/link_config.h"

namespace trilife {

struct BinnerConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag enabled{this, "enabled", false,
                 "Tiled caching: each GPC stores triangles, and rasterizes them one cache tile at a time"};
    Parameter<int> triangles{this,         "triangles", 4096,
                             {1, 1 << 20}, "triangles", "Triangle capacity of each of a binner's two bins"};
    Parameter<int> draws{this,      "draws", 64,
                         {1, 4096}, "draws", "Draw capacity of each of a binner's two bins"};
    Parameter<double> l2_share{
        this,
        "l2_share",
        0.25,
        {0.001, 16},
        "share",
        "Cache tile size: the largest share of the L2 that a cache tile of all render targets occupies"};
    Parameter<double> rate{this,
                           "rate",
                           8,
                           {0.01, 256},
                           "triangles/cycle",
                           "Binning rate: triangles stored, and bounding boxes tested against a cache tile"};
    Parameter<int> timeout{
        this,
        "timeout",
        256,
        {0, 1 << 16},
        "cycles",
        "Flush timeout: time without input, after the end of a draw, until a partly filled bin is replayed"};
    LinkConfig batches{this, "batches", {16, 24}, "batches from the work crossbar"};
};

}  // namespace trilife
