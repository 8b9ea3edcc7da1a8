#pragma once

#include <boost/container/static_vector.hpp>

#include "model/functional/packets/warp_task.h"

namespace trilife {

inline constexpr int subpixel_bits = 8;
/// Range of window coordinates, in pixels, within which the edge functions are exact.
inline constexpr int min_coordinate = -8192, max_coordinate = 24576;

/// Returns the vertices per primitive without adjacent vertices. `topology` must not be `Patches`.
constexpr int get_primitive_vertex_count(Topology topology) {
    if (topology <= Topology::TriangleFan || topology >= Topology::TrianglesAdjacency) return 3;
    return topology == Topology::Points ? 1 : 2;
}

constexpr int get_primitive_vertex_count(const TessellationMode& mode) {
    return mode.is_point_mode ? 1 : mode.domain == TessellationDomain::Isolines ? 2 : 3;
}

/// Returns the vertices per primitive, including adjacent vertices.
constexpr int get_primitive_vertex_count(PrimitiveType type) {
    return type == PrimitiveType::TrianglesAdjacency ? 6 : static_cast<int>(type) + 1;
}

/// Returns 1, 2 or 3 if the last geometry stage of `draw` outputs points, lines or triangles.
inline int get_output_vertex_count(const Draw& draw) {
    if (draw.programs[Stage::Geometry])
        return get_primitive_vertex_count(draw.get_header(Stage::Geometry).layout.output_primitive);
    if (draw.programs[Stage::TessEvaluation])
        return get_primitive_vertex_count(draw.get_header(Stage::TessEvaluation).layout.tessellation);
    return get_primitive_vertex_count(draw.call.topology);
}

/// Returns 1, 2 or 3 if `draw` is rasterized as points, lines or filled triangles.
inline int get_rasterized_vertex_count(const Draw& draw) {
    const int vertex_count = get_output_vertex_count(draw);
    const PolygonMode mode = draw.state.raster.polygon_mode;
    return vertex_count < 3 || mode == PolygonMode::Fill ? vertex_count : mode == PolygonMode::Line ? 2 : 1;
}

/// Returns true if `draw` covers either all samples of a pixel or none, according to the pixel's center.
inline bool is_sampled_at_pixel_centers(const Draw& draw) {
    const LineMode mode = draw.state.raster.line_mode;
    return draw.state.targets.samples == 1 || ((mode == LineMode::Bresenham || mode == LineMode::Smooth) &&
                                               get_rasterized_vertex_count(draw) == 2);
}

/// Returns the intersection of the render targets with one viewport and its scissor rectangle.
Rectangle compute_draw_area(const GraphicsState& state, int viewport_index);

/// A point, line or triangle.
struct Primitive {
    /// The indices of its vertices in its batch, in API order. A line or a point repeats its last vertex.
    std::array<std::uint8_t, 3> lanes{};
    /// True for a line that begins at the end of the preceding line of the same strip or loop.
    bool continues_strip = false;
    /// The index in its instance of the primitive or patch that the application submitted.
    std::uint32_t id = 0;

    int get_provoking_lane(ProvokingVertex convention) const {
        return lanes[convention == ProvokingVertex::First ? 0 : 2];
    }
};

struct ScreenVertex {
    std::int32_t x = 0, y = 0;  ///< Window position in fixed point, with `subpixel_bits` fraction bits.
    float z = 0, inverse_w = 0;
    /// Barycentric weights of the second and third vertex of the original primitive. For a point, these hold
    /// gl_PointCoord.
    float u = 0, v = 0;
};

/// A stippled or smooth line in window coordinates, in pixels.
struct ScreenLine {
    float x = 0, y = 0;  ///< The first vertex.
    /// A unit vector along the line, or along the major axis of a Bresenham line.
    float direction_x = 0, direction_y = 0;
    float length = 0, width = 1;
    /// The stipple counter at the first vertex, and its increase over the line.
    std::uint32_t first_step = 0, step_count = 0;
    bool starts_strip = false;

