#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <deque>
#include <map>
#include <random>

#include "model/common/hierarchy.h"
#include "model/common/probe_text.h"
#include "model/common/provisional_probe.h"
#include "model/dram/dram_controller.h"
#include "tests/model/dram/dram_setup.h"
#include "tests/support/harness.h"
#include "tests/support/protocol_monitor.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Seeded random requests to a few blocks, with the data that each read must return if they take effect in
/// order.
struct RandomTraffic {
    RandomTraffic(int request_count, unsigned seed) {
        std::mt19937 random(seed);
        std::map<Address, std::uint8_t> memory;
        for (int i = 0; i < request_count; ++i) {
            const unsigned offset = random() % 2 ? 0 : random() % 256;
            const unsigned length = random() % 2 ? 256 - offset : 1 + random() % (256 - offset);
            const Address address = random() % 4 * 0x41000 + random() % 6 * 256 + offset;
            const auto request =
                MemoryRequest::make(random() % 2 ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND, address,
                                    length, Client::Color);
            const bool is_masked = random() % 3 == 0;
            const unsigned period = random() % 2 ? length : 1 + random() % length;
            for (unsigned j = 0; j < length; ++j) {
                request->data[j] = static_cast<std::uint8_t>(random());
                request->byte_enables[j] = is_masked && random() % 8 ? TLM_BYTE_DISABLED : TLM_BYTE_ENABLED;
            }
            if (is_masked) {
                request->use_byte_enables();
                request->set_byte_enable_length(period);
            }
            auto& data = expected_data.emplace_back(request->data);
            for (unsigned j = 0; j < length; ++j) {
                if (request->byte_enables[j % period] == TLM_BYTE_DISABLED) continue;
                if (request->is_write()) memory[address + j] = data[j];
                data[j] = memory[address + j];
            }
            requests.push_back(request);
        }
    }

    void verify_responses() const {
        for (std::size_t i = 0; i < requests.size(); ++i) {
            ASSERT_TRUE(requests[i]->is_response_ok()) << "request " << i;
            ASSERT_EQ(requests[i]->data, expected_data[i]) << "request " << i;
        }
    }

    std::vector<Ref<MemoryRequest>> requests;
    std::vector<std::array<std::uint8_t, max_request_bytes>> expected_data;
};

/// A third-party initiator that uses all four phases and delays END_RESP.
struct FourPhaseInitiator : sc_core::sc_module {
    FourPhaseInitiator(const sc_core::sc_module_name& name, const RandomTraffic& traffic)
        : sc_module(name), traffic(traffic) {
        socket.register_nb_transport_bw(this, &FourPhaseInitiator::nb_transport_bw);
        SC_HAS_PROCESS(FourPhaseInitiator);
        SC_THREAD(send_requests);
        SC_METHOD(end_response);
        sensitive << response_done;
        dont_initialize();
    }

    void send_requests() {
        for (const auto& request : traffic.requests) {
            tlm::tlm_phase phase = tlm::BEGIN_REQ;
            sc_core::sc_time delay;
            if (socket->nb_transport_fw(*request, phase, delay) == tlm::TLM_ACCEPTED)
                wait(request_done);
            else
                wait(delay);
        }
    }

    tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                       sc_core::sc_time& delay) {
        if (phase == tlm::END_REQ) {
            request_done.notify(delay);
        } else {
            response = &payload;
            response_done.notify(delay + sc_core::sc_time(random() % 9, sc_core::SC_NS));
        }
        return tlm::TLM_ACCEPTED;
    }

    void end_response() {
        tlm::tlm_phase phase = tlm::END_RESP;
        sc_core::sc_time delay;
        socket->nb_transport_fw(*response, phase, delay);
    }

    tlm_utils::simple_initiator_socket<FourPhaseInitiator> socket{"socket"};
    const RandomTraffic& traffic;
    std::mt19937 random{1};
    sc_core::sc_event request_done, response_done;
    tlm::tlm_generic_payload* response = nullptr;
};

struct ControllerBench : sc_core::sc_module {
    ControllerBench(const sc_core::sc_module_name& name, const std::string& device,
                    const std::vector<std::string>& settings = {})
        : sc_module(name), setup(device, settings) {
        source.output.bind(dram.requests);
    }

    std::map<std::string, std::uint64_t> get_counter_values() const {
        std::map<std::string, std::uint64_t> values;
        for (const Counter* counter : find_all<Counter>(dram.get_child_objects()))
            values[std::string(counter->basename())] = counter->value();
        return values;
    }

    DramSetup setup;
    Stepper stepper{"stepper", setup.dram.get_clock()};
    MemorySource source{"source", stepper};
    DramController dram{"dram", stepper, setup.dram};
};

