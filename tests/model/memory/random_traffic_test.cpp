#include <gmock/gmock.h>

#include "base/random_generator.h"
#include "tests/model/memory/memory_bench.h"
#include "tests/support/protocol_monitor.h"

namespace trilife {
namespace {

/// Seeded random requests of every type from one source to a private range of lines, with the data that each
/// read must return.
class RandomClient {
public:
    static constexpr unsigned line_count = 24, range_bytes = line_count * max_request_bytes;

    RandomClient(MemorySource& source, int client_index, int request_count)
        : source_(source), base_address_(Address{range_bytes} * client_index), random_(client_index) {
        Cycle cycle = 0;
        for (int i = 0; i < request_count; ++i) {
            if (random_.next_int(200) == 0) cycle += random_.next_int(20'000);
            const Ref<MemoryRequest> request = make_request();
            apply_to_reference(*request);
            requests_.push_back(request);
            source.enqueue(request, cycle);
        }
    }

    void verify_responses(const MemorySystem& memory) const {
        ASSERT_EQ(source_.responses.size(), requests_.size());
        for (std::size_t i = 0; i < requests_.size(); ++i)
            ASSERT_EQ(requests_[i]->data, expected_data_[i]) << "request " << i;
        EXPECT_TRUE(std::ranges::equal(memory.get_memory_image().subspan(base_address_, range_bytes),
                                       reference_memory_));
    }

private:
    Ref<MemoryRequest> make_request() {
        const Client client = std::array{Client::Color, Client::Depth, Client::Host}[random_.next_int(3)];
        const unsigned line_index = random_.next_int(random_.next_int(2) ? line_count - 1 : 3),
                       kind = random_.next_int(32);
        Address address = base_address_ + Address{line_index} * max_request_bytes;
        if (kind == 0)
            return make_fast_clear(address,
                                   (1 + random_.next_int(line_count - line_index)) * max_request_bytes,
                                   client, random_.next_bits());
        if (kind < 8)
            return make_word_write(address, 256, client, random_.next_bits(),
                                   random_.next_int(2) ? 0 : random_.next_bits() >> random_.next_int(32));
        const unsigned granularity = 1U << random_.next_int(6),
                       length = granularity *
                                (1 + random_.next_int(256 / granularity) / (1 + random_.next_int(8)));
        // The access may cross into the next line.
        address += random_.next_int(256 / granularity) * granularity;
        Ref<MemoryRequest> request =
            kind < 18 ? make_word_write(address, length, client, random_.next_bits(), random_.next_int(3))
                      : MemoryRequest::make_read(address, length, client);
        if (random_.next_int(4) == 0) {
            request->use_byte_enables();
            for (unsigned i = 0; i < length; i += granularity)
                std::fill_n(&request->byte_enables[i], granularity, random_.next_int(2) ? 0xff : 0);
        }
        return request;
    }

    void apply_to_reference(const MemoryRequest& request) {
        auto& data = expected_data_.emplace_back(request.data);
        const unsigned length = request.get_data_length();
        for (unsigned i = 0; i < length; ++i) {
            if (request.get_byte_enable_ptr() && !request.byte_enables[i]) continue;
            std::uint8_t& stored_byte = reference_memory_.at(request.get_address() - base_address_ + i);
            if (request.is_read())
                data[i] = stored_byte;
            else
                stored_byte = request.get_data_ptr()[i];
        }
    }

    MemorySource& source_;
    Address base_address_;
    RandomGenerator32 random_;
    std::array<std::uint8_t, range_bytes> reference_memory_{};
    std::vector<Ref<MemoryRequest>> requests_;
    std::vector<std::array<std::uint8_t, max_request_bytes>> expected_data_;
};

struct RandomBench : MemoryBench {
    RandomBench(const sc_core::sc_module_name& name, const Options& options) : MemoryBench(name, options) {
        for (int i = 0; i < sources.size(); ++i) clients.emplace_back(sources[i], i, 1500);
    }

    std::vector<RandomClient> clients;
};

const std::vector<std::string> minimal_queue_settings{
    "crossbar.clients.depth=2", "crossbar.slices.depth=1", "dram.link.depth=1", "dram.read_entries=2",
    "dram.write_entries=2",     "l2.miss_registers=1",     "l2.waiting_reads=2"};

struct Variant {
    const char* name;
    std::vector<std::string> settings;
    std::optional<GenericTlmMemory::TransportStyle> external_dram_style;
    int ports_per_gpc = 0;

