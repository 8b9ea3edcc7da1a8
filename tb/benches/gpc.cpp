#include "model/gpu/gpc.h"

#include <cmath>
#include <cstring>

#include "model/functional/commands/pixel_path.h"
#include "model/work_crossbar/work_crossbar.h"
#include "tb/benches/common/triangles.h"

namespace trilife {
namespace {

constexpr int target_size = TriangleStimulus::target_size;

struct GpcStimulus : TriangleStimulus {
    using TriangleStimulus::TriangleStimulus;

    Parameter<int> fmas{this,      "fmas",         16,
                        {0, 4096}, "instructions", "Length of the FMA chain in the pixel shader"};
    Flag early_z{this, "early_z", true,
                 "Early Z: send tiles to the ROPs for a depth test, which always passes"};
    Parameter<int> rop_latency{this, "rop_latency", 100, {0, 1 << 20}, "cycles", "Latency of ROP replies"};
    Parameter<int> memory_latency{this,         "memory_latency", 200,
                                  {0, 1 << 20}, "cycles",         "Latency of every memory access"};
};

/// Returns a draw whose pixel shader outputs the triangle ID, the fragment coordinates and the result of the
/// FMA chain.
Ref<Draw> make_gpc_draw(const UnitBenchConfig& config, const GpcStimulus& stimulus) {
    std::string fma_chain;
    for (int i = 0; i < stimulus.fmas; ++i) fma_chain += "value = fma(value, 1.001, 0.5);\n";
    Ref<Draw> draw = compile_draw(
        "#version 400\nlayout(location = 0) in vec3 corner; flat out float id;\n"
        "void main() { gl_Position = vec4(corner.xy, 0, 1); id = corner.z; }",
        "#version 400\nflat in float id; out vec4 color;\nvoid main() { float value = gl_FragCoord.x;\n" +
            fma_chain + "color = vec4(id, gl_FragCoord.xy, value); }",
        config.compiler);
    TriangleStimulus::configure_draw(*draw, 1);
    GraphicsState& state = draw->state;
    state.targets.color[0] = {.width = target_size, .height = target_size, .format = Format::Rgba8};
    state.targets.depth = {.width = target_size, .height = target_size, .format = Format::D24S8};
    state.depth_stencil.depth_write = stimulus.early_z;
    choose_pixel_path(*draw);
    return draw;
}

/// Tests the first GPC, which owns the entire screen here. A work crossbar connects its geometry stages to
/// its raster engine. A triangle completes when its last pixel is sent to a ROP.
class GpcBench : public Bench {
public:
    GpcBench(const UnitBenchConfig& config, const GpcStimulus& stimulus)
        : Bench(config.get_graphics_clock(), "visible_triangles"),
          stimulus_(stimulus),
          sm_count_(config.get_graphics_sm_counts_per_gpc()[0]),
          triangles_per_batch_(
              std::min<int>(config.distributor.batch_vertices, config.distributor.batch_indices) / 3),
          triangles_(ReferenceTriangle::generate_triangles(stimulus)),
          draw_(make_gpc_draw(config, stimulus)),
          screen_(config.screen, {sm_count_}),
          batches_("batches", sm_count_, stepper),
          gpc_("gpc0", config, screen_, 0, 0),
          crossbar_("work_crossbar", stepper, config.work_crossbar, screen_, sm_count_, 1),
          rops_("rops", stepper, config.pixel_crossbar.requests),
          dispatch_cycles_(divide_round_up(triangles_.size(), triangles_per_batch_)) {
        for (int sm = 0; sm < sm_count_; ++sm) connect_sm(sm);
        for (Sm& sm : gpc_.sms) connect_memories(sm);
        store_vertices();
        crossbar_.outputs[0].bind(gpc_.batches);
        gpc_.pre_rop.requests.bind(rops_.input);
        replies_.output.bind(gpc_.pre_rop.replies);
        gpc_.pre_rop.retired.bind(retired_.input);
        replies_.send_interval = 0;
        for (const ReferenceTriangle& triangle : triangles_)
            add_expected_items(remaining_pixel_counts_.emplace_back(triangle.count_covered_samples(1)) > 0);
        for (int x = 0; x < target_size; ++x) {
            float& value = expected_values_.emplace_back(static_cast<float>(x) + 0.5F);
            for (int i = 0; i < stimulus.fmas; ++i) value = std::fma(value, 1.001F, 0.5F);
        }
        rops_.on_packet = [this](const RopRequest& request) { handle_rop_request(request); };
        retired_.on_packet = [this](const DrawRetired& retired) {
            is_draw_retired_ = true;
            expect(Bench::is_done() && retired.samples_passed == get_throughput_counter("pixels"),
                   "the draw retired with {} samples, after {} pixels", retired.samples_passed,
                   get_throughput_counter("pixels"));
        };
    }

    bool is_done() const override { return is_draw_retired_; }

private:
    void connect_sm(int sm_index) {
        Sm& sm = gpc_.sms[sm_index];
        auto& source = batches_[sm_index];
        source.output.bind(sm.vertex_fetch.batches);
        sm.viewport.batches.bind(crossbar_.inputs[sm_index]);
        source.on_empty = [this, &source, next_batch_index = static_cast<std::size_t>(sm_index)]() mutable {
            if (next_batch_index < dispatch_cycles_.size())
                source.enqueue(make_batch(std::exchange(next_batch_index, next_batch_index + sm_count_)));
        };
        source.on_send = [this, &source](const Ref<Batch>& batch) {
            dispatch_cycles_[batch->primitives[0].id / triangles_per_batch_] = source.now();
        };
    }

