#include "model/memory/memory_system.h"

#include <limits>
#include <map>
#include <optional>

#include "model/cache/tag_cache.h"
#include "model/common/host_range_extension.h"
#include "model/dram/dram_controller.h"
#include "model/memory/l2_slice.h"
#include "model/memory/memory_crossbar.h"
#include "model/mmu/mmu.h"

namespace trilife {
namespace {

struct Partition : Module {
    Partition(const sc_core::sc_module_name& name, Stepper& chip_stepper,
              std::optional<Stepper>& dram_stepper, const MemoryConfig& config, const Interleave& interleave,
              int index, MemoryImage& image, ClientTraffic& traffic, MemoryInput* host_input)
        : Module(name), l2("l2", chip_stepper, config, interleave, index, image, traffic, host_input) {
        if (dram_stepper)
            l2.dram.bind(dram.emplace("dram", *dram_stepper, config.dram).requests);
        else
            l2.attach_external_dram(config);
    }

    L2Slice l2;
    std::optional<DramController> dram;
};

// The page walker's port follows those of the clients.
std::vector<MemoryCrossbar::PortSpec> make_port_specs(const std::vector<MemoryPort>& ports,
                                                      const MmuConfig& mmu) {
    std::vector<MemoryCrossbar::PortSpec> specs;
    specs.reserve(ports.size() + 1);
    for (const MemoryPort& port : ports)
        specs.push_back({port.name, static_cast<int>(port.clients.size() + port.other_clients.size()),
                         port.gpc_index, port.is_translated});
    if (mmu.enabled) specs.push_back({.name = "page_walker"});
    return specs;
}

// Returns the L1 TLBs of each GPC, followed by those of all other ports.
std::vector<std::vector<Tlb*>> group_l1_tlbs(const std::vector<MemoryPort>& ports, MemoryCrossbar& crossbar) {
    std::map<int, std::vector<Tlb*>> groups_by_gpc;
    for (int port = 0; port < std::ssize(ports); ++port)
        if (Tlb* tlb = crossbar.get_tlb(port))
            groups_by_gpc[ports[port].gpc_index.value_or(std::numeric_limits<int>::max())].push_back(tlb);
    std::vector<std::vector<Tlb*>> groups;
    groups.reserve(groups_by_gpc.size());
    for (auto& [gpc_index, group] : groups_by_gpc) groups.push_back(std::move(group));
    return groups;
}

}  // namespace

struct MemorySystem::Components {
    Components(const MemoryConfig& config, const Clock& chip_clock, const std::vector<MemoryPort>& ports)
        : image(config.get_capacity_bytes()),
          interleave(config.partitions, config.interleave_bytes, config.mapping.get_selection()),
          stepper("stepper", chip_clock),
          crossbar("crossbar", stepper, config, interleave, traffic, make_port_specs(ports, config.mmu)) {
        if (!config.mmu.enabled) return;
        mmu.emplace("mmu", stepper, config.mmu, config.get_capacity_bytes(), group_l1_tlbs(ports, crossbar));
        mmu->walker.memory.bind(crossbar.get_input(static_cast<int>(ports.size()), 0));
    }

    unsigned handle_debug_transport(tlm::tlm_generic_payload& payload) {
        const auto* range = payload.get_extension<HostRangeExtension>();
        if (!range) return image.handle_debug_transport(payload);
        if (has_host_link)
            image.set_host_memory_range(payload.get_address(), range->byte_count, range->is_host_memory);
        return 0;
    }

    bool has_host_link = false;
    MemoryImage image;
    const Interleave interleave;
    Stepper stepper;
    std::optional<Stepper> dram_stepper;
    ClientTraffic traffic{"clients"};
    MemoryCrossbar crossbar;
    std::optional<Mmu> mmu;
    ModuleArray<Partition> partitions;
};

MemorySystem::MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config,
                           const Clock& chip_clock, const std::vector<MemoryPort>& ports, Dram dram,
                           const std::vector<MemoryInput*>& host_inputs)
    : Module(name), components_(std::make_unique<Components>(config, chip_clock, ports)) {
    Components& components = *components_;
    if (dram == Dram::Modelled) components.dram_stepper.emplace("dram_stepper", config.dram.get_clock());
    for (int i = 0; i < config.partitions; ++i) {
        Partition& partition = components.partitions.add(
            "partition", components.stepper, components.dram_stepper, config, components.interleave, i,
            components.image, components.traffic, host_inputs.empty() ? nullptr : host_inputs[i]);
        components.crossbar.partitions[i].bind(partition.l2.requests);
    }
    for (int i = 1; config.l2.halves.enabled && i < config.partitions; i += 2)
        L2Slice::connect_peers(components.partitions[i - 1].l2, components.partitions[i].l2);
    components.has_host_link = !host_inputs.empty() && !config.shared_with_host;
    components.image.host_line_changed.add_listener([&components](Address address) {
        components.partitions[components.interleave.get_partition_index(address)].l2.invalidate_host_line(
            address);
    });
    for (int port = 0; port < std::ssize(ports); ++port) {
        for (const MemoryOutput* client : ports[port].clients)
            if (auto* cache = dynamic_cast<TagCache*>(client->get_parent_object());
                cache && config.check_stale_reads)
                cache->enable_stale_read_check();
        std::vector<MemoryInitiator*> clients(ports[port].clients.begin(), ports[port].clients.end());
        clients.insert(clients.end(), ports[port].other_clients.begin(), ports[port].other_clients.end());
        for (int client = 0; client < std::ssize(clients); ++client) {
            MemoryInput& input = components.crossbar.get_input(port, client);
            input.dmi_handler = std::bind_front(&MemoryImage::grant_dmi, &components.image, &input);
            input.debug_transport_handler = std::bind_front(&Components::handle_debug_transport, &components);
            clients[client]->bind(input);
        }
    }
}

MemorySystem::~MemorySystem() = default;

MemoryInitiator& MemorySystem::dram_socket(int partition) {
    return components_->partitions[partition].l2.dram;
}

std::span<const std::uint8_t> MemorySystem::get_memory_image() const {
    return components_->image.get_bytes();
}

}  // namespace trilife