/// Records the value changes of each probe.
struct ProbeLog : ProbeListener {
    explicit ProbeLog(const DramController& dram) : probes(find_all<Probe>(dram.get_child_objects())) {
        for (std::size_t i = 0; i < probes.size(); ++i) probes[i]->set_listener(this, static_cast<int>(i));
    }

    void set_value(int track, Time time, std::int64_t value) override {
        const Probe& probe = *probes[track];
        Time& provisional_time = provisional_times.try_emplace(track, never).first->second;
        EXPECT_GE(time, std::min(get_kernel_time(), provisional_time)) << probe.name();
        provisional_time = value & ProvisionalProbe::provisional_flag ? time : never;
        value &= ~ProvisionalProbe::provisional_flag;
        auto& values = changes[std::string(probe.basename())];
        values.erase(values.lower_bound(time), values.end());
        std::string text = std::to_string(value);
        if (probe.get_bit_width() == text_bit_width)
            text = probe.get_value_names().empty() ? get_probe_text(value) : probe.get_value_names()[value];
        if (values.empty() || values.rbegin()->second != text) values[time] = text;
    }
    void add_delta(int, Time, std::int64_t) override {}

    std::vector<std::string> format_first_changes(const std::string& probe, std::size_t count,
                                                  const Clock& clock) {
        std::vector<std::string> texts;
        for (const auto& [time, value] : changes[probe])
            if (texts.size() < count)
                texts.push_back(std::to_string(clock.time_to_cycles(time)) + " " + value);
        return texts;
    }

    /// Returns the number of clocks before `end_cycle` for which the probes whose names end in `suffix` had
    /// each value.
    std::map<std::string, std::uint64_t> count_clocks(const std::string& suffix, Cycle end_cycle,
                                                      const Clock& clock) const {
        std::map<std::string, std::uint64_t> clocks;
        for (const auto& [name, values] : changes) {
            if (!name.ends_with(suffix)) continue;
            Cycle next_cycle = end_cycle;
            for (auto change = values.rbegin(); change != values.rend(); ++change) {
                const Cycle cycle = std::min(clock.time_to_cycles(change->first), end_cycle);
                clocks[change->second] += std::exchange(next_cycle, cycle) - cycle;
            }
        }
        return clocks;
    }

    std::vector<Probe*> probes;
    std::map<int, Time> provisional_times;
    std::map<std::string, std::map<Time, std::string>> changes;
};

TEST(DramController, RandomTrafficWithMinimalQueuesPreservesDataAndObeysBaseProtocol) {
    struct Testbench : sc_core::sc_module {
        Testbench(const sc_core::sc_module_name& name, unsigned seed)
            : sc_module(name),
              setup(dram_devices[seed % dram_devices.size()],
                    {"read_entries=" + std::to_string(1 + seed % 3),
                     "write_entries=" + std::to_string(1 + seed % 2), "link={depth: 1, latency: 1}",
                     seed % 5 ? "scheduler=fr-fcfs" : "scheduler=fcfs",
                     seed % 7 < 3 ? "interleave_bytes=64" : "interleave_bytes=256"}),
              traffic(600, seed) {
            if (seed < dram_devices.size()) {
                third_party_initiator.emplace("initiator", traffic).socket.bind(monitor.input);
            } else {
                memory_source.emplace("source", stepper).output.bind(monitor.input);
                for (const auto& request : traffic.requests) memory_source->enqueue(request);
            }
            monitor.output.bind(dram.requests);
        }

        DramSetup setup;
        RandomTraffic traffic;
        Stepper stepper{"stepper", setup.dram.get_clock()};
        std::optional<FourPhaseInitiator> third_party_initiator;
        std::optional<MemorySource> memory_source;
        ProtocolMonitor monitor{"monitor"};
        DramController dram{"dram", stepper, setup.dram};
    };
    ModuleArray<Testbench> benches;
    for (unsigned seed = 0; seed < 2 * dram_devices.size(); ++seed) benches.add("bench", seed);
    simulate();
    for (const Testbench& bench : benches) {
        SCOPED_TRACE(bench.name());
        bench.traffic.verify_responses();
        EXPECT_THAT(bench.monitor.violations, IsEmpty());
        EXPECT_EQ(bench.monitor.completed_count, bench.traffic.requests.size());
    }
}

