#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "model/hw/isa/stage.h"
#include "model/hw/isa/stage_layout.h"
#include "model/hw/lanes.h"

namespace trilife {

inline constexpr int max_shader_inputs = 136;
inline constexpr int max_color_targets = 8;
inline constexpr int max_vertex_attributes = 16;
inline constexpr int max_textures = 192;
inline constexpr int max_constant_banks = 80;
inline constexpr int max_storage_buffers = 128;
inline constexpr int max_clip_distances = 8;  ///< The limit for clip and cull distances together.
inline constexpr int max_workgroup_invocations = 1024;
inline constexpr std::uint32_t max_shared_memory_bytes = 48 << 10;

/// Describes the value that the fixed-function units write to one input row (32 bits per lane) of a warp.
struct ShaderInput {
    enum class Source : std::uint8_t {
        Attribute,  ///< Component `component` of vertex attribute `index`.
        VertexId,
        InstanceId,
        Varying,      ///< Output row `index` of the last stage before rasterization.
        FragCoord,    ///< Component `component` of the fragment coordinate; w is the reciprocal of clip w.
        FrontFacing,  ///< All ones for a front-facing primitive, otherwise zero.
        PointCoord,
        PrimitiveId,
        SampleId,
        SamplePosition,
        SampleMask,
        BaseVertex,
        BaseInstance,
        DrawId,
        ViewIndex,
        Layer,
        ViewportIndex,
        InvocationId,
        PatchVertices,  ///< The number of input vertices of the patch.
        TessCoord,      ///< Component `component` of the domain point.
        InputBase,      ///< See stage_layout.h.
        OutputBase,
        LocalInvocationId,  ///< Component `component`. Warps take invocations in x, y, z order.
        WorkgroupId,        ///< Component `component`.
        WorkgroupCount,     ///< Component `component`.
        SubgroupId,         ///< The warp's index in its workgroup.
    };
    enum class Interpolation : std::uint8_t { Perspective, Linear, Flat };
    enum class Position : std::uint8_t { Center, Centroid, Sample };

    Source source = Source::Attribute;
    std::uint8_t index = 0;
    std::uint8_t component = 0;
    Interpolation interpolation = Interpolation::Perspective;
    Position position = Position::Center;
    /// True if the varying is transferred between the stages in 16 bits. Its rows still hold fp32 values.
    bool is_half_precision = false;
};

/// The shader metadata that units outside the SM use. It precedes the code in memory.
struct ShaderHeader {
    static constexpr std::int16_t no_row = -1;

    Stage stage = Stage::Vertex;
    std::uint8_t reserved = 0;
    std::uint16_t register_count = 0;    ///< Number of registers per thread.
    std::uint32_t local_word_count = 0;  ///< Words of local memory per thread, for spills and indexed arrays.
    std::uint32_t instruction_count = 0;
    std::uint16_t input_row_count = 0;
    std::uint16_t output_row_count = 0;
    /// The predicates and then the uniform registers take the register indices from `register_count` on. They
    /// have storage of their own, and so do not limit occupancy.
    std::uint16_t predicate_count = 0, uniform_register_count = 0;
    std::array<ShaderInput, max_shader_inputs> input_table{};

    // The outputs of the last stage before rasterization. Rows 0 to 3 hold the clip position.
    std::int16_t point_size_row = no_row;
    std::int16_t clip_distance_row = no_row;
    std::uint16_t clip_distance_count = 0;
    std::int16_t cull_distance_row = no_row;
    std::uint16_t cull_distance_count = 0;
    std::int16_t layer_row = no_row, viewport_row = no_row, primitive_id_row = no_row;

    // Pixel shader outputs. Each color occupies four consecutive rows, of fp32 values or integers.
    std::array<std::int16_t, max_color_targets> color_row{no_row, no_row, no_row, no_row,
                                                          no_row, no_row, no_row, no_row};
    std::int16_t second_color_row = no_row;  ///< The second source of dual-source blending.
    std::int16_t depth_row = no_row;
    std::int16_t sample_mask_row = no_row;
    bool has_discard = false;
    bool forces_early_tests = false;  ///< True if the shader requires the depth test to run before it.
    /// True if the shader reads an input that differs between a pixel's samples.
    bool is_per_sample = false;
    /// True if the shader stores to a buffer or an image, or has an atomic on one.
    bool writes_memory = false;

    std::array<std::uint16_t, 3> workgroup_size{1, 1, 1};
    std::uint32_t shared_memory_bytes = 0;

    StageLayout layout;
    FeedbackLayout feedback;

    /// Returns the number of register indices in use.
    int get_total_register_count() const { return register_count + predicate_count + uniform_register_count; }
    std::span<const ShaderInput> get_inputs() const { return {input_table.data(), input_row_count}; }
    int get_workgroup_invocation_count() const {
        return workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
    }
    std::uint32_t get_shared_word_count() const { return (shared_memory_bytes + 3) / 4; }
    int get_workgroup_warp_count() const {
        return (get_workgroup_invocation_count() + warp_size - 1) / warp_size;
    }
};

}  // namespace trilife
