#include <cstring>

#include "model/host_interface/host_interface.h"
#include "tb/benches/common/unit_bench.h"

namespace trilife {
namespace {

// Each kind of traffic has its own sequential address range, which is the same in host and GPU memory.
constexpr Address pushbuffer_start = Address{1} << 52, upload_start = 2 * pushbuffer_start,
                  read_back_start = 3 * pushbuffer_start, fence_address = 4 * pushbuffer_start;

struct HostStimulus : Stimulus {
    using Stimulus::Stimulus;

    Parameter<int> pushbuffers{this,         "pushbuffers", 100,
                               {0, 1 << 24}, "pushbuffers", "Number of pushbuffers that the host submits"};
    Parameter<int> pushbuffer_bytes{this,    "pushbuffer_bytes",       4096, {4, 1 << 26},
                                    "bytes", "Size of each pushbuffer"};
    Parameter<double> interval{this, "interval", 0, {0, 1e6}, "ns", "Interval between doorbell writes"};
    Parameter<int> copies{this,     "copies",
                          16,       {0, 1 << 20},
                          "copies", "Number of copies that the front end requests, each followed by a fence"};
    Parameter<int> copy_bytes{this, "copy_bytes", 64 << 10, {1, 1 << 30}, "bytes", "Size of each copy"};
    Parameter<double> read_back_share{this,    "read_back_share",
                                      0.25,    {0, 1},
                                      "share", "Probability that a copy is from the GPU to the host"};
    Parameter<int> memory_latency{this,         "memory_latency", 200,
                                  {0, 1 << 20}, "cycles",         "Latency of the GPU's memory"};
};

/// Writes the doorbell at a fixed interval, and forwards accesses to host memory to `on_access`.
class Host : public Module {
public:
    tlm_utils::simple_initiator_socket<Host> doorbell{"doorbell"};
    tlm_utils::simple_target_socket<Host> memory{"memory"};
    std::function<void(tlm::tlm_generic_payload&, Cycle)> on_access;
    Fifo<Cycle> doorbell_cycles;

    Host(const sc_core::sc_module_name& name, const Clock& clock, const HostStimulus& stimulus)
        : Module(name), clock_(clock), stimulus_(stimulus) {
        memory.register_b_transport(this, &Host::handle_access);
        SC_HAS_PROCESS(Host);
        SC_THREAD(ring_doorbells);
    }

private:
    void ring_doorbells() {
        for (int i = 0; i < stimulus_.pushbuffers; ++i) {
            const Cycle cycle = clock_.nanoseconds_to_cycles(i * stimulus_.interval);
            wait(time_to_delay(clock_.cycles_to_time(cycle)));
            const auto bytes = static_cast<std::uint64_t>(stimulus_.pushbuffer_bytes);
            const Submission submission{pushbuffer_start + i * bytes, bytes};
            const Ref<MemoryRequest> write = MemoryRequest::make_write(0, sizeof submission, Client::Host);
            std::memcpy(write->data.data(), &submission, sizeof submission);
            doorbell_cycles.push(cycle);
            sc_core::sc_time delay;
            doorbell->b_transport(*write, delay);
        }
    }

    void handle_access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
        on_access(payload, clock_.time_to_cycles(delay_to_time(delay)));
    }

    const Clock clock_;
    const HostStimulus& stimulus_;
};

/// A transfer is either a pushbuffer, timed from its doorbell write to its last byte, or a copy, timed until
/// its fence reaches the host.
class HostBench : public Bench {
public:
    HostBench(const UnitBenchConfig& config, const HostStimulus& stimulus)
        : Bench(config.get_graphics_clock(), "transfers"),
          config_(config.host),
          stimulus_(stimulus),
          random_(stimulus.seed),
          host_("host", stepper.get_clock(), stimulus),
          host_interface_("host_interface", stepper, config.host),
          commands_("commands", stepper, config.front_end.commands),
          copied_("copied", stepper, config.front_end.copied) {
        // `finish_copy` expects the host writes of a read-back, which are executed between activations.
        stepper.limit_run_ahead(Link(config.front_end.copied).latency);
        host_.doorbell.bind(host_interface_.doorbell);
        host_interface_.host_memory.bind(host_.memory);
        host_interface_.commands.bind(commands_.input);
        requests_.output.bind(host_interface_.requests);
        host_interface_.copied.bind(copied_.input);
        host_interface_.memory.bind(memory_.input);
        memory_.latency = stimulus.memory_latency;
        add_expected_items(stimulus.pushbuffers + stimulus.copies);
        host_.on_access = [this](auto& access, Cycle cycle) { handle_host_access(access, cycle); };
        memory_.on_packet = [this](const Transaction& access) { handle_gpu_access(*access); };
        commands_.on_packet = [this](const CommandBytes& chunk) { receive_commands(*chunk.read_request); };
        copied_.on_packet = [this](CopiesDone done) { finish_copy(done.count); };
        start_copy();
    }

