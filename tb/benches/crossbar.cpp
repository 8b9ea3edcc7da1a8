#include "model/memory/memory_crossbar.h"
#include "model/work_crossbar/work_crossbar.h"
#include "tb/benches/common/unit_bench.h"

namespace trilife {
namespace {

enum class Network : std::uint8_t { Memory, Pixel, Work };
enum class Pattern : std::uint8_t { Uniform, Straight, HotSpot };

struct PacketStimulus : Stimulus {
    using Stimulus::Stimulus;

    Choice<Network> network{this,
                            "network",
                            Network::Memory,
                            {"memory", "pixel", "work"},
                            "Crossbar under test: SMs to partitions, GPCs to ROPs, or SMs to GPCs"};
    Choice<Pattern> pattern{
        this,
        "pattern",
        Pattern::Uniform,
        {"uniform", "straight", "hot_spot"},
        "Traffic pattern: random outputs, one fixed output per input, or half of the packets to output 0"};
    Parameter<int> packets{this, "packets", 2000, {1, 1 << 20}, "packets", "Number of packets per input"};
    Parameter<double> load{this, "load", 1, {0.001, 16}, "packets/cycle", "Offered load per input"};
    Parameter<int> bytes{
        this, "bytes", 128, {1, max_request_bytes}, "bytes", "Size of a memory or pixel packet"};
    Parameter<int> triangles{this,      "triangles", 16,
                             {1, 1024}, "triangles", "Number of triangles per work packet"};
    Parameter<double> write_share{this,   "write_share", 0.25,
                                  {0, 1}, "share",       "Fraction of memory packets that are writes"};
    Parameter<int> outstanding{this,      "outstanding", 128,
                               {1, 4096}, "packets",     "Maximum packets in flight per input"};
    Parameter<int> output_interval{this,     "output_interval",
                                   1,        {0, 4096},
                                   "cycles", "Minimum interval between packets accepted by an output"};
};

/// A packet's ID is its sequence number times the input count, plus its input index. Checks that each packet
/// reaches its output exactly once, after all earlier packets from the same input to that output.
class CrossbarBench : public Bench {
protected:
    CrossbarBench(const Clock& clock, const PacketStimulus& stimulus, int input_count, int output_count)
        : Bench(clock, "packets"),
          stimulus_(stimulus),
          input_count_(input_count),
          output_count_(output_count),
          ports_(input_count) {
        add_expected_items(std::uint64_t{1} * input_count * stimulus.packets);
    }

    /// Drives `input` from `source`. `make_packet` creates a packet from its ID and its output index.
    template <class Source, class PacketFactory>
    void attach_source(Source& source, int input, PacketFactory make_packet) {
        source.send_interval = 0;
        ports_[input].source = &source;
        source.on_empty = [this, &source, input, make_packet] {
            Port& port = ports_[input];
            if (port.generated_count == stimulus_.packets ||
                std::ssize(port.pending_packets) == stimulus_.outstanding)
                return;
            const auto cycle = static_cast<Cycle>(port.generated_count / stimulus_.load);
            const int packet_id = port.generated_count++ * input_count_ + input;
            const int output = get_entry_output(input, choose_output(input));
            port.pending_packets[packet_id] = {.output = output};
            source.enqueue(make_packet(packet_id, output), cycle);
        };
        source.on_send = [this, &source, input](const auto&) {
            ports_[input].pending_packets.rbegin()->second.send_cycle = source.now();
        };
    }

    /// Returns the output through which `input` reaches `output`.
    virtual int get_entry_output(int /*input*/, int output) const { return output; }

    void record_arrival(int packet_id, int output) {
        Port& port = ports_[packet_id % input_count_];
        const auto it = std::ranges::find_if(port.pending_packets, [&](const auto& entry) {
            return entry.second.output == output && !entry.second.has_arrived;
        });
        expect(it != port.pending_packets.end() && it->first == packet_id,
               "packet {} is not the next for output {}", packet_id, output);
        it->second.has_arrived = true;
    }

    void complete_packet(int packet_id) {
        Port& port = ports_[packet_id % input_count_];
        const auto packet = port.pending_packets.extract(packet_id);
        expect(packet && packet.mapped().has_arrived, "packet {} completed twice, or before it arrived",
               packet_id);
        complete_item(packet.mapped().send_cycle, port.source->now());
        port.source->schedule_wake_up(port.source->now());
    }

