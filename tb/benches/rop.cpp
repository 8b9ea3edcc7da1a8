#include "model/rop/rop.h"

#include "tb/benches/common/unit_bench.h"
#include "tb/reference/reference_rop.h"
#include "tb/reference/rop_stimulus.h"

namespace trilife {
namespace {

struct TileStimulus : Stimulus {
    using Stimulus::Stimulus;

    Parameter<int> tiles{this,         "tiles", 4096,
                         {1, 1 << 28}, "tiles", "Number of tiles of 8x8 pixels, each at a random depth"};
    Parameter<int> side{this, "side", 32, {1, 256}, "tiles", "Side length of the square target"};
    Flag scattered{this, "scattered", false, "Place tiles randomly instead of row by row"};
    Parameter<double> coverage{this, "coverage", 1, {0, 1}, "share", "Probability that a sample is covered"};
    Choice<int> samples_log2{this, "samples", 0, {"1", "2", "4", "8"}, "Samples per pixel"};
    Choice<DepthTiming> depth{
        this, "depth", DepthTiming::Early, {"none", "early", "late"}, "Depth test timing"};
    Flag blend{this, "blend", false, "Enable alpha blending"};
    Parameter<int> memory_latency{this,         "memory_latency", 200,
                                  {0, 1 << 20}, "cycles",         "Latency of every memory access"};
};

Ref<Draw> make_tile_draw(const TileStimulus& stimulus) {
    const auto side = static_cast<std::uint16_t>(stimulus.side * tile_size);
    const auto samples = static_cast<std::uint8_t>(1 << stimulus.samples_log2);
    Targets targets{.width = side, .height = side, .samples = samples};
    targets.color[0] = {0, side, side, Format::Rgba8, samples};
    targets.depth = {targets.color[0].get_size_bytes(), side, side, Format::D24S8, samples};
    Ref<Draw> draw = make_draw(targets, stimulus.depth);
    if (stimulus.depth != DepthTiming::None) draw->state.depth_stencil = {Compare::Less, true};
    draw->state.blend.targets[0] = {stimulus.blend, BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha};
    return draw;
}

/// Tests one ROP group on targets initialized with pseudorandom bytes. A tile completes when the reply to the
/// fence that follows it arrives.
class RopBench : public Bench {
public:
    RopBench(const UnitBenchConfig& config, const TileStimulus& stimulus)
        : Bench(config.get_memory_clock(), "tiles"),
          stimulus_(stimulus),
          random_(stimulus.seed),
          draw_(make_tile_draw(stimulus)),
          samples_per_pixel_(draw_->state.targets.samples),
          rop_("rop", stepper, config.rop, 0),
          replies_("replies", stepper, config.pixel_crossbar.replies),
          memory_("memory", stepper,
                  draw_->state.targets.depth.address + draw_->state.targets.depth.get_size_bytes()) {
        requests_.output.bind(rop_.requests);
        commands_.output.bind(rop_.commands);
        rop_.replies.bind(replies_.input);
        rop_.done.bind(flushed_.input);
        rop_.memory.bind(memory_.input);
        requests_.send_interval = 0;
        memory_.latency = stimulus.memory_latency;
        for (Address address = 0; std::uint8_t & byte : memory_.bytes) byte = get_pattern_byte(address++);
        reference_.memory = memory_.bytes;
        add_expected_items(stimulus.tiles);
        requests_.on_empty = [this] { add_tile(); };
        requests_.on_send = [this](const RopRequest& request) {
            if (request.kind == RopRequest::Kind::Fence) send_cycles_.push(requests_.now());
        };
        replies_.on_packet = [this](const RopReply& reply) { check_reply(reply); };
        flushed_.on_packet = [this](RopDone) {
            const auto mismatch = std::ranges::mismatch(memory_.bytes, reference_.memory).in1;
            expect(mismatch == memory_.bytes.end(), "the byte at {:#x} is wrong",
                   mismatch - memory_.bytes.begin());
            is_memory_checked_ = true;
        };
    }