TEST(ProtocolMonitor, ReportsRequestExclusionViolation) {
    struct NeverCompletingEndpoints : sc_core::sc_module {
        explicit NeverCompletingEndpoints(const sc_core::sc_module_name& name) : sc_module(name) {
            target.register_nb_transport_fw(this, &NeverCompletingEndpoints::accept_request);
        }
        tlm::tlm_sync_enum accept_request(tlm::tlm_generic_payload&, tlm::tlm_phase&, sc_core::sc_time&) {
            return tlm::TLM_ACCEPTED;
        }
        tlm_utils::simple_initiator_socket<NeverCompletingEndpoints> initiator{"initiator"};
        tlm_utils::simple_target_socket<NeverCompletingEndpoints> target{"target"};
    } endpoints("endpoints");
    ProtocolMonitor monitor("monitor");
    endpoints.initiator.bind(monitor.input);
    monitor.output.bind(endpoints.target);
    simulate();
    const RandomTraffic traffic(2, 0);
    for (const auto& request : traffic.requests) {
        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        sc_core::sc_time delay;
        endpoints.initiator->nb_transport_fw(*request, phase, delay);
    }
    EXPECT_THAT(monitor.violations, ElementsAre(testing::StartsWith("BEGIN_REQ before")));
}

TEST(DramController, DebugTransportIgnoresByteEnablesAndStopsAtCapacity) {
    ControllerBench bench("bench", "gddr5-7000");
    const Address end_address = bench.setup.dram.get_capacity_bytes() - 2;
    const auto write = MemoryRequest::make_write(end_address, 4, Client::Other);
    write->data = {1, 2, 3, 4};
    write->use_byte_enables();
    EXPECT_EQ(bench.dram.requests.debug_transport_handler(*write), 2U);
    write->set_address(end_address + 2);
    EXPECT_EQ(bench.dram.requests.debug_transport_handler(*write), 0U);
    const auto read = MemoryRequest::make_read(end_address - 1, 3, Client::Other);
    bench.source.enqueue(read);
    simulate();
    EXPECT_THAT(std::span(read->data).first(3), ElementsAre(0, 1, 2));
}

class DramObservers : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Devices, DramObservers, testing::Values("gddr5-7000", "hbm3-5238"));

TEST_P(DramObservers, CheckerAndWaveformsDoNotChangeResults) {
    const std::vector<std::string> unchecked{"check=false"};
    ControllerBench baseline("baseline", GetParam(), unchecked), checked("checked", GetParam());
    ControllerBench recorded("recorded", GetParam());
    const ProbeLog log(recorded.dram);
    for (ControllerBench* bench : {&baseline, &checked, &recorded}) {
        Cycle i = 0;
        for (const auto& request : RandomTraffic(2000, 5).requests)
            bench->source.enqueue(request, i++ / 100 * 15000);
    }
    simulate();
    SimulationContext::get_default().finalize_counters(get_kernel_time() + 1'000'000);
    EXPECT_EQ(baseline.source.response_cycles.size(), 2000U);
    for (const ControllerBench* bench : {&checked, &recorded}) {
        EXPECT_EQ(bench->source.response_cycles, baseline.source.response_cycles);
        EXPECT_EQ(bench->get_counter_values(), baseline.get_counter_values());
    }
}

TEST(DramController, WaveformsShowCommandsBanksAndDataBus) {
    ControllerBench bench("bench", "dramsim3-gddr5-closed");
    ProbeLog log(bench.dram);
    bench.source.enqueue(MemoryRequest::make_read(0x2000, 128, Client::Texture));
    simulate();
    const Clock& clock = bench.stepper.get_clock();
    EXPECT_THAT(log.format_first_changes("command", 7, clock),
                ElementsAre("2 ACT", "3 NOP", "26 RD", "27 NOP", "28 RDA", "29 NOP", "3800 REF"));
    EXPECT_THAT(log.format_first_changes("bank1", 6, clock),
                ElementsAre("2 activating", "22 open", "58 precharging", "82 closed", "3800 refreshing",
                            "3874 closed"));
    EXPECT_THAT(log.format_first_changes("data_bus", 9, clock), ElementsAre("50 read", "54 idle"));
    EXPECT_THAT(log.format_first_changes("idle_cause", 9, clock),
                ElementsAre("2 no_request", "26 miss", "50 ", "54 no_request"));
    EXPECT_THAT(bench.source.response_cycles, ElementsAre(55));
}