    const PacketStimulus& stimulus_;
    const int input_count_, output_count_;
    RandomGenerator random_{static_cast<std::uint64_t>(stimulus_.seed)};

private:
    struct PendingPacket {
        int output = 0;
        Cycle send_cycle = 0;
        bool has_arrived = false;
    };
    struct Port {
        Unit* source = nullptr;
        int generated_count = 0;
        std::map<int, PendingPacket> pending_packets;
    };

    int choose_output(int input) {
        if (stimulus_.pattern == Pattern::Straight) return input % output_count_;
        return stimulus_.pattern == Pattern::HotSpot && random_.next_bool(0.5)
                   ? 0
                   : random_.next_int(output_count_);
    }

    std::vector<Port> ports_;
};

/// Every access has the latency of an L2 hit. A packet completes when its response arrives.
class MemoryCrossbarBench : public CrossbarBench {
public:
    MemoryCrossbarBench(const UnitBenchConfig& config, const PacketStimulus& stimulus)
        : CrossbarBench(config.get_memory_clock(), stimulus, config.get_sm_count(), config.memory.partitions),
          interleave_(output_count_, config.memory.interleave_bytes, config.memory.mapping.get_selection()),
          sms_("sm", input_count_, stepper),
          crossbar_("crossbar", stepper, config.memory, interleave_, traffic_, make_port_list(config)),
          slices_("slice", output_count_, stepper, 0, Link(config.memory.crossbar.slices)) {
        for (int i = 0; i < input_count_; ++i) {
            sms_[i].output.bind(crossbar_.get_input(i, 0));
            attach_source(sms_[i], i,
                          [this](int packet_id, int output) { return make_request(packet_id, output); });
            sms_[i].on_response = [this, i](const Transaction& response) {
                const int packet_id = static_cast<int>(get_traffic_extension(*response).tag);
                expect(packet_id % input_count_ == i && matches_pattern(packet_id, *response),
                       "the response to packet {} is wrong", packet_id);
                get_throughput_counter("bytes") += response->get_data_length();
                complete_packet(packet_id);
            };
        }
        for (int i = 0; i < output_count_; ++i) {
            crossbar_.partitions[i].bind(slices_[i].input);
            slices_[i].latency = config.memory.l2.compute_hit_latency();
            slices_[i].accept_interval = stimulus.output_interval;
            slices_[i].on_packet = [this, i](const Transaction& request) {
                const int packet_id = static_cast<int>(get_traffic_extension(*request).tag);
                record_arrival(packet_id, i);
                if (request->is_read()) fill_with_pattern(packet_id, *request);
            };
        }
    }

private:
    int get_entry_output(int input, int output) const override {
        return crossbar_.get_entry_partition(input, output);
    }

    std::vector<MemoryCrossbar::PortSpec> make_port_list(const UnitBenchConfig& config) const {
        std::vector<MemoryCrossbar::PortSpec> ports;
        for (int gpc_index = 0; const int sm_count : config.get_sm_counts_per_gpc()) {
            for (int i = 0; i < sm_count; ++i)
                ports.push_back({.name = sms_[ports.size()].basename(), .gpc_index = gpc_index});
            ++gpc_index;
        }
        return ports;
    }

    Transaction make_request(int packet_id, int output) {
        const bool is_write = random_.next_bool(stimulus_.write_share);
        Ref<MemoryRequest> request = MemoryRequest::make(
            is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
            interleave_.to_global_address(output, 0), stimulus_.bytes, Client::Other, packet_id);
        if (is_write) fill_with_pattern(packet_id, *request);
        return request;
    }