    void connect_memories(Sm& sm) {
        for (MemoryOutput* client : sm.list_memory_clients()) {
            const bool is_vertex_client = client == &sm.vertex_fetch.memory;
            stub::Memory& memory = is_vertex_client ? vertex_memories_.add("vertices", stepper, 0)
                                                    : memories_.add("memory", stepper, 0);
            memory.latency = stimulus_.memory_latency;
            client->bind(memory.input);
        }
    }

    void store_vertices() {
        std::vector<std::array<float, 3>> vertices;
        const auto to_clip_space = [](std::int64_t subpixels) {
            return static_cast<float>(subpixels) / (128 * target_size) - 1;
        };
        for (std::size_t id = 0; id < triangles_.size(); ++id)
            for (const auto [x, y] : triangles_[id].vertices)
                vertices.push_back({to_clip_space(x), to_clip_space(y), static_cast<float>(id)});
        draw_->state.attributes[0] = {.stride = sizeof vertices[0],
                                      .elements = static_cast<std::uint32_t>(vertices.size()),
                                      .format = Format::Rgb32F};
        for (stub::Memory& memory : vertex_memories_) {
            memory.bytes.resize(round_up(std::span(vertices).size_bytes(), 4096));
            std::memcpy(memory.bytes.data(), vertices.data(), std::span(vertices).size_bytes());
        }
    }

    Ref<Batch> make_batch(std::size_t batch_index) const {
        Ref<Batch> batch = Batch::make();
        batch->draw = draw_;
        batch->is_last_in_draw = batch_index + 1 == dispatch_cycles_.size();
        batch->vertex_ids.clear();
        batch->primitives.clear();
        for (auto id = batch_index * triangles_per_batch_;
             id < std::min((batch_index + 1) * triangles_per_batch_, triangles_.size()); ++id) {
            Primitive& primitive =
                batch->primitives.emplace_back(Primitive{.id = static_cast<std::uint32_t>(id)});
            for (int vertex_index = 0; vertex_index < 3; ++vertex_index) {
                primitive.lanes[vertex_index] = static_cast<std::uint8_t>(batch->vertex_ids.size());
                batch->vertex_ids.push_back(3 * primitive.id + vertex_index);
            }
        }
        return batch;
    }

    void handle_rop_request(const RopRequest& request) {
        if (request.kind != RopRequest::Kind::Shaded)
            return replies_.enqueue(
                {.kind = request.kind,
                 .tag = request.tag,
                 .samples_passed = static_cast<std::uint32_t>(request.coverage.count_samples(1)),
                 .coverage = request.coverage},
                rops_.now() + stimulus_.rop_latency);
        for (int lane = quad_size * request.first_quad;
             lane < quad_size * (request.first_quad + request.quad_count); ++lane)
            if (const Quad& quad = request.warp->quads[lane / quad_size];
                quad.coverage >> lane % quad_size & 1)
                check_pixel(quad.x + lane % 2, quad.y + lane / 2 % 2, *request.warp, lane);
    }

    void check_pixel(int x, int y, const PixelWarp& warp, int lane) {
        const auto get_channel = [&](int i) {
            return warp.outputs[draw_->get_header(Stage::Pixel).color_row[0] + i].get_float(lane);
        };
        const auto id = static_cast<std::size_t>(get_channel(0));
        expect(id < triangles_.size() && triangles_[id].covers_sample(x, y, 0, 1),
               "triangle {} does not cover {}, {}", id, x, y);
        expect(std::exchange(min_next_ids_[y * target_size + x], id + 1) <= id,
               "triangle {} is out of order at {}, {}", id, x, y);
        expect(
            get_channel(1) == x + 0.5 && get_channel(2) == y + 0.5 && get_channel(3) == expected_values_[x],
            "triangle {} has incorrect shader outputs at {}, {}", id, x, y);
        ++get_throughput_counter("pixels");
        if (--remaining_pixel_counts_[id] == 0)
            complete_item(dispatch_cycles_[id / triangles_per_batch_], rops_.now());
    }

    const GpcStimulus& stimulus_;
    const int sm_count_;
    const std::size_t triangles_per_batch_;
    const std::vector<ReferenceTriangle> triangles_;
    const Ref<Draw> draw_;
    const ScreenMap screen_;
    ModuleArray<stub::Source<Ref<Batch>>> batches_;
    Gpc gpc_;
    WorkCrossbar crossbar_;
    stub::Sink<RopRequest> rops_;
    stub::Source<RopReply> replies_{"replies", stepper};
    stub::Sink<DrawRetired> retired_{"retired", stepper};
    ModuleArray<stub::Memory> vertex_memories_, memories_;

    std::vector<Cycle> dispatch_cycles_;                // Indexed by batch.
    std::vector<std::int64_t> remaining_pixel_counts_;  // Indexed by triangle.
    std::vector<float> expected_values_;                // Indexed by pixel column.
    std::vector<std::size_t> min_next_ids_ = std::vector<std::size_t>(target_size * target_size);
    bool is_draw_retired_ = false;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    return run_unit_bench<GpcBench, GpcStimulus>(
        argc, argv,
        {"gpc", "Runs triangles through one GPC, from vertices to shaded quads, and checks every pixel."});
}