TEST(DramController, WaveformsShowTheRuleThatHoldsABank) {
    ControllerBench bench("bench", "dramsim3-gddr5-closed");
    ProbeLog log(bench.dram);
    const Address address = 5 << 17 | 1 << 13;
    bench.source.enqueue(MemoryRequest::make_read(address, 64, Client::Texture));
    bench.source.enqueue(MemoryRequest::make_read(address + 64, 64, Client::Depth));
    simulate();
    const Clock& clock = bench.stepper.get_clock();
    // The ACTs issue in clocks 2 and 82. tRCD and tRP are 24 clocks, and tRAS is 56.
    EXPECT_THAT(log.format_first_changes("bank1_waits_for", 9, clock),
                ElementsAre("1 arbitration", "2 tRCD", "26 tRAS", "58 tRP", "82 tRCD", "106 "));
    EXPECT_THAT(log.format_first_changes("bank1_client", 9, clock),
                ElementsAre("1 texture", "26 depth", "106 "));
    EXPECT_THAT(log.format_first_changes("bank1_queue", 9, clock),
                ElementsAre("1 1", "2 2", "26 1", "106 0"));
    EXPECT_THAT(log.format_first_changes("bank1_row", 9, clock), ElementsAre("2 5"));
    EXPECT_THAT(log.format_first_changes("idle_cause", 5, clock),
                ElementsAre("2 no_request", "26 miss", "50 ", "52 reopen", "130 "));
}

TEST(DramController, IdleCausesMatchTheCountersAndTheGapsOnTheDataBus) {
    ModuleArray<ControllerBench> benches;
    std::deque<ProbeLog> logs;
    for (const char* device : {"gddr5-7000", "hbm3-5238", "lpddr4-3200", "ddr5-4800"}) {
        ControllerBench& bench = benches.add("bench", device, std::vector<std::string>{"rows=4096"});
        logs.emplace_back(bench.dram);
        Cycle i = 0;
        for (const auto& request : RandomTraffic(600, 5).requests)
            bench.source.enqueue(request, i++ / 100 * 5000);
    }
    simulate();
    const Time end_time = get_kernel_time();
    SimulationContext::get_default().finalize_counters(end_time);
    for (int i = 0; i < benches.size(); ++i) {
        SCOPED_TRACE(i);
        const Clock& clock = benches[i].stepper.get_clock();
        auto counters = benches[i].get_counter_values();
        auto cause_clocks = logs[i].count_clocks("idle_cause", clock.time_to_cycles(end_time), clock);
        auto data_clocks = logs[i].count_clocks("data_bus", clock.time_to_cycles(end_time), clock);
        for (const std::string cause : {"turnaround", "spacing", "refresh", "activate_limit"})
            EXPECT_EQ(cause_clocks[cause], counters.at("bus_" + cause + "_clocks")) << cause;
        for (const std::string cause : {"miss", "conflict", "reopen"})
            EXPECT_EQ(cause_clocks[cause], counters.at("bus_row_" + cause + "_clocks")) << cause;
        EXPECT_EQ(cause_clocks[""], data_clocks["read"] + data_clocks["write"]);
        EXPECT_EQ(data_clocks["read"], counters["bus_read_clocks"]);
        EXPECT_GT(cause_clocks["conflict"] + cause_clocks["miss"], 0U);
    }
}

/// Serves the display's accesses before older ones of other clients.
class DisplayFirstScheduler : public DramScheduler {
public:
    struct Config : ConfigGroup {
        using ConfigGroup::ConfigGroup;
        Parameter<int> bonus{this, "bonus", 64, {0, max_age_bonus}, "accesses", "Age bonus of the display"};
    };

    explicit DisplayFirstScheduler(const Config& config) : bonus_(config.bonus) {}

private:
    int assign_age_bonus(const DramAccess& access) override {
        if (access.client != Client::Display) return 0;
        ++prioritized_;
        return bonus_;
    }
    DramAccess& select_access(BankQueue& queue, int /*open_row*/) const override { return queue.front(); }
    bool can_bypass(int bypass_count) const override { return bypass_count < 64; }

    const int bonus_;
    Counter prioritized_{"prioritized", "accesses", "Number of accesses that received the bonus"};
};

/// Maps each block of `stride` bytes to the next bank.
class StridedMapper : public DramAddressMapper {
public:
    struct Config : ConfigGroup {
        using ConfigGroup::ConfigGroup;
        Parameter<int> stride{this,           "stride", 256,
                              {256, 1 << 20}, "bytes",  "Distance between consecutive banks"};
    };

    explicit StridedMapper(const Config& config) : stride_(config.stride) {}

private:
    Location map_address(Address address) const override { return {static_cast<int>(address / stride_), 7}; }

    const Address stride_;
};

const auto& scheduler_registration = dram_schedulers().add<DisplayFirstScheduler>("display_first");
const auto& mapper_registration = dram_address_mappers().add<StridedMapper>("strided");

