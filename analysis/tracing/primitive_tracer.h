#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "analysis/tracing/memory_tracer.h"
#include "model/functional/packets/rop_packets.h"

namespace trilife {

class Gpc;
class Sm;
class Unit;
struct GpuConfig;
struct TextureRequest;

/// Traces one triangle, or every triangle that covers one pixel, through the GPU by listening to its ports.
class PrimitiveTracer {
public:
    static constexpr std::size_t max_triangle_count = 256;

    using DrawFilter = std::function<bool(const Draw&, std::uint64_t)>;

    struct Selection {
        struct Pixel {
            int x, y;
        };

        std::optional<Pixel> pixel;     ///< If set, selects by pixel and the members below are unused.
        std::uint64_t draw_number = 0;  ///< 1-based within the frame.
        std::uint32_t triangle_index = 0, instance = 0;
    };

    /// Must be constructed before the simulation starts.
    PrimitiveTracer(Gpu& gpu, const GpuConfig& config, const Selection& selection);

    const Selection& get_selection() const { return selection_; }
    /// Selects the draws whose target contains the pixel. `filter` receives a draw and its number in the
    /// frame.
    void select_draws(DrawFilter filter) { draw_filter_ = std::move(filter); }
    /// Selects the frame that starts after `preceding_draw_count` draws, including skipped draws.
    void select_frame(std::uint64_t preceding_draw_count) { preceding_draw_count_ = preceding_draw_count; }

    /// Returns the traces in API order.
    std::vector<const PrimitiveTrace*> get_traces() const;
    /// Returns the number of triangles that cover the pixel but exceeded `max_triangle_count`.
    std::uint64_t get_omitted_triangle_count() const { return omitted_triangle_count_; }

private:
    // Draw, instance and primitive.
    using TraceKey = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>;
    /// The quads and samples of a packet that belong to one traced triangle.
    struct TraceCoverage {
        PrimitiveTrace* trace;
        int quad_count = 0, sample_count = 0;
    };
    struct TextureFetch {
        Time request_time;
        std::vector<TraceCoverage> coverages;
    };

    void listen_to_geometry(Sm& sm);
    void listen_to_amplification(Sm& sm);
    void listen_to_pixels(Sm& sm);
    void listen_to_gpc(Gpc& gpc);
    void listen_to_rops(Gpu& gpu);

    bool is_batch_selected(const Batch& batch) const;
    const Primitive* find_selected_primitive(const Batch& batch) const;
    void record_task_event(const WarpTask& task, TraceStage stage, const Unit& unit, std::string description);
    void inherit_events(const WarpTask& parent, const WarpTask& child);
    void start_batch_traces(const Batch& batch, const Unit& viewport);
    PrimitiveTrace* start_trace(const Batch& batch, const Primitive& primitive);
    PrimitiveTrace* find_trace(const Batch& batch, const Primitive& primitive);
    std::vector<TraceCoverage> get_trace_coverages(const Triangle& triangle, int x, int y,
                                                   const TileCoverage* coverage);
    std::vector<TraceCoverage> get_trace_coverages(std::span<const Quad> quads);
    std::vector<TraceCoverage> get_trace_coverages(const RopRequest& request);
    int count_selected_samples(const TileCoverage& coverage, int samples_per_pixel) const;
    void watch_targets(PrimitiveTrace& trace, const RopRequest& request);

    const Selection selection_;
    MemoryTracer memory_tracer_;
    DrawFilter draw_filter_;
    std::uint64_t preceding_draw_count_ = UINT64_MAX, omitted_triangle_count_ = 0;
    std::map<TraceKey, PrimitiveTrace> traces_;
    // Events are buffered per batch, because the selected triangles are only known after the viewport
    // transform. A generated warp or batch starts with the events of its source. Packets are pooled, so the
    // maps keyed by their addresses stay small.
    std::unordered_map<const WarpTask*, std::vector<PrimitiveTrace::Event>> task_events_;
    // The buffered events that each trace has received. Batches with a common source share some.
    std::set<std::pair<const PrimitiveTrace*, PrimitiveTrace::Event>> received_events_;
    // Keyed by SM, scheduler and warp index.
    std::map<std::tuple<const Sm*, int, int>, std::vector<TraceCoverage>> warp_coverages_;
    std::unordered_map<const TextureRequest*, TextureFetch> pending_fetches_;
    // Keyed by GPC and tag.
    std::map<std::pair<int, std::uint32_t>, std::vector<TraceCoverage>> pending_depth_tests_;
};

}  // namespace trilife
