#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"
#include "model/functional/geometry/batch_limits.h"
#include "model/hw/lanes.h"

namespace trilife {

struct DistributorConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<double> rate{this,
                           "rate",
                           4,
                           {0.01, 256},
                           "primitives/cycle",
                           "Primitive distribution rate: primitives assembled and dispatched to the SMs"};
    Parameter<double> vertex_rate{
        this,
        "vertex_rate",
        16,
        {0.01, 256},
        "vertices/cycle",
        "Vertex distribution rate: distinct vertices of a batch dispatched to the SMs"};
    Parameter<int> batch_vertices{this,       "batch_vertices",
                                  warp_size,  {3, warp_size},
                                  "vertices", "Maximum number of distinct vertices per batch"};
    Parameter<int> batch_indices{
        this,      "batch_indices",
        96,        {3, 1024},
        "indices", "Maximum number of indices per batch, counting every vertex of every primitive"};
    Parameter<int> batch_primitives{this,      "batch_primitives", 1024,
                                    {1, 1024}, "primitives",       "Maximum number of primitives per batch"};
    Parameter<int> batch_instances{this,        "batch_instances",
                                   1,           {1, warp_size},
                                   "instances", "Maximum number of instances whose vertices share a batch"};
    Parameter<int> prefetch{
        this,      "prefetch",
        48,        {1, 1024},
        "batches", "Index prefetch depth: number of batches whose indices are fetched in advance"};
    CacheConfig cache{this, "cache", {.size = 8 << 10, .ways = 4, .miss_registers = 64, .hit_latency = 4}};
    LinkConfig draws{this, "draws", {8, 4}, "draws from the front end"};

    LinkConfig patches{this, "patches", {4, 24}, "shaded patches from an SM"};
    Parameter<int> task_warps{
        this,
        "task_warps",
        4,
        {1, 16384},
        "warps",
        "Tessellation task size: evaluation warps that one SM receives before the next SM takes over"};
    Parameter<double> task_rate{
        this,         "task_rate",   0.5,
        {0.001, 256}, "tasks/cycle", "Task distribution rate: tessellation tasks dispatched to the SMs"};
    Parameter<double> patch_rate{
        this,
        "patch_rate",
        256,
        {0.001, 256},
        "patches/cycle",
        "Patch distribution rate: patches that the task distributor splits into tasks"};

    BatchLimits get_batch_limits() const {
        return {batch_vertices, batch_indices, batch_primitives, batch_instances};
    }
};

}  // namespace trilife
