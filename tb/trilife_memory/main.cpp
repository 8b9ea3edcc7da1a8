#include <cstring>
#include <random>

#include "model/memory/memory_system.h"
#include "tb/harness/bench.h"
#include "tb/harness/stubs.h"

namespace trilife {
namespace {

struct MemoryTrafficConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> clients{this,      "clients", 8,
                           {1, 1024}, "clients", "Number of clients, each on its own port"};
    Parameter<int> gpcs{
        this,
        "gpcs",
        0,
        {0, 64},
        "GPCs",
        "Number of GPCs to which the clients belong in rotation, as SMs; 0 for clients outside the GPCs"};
    Parameter<int> requests{this,         "requests", 100'000,
                            {1, 1 << 30}, "requests", "Number of requests per client"};
    Parameter<int> outstanding{this,      "outstanding", 64,
                               {1, 4096}, "requests",    "Maximum requests in flight per client"};
    Parameter<int> bytes{this, "bytes", 256, {4, 256}, "bytes", "Request size"};
    Parameter<std::int64_t> span{this,     "span",
                                 16 << 20, {256, std::int64_t{1} << 37},
                                 "bytes",  "Size of the address range of all requests"};
    Parameter<double> write_share{this,   "write_share", 0,
                                  {0, 1}, "share",       "Fraction of requests that are writes"};
    Flag random{this, "random", false,
                "Use random addresses instead of one sequential stream shared by the clients"};
    Choice<Client> client{
        this,
        "client",
        Client::Other,
        {client_names.begin(), client_names.end()},
        "Client type of the traffic. Writes carry a ramp, which is compressible as color and as depth"};
};

struct BenchConfig : ConfigGroup {
    Parameter<double> clock{this,         "clock", 1126,
                            {10, 10'000}, "MHz",   "Clock frequency of the clients, the crossbar and the L2"};
    MemoryConfig memory{this, "memory"};
    MemoryTrafficConfig traffic{this, "traffic"};

private:
    void check() const override {
        require(max_request_bytes % traffic.bytes == 0, {&traffic.bytes},
                "the request size must be a power of two");
        require(static_cast<std::uint64_t>(traffic.span) <= memory.get_capacity_bytes(),
                {&traffic.span, &memory.partitions},
                fmt::format("the memory holds only {} bytes", memory.get_capacity_bytes()));
    }
};

/// Fills `bytes` with a ramp of 32-bit words, which identifies `address` and is never all zero.
void write_ramp(Address address, std::span<std::uint8_t> bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 4) {
        const auto word = static_cast<std::uint32_t>((address + i) / 4 % 0xffffff + 1);
        std::memcpy(&bytes[i], &word, sizeof word);
    }
}

/// Checks that a read returns the ramp if a write to its address completed before the read was sent, and
/// zeros if no write was sent.
class MemoryBench : public Bench {
public:
    explicit MemoryBench(const BenchConfig& config)
        : Bench(Clock(config.clock), "requests"),
          traffic_(config.traffic),
          clients_("client", traffic_.clients, stepper),
          streams_(traffic_.clients),
          memory_("memory", config.memory, stepper.get_clock(), make_ports()) {
        add_expected_items(std::uint64_t{1} * traffic_.clients * traffic_.requests);
        for (int i = 0; i < clients_.size(); ++i) {
            streams_[i].random.seed(i + 1);
            clients_[i].on_empty = [this, i] { add_request(i); };
            clients_[i].on_send = [this, i](const Transaction& request) {
                find_traffic(*request)->tag = clients_[i].now();
            };
            clients_[i].on_response = [this, i](const Transaction& response) {
                check_response(i, *response);
            };
        }
    }

    // The simulation needs an explicit end, because the DRAMs refresh indefinitely while their waveforms are
    // recorded.
    void run() override {
        simulate();
        if (is_done()) simulate(get_end_time());
    }
    Time get_end_time() const override { return Bench::get_end_time() + Stepper::max_run_ahead_time; }

    std::vector<Metric> compute_results() override {
        std::vector<Metric> metrics = Bench::compute_results();
        metrics.push_back(Metric::make_ratio("gigabytes_per_second", 1000 * get_throughput_counter("bytes"),
                                             Bench::get_end_time()));
        return metrics;
    }

private:
    struct Stream {
        std::minstd_rand random;
        int sent_count = 0, response_count = 0;
    };

    std::vector<MemoryPort> make_ports() const {
        std::vector<MemoryPort> ports;
        for (stub::Requester& client : clients_)
            ports.push_back({fmt::format("port{}", ports.size()), {&client.output}});
        for (int i = 0; traffic_.gpcs > 0 && i < std::ssize(ports); ++i)
            ports[i].gpc_index = i % traffic_.gpcs;
        return ports;
    }

    void add_request(int client) {
        auto& [random, sent_count, response_count] = streams_[client];
        if (sent_count == traffic_.requests || sent_count - response_count == traffic_.outstanding) return;
        const bool is_write = static_cast<double>(random()) <= traffic_.write_share * std::minstd_rand::max();
        const Address block_index =
            traffic_.random ? random() : Address{1} * sent_count * traffic_.clients + client;
        const Address address = block_index % (traffic_.span / traffic_.bytes) * traffic_.bytes;
        Ref<MemoryRequest> request =
            clients_[client].output.make_request(is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                                 address, traffic_.bytes, traffic_.client);
        request->traffic.element_bytes = 4;
        if (is_write) {
            write_ramp(address, std::span(request->data).first(traffic_.bytes));
            first_write_cycles_.try_emplace(address, never);
        }
        clients_[client].enqueue(request);
        ++sent_count;
    }

    void check_response(int client, const tlm::tlm_generic_payload& response) {
        const auto send_cycle = static_cast<Cycle>(get_traffic_extension(response).tag);
        const Cycle now = clients_[client].now();
        const Address address = response.get_address();
        const auto it = first_write_cycles_.find(address);
        if (response.is_write()) {
            it->second = std::min(it->second, now);
        } else {
            std::array<std::uint8_t, max_request_bytes> expected{};
            const std::span data(response.get_data_ptr(), response.get_data_length());
            if (it != first_write_cycles_.end() &&
                (it->second < send_cycle || !std::equal(data.begin(), data.end(), expected.begin())))
                write_ramp(address, expected);
            expect(std::equal(data.begin(), data.end(), expected.begin()), "the read at {:#x} is wrong",
                   address);
        }
        ++streams_[client].response_count;
        transferred_bytes_ += response.get_data_length();
        complete_item(send_cycle, now);
        if (!is_done()) return;
        // Prevents any unit from running ahead past the end time.
        stepper.get_context().schedule_sample(get_end_time(), [] {});
        sc_core::sc_pause();
    }

    const MemoryTrafficConfig& traffic_;
    ModuleArray<stub::Requester> clients_;
    std::vector<Stream> streams_;
    const MemorySystem memory_;
    // The cycle in which the first write to each address completed.
    std::unordered_map<Address, Cycle> first_write_cycles_;
    std::uint64_t& transferred_bytes_ = get_throughput_counter("bytes");
};

}  // namespace
}  // namespace trilife

int sc_main(int argc, char* argv[]) {
    using namespace trilife;
    BenchConfig config;
    return run_bench(
        argc, argv,
        {"memory",
         "Drives the crossbar, L2 and DRAM, as the `traffic` parameters describe, and checks every read.",
         "crossbar"},
        config, [&](const std::string&) { return std::make_unique<MemoryBench>(config); });
}