    const Interleave interleave_;
    ClientTraffic traffic_{"clients"};
    ModuleArray<stub::Requester> sms_;
    MemoryCrossbar crossbar_;
    ModuleArray<stub::Memory> slices_;
};

class PixelCrossbarBench : public CrossbarBench {
public:
    PixelCrossbarBench(const UnitBenchConfig& config, const PacketStimulus& stimulus)
        : CrossbarBench(config.get_memory_clock(), stimulus, config.get_graphics_gpc_count(),
                        config.rop.count),
          gpcs_("gpc", input_count_, stepper),
          crossbar_("crossbar", stepper, input_count_, output_count_, config.pixel_crossbar.requests,
                    config.pixel_crossbar.request_width),
          rops_("rop", output_count_, stepper, Link(config.rop.requests)) {
        for (int i = 0; i < input_count_; ++i) {
            gpcs_[i].output.bind(crossbar_.inputs[i]);
            attach_source(gpcs_[i], i, [this](int packet_id, int output) {
                return RopRequest{.destination = static_cast<std::uint16_t>(output),
                                  .bytes = static_cast<std::uint16_t>(stimulus_.bytes),
                                  .tag = static_cast<std::uint32_t>(packet_id)};
            });
        }
        for (int i = 0; i < output_count_; ++i) {
            crossbar_.outputs[i].bind(rops_[i].input);
            rops_[i].accept_interval = stimulus.output_interval;
            rops_[i].on_packet = [this, i](const RopRequest& request) {
                record_arrival(static_cast<int>(request.tag), i);
                get_throughput_counter("bytes") += request.bytes;
                complete_packet(static_cast<int>(request.tag));
            };
        }
    }

private:
    ModuleArray<stub::Source<RopRequest>> gpcs_;
    PacketCrossbar<RopRequest> crossbar_;
    ModuleArray<stub::Sink<RopRequest>> rops_;
};

/// Also checks that each GPC receives its batches in API order across all SMs.
class WorkCrossbarBench : public CrossbarBench {
public:
    WorkCrossbarBench(const UnitBenchConfig& config, const PacketStimulus& stimulus)
        : CrossbarBench(config.get_graphics_clock(), stimulus, config.get_graphics_sm_count(),
                        config.get_graphics_gpc_count()),
          screen_(config.screen, config.get_graphics_sm_counts_per_gpc()),
          sms_("sm", input_count_, stepper),
          crossbar_("work_crossbar", stepper, config.work_crossbar, screen_, input_count_, output_count_),
          gpcs_("gpc", output_count_, stepper, Link(config.raster.batches)),
          gpc_triangles_(output_count_) {
        draw_->sequence_number = 1;
        const int tile_pitch = config.screen.tile_size;
        for (std::int16_t y = 0; y < max_surface_size; y += tile_pitch)
            for (std::int16_t x = 0; x < max_surface_size; x += tile_pitch)
                gpc_triangles_[screen_.get_owner(x, y).gpc] = {
                    .left = x, .bottom = y, .right = x, .top = y, .gpc_mask = 1};
        if (std::ranges::count(gpc_triangles_, 0U, &ScreenTriangle::gpc_mask))
            throw InputError("screen.tile_size is too large for each GPC to own a tile");
        for (int i = 0; i < input_count_; ++i) {
            sms_[i].output.bind(crossbar_.inputs[i]);
            attach_source(sms_[i], i, [this](int packet_id, int output) {
                Ref<Batch> batch = Batch::make();
                batch->draw = draw_;
                batch->instance = packet_id;
                batch->triangles.assign(stimulus_.triangles, gpc_triangles_[output]);
                return batch;
            });
        }
        for (int i = 0; i < output_count_; ++i) {
            crossbar_.outputs[i].bind(gpcs_[i].input);
            gpcs_[i].accept_interval = stimulus.output_interval;
            gpcs_[i].on_packet = [this, i, last_packet_id = -1](const Ref<const Batch>& batch) mutable {
                const int packet_id = static_cast<int>(batch->instance);
                expect(std::exchange(last_packet_id, packet_id) < packet_id,
                       "batch {} reached GPC {} out of order", packet_id, i);
                record_arrival(packet_id, i);
                get_throughput_counter("triangles") += batch->triangles.size();
                complete_packet(packet_id);
            };
        }
    }

private:
    const ScreenMap screen_;
    const Ref<Draw> draw_ = Draw::make();
    ModuleArray<stub::Source<Ref<Batch>>> sms_;
    WorkCrossbar crossbar_;
    ModuleArray<stub::Sink<Ref<const Batch>>> gpcs_;
    std::vector<ScreenTriangle> gpc_triangles_;  // For each GPC, a triangle that covers one of its pixels.
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    UnitBenchConfig config;
    PacketStimulus stimulus(config);
    const BenchProgram program{
        "crossbar", "Sends packets through one of the three crossbars, and checks their routing and order.",
        "crossbar", default_preset_name};
    return run_bench(argc, argv, program, config, [&](const std::string&) -> std::unique_ptr<Bench> {
        if (stimulus.network == Network::Memory)
            return std::make_unique<MemoryCrossbarBench>(config, stimulus);
        if (stimulus.network == Network::Pixel) return std::make_unique<PixelCrossbarBench>(config, stimulus);
        return std::make_unique<WorkCrossbarBench>(config, stimulus);
    });
}
