#pragma once

#include "base/config/parameter.h"

namespace trilife {

/// Energy per event, and static power. On-chip values hold for the structures of a GTX 980 under the
/// reference conditions of ProcessConfig, and are scaled to the config. The defaults are estimates that
/// follow the values fitted to an H100. They do not affect timing. DramEnergyConfig adds to this section.
struct EnergyConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    static constexpr Range<double> valid_range{0, 1e9};

    Parameter<double> issue{this,        "issue", 500,
                            valid_range, "pJ",    "Energy to fetch, schedule and issue a warp instruction"};
    Parameter<double> fp32{this, "fp32",
                           400,  valid_range,
                           "pJ", "Energy per warp instruction in the fp32 pipe, with all lanes active"};
    Parameter<double> fp16{this,        "fp16", 250,
                           valid_range, "pJ",   "Energy per warp instruction on pairs of fp16 values"};
    Parameter<double> fp64{
        this, "fp64", 1200, valid_range, "pJ", "Energy per pass of a warp instruction through the fp64 pipe"};
    Parameter<double> integer{this,        "integer", 400,
                              valid_range, "pJ",      "Energy per warp instruction in the integer pipe"};
    Parameter<double> multiply{
        this, "multiply", 400, valid_range, "pJ", "Energy per warp instruction in the integer multiplier"};
    Parameter<double> uniform{this,        "uniform", 25,
                              valid_range, "pJ",      "Energy per instruction in the uniform data path"};
    Parameter<double> conversion{
        this, "conversion", 240, valid_range, "pJ", "Energy per conversion or rounding warp instruction"};
    Parameter<double> sfu{this,        "sfu", 900,
                          valid_range, "pJ",  "Energy per warp instruction in the special function units"};
    Parameter<double> attribute_row{
        this, "attribute_row", 600, valid_range, "pJ", "Energy per scalar input or output of a warp"};
    Parameter<double> register_byte{this, "register_byte",
                                    1,    valid_range,
                                    "pJ", "Energy per byte read from or written to the register file"};
    Parameter<double> texture_tap{this,        "texture_tap", 200,
                                  valid_range, "pJ",          "Energy per bilinear or nearest filter pass"};
    Parameter<double> texture_sector{
        this, "texture_sector", 250, valid_range, "pJ", "Energy per sector read from the texture cache"};
    Parameter<double> l1_byte{
        this, "l1_byte",
        5,    valid_range,
        "pJ", "Energy per byte transferred through the L1, the copy engine or stream output"};
    Parameter<double> shared_memory_pass{this, "shared_memory_pass",
                                         320,  valid_range,
                                         "pJ", "Energy per pass through the shared memory banks"};
    Parameter<double> atomic{this,        "atomic", 80,
                             valid_range, "pJ",     "Energy per atomic operation of one lane in the L2"};
    Parameter<double> vertex_attribute{
        this, "vertex_attribute", 90, valid_range, "pJ", "Energy to fetch and convert a vertex attribute"};
    Parameter<double> primitive{this,        "primitive", 300,
                                valid_range, "pJ",        "Energy per primitive in the viewport transform"};
    Parameter<double> triangle_setup{this, "triangle_setup",
                                     600,  valid_range,
                                     "pJ", "Energy to set up a triangle's edge and plane equations"};
    Parameter<double> raster_step{
        this, "raster_step", 60, valid_range, "pJ", "Energy per coarse raster tile or fine raster quad"};
    Parameter<double> depth_sample{
        this, "depth_sample", 25, valid_range, "pJ", "Energy of the depth and stencil tests per sample"};
    Parameter<double> color_sample{
        this,        "color_sample", 30,
        valid_range, "pJ",           "Energy per sample written, resolved or cleared without a fast clear"};
    Parameter<double> blend_sample{
        this, "blend_sample", 45, valid_range, "pJ", "Energy to blend a sample, in addition to writing it"};
    Parameter<double> cache_access{this, "cache_access",
                                   40,   valid_range,
                                   "pJ", "Energy per tag look-up in a cache, including its request queues"};
    Parameter<double> crossbar_byte{this, "crossbar_byte",
                                    30,   valid_range,
                                    "pJ", "Energy per byte transferred through the pixel or memory crossbar"};
    Parameter<double> l2_byte{this,        "l2_byte", 15,
                              valid_range, "pJ",      "Energy per byte transferred into or out of the L2"};
    Parameter<double> host_byte{this,        "host_byte", 80,
                                valid_range, "pJ",        "Energy per byte transferred on the host link"};
    Parameter<double> sm_power{
        this, "sm_power",
        2.5,  valid_range,
        "W",  "Static power per SM of a GTX 980, with its share of the rest of the die: leakage and clocks"};
    Parameter<double> leakage_share{
        this,   "leakage_share", 0.5,
        {0, 1}, "share",         "Share of sm_power that is leakage; the remainder drives the clocks"};
    Parameter<double> board_power{
        this, "board_power",
        10,   valid_range,
        "W",  "Constant power of the rest of the board: fans, regulators and the idle host link"};
};

}  // namespace trilife
