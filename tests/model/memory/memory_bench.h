#pragma once

#include <cstring>

#include "base/config/config_file.h"
#include "model/common/clear_data.h"
#include "model/memory/memory_system.h"
#include "tests/support/generic_tlm_memory.h"
#include "tests/support/harness.h"
#include "tests/support/statistics.h"

namespace trilife {

/// A memory config with a small DRAM and the command checker enabled, overridden by `KEY=VALUE` `settings`.
struct TestMemoryConfig : MemoryConfig {
    explicit TestMemoryConfig(const std::vector<std::string>& settings) {
        dram.rows = 64;
        dram.checked = true;
        for (const std::string& setting : settings) apply_setting(*this, setting);
        check_all();
    }
};

/// A memory system with request sources bound to its ports.
struct MemoryBench : sc_core::sc_module {
    struct Options {
        std::vector<std::string> settings;
        int source_count = 1;
        int sources_per_port = 1;
        std::optional<GenericTlmMemory::TransportStyle> external_dram_style;
        /// Third-party initiators to bind to the first port.
        std::vector<MemoryInitiator*> third_party_initiators;
        /// Ports of the units under test, which follow the ports of the sources.
        std::vector<MemoryPort> unit_ports;
        std::vector<MemoryInput*> host_inputs;
        /// If not 0, the sources' ports are those of SMs, and this many consecutive ports form a GPC.
        int ports_per_gpc = 0;
    };

    MemoryBench(const sc_core::sc_module_name& name, const Options& options)
        : sc_module(name),
          config(options.settings),
          sources("source", options.source_count, stepper),
          memory("memory", config, stepper.get_clock(), make_ports(options),
                 options.external_dram_style ? MemorySystem::Dram::External : MemorySystem::Dram::Modelled,
                 options.host_inputs) {
        for (int i = 0; options.external_dram_style && i < config.partitions; ++i)
            memory.dram_socket(i).bind(external_drams
                                           .add("external_dram", config.dram.get_capacity_bytes(),
                                                sc_core::sc_time(100, sc_core::SC_NS),
                                                GenericTlmMemory::Dmi::Denied, *options.external_dram_style)
                                           .socket);
    }

    /// Adds a request to the first source.
    Ref<MemoryRequest> add_request(Ref<MemoryRequest> request, Cycle cycle = 0) {
        sources[0].enqueue(request, cycle);
        return request;
    }

    std::uint64_t get_counter(const std::string& suffix) const {
        return sum_counters(suffix, name() + std::string("."));
    }

    Cycle get_last_response_cycle() const {
        Cycle last_cycle = 0;
        for (const MemorySource& source : sources)
            last_cycle = std::max(last_cycle, source.response_cycles.back());
        return last_cycle;
    }

    TestMemoryConfig config;
    Stepper stepper{"stepper", Clock(1126)};
    ModuleArray<MemorySource> sources;
    MemorySystem memory;
    ModuleArray<GenericTlmMemory> external_drams;

private:
    std::vector<MemoryPort> make_ports(const Options& options) const {
        std::vector<MemoryPort> ports;
        for (int i = 0; i < sources.size(); ++i) {
            if (i % options.sources_per_port == 0) ports.push_back({"port" + std::to_string(ports.size())});
            ports.back().clients.push_back(&sources[i].output);
        }
        for (int i = 0; options.ports_per_gpc > 0 && i < std::ssize(ports); ++i)
            ports[i].gpc_index = i / options.ports_per_gpc;
        ports[0].other_clients = options.third_party_initiators;
        ports.insert(ports.end(), options.unit_ports.begin(), options.unit_ports.end());
        return ports;
    }
};

/// Keeps the steppers below `bench` in time with the kernel.
inline void disable_run_ahead(sc_core::sc_module& bench) {
    for (Stepper* stepper : find_all<Stepper>({&bench})) stepper->limit_run_ahead(1);
}

/// Returns a write request of 32-bit words, in which word i is `first_value + i * step`.
inline Ref<MemoryRequest> make_word_write(Address address, unsigned byte_count, Client client,
                                          std::uint32_t first_value, std::uint32_t step = 0) {
    Ref<MemoryRequest> request = MemoryRequest::make_write(address, byte_count, client);
    for (unsigned i = 0; i < byte_count; i += 4, first_value += step)
        std::memcpy(&request->data[i], &first_value, 4);
    request->traffic.element_bytes = 4;
    return request;
}

inline Ref<MemoryRequest> make_fast_clear(Address address, unsigned byte_count, Client client,
                                          std::uint32_t value) {
    Ref<MemoryRequest> request = make_word_write(address, 4, client, value);
    request->extend_to_fast_clear(byte_count,
                                  ClearData().repeat_value({request->data.data(), sizeof value}, byte_count));
    return request;
}

inline std::uint32_t get_word(const MemoryRequest& request, std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, &request.data[4 * index], 4);
    return word;
}

}  // namespace trilife