    std::vector<Metric> compute_results() override {
        const std::uint64_t to_gpu_bytes =
            get_throughput_counter("pushbuffer_bytes") + get_throughput_counter("upload_bytes");
        const std::uint64_t to_host_bytes = get_throughput_counter("read_back_bytes");
        const auto limiting_bytes = config_.bus == HostBus::Agp ? to_gpu_bytes + to_host_bytes
                                                                : std::max(to_gpu_bytes, to_host_bytes);
        expect(
            static_cast<double>(limiting_bytes) <= config_.rate * static_cast<double>(get_end_time()) / 1000,
            "{} transferred bytes exceed the bandwidth of the link", limiting_bytes);
        std::vector<Metric> metrics = Bench::compute_results();
        metrics.push_back(Metric::make_ratio("gigabytes_per_second", 1000 * (to_gpu_bytes + to_host_bytes),
                                             get_end_time()));
        return metrics;
    }

private:
    void start_copy() {
        if (started_copy_count_++ == stimulus_.copies) return;
        const bool is_read_back = random_.next_bool(stimulus_.read_back_share);
        Copy copy;
        copy.direction = is_read_back ? Copy::Direction::ReadBack : Copy::Direction::Upload;
        copy.host = copy.gpu = is_read_back ? read_back_start + get_throughput_counter("read_back_bytes")
                                            : upload_start + get_throughput_counter("upload_bytes");
        copy.bytes = stimulus_.copy_bytes;
        copy_start_cycles_.push(requests_.now());
        requests_.enqueue(copy);
    }

    void finish_copy(int count) {
        const std::uint64_t transferred_bytes =
            get_throughput_counter("upload_bytes") + get_throughput_counter("read_back_bytes");
        expect(
            count == 1 && transferred_bytes == std::uint64_t{1} * started_copy_count_ * stimulus_.copy_bytes,
            "copy {} was reported done after {} bytes in total", started_copy_count_, transferred_bytes);
        requests_.enqueue(HostWrite{fence_address, static_cast<std::uint64_t>(started_copy_count_)});
        start_copy();
    }

    void check_next_chunk(const std::string& stream, Address start, Address address,
                          const tlm::tlm_generic_payload& chunk) {
        std::uint64_t& received_bytes = get_throughput_counter(stream);
        expect(address == start + received_bytes && matches_pattern(address, chunk),
               "{} are wrong after the first {}", stream, received_bytes);
        received_bytes += chunk.get_data_length();
    }

    void receive_commands(const tlm::tlm_generic_payload& chunk) {
        check_next_chunk("pushbuffer_bytes", pushbuffer_start,
                         pushbuffer_start + get_throughput_counter("pushbuffer_bytes"), chunk);
        if (get_throughput_counter("pushbuffer_bytes") % stimulus_.pushbuffer_bytes != 0) return;
        const Cycle doorbell_cycle = host_.doorbell_cycles.pop(), now = commands_.now();
        // The link is crossed three times: by the doorbell write, the read request and the read data.
        expect(now - doorbell_cycle >= stepper.get_clock().nanoseconds_to_cycles(3 * config_.latency),
               "a pushbuffer's latency of {} cycles is below three link latencies", now - doorbell_cycle);
        complete_item(doorbell_cycle, now);
    }

    void handle_gpu_access(tlm::tlm_generic_payload& access) {
        if (access.is_read()) return fill_with_pattern(access.get_address(), access);
        check_next_chunk("upload_bytes", upload_start, access.get_address(), access);
    }

    void handle_host_access(tlm::tlm_generic_payload& access, Cycle cycle) {
        const Address address = access.get_address();
        if (access.is_read()) return fill_with_pattern(address, access);
        if (address != fence_address)
            return check_next_chunk("read_back_bytes", read_back_start, address, access);
        std::uint64_t fence = 0;
        std::memcpy(&fence, access.get_data_ptr(), sizeof fence);
        ++fence_count_;
        expect(fence == fence_count_, "received fence {}, expected {}", fence, fence_count_);
        complete_item(copy_start_cycles_.pop(), cycle);
    }

    const HostConfig& config_;
    const HostStimulus& stimulus_;
    RandomGenerator random_;
    Host host_;
    stub::Source<HostRequest> requests_{"requests", stepper};
    HostInterface host_interface_;
    stub::Sink<CommandBytes> commands_;
    stub::Sink<CopiesDone> copied_;
    stub::Memory memory_{"memory", stepper, 0};

    int started_copy_count_ = 0;
    std::uint64_t fence_count_ = 0;
    Fifo<Cycle> copy_start_cycles_;
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    return run_unit_bench<HostBench, HostStimulus>(
        argc, argv,
        {"host",
         "Moves pushbuffers, uploads and read-backs through the host interface, and checks every byte."});
}