TEST(DramController, SchedulerPlugInPrioritizesAClient) {
    ModuleArray<ControllerBench> benches;
    for (const std::string bonus : {"0", "5", "64"}) {
        ControllerBench& bench =
            benches.add("bench", "dramsim3-gddr5-open",
                        std::vector<std::string>{"scheduler=display_first", "display_first.bonus=" + bonus});
        // All requests are row conflicts in one bank, and arrive before the first completes.
        for (Address i = 0; i < 20; ++i)
            bench.source.enqueue(
                MemoryRequest::make_read(i << 17, 64, i == 19 ? Client::Display : Client::Texture));
    }
    simulate();
    std::vector<std::ptrdiff_t> response_indices;
    for (const ControllerBench& bench : benches) {
        const auto& responses = bench.source.responses;
        const auto is_display = [](const Transaction& response) {
            return find_traffic(*response)->client == Client::Display;
        };
        response_indices.push_back(std::ranges::find_if(responses, is_display) - responses.begin());
        EXPECT_EQ(bench.get_counter_values().at("prioritized"), 1U);
    }
    EXPECT_THAT(response_indices, ElementsAre(19, 14, 1));
}

TEST(DramController, MapperPlugInChoosesTheBankAndIsChecked) {
    ControllerBench bench("bench", "gddr5-7000", {"mapping=strided", "strided.stride=1024"});
    std::vector<std::pair<int, int>> activated_rows;
    bench.dram.command_issued.add_listener([&](const DramCommand& command, Address) {
        if (command.kind == DramCommand::Act) activated_rows.emplace_back(command.bank, command.row);
    });
    bench.source.enqueue(MemoryRequest::make_read(3 * 1024, 32, Client::Other));
    bench.source.enqueue(MemoryRequest::make_read(16 * 1024, 32, Client::Other), 1000);
    EXPECT_THAT([] { simulate(); },
                testing::ThrowsMessage<SimulationError>(testing::HasSubstr("row 7 of bank 16")));
    EXPECT_THAT(activated_rows, ElementsAre(std::pair{3, 7}));
}

TEST(DramController, TransfersFullBurstsAndSkipsFullyDisabledBursts) {
    ControllerBench bench("bench", "gddr5-7000");
    const auto sparse = MemoryRequest::make_write(256, 256, Client::Depth),
               fully_disabled = MemoryRequest::make_write(0, 8, Client::Depth);
    sparse->use_byte_enables();
    fully_disabled->use_byte_enables();
    for (const int byte : {0, 1, 255}) sparse->byte_enables[byte] = TLM_BYTE_ENABLED;
    const auto straddling = MemoryRequest::make_read(30, 4, Client::Texture);
    straddling->traffic.useful_bytes = 3;
    for (const auto& request : {sparse, fully_disabled, straddling}) bench.source.enqueue(request);
    simulate();
    EXPECT_EQ(bench.source.responses.size(), 3U);
    using testing::Pair;
    EXPECT_THAT(bench.get_counter_values(),
                testing::IsSupersetOf({Pair("dram_write_bytes", 64), Pair("dram_read_bytes", 64),
                                       Pair("depth_useful_bytes", 3), Pair("depth_moved_bytes", 64),
                                       Pair("texture_useful_bytes", 3), Pair("texture_moved_bytes", 64)}));
}

TEST(DramController, RejectsInvalidRequestsAndSupportsDebugTransport) {
    ControllerBench bench("bench", "gddr5-7000");
    const Address end_address = bench.setup.dram.get_capacity_bytes();
    std::vector<tlm::tlm_response_status> statuses;
    bench.source.output.divert(
        [&](Cycle, Transaction&& response) { statuses.push_back(response->get_response_status()); });
    const auto last_byte_write = MemoryRequest::make_write(end_address - 1, 1, Client::Host);
    last_byte_write->data[0] = 42;
    for (const auto& request : {MemoryRequest::make_read(end_address, 1, Client::Host),
                                MemoryRequest::make_read(255, 2, Client::Host), last_byte_write})
        bench.source.enqueue(request);
    simulate();
    EXPECT_THAT(statuses, ElementsAre(tlm::TLM_ADDRESS_ERROR_RESPONSE, tlm::TLM_BURST_ERROR_RESPONSE,
                                      tlm::TLM_OK_RESPONSE));
    const auto debug_read = MemoryRequest::make_read(end_address - 2, 8, Client::Host);
    debug_read->data.fill(7);
    EXPECT_EQ(bench.source.output->transport_dbg(*debug_read), 2U);
    EXPECT_THAT(std::span(debug_read->data).first(3), ElementsAre(0, 42, 7));
}

}  // namespace
}  // namespace trilife
