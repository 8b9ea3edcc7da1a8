#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"

namespace trilife {

/// Parameters of the fixed-function stages before and after one SM's shader core.
struct PolymorphConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    LinkConfig batches{this, "batches", {4, 24}, "batches from the distributor"};
    Parameter<double> fetch_rate{
        this,        "fetch_rate",       2,
        {0.01, 256}, "attributes/cycle", "Vertex fetch rate: attributes fetched and converted"};
    Parameter<int> prefetch{
        this,      "prefetch",
        6,         {1, 256},
        "batches", "Vertex prefetch depth: number of batches whose attributes are fetched in advance"};
    CacheConfig vertex_cache{
        this, "vertex_cache", {.size = 16 << 10, .ways = 8, .miss_registers = 128, .hit_latency = 8}};
    LinkConfig vertex_outputs{
        this, "vertex_outputs", {16, 2}, "batches in flight between warp launch and the viewport transform"};

    LinkConfig stage_links{
        this, "stage_links", {4, 2}, "batches and shaded warps between the tessellation and geometry stages"};
    Parameter<int> control_warps{
        this,
        "control_warps",
        8,
        {1, 256},
        "warps",
        "Maximum number of tessellation control warps between their launch and the task distributor"};
    LinkConfig tessellation_tasks{this, "tessellation_tasks", {4, 24}, "tasks from the task distributor"};
    Parameter<int> patch_prefetch{
        this,    "patch_prefetch",
        4,       {1, 256},
        "tasks", "Patch prefetch depth: number of tessellation tasks whose patches are fetched in advance"};
    Parameter<double> tessellation_rate{
        this,         "tessellation_rate", 1.0 / 3,
        {0.001, 256}, "primitives/cycle",  "Tessellator rate: primitives generated"};
    Parameter<double> domain_point_rate{
        this,
        "domain_point_rate",
        256,
        {0.001, 256},
        "points/cycle",
        "Tessellator output rate: domain points passed to an evaluation warp, rounded up to half warps"};
    Parameter<int> evaluation_warp_cycles{
        this,
        "evaluation_warp_cycles",
        0,
        {0, 4096},
        "cycles",
        "Tessellator overhead: time to start each evaluation warp, in addition to that of its points"};
    Parameter<int> evaluation_warps{
        this,    "evaluation_warps",
        16,      {1, 256},
        "warps", "Maximum number of tessellation evaluation warps between their launch and the next stage"};
    Parameter<int> geometry_output_bytes{
        this,
        "geometry_output_bytes",
        48 << 10,
        {16 << 10, 16 << 20},
        "bytes",
        "Geometry output space: each geometry warp reserves the most output that its shader declares"};
    Parameter<double> geometry_rate{
        this,
        "geometry_rate",
        1,
        {0.001, 256},
        "vertices/cycle",
        "Geometry assembly rate: vertices of a geometry shader assembled into batches"};
    Parameter<int> geometry_vertex_group{this,
                                         "geometry_vertex_group",
                                         1,
                                         {1, 32},
                                         "vertices",
                                         "Geometry assembly granularity: the vertices of an invocation are "
                                         "rounded up to a multiple of this, or to a smaller power of two"};
    Parameter<double> geometry_width{
        this,          "geometry_width",
        1024,          {0.01, 1024},
        "bytes/cycle", "Geometry assembly bandwidth: bytes of emitted vertices assembled into batches"};
    Parameter<int> geometry_warp_cycles{
        this,     "geometry_warp_cycles",
        0,        {0, 4096},
        "cycles", "Geometry assembly overhead: time to start reading the output of each geometry warp"};

    Parameter<double> viewport_rate{this,         "viewport_rate",    1.0 / 3,
                                    {0.001, 256}, "primitives/cycle", "Viewport transform rate"};
    Parameter<int> clip_cycles{this,     "clip_cycles",
                               24,       {0, 4096},
                               "cycles", "Clipping cost per plane that a primitive is clipped against"};
    Parameter<double> varying_write_rate{
        this,
        "varying_write_rate",
        256,
        {0.01, 256},
        "varyings/cycle",
        "Varying write rate: scalar varyings and 1/w that the viewport transform outputs, for the vertices "
        "of the primitives that are not culled"};
    Parameter<int> ring_batches{
        this,
        "ring_batches",
        8,
        {1, 256},
        "batches",
        "Maximum number of transformed batches that wait for their varying writes or for the work crossbar"};
    Parameter<int> ring_bytes{
        this,     "ring_bytes",
        32 << 10, {32 << 10, 16 << 20},
        "bytes",  "Attribute ring size: the ring buffer in memory that holds one SM's varyings"};
    Flag varyings_on_chip{this, "varyings_on_chip", false,
                          "On-chip varyings: varyings stay with their batch and cause no L1 or L2 traffic"};

    LinkConfig pixel_warps{this, "pixel_warps", {16, 24}, "pixel warps from the pre-ROP"};
    Parameter<double> setup_rate{
        this,
        "setup_rate",
        4,
        {0.01, 256},
        "varyings/cycle",
        "Attribute setup rate: scalar varyings of a triangle converted to plane equations"};
    Parameter<int> setup_width{
        this,     "setup_width",
        1,        {1, 16},
        "planes", "Attribute setup width: a triangle's plane equations are computed in groups of this size"};
    Parameter<double> triangle_cycles{
        this,
        "triangle_cycles",
        0,
        {0, 4096},
        "cycles",
        "Attribute setup overhead: time to look up the vertices of each triangle that has varyings"};
    Parameter<double> gather_rate{this,
                                  "gather_rate",
                                  16,
                                  {0.01, 256},
                                  "varyings/cycle",
                                  "Attribute gather rate: scalar varyings of a triangle that attribute setup "
                                  "gathers from its vertices"};
    Parameter<int> gather_width{
        this,
        "gather_width",
        1,
        {1, 64},
        "varyings",
        "Attribute gather width: attribute setup reads a batch's varyings in aligned groups of this size"};
    Parameter<int> plane_bytes{
        this,
        "plane_bytes",
        0,
        {0, 16 << 20},
        "bytes",
        "Plane storage: space for the 12-byte plane equations of the running pixel warps, or 0 for no limit"};
    Parameter<int> setup_warps{
        this,      "setup_warps", 24,
        {1, 1024}, "warps",       "Maximum number of pixel warps that wait for their vertices' varyings"};

protected:
    void check() const override {
        require(ring_bytes % 256 == 0, {&ring_bytes},
                "the attribute ring size must be a multiple of 256 bytes");
    }
};

}  // namespace trilife
