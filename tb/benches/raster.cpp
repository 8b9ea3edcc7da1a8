#include <set>

#include "model/raster/raster_engine.h"
#include "tb/benches/common/triangles.h"

namespace trilife {
namespace {

struct RasterStimulus : TriangleStimulus {
    using TriangleStimulus::TriangleStimulus;

    Choice<int> samples_log2{this, "samples", 0, {"1", "2", "4", "8"}, "Samples per pixel"};
    Flag depth_only{this, "depth_only", false, "Rasterize depth only, without pixel shading"};
    Parameter<int> batch{this, "batch", 32, {1, 1024}, "triangles", "Number of triangles per batch"};
    Parameter<int> tile_interval{this,     "tile_interval",
                                 0,        {0, 4096},
                                 "cycles", "Minimum interval between tiles accepted by the receiver"};
};

/// Tests one raster engine that owns the entire screen. A triangle completes when a tile of a later triangle
/// arrives.
class RasterBench : public Bench {
public:
    RasterBench(const UnitBenchConfig& config, const RasterStimulus& stimulus)
        : Bench(config.get_graphics_clock(), "triangles"),
          samples_per_pixel_(1 << stimulus.samples_log2),
          triangles_(ReferenceTriangle::generate_triangles(stimulus)),
          screen_(config.screen, {1}),
          raster_("raster", stepper, config.raster, screen_, 0),
          tiles_("tiles", stepper, config.pre_rop.tiles) {
        batches_.output.bind(raster_.batches);
        depth_bounds_.output.bind(raster_.depth_bounds);
        raster_.tiles.bind(tiles_.input);
        draw_->sequence_number = 1;
        draw_->needs_pixel_shading = !stimulus.depth_only;
        TriangleStimulus::configure_draw(*draw_, samples_per_pixel_);
        add_expected_items(triangles_.size());
        batches_.on_empty = [this, &stimulus] { add_batch(stimulus.batch); };
        batches_.on_send = [this](const Ref<const Batch>& batch) {
            for (std::size_t i = 0; i < batch->triangles.size(); ++i) send_cycles_.push(batches_.now());
        };
        tiles_.accept_interval = stimulus.tile_interval;
        tiles_.on_packet = [this](const QuadTile& tile) { check_tile(tile); };
    }

private:
    void add_batch(int max_triangle_count) {
        if (generated_count_ == triangles_.size()) return;
        const Ref<Batch> batch = Batch::make();
        batch->draw = draw_;
        batch->triangles.clear();
        for (; generated_count_ < triangles_.size() && std::ssize(batch->triangles) < max_triangle_count;
             ++generated_count_) {
            ScreenTriangle& screen_triangle = batch->triangles.emplace_back();
            for (int i = 0; const auto [x, y] : triangles_[generated_count_].vertices)
                screen_triangle.vertices[i++] = {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y),
                                                 0.5F, 1};
            const Rectangle box = triangles_[generated_count_].get_bounding_box();
            screen_triangle.left = static_cast<std::int16_t>(box.x);
            screen_triangle.bottom = static_cast<std::int16_t>(box.y);
            screen_triangle.right = static_cast<std::int16_t>(box.x + box.width - 1);
            screen_triangle.top = static_cast<std::int16_t>(box.y + box.height - 1);
            screen_triangle.primitive.id = static_cast<std::uint32_t>(generated_count_);
            screen_triangle.gpc_mask = 1;
        }
        batch->is_last_in_draw = generated_count_ == triangles_.size();
        batches_.enqueue(batch);
    }

    void check_tile(const QuadTile& tile) {
        const std::size_t id = tile.triangle ? tile.triangle->primitive.id : triangles_.size();
        expect(id >= current_triangle_id_, "triangle {} arrived after triangle {}", id, current_triangle_id_);
        while (current_triangle_id_ < id) end_triangle();
        if (!tile.triangle) return;
        expect(received_tiles_.emplace(tile.x, tile.y).second, "triangle {} has two tiles at {}, {}", id,
               tile.x, tile.y);
        for (int bit = 0; bit < tile_pixels * samples_per_pixel_; ++bit) {
            const int x = tile.x + tile_index_to_x(bit / samples_per_pixel_),
                      y = tile.y + tile_index_to_y(bit / samples_per_pixel_);
            const bool is_covered = tile.coverage.words[bit / 64] >> bit % 64 & 1;
            expect(is_covered ==
                       triangles_[id].covers_sample(x, y, bit % samples_per_pixel_, samples_per_pixel_),
                   "triangle {} is wrong in sample {} of pixel {}, {}", id, bit % samples_per_pixel_, x, y);
        }
        covered_sample_count_ += tile.coverage.count_samples(samples_per_pixel_);
        get_throughput_counter("quads") += tile.coverage.count_quads(samples_per_pixel_);
    }

    void end_triangle() {
        const std::int64_t expected =
            triangles_[current_triangle_id_].count_covered_samples(samples_per_pixel_);
        expect(covered_sample_count_ == expected, "triangle {} has {} of its {} samples",
               current_triangle_id_, covered_sample_count_, expected);
        get_throughput_counter("samples") += std::exchange(covered_sample_count_, 0);
        received_tiles_.clear();
        complete_item(send_cycles_.pop(), tiles_.now());
        ++current_triangle_id_;
    }

    const int samples_per_pixel_;
    const std::vector<ReferenceTriangle> triangles_;
    const ScreenMap screen_;
    const Ref<Draw> draw_ = Draw::make();
    stub::Source<Ref<const Batch>> batches_{"batches", stepper};
    stub::Source<DepthBounds> depth_bounds_{"depth_bounds", stepper};
    RasterEngine raster_;
    stub::Sink<QuadTile> tiles_;

    std::size_t generated_count_ = 0, current_triangle_id_ = 0;
    Fifo<Cycle> send_cycles_;
    std::set<std::pair<int, int>> received_tiles_;
    std::int64_t covered_sample_count_ = 0;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    return run_unit_bench<RasterBench, RasterStimulus>(
        argc, argv, {"raster", "Rasterises triangles on one raster engine, and checks every sample."});
}