    friend void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }
};

class RandomTraffic : public testing::TestWithParam<Variant> {};

TEST_P(RandomTraffic, DataIsCorrectAndTimingIsIndependentOfRunAhead) {
    MemoryBench::Options options{
        {"partitions=3", "l2.size=1536", "l2.ways=2"}, 5, 2, GetParam().external_dram_style};
    options.ports_per_gpc = GetParam().ports_per_gpc;
    options.settings.insert(options.settings.end(), GetParam().settings.begin(), GetParam().settings.end());
    const RandomBench run_ahead("run_ahead", options), lockstep("lockstep", options);
    for (Stepper* stepper : find_all<Stepper>(lockstep.get_child_objects())) stepper->limit_run_ahead(1);
    simulate();
    SimulationContext::get_default().finalize_counters(get_kernel_time() + Stepper::max_run_ahead_time);
    for (const RandomClient& client : run_ahead.clients) client.verify_responses(run_ahead.memory);
    for (int i = 0; i < run_ahead.sources.size(); ++i)
        EXPECT_TRUE(run_ahead.sources[i].response_cycles == lockstep.sources[i].response_cycles);
    const auto counters = find_all<Counter>(run_ahead.get_child_objects());
    const auto lockstep_counters = find_all<Counter>(lockstep.get_child_objects());
    for (std::size_t i = 0; i < counters.size(); ++i)
        EXPECT_EQ(counters[i]->value(), lockstep_counters[i]->value()) << counters[i]->name();
    for (const char* counter_name : {"expansions", "compressed_lines", "incompressible_lines", "read_misses"})
        EXPECT_GT(sum_counters(counter_name), 0U) << counter_name;
}

INSTANTIATE_TEST_SUITE_P(
    Memory, RandomTraffic,
    testing::Values(Variant{"WriteBack"}, Variant{"TinyQueues", minimal_queue_settings},
                    Variant{"WriteThrough", {"l2.write_policy=write_through", "l2.replacement=fifo"}},
                    Variant{"NoL2", {"l2.enabled=false"}},
                    Variant{"OneLine", {"l2.size=256", "l2.ways=1", "partitions=1"}},
                    Variant{"SmallSectors",
                            {"dram.bus_bits=16", "dram.burst_length=4", "crossbar.flit_bytes=4",
                             "l2.replacement=random"}},
                    Variant{"LargeSectors", {"dram.bus_bits=128", "interleave_bytes=1024"}},
                    Variant{
                        "SlowLinks",
                        {"crossbar.port_width=0.5", "crossbar.clients.latency=700", "l2.hit_latency=300"}},
                    Variant{"Halves", {"l2.halves.enabled=true", "l2.fill_bytes=64", "l2.ecc=true"}, {}, 1},
                    Variant{"HalvesWithTinyQueues",
                            {"l2.halves.enabled=true", "l2.halves.link.depth=1", "partitions=2",
                             "l2.size=512", "l2.waiting_reads=2", "l2.miss_registers=1"},
                            {},
                            1},
                    Variant{"GpcLinks",
                            {"crossbar.gpc_request_rate=1", "crossbar.gpc_write_width=3",
                             "crossbar.gpc_response_width=5", "crossbar.arbitration=oldest_first"},
                            {},
                            2},
                    Variant{"TinyTlbs",
                            {"mmu.enabled=true", "mmu.page_bytes=4096", "mmu.buffer_page_bytes=4096",
                             "mmu.l1_tlb.ways=1", "mmu.l1_tlb.entries=1", "mmu.l1_tlb.miss_registers=3",
                             "mmu.l2_tlb.ways=2", "mmu.l2_tlb.entries=2", "mmu.l2_tlb.miss_registers=2",
                             "mmu.l3_tlb.ways=1", "mmu.l3_tlb.entries=3", "mmu.walkers=2"},
                            GenericTlmMemory::TransportStyle::Pipelined,
                            2},
                    Variant{"GenericTlmDram", {}, GenericTlmMemory::TransportStyle::Pipelined},
                    Variant{"BlockingDram", {}, GenericTlmMemory::TransportStyle::Blocking}));

TEST(MemorySystem, ObeysBaseProtocolOnClientAndDramSockets) {
    std::vector<std::string> settings{"partitions=2", "l2.size=1024", "l2.ways=2",
                                      "crossbar.clients.depth=16", "crossbar.slices.depth=2"};
    const TestMemoryConfig config(settings);
    Stepper stepper("stepper", Clock(1126));
    ModuleArray<MemorySource> sources("source", 3, stepper);
    ModuleArray<ProtocolMonitor> monitors("monitor", 5);
    ModuleArray<GenericTlmMemory> drams("dram", 2, config.dram.get_capacity_bytes());
    MemorySystem memory("memory", config, stepper.get_clock(),
                        {{"shared", {}, {&monitors[0].output, &monitors[1].output}},
                         {"dedicated", {}, {&monitors[2].output}}},
                        MemorySystem::Dram::External);
    std::vector<RandomClient> clients;
    for (int i = 0; i < sources.size(); ++i) {
        sources[i].output.bind(monitors[i].input);
        clients.emplace_back(sources[i], i, 2000);
    }
    for (int i = 0; i < drams.size(); ++i) {
        memory.dram_socket(i).bind(monitors[3 + i].input);
        monitors[3 + i].output.bind(drams[i].socket);
    }
    simulate();
    for (const RandomClient& client : clients) client.verify_responses(memory);
    for (const ProtocolMonitor& monitor : monitors) {
        EXPECT_THAT(monitor.violations, testing::IsEmpty()) << monitor.name();
        EXPECT_GT(monitor.completed_count, 1000U);
    }
}

}  // namespace
}  // namespace trilife
