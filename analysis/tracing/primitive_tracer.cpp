#include "analysis/tracing/primitive_tracer.h"

#include <fmt/format.h>

#include "model/functional/geometry/vertex_inputs.h"
#include "model/functional/raster/triangle_setup.h"
#include "model/gpu/gpu.h"
#include "model/sm/shared_queues.h"

namespace trilife {
namespace {

PrimitiveTrace::Event make_event(TraceStage stage, const Unit& unit, std::string description) {
    return {stage, unit.get_current_time(), unit.name(), std::move(description)};
}

TraceStage get_trace_stage(Stage stage) {
    return StageArray<TraceStage>{{TraceStage::VertexShader, TraceStage::ControlShader,
                                   TraceStage::EvaluationShader, TraceStage::GeometryShader}}[stage];
}

std::string format_count(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Returns twice the signed area of the triangle `a`, `b`, (`x`, `y`), which is positive for
/// counter-clockwise winding.
std::int64_t compute_double_area(const ScreenVertex& a, const ScreenVertex& b, std::int64_t x,
                                 std::int64_t y) {
    return (std::int64_t{b.x} - a.x) * (y - a.y) - (std::int64_t{b.y} - a.y) * (x - a.x);
}

/// Returns true if `triangle` covers a sample of pixel (`x`, `y`). Edges are inclusive, which leaves the fill
/// rule to the raster engine.
bool covers_pixel(const ScreenTriangle& triangle, int x, int y, int samples_per_pixel) {
    if (x < triangle.left || x > triangle.right || y < triangle.bottom || y > triangle.top) return false;
    const auto& vertices = triangle.vertices;
    return std::ranges::any_of(get_sample_positions(samples_per_pixel), [&](SamplePosition sample) {
        const auto evaluate_edge = [&](int edge) {
            return compute_double_area(vertices[edge], vertices[(edge + 1) % 3],
                                       (x * 16 + sample.x) << (subpixel_bits - 4),
                                       (y * 16 + sample.y) << (subpixel_bits - 4));
        };
        const auto [min_value, max_value] =
            std::minmax({evaluate_edge(0), evaluate_edge(1), evaluate_edge(2)});
        return min_value >= 0 || max_value <= 0;
    });
}

std::span<const Quad> get_quads(const PixelWarp& warp) {
    return {warp.quads.data(), warp.quads.size()};
}

bool is_same_primitive(const Batch& batch, const Primitive& primitive, std::uint32_t instance,
                       std::uint32_t id) {
    return primitive.id == id && batch.get_instance(primitive) == instance;
}

std::vector<Address> get_attribute_addresses(const Batch& batch, const Primitive& primitive) {
    std::vector<Address> addresses;
    for (const ShaderInput& input : batch.draw->get_header(Stage::Vertex).get_inputs()) {
        if (input.source != ShaderInput::Source::Attribute) continue;
        const VertexAttribute& attribute = batch.draw->state.attributes[input.index];
        for (const int lane : primitive.lanes)
            addresses.push_back(attribute.address +
                                Address{get_element_index(attribute, batch, lane)} * attribute.stride);
    }
    return addresses;
}

}  // namespace

PrimitiveTracer::PrimitiveTracer(Gpu& gpu, const GpuConfig& config, const Selection& selection)
    : selection_(selection), memory_tracer_(gpu, config.memory) {
    for (auto& output : gpu.distributor.batches)
        output.sent.add_listener([this, &unit = gpu.distributor](const Ref<Batch>& batch) {
            task_events_.erase(batch.get());
            if (!is_batch_selected(*batch)) return;
            task_events_[batch.get()] = {
                make_event(TraceStage::Batch, unit,
                           fmt::format("dispatched in a batch of {} with {} vertices",
                                       format_count(std::ssize(batch->primitives), "primitive"),
                                       batch->vertex_ids.size()))};
        });
    for (int gpc = 0; gpc < gpu.work_crossbar.outputs.size(); ++gpc) {
        gpu.work_crossbar.outputs[gpc].sent.add_listener(
            [this, gpc, &unit = gpu.work_crossbar](const Ref<const Batch>& batch) {
                // The clipped triangles of one primitive are adjacent.
                const PrimitiveTrace* previous_trace = nullptr;
                for (const ScreenTriangle& clipped_triangle : batch->triangles)
                    if (PrimitiveTrace* trace = clipped_triangle.gpc_mask >> gpc & 1
                                                    ? find_trace(*batch, clipped_triangle.primitive)
                                                    : nullptr;
                        trace && trace != std::exchange(previous_trace, trace))
                        trace->add_event(
                            make_event(TraceStage::WorkCrossbar, unit, fmt::format("sent to GPC {}", gpc)));
            });
        listen_to_gpc(gpu.gpcs[gpc]);
    }
    gpu.stream_output.batch_captured.add_listener(
        [this, &unit = gpu.stream_output](const Batch& batch, std::size_t captured_count) {
            for (std::size_t i = 0; i < batch.primitives.size(); ++i)
                if (PrimitiveTrace* trace = find_trace(batch, batch.primitives[i]))
                    trace->add_event(
                        make_event(TraceStage::StreamOutput, unit,
                                   fmt::format("{} on stream {}", i < captured_count ? "captured" : "dropped",
                                               batch.stream)));
        });
    listen_to_rops(gpu);
}

std::vector<const PrimitiveTrace*> PrimitiveTracer::get_traces() const {
    std::vector<const PrimitiveTrace*> result;
    for (const auto& [key, trace] : traces_) result.push_back(&trace);
    return result;
}

bool PrimitiveTracer::is_batch_selected(const Batch& batch) const {
    const Draw& draw = *batch.draw;
    if (draw.ordinal <= preceding_draw_count_) return false;
    if (selection_.pixel) return draw_filter_(draw, draw.ordinal - preceding_draw_count_);
    return draw.ordinal - preceding_draw_count_ == selection_.draw_number && find_selected_primitive(batch);
}

const Primitive* PrimitiveTracer::find_selected_primitive(const Batch& batch) const {
    const auto it = std::ranges::find_if(batch.primitives, [&](const Primitive& primitive) {
        return is_same_primitive(batch, primitive, selection_.instance, selection_.triangle_index);
    });
    return it == batch.primitives.end() ? nullptr : &*it;
}

void PrimitiveTracer::record_task_event(const WarpTask& task, TraceStage stage, const Unit& unit,
                                        std::string description) {
    if (const auto it = task_events_.find(&task); it != task_events_.end())
        it->second.push_back(make_event(stage, unit, std::move(description)));
}

void PrimitiveTracer::inherit_events(const WarpTask& parent, const WarpTask& child) {
    task_events_.erase(&child);
    if (task_events_.contains(&parent)) task_events_.emplace(&child, task_events_.at(&parent));
}

void PrimitiveTracer::listen_to_geometry(Sm& sm) {
    sm.vertex_fetch.launched.sent.add_listener([this, &sm](const Ref<Batch>& batch) {
        record_task_event(*batch, TraceStage::VertexFetch, sm.vertex_fetch,
                          "the batch's attributes have arrived");
    });
    sm.core.warp_launched.add_listener([this, &sm](const WarpTask& task, int scheduler, int warp_index) {
        if (task.stage < Stage::Pixel)
            record_task_event(task, get_trace_stage(task.stage), sm.core,
                              fmt::format("launched as warp {} of scheduler {}", warp_index, scheduler));
    });
    for (auto* output : {&sm.core.shaded_vertices, &sm.core.shaded_patches, &sm.core.shaded_domain_points,
                         &sm.core.shaded_primitives})
        output->sent.add_listener([this, &sm](const Ref<WarpTask>& task) {
            record_task_event(*task, get_trace_stage(task->stage), sm.core, "vertices shaded");
        });
    sm.viewport.batches.sent.add_listener([this, &sm](const Ref<Batch>& batch) {
        if (task_events_.contains(batch.get())) start_batch_traces(*batch, sm.viewport);
    });
}

void PrimitiveTracer::listen_to_amplification(Sm& sm) {
    // A primitive that is selected by index has a trace even if it generates nothing.
    for (auto* output : {&sm.viewport.tessellation_inputs, &sm.viewport.geometry_inputs})
        output->sent.add_listener([this](const Ref<Batch>& batch) {
            if (!selection_.pixel && task_events_.contains(batch.get()))
                start_trace(*batch, *find_selected_primitive(*batch));
        });
    for (auto* tap : {&sm.tess_control.task_derived, &sm.geometry.task_derived})
        tap->add_listener(
            [this](const WarpTask& parent, const WarpTask& child) { inherit_events(parent, child); });
    sm.tess_control.patches.sent.add_listener([this, &sm](const TessellationTask& task) {
        record_task_event(*task.patches, TraceStage::ControlShader, sm.tess_control,
                          "patches written to the attribute ring");
    });
    sm.tessellator.task_derived.add_listener([this, &sm](const WarpTask& parent, const WarpTask& child) {
        const auto& batch = static_cast<const Batch&>(child);
        inherit_events(parent, child);
        record_task_event(
            batch, TraceStage::Tessellator, sm.tessellator,
            fmt::format("a batch of {} generated for task {}",
                        format_count(std::ssize(batch.primitives), "primitive"), batch.sequence_number));
    });
}

void PrimitiveTracer::start_batch_traces(const Batch& batch, const Unit& viewport) {
    const auto& pixel = selection_.pixel;
    // The primitives that are generated from one submitted primitive are adjacent, and have its ID.
    for (auto next = batch.primitives.begin(); next != batch.primitives.end();) {
        const auto first = next;
        const Primitive& primitive = *first;
        const auto has_same_source = [&](const Primitive& other) {
            return is_same_primitive(batch, other, batch.get_instance(primitive), primitive.id);
        };
        next = std::find_if_not(first, batch.primitives.end(), has_same_source);
        bool is_selected = !pixel && is_same_primitive(batch, primitive, selection_.instance,
                                                       selection_.triangle_index),
             is_face_culled = false;
        int clipped_triangle_count = 0;
        for (const ScreenTriangle& clipped_triangle : batch.triangles) {
            if (!has_same_source(clipped_triangle.primitive)) continue;
            const auto& [a, b, c] = clipped_triangle.vertices;
            ++clipped_triangle_count;
            is_face_culled |= is_culled(*batch.draw, compute_double_area(a, b, c.x, c.y));
            is_selected |= pixel && covers_pixel(clipped_triangle, pixel->x, pixel->y,
                                                 batch.draw->state.targets.samples);
        }
        PrimitiveTrace* trace = is_selected ? start_trace(batch, primitive) : nullptr;
        if (!trace) continue;
        trace->survived_viewport |= clipped_triangle_count > 0;
        trace->is_face_culled |= is_face_culled;
        std::string description = clipped_triangle_count == 0 ? "culled"
                                  : clipped_triangle_count == 1
                                      ? "projected"
                                      : fmt::format("projected, as {} triangles", clipped_triangle_count);
        if (batch.stage != Stage::Vertex)
            description = format_count(next - first, "primitive") + " " + description;
        trace->add_event(make_event(TraceStage::Viewport, viewport, std::move(description)));
    }
}

// Creates the trace of `primitive` unless it exists, and adds the buffered events of `batch`.
PrimitiveTrace* PrimitiveTracer::start_trace(const Batch& batch, const Primitive& primitive) {
    const TraceKey key{batch.draw->ordinal, batch.get_instance(primitive), primitive.id};
    if (traces_.size() == max_triangle_count && !traces_.contains(key)) {
        ++omitted_triangle_count_;
        return nullptr;
    }
    PrimitiveTrace& trace = traces_[key];
    trace.draw_number = batch.draw->ordinal - preceding_draw_count_;
    trace.instance = batch.get_instance(primitive);
    trace.triangle_index = primitive.id;
    trace.samples_per_pixel = batch.draw->state.targets.samples;
    const std::vector<PrimitiveTrace::Event>& events = task_events_[&batch];
    for (const PrimitiveTrace::Event& event : events)
        if (received_events_.emplace(&trace, event).second) trace.add_event(event);
    if (batch.stage == Stage::Vertex)
        memory_tracer_.add_past_events(trace, get_attribute_addresses(batch, primitive), "vertices",
                                       events.at(0).time, events.at(1).time);
    return &trace;
}

PrimitiveTrace* PrimitiveTracer::find_trace(const Batch& batch, const Primitive& primitive) {
    const auto it = traces_.find({batch.draw->ordinal, batch.get_instance(primitive), primitive.id});
    return it == traces_.end() ? nullptr : &it->second;
}

// A null `coverage` selects the entire tile.
std::vector<PrimitiveTracer::TraceCoverage> PrimitiveTracer::get_trace_coverages(
    const Triangle& triangle, int x, int y, const TileCoverage* coverage) {
    const auto& pixel = selection_.pixel;
    if (pixel && ((pixel->x & -tile_size) != x || (pixel->y & -tile_size) != y)) return {};
    PrimitiveTrace* trace = find_trace(*triangle.batch, triangle.primitive);
    if (!trace) return {};
    if (!coverage) return {{trace}};
    const int samples_per_pixel = triangle.get_draw().state.targets.samples,
              covered_sample_count = count_selected_samples(*coverage, samples_per_pixel);
    if (covered_sample_count == 0) return {};
    return {{trace, pixel ? 1 : coverage->count_quads(samples_per_pixel), covered_sample_count}};
}

int PrimitiveTracer::count_selected_samples(const TileCoverage& coverage, int samples_per_pixel) const {
    if (!selection_.pixel) return coverage.count_samples(samples_per_pixel);
    const unsigned first_bit =
        compute_index_in_block(selection_.pixel->x, selection_.pixel->y) % tile_pixels * samples_per_pixel;
    return std::popcount(coverage.words[first_bit / 64] >> first_bit % 64 &
                         make_low_lane_mask(samples_per_pixel));
}

std::vector<PrimitiveTracer::TraceCoverage> PrimitiveTracer::get_trace_coverages(
    std::span<const Quad> quads) {
    std::vector<TraceCoverage> coverages;
    for (const Quad& quad : quads) {
        std::uint32_t coverage = quad.coverage;
        if (const auto& pixel = selection_.pixel) {
            if ((pixel->x & -2) != quad.x || (pixel->y & -2) != quad.y) continue;
            const int samples_per_pixel = quad.triangle->get_draw().state.targets.samples;
            coverage &= make_low_lane_mask(samples_per_pixel)
                        << compute_index_in_block(pixel->x, pixel->y) % quad_size * samples_per_pixel;
        }
        PrimitiveTrace* trace =
            coverage ? find_trace(*quad.triangle->batch, quad.triangle->primitive) : nullptr;
        if (!trace) continue;
        if (coverages.empty() || coverages.back().trace != trace) coverages.push_back({trace});
        ++coverages.back().quad_count;
        coverages.back().sample_count += std::popcount(coverage);
    }
    return coverages;
}

std::vector<PrimitiveTracer::TraceCoverage> PrimitiveTracer::get_trace_coverages(const RopRequest& request) {
    if (request.kind == RopRequest::Kind::TestDepth)
        return get_trace_coverages(*request.triangle, request.x, request.y, &request.coverage);
    if (request.kind != RopRequest::Kind::Shaded) return {};
    return get_trace_coverages({request.warp->quads.data() + request.first_quad, request.quad_count});
}

void PrimitiveTracer::listen_to_gpc(Gpc& gpc) {
    RasterEngine& raster = gpc.raster;
    raster.triangle_set_up.add_listener([this, &raster](const Triangle& triangle) {
        if (PrimitiveTrace* trace = find_trace(*triangle.batch, triangle.primitive))
            trace->add_event(make_event(TraceStage::Setup, raster, "edges and planes set up"));
    });
    raster.tile_z_culled.add_listener([this, &raster](const Triangle& triangle, int x, int y) {
        for (const TraceCoverage& traced : get_trace_coverages(triangle, x, y, nullptr))
            traced.trace->add_event(
                make_event(TraceStage::ZCull, raster, fmt::format("tile ({}, {}) is occluded", x, y)));
    });
    raster.tiles.sent.add_listener([this, &raster](const QuadTile& tile) {
        if (!tile.triangle) return;
        for (const TraceCoverage& traced :
             get_trace_coverages(*tile.triangle, tile.x, tile.y, &tile.coverage))
            traced.trace->add_event(make_event(TraceStage::Quads, raster,
                                               fmt::format("tile ({}, {}): {} in {}", tile.x, tile.y,
                                                           format_count(traced.sample_count, "sample"),
                                                           format_count(traced.quad_count, "quad"))));
    });
    for (int i = 0; i < gpc.pre_rop.warps.size(); ++i) {
        gpc.pre_rop.warps[i].sent.add_listener([this, &gpc, i](const Ref<PixelWarp>& warp) {
            for (const TraceCoverage& traced : get_trace_coverages(get_quads(*warp)))
                traced.trace->add_event(
                    make_event(TraceStage::PixelWarp, gpc.pre_rop,
                               fmt::format("{} in a warp of {}, for SM {}",
                                           format_count(traced.quad_count, "quad"), warp->quads.size(), i)));
        });
        listen_to_geometry(gpc.sms[i]);
        listen_to_amplification(gpc.sms[i]);
        listen_to_pixels(gpc.sms[i]);
    }
    gpc.pre_rop.requests.sent.add_listener([this, &gpc](const RopRequest& request) {
        const bool is_early_z = request.kind == RopRequest::Kind::TestDepth;
        const std::vector<TraceCoverage> coverages = get_trace_coverages(request);
        if (is_early_z && !coverages.empty()) pending_depth_tests_[{request.source, request.tag}] = coverages;
        for (const TraceCoverage& traced : coverages) {
            if (!is_early_z) traced.trace->surviving_sample_count += traced.sample_count;
            if (traced.trace->can_store_event(TraceStage::Rop)) watch_targets(*traced.trace, request);
            traced.trace->add_event(make_event(
                is_early_z ? TraceStage::EarlyZ : TraceStage::PixelCrossbar, gpc.pre_rop,
                fmt::format("{} of tile ({}, {}) sent to ROP {}", is_early_z ? "depth test" : "colour",
                            request.x, request.y, request.destination)));
        }
    });
}

void PrimitiveTracer::listen_to_pixels(Sm& sm) {
    sm.core.warp_launched.add_listener([this, &sm](const WarpTask& task, int scheduler, int warp_index) {
        const auto* warp = dynamic_cast<const PixelWarp*>(&task);
        std::vector<TraceCoverage>& coverages = warp_coverages_[{&sm, scheduler, warp_index}];
        coverages = warp ? get_trace_coverages(get_quads(*warp)) : std::vector<TraceCoverage>();
        for (const TraceCoverage& traced : coverages)
            traced.trace->add_event(
                make_event(TraceStage::PixelShader, sm.core,
                           fmt::format("launched as warp {} of scheduler {}", warp_index, scheduler)));
    });
    sm.core.texture_requests.sent.add_listener([this, &sm](const Ref<TextureRequest>& request) {
        const Completion issuer = Completion::from_tag(request->tag);
        const std::vector<TraceCoverage>& coverages = warp_coverages_[{&sm, issuer.scheduler, issuer.warp}];
        if (!coverages.empty()) pending_fetches_[request.get()] = {sm.core.get_current_time(), coverages};
    });
    sm.texture.replies.sent.add_listener([this, &sm](const Ref<TextureRequest>& request) {
        const auto fetch = pending_fetches_.extract(request.get());
        if (!fetch) return;
        std::vector<Address> line_addresses;
        for (const Footprint::Read& read : request->footprint.reads) line_addresses.push_back(read.address);
        const Time request_time = fetch.mapped().request_time;
        const PrimitiveTrace::Event event =
            make_event(TraceStage::Texture, sm.texture,
                       fmt::format("the warp's {} from {}, after {} cycles",
                                   format_count(request->footprint.tap_count, "tap"),
                                   format_count(std::ssize(line_addresses), "line"),
                                   sm.texture.now() - sm.texture.get_clock().time_to_cycles(request_time)));
        for (const TraceCoverage& traced : fetch.mapped().coverages) {
            if (traced.trace->can_store_event(TraceStage::Texture))
                memory_tracer_.add_past_events(*traced.trace, line_addresses, "texels", request_time,
                                               event.time);
            traced.trace->add_event(event);
        }
    });
    sm.core.shaded_pixels.sent.add_listener([this, &sm](const Ref<WarpTask>& task) {
        for (const TraceCoverage& traced :
             get_trace_coverages(get_quads(static_cast<const PixelWarp&>(*task))))
            traced.trace->add_event(make_event(TraceStage::PixelShader, sm.core,
                                               format_count(traced.quad_count, "quad") + " shaded"));
    });
}

void PrimitiveTracer::listen_to_rops(Gpu& gpu) {
    for (int i = 0; i < std::ssize(gpu.rops); ++i) {
        Rop& rop = gpu.rops[i];
        gpu.pixel_crossbar.requests.outputs[i].sent.add_listener(
            [this, i, &unit = gpu.pixel_crossbar.requests](const RopRequest& request) {
                if (request.kind != RopRequest::Kind::Shaded) return;
                for (const TraceCoverage& traced : get_trace_coverages(request))
                    traced.trace->add_event(
                        make_event(TraceStage::PixelCrossbar, unit,
                                   fmt::format("{} bytes transferred to ROP {}", request.bytes, i)));
            });
        rop.request_done.add_listener([this, &rop](const RopRequest& request, Cycle done_cycle) {
            if (request.kind != RopRequest::Kind::Shaded) return;
            const bool is_late_z = request.warp->draw->depth_timing == DepthTiming::Late;
            for (const TraceCoverage& traced : get_trace_coverages(request))
                traced.trace->add_event(
                    {TraceStage::Rop, rop.get_clock().cycles_to_time(std::max(done_cycle, rop.now())),
                     rop.name(),
                     fmt::format("tile ({}, {}): {} {}", request.x, request.y,
                                 format_count(traced.sample_count, "sample"),
                                 is_late_z ? "tested late, and written if passed" : "written")});
        });
        rop.replies.sent.add_listener([this, &rop](const RopReply& reply) {
            if (reply.kind != RopRequest::Kind::TestDepth) return;
            const auto test = pending_depth_tests_.extract({reply.destination, reply.tag});
            if (!test) return;
            const TraceCoverage& traced = test.mapped().front();
            const int passed_sample_count =
                count_selected_samples(reply.coverage, traced.trace->samples_per_pixel);
            traced.trace->passed_early_z |= passed_sample_count > 0;
            traced.trace->add_event(
                make_event(TraceStage::EarlyZ, rop,
                           fmt::format("tile ({}, {}): {} of {} passed", reply.x, reply.y,
                                       passed_sample_count, format_count(traced.sample_count, "sample"))));
        });
    }
}

// With a wide pixel format, a tile spans several cache lines. When a triangle is traced, only the first of
// them is watched.
void PrimitiveTracer::watch_targets(PrimitiveTrace& trace, const RopRequest& request) {
    const bool is_early_z = request.kind == RopRequest::Kind::TestDepth;
    const Draw& draw = is_early_z ? request.triangle->get_draw() : *request.warp->draw;
    const Targets& targets = draw.state.targets;
    const int x = selection_.pixel ? selection_.pixel->x : request.x,
              y = selection_.pixel ? selection_.pixel->y : request.y;
    if (targets.depth.is_present() && (is_early_z || draw.depth_timing == DepthTiming::Late))
        memory_tracer_.watch_line(trace, targets.depth.get_pixel_address(x, y), "depth");
    for (int i = 0; i < max_color_targets && !is_early_z; ++i)
        if (draw.color_target_mask >> i & 1)
            memory_tracer_.watch_line(trace, targets.color[i].get_pixel_address(x, y), "colour");
}

}  // namespace trilife