    float get_distance_along(float point_x, float point_y) const {
        return (point_x - x) * direction_x + (point_y - y) * direction_y;
    }
    float get_distance_across(float point_x, float point_y) const {
        return (point_y - y) * direction_x - (point_x - x) * direction_y;
    }
};

/// A triangle that is ready for rasterization. It is an entire primitive, or part of a clipped primitive or
/// of an expanded point or line.
struct ScreenTriangle {
    std::array<ScreenVertex, 3> vertices;
    Primitive primitive;
    std::int16_t left = 0, bottom = 0, right = 0, top = 0;  ///< Inclusive bounding box, in pixels.
    std::uint16_t layer = 0;
    std::uint8_t viewport_index = 0;
    bool is_back_face = false;     ///< True for an edge or a vertex of a back-facing polygon.
    std::uint32_t line_index = 0;  ///< For a stippled or smooth line, its index in `Batch::lines`.
    /// Bit i is set if GPC i owns part of the bounding box. The work crossbar sets this mask.
    std::uint64_t gpc_mask = 0;
};

/// A group of primitives that use at most one warp of distinct vertices. Each stage between the distributor
/// and the raster engines adds its results to the batch. The tessellator and the geometry shader replace a
/// batch by any number of new ones.
struct Batch : Pooled<Batch, DrawTask> {
    bool is_last_in_draw = false;  ///< The last batch of a draw may be empty.
    /// False if the next batch in API order has the same `sequence_number`.
    bool is_last_in_sequence = true;
    std::uint8_t stream = 0;     ///< The geometry shader's vertex stream.
    std::uint32_t instance = 0;  ///< No vertex belongs to an earlier instance.
    /// The instance of each vertex, relative to `instance`.
    std::array<std::uint8_t, warp_size> instance_offsets{};
    /// The position in API order of the distributor's batch or the tessellation task that produced this
    /// batch.
    std::uint64_t sequence_number = 0;
    /// One entry per vertex: its index in the draw, or in the output of the stage that generated it.
    boost::container::static_vector<std::uint32_t, warp_size> vertex_ids;
    std::vector<Primitive> primitives;
    /// The lanes of all vertices of each primitive, if they are patches or a geometry shader reads adjacency.
    std::vector<std::uint8_t> input_lanes;

    std::vector<Lanes> inputs;              ///< The input rows of the vertex or evaluation shader.
    Ref<const RefCounted> input_owner;      ///< Owns `stage_inputs`.
    std::vector<ScreenTriangle> triangles;  ///< Output of the viewport transform.
    std::vector<ScreenLine> lines;          ///< The lines of `triangles`, if they are stippled or smooth.
    Address varyings_address = 0;  ///< Start of the varyings in the attribute ring, in vertex-major order.
    std::uint32_t varying_count = 0, varying_bytes_per_vertex = 0;  ///< Both values are per vertex.
    bool is_shaded = false;

    std::uint32_t get_instance(std::size_t lane) const { return instance + instance_offsets[lane]; }
    std::uint32_t get_instance(const Primitive& primitive) const { return get_instance(primitive.lanes[0]); }
    /// Returns the size of the batch's varyings, rounded up to full sectors so that the L2 needs no fill for
    /// a partial write.
    unsigned get_varying_storage_bytes() const {
        return (varying_bytes_per_vertex * static_cast<unsigned>(vertex_ids.size()) + 63) / 64 * 64;
    }
    /// Returns true if the output of the last geometry stage goes to the clipper.
    bool is_rasterized() const { return stream == draw->state.raster.stream; }
    void write_inputs(Lanes* rows) const override { std::ranges::copy(inputs, rows); }
    void clear() {
        draw.reset();
        input_owner.reset();
        lines.clear();
        stage_inputs = {};
        stage = Stage::Vertex;
        stream = 0;
        is_last_in_sequence = true;
    }
};

/// Plane equation of a triangle's window-space depth.
struct DepthPlane {
    /// The plane relative to one tile. A sample's depth is clamp(fma(dy, y, fma(dx, x, z)), min_depth,
    /// max_depth), with x and y in pixels from the tile's origin. Early Z, late Z and gl_FragCoord all use
    /// exactly this expression, so their results are identical.
    struct TilePlane {
        float z, dx, dy, min_depth, max_depth;
    };

    double z = 0, dx = 0, dy = 0;  ///< `z` is the depth at the window origin.
    float min_depth = 0, max_depth = 1;

    TilePlane to_tile_plane(int x, int y) const {
        return {static_cast<float>(z + dx * x + dy * y), static_cast<float>(dx), static_cast<float>(dy),
                min_depth, max_depth};
    }
};

/// Plane equation of a screen-space value, relative to the triangle's origin.
struct Plane {
    float value = 0, dx = 0, dy = 0;
};

/// A triangle's plane equations, as computed by triangle setup.
struct alignas(64) Triangle : Pooled<Triangle> {
    Ref<const Batch> batch;
    DepthPlane depth;
    Primitive primitive;
    bool is_front_facing = true;
    std::uint16_t layer = 0;
    std::uint32_t line_index = 0;  ///< As in `ScreenTriangle`.
    float origin_x = 0, origin_y = 0;
    Plane inverse_w, u_over_w, v_over_w;

    const Draw& get_draw() const { return *batch->draw; }
    void clear() { batch.reset(); }
};

}  // namespace trilife
