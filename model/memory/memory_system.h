#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/common/memory_sockets.h"
#include "model/memory/memory_config.h"

namespace trilife {

using MemoryInitiator = tlm::tlm_initiator_socket<>;

/// The clients that share one port of the crossbar.
struct MemoryPort {
    std::string name;
    std::vector<MemoryOutput*> clients;
    std::vector<MemoryInitiator*> other_clients;  ///< Third-party initiators.
    std::optional<int> gpc_index;  ///< For the port of an SM. The ports of a GPC share a link and an L2 TLB.
    bool is_translated = true;     ///< If false, the clients use physical addresses.
};

/// The memory system: the crossbar, the MMU, and the partitions with an L2 slice and a DRAM channel each.
/// Every client may also read all memory by DMI, and read and write it by debug transport, which also accepts
/// a HostRangeExtension.
class MemorySystem : public Module {
public:
    /// With `External` there are no DRAM controllers, and the caller binds each `dram_socket`.
    enum class Dram : std::uint8_t { Modelled, External };

    /// Binds the clients of `ports` to the crossbar. `host_inputs` has one socket per partition, which
    /// receives the traffic of host memory; if it is empty, all addresses are in DRAM.
    MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config, const Clock& chip_clock,
                 const std::vector<MemoryPort>& ports, Dram dram = Dram::Modelled,
                 const std::vector<MemoryInput*>& host_inputs = {});
    ~MemorySystem() override;

    /// Returns the DRAM socket of `partition`. It must be bound to a memory of
    /// `config.dram.get_capacity_bytes()` from address 0, in which accesses to one address take effect in the
    /// order sent. That memory needs neither DMI nor debug transport. See ExternalDramAdapter.
    MemoryInitiator& dram_socket(int partition);

    /// Returns the current contents of memory, from address 0 to at least the highest address accessed. The
    /// span is valid until the simulation continues or the Device is called.
    std::span<const std::uint8_t> get_memory_image() const;

private:
    struct Components;
    std::unique_ptr<Components> components_;
};

}  // namespace trilife