    bool is_done() const override { return is_memory_checked_; }

private:
    void add_tile() {
        if (generated_count_ == stimulus_.tiles) return;
        const int side = stimulus_.side, tile_index = stimulus_.scattered ? random_.next_int(side * side)
                                                                          : generated_count_ % (side * side);
        RopRequest request{.kind = RopRequest::Kind::TestDepth,
                           .x = static_cast<std::uint16_t>(tile_index % side * tile_size),
                           .y = static_cast<std::uint16_t>(tile_index / side * tile_size),
                           .tag = static_cast<std::uint32_t>(generated_count_++)};
        for (int bit = 0; bit < tile_pixels * samples_per_pixel_; ++bit)
            request.coverage.words[bit / 64] |= std::uint64_t{random_.next_bool(stimulus_.coverage)}
                                                << bit % 64;
        get_throughput_counter("samples") += request.coverage.count_samples(samples_per_pixel_);
        const Ref<Triangle> triangle = make_triangle(draw_, {random_.next_double(), 0x1p-16, -0x1p-16});
        request.triangle = triangle;
        if (stimulus_.depth == DepthTiming::Early) request.coverage = send_request(request).coverage;

        request.kind = RopRequest::Kind::Shaded;
        for (int first_quad = 0; first_quad < tile_pixels / quad_size; first_quad += quads_per_warp) {
            const Ref<PixelWarp> warp = make_warp(draw_);
            for (int quad = first_quad; quad < first_quad + quads_per_warp; ++quad)
                if (const std::uint32_t quad_coverage =
                        request.coverage.get_quad_mask(quad, samples_per_pixel_))
                    warp->quads.push_back(make_quad(request, triangle, quad, quad_coverage));
            for (Lanes& channel : warp->outputs)
                for (int lane = 0; lane < warp_size; ++lane)
                    channel.set_float(lane, static_cast<float>(random_.next_double()));
            request.warp = warp;
            request.quad_count = static_cast<std::uint8_t>(warp->quads.size());
            if (request.quad_count > 0) send_request(request);
        }
        expected_replies_.push({.tag = request.tag});
        requests_.enqueue({.tag = request.tag});
    }

    RopReply send_request(const RopRequest& request) {
        const RopReply reply = reference_.execute_request(request);
        if (request.kind == RopRequest::Kind::TestDepth || stimulus_.depth == DepthTiming::Late)
            expected_replies_.push(reply);
        requests_.enqueue(request);
        return reply;
    }

    void check_reply(const RopReply& reply) {
        expect(!expected_replies_.empty() && reply.kind == expected_replies_.front().kind &&
                   reply.tag == expected_replies_.front().tag,
               "the reply for tile {} is out of order", reply.tag);
        const RopReply expected = expected_replies_.pop();
        if (reply.kind == RopRequest::Kind::Fence) {
            complete_item(send_cycles_.pop(), replies_.now());
            if (Bench::is_done()) commands_.enqueue({.kind = RopCommand::Kind::Flush});
            return;
        }
        expect(reply.samples_passed == expected.samples_passed, "{} samples of tile {} passed, expected {}",
               reply.samples_passed, reply.tag, expected.samples_passed);
        const auto get_coverage_words = [&](const RopReply& source) {
            return std::span(source.coverage.words).first(samples_per_pixel_);
        };
        if (reply.kind == RopRequest::Kind::TestDepth)
            expect(std::ranges::equal(get_coverage_words(reply), get_coverage_words(expected)),
                   "the passing-sample mask of tile {} differs from the reference", reply.tag);
    }

    const TileStimulus& stimulus_;
    RandomGenerator random_;
    const Ref<Draw> draw_;
    const int samples_per_pixel_;
    stub::Source<RopRequest> requests_{"requests", stepper};
    stub::Source<RopCommand> commands_{"commands", stepper};
    Rop rop_;
    stub::Sink<RopReply> replies_;
    stub::Sink<RopDone> flushed_{"flushed", stepper};
    stub::Memory memory_;

    reference::Rop reference_;
    Fifo<RopReply> expected_replies_;
    Fifo<Cycle> send_cycles_;
    int generated_count_ = 0;
    bool is_memory_checked_ = false;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    return run_unit_bench<RopBench, TileStimulus>(
        argc, argv,
        {"rop", "Tests and blends tiles in one group of ROPs, and checks every reply and every byte."});
}
