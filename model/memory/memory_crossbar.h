#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/common/detail_probe.h"
#include "model/common/memory_sockets.h"
#include "model/memory/arrival_timing_wheel.h"
#include "model/memory/client_traffic.h"
#include "model/memory/crossbar_arbiter.h"
#include "model/memory/interleave.h"
#include "model/memory/memory_config.h"
#include "model/mmu/port_translator.h"

namespace trilife {

/// Routes requests from every client to every partition, and responses back on a separate network.
///
/// The clients of a port share its bandwidth. A port sends its oldest request, once its L1 TLB has translated
/// it. The ports of a GPC take turns on the GPC's link. A partition accepts requests in the order in which
/// they are offered, and ties go to the lower port index. A port whose partition is full joins that
/// partition's wait queue, from which a CrossbarArbiter selects.
class MemoryCrossbar : public Unit {
public:
    struct PortSpec {
        std::string name;
        int client_count = 1;
        std::optional<int> gpc_index;  ///< Set for the port of an SM.
        bool is_translated = false;
    };

    ModuleArray<MemoryOutput> partitions;

    MemoryCrossbar(const sc_core::sc_module_name& name, Stepper& stepper, const MemoryConfig& config,
                   const Interleave& interleave, ClientTraffic& traffic, const std::vector<PortSpec>& ports);

    MemoryInput& get_input(int port, int client) { return ports_[port]->inputs[client]; }
    /// Returns the partition to which `port` sends its requests for a line of the partition `home`. Slices 2i
    /// and 2i + 1 are peers in the two halves of the L2, and a last slice without a peer is in both.
    int get_entry_partition(int port, int home) const {
        const std::optional<int> half = ports_[port]->l2_half;
        return half && (home | 1) < partitions.size() ? (home & ~1) | *half : home;
    }
    /// Returns the L1 TLB of `port`, whose `next_level` the caller must bind, or null if it has none.
    Tlb* get_tlb(int port) { return ports_[port]->translator ? &ports_[port]->translator->tlb : nullptr; }

private:
    /// The wait queue from which a port was resumed.
    enum class Grant : std::uint8_t { None, GpcLink, Partition };

    /// One direction of a port or of a GPC's link.
    struct Channel {
        explicit Channel(const Throughput& limit) : bandwidth(limit) {}

        ArrivalQueue<Transaction> queue;
        Throughput bandwidth;
    };

    /// The connection to the crossbar that the ports of a GPC share.
    struct GpcLink {
        GpcLink(const MemoryCrossbarConfig& config, int event_id);

        Cycle get_next_free_cycle() const {
            return std::max(request_rate.get_next_free_cycle(), write_bandwidth.get_next_free_cycle());
        }

        const int request_event_id;
        Throughput request_rate, write_bandwidth;
        Fifo<int> waiting_ports;
        Channel responses;  // Its queue replaces those of the ports.
    };

    struct Port : Module {
        Port(const sc_core::sc_module_name& name, const MemoryConfig& config, const PortSpec& spec);

        ModuleArray<MemoryInput> inputs;
        Channel requests, responses;
        std::unique_ptr<PortTranslator> translator;
        GpcLink* gpc_link = nullptr;
        std::optional<int> l2_half;  // Empty if the port reaches every slice directly.
        bool is_stalled = false;     // The port waits for its GPC's link or for a partition.
        int split_index = -1;        // The head request's index in `splits_` while it is being split, or -1.
        Counter request_bytes{"request_bytes", "bytes", "Flit bytes sent to the partitions"};
        Counter response_bytes{"response_bytes", "bytes", "Flit bytes received from the partitions"};
        Probe stall_probe{"held", 1};
        DetailProbe partition{"partition", 7}, responses_waiting{"responses_waiting", 16};
    };

    struct Source {
        MemoryInput* input;
        int port;
        Cycle last_response_cycle = 0;
    };

    /// The ports that wait for one partition.
    struct WaitQueue {
        std::vector<WaitingRequest> requests;
        bool is_contended = false;  // The partition is in `contended_partitions_`.
    };

    /// A request that no single slice can accept unchanged, and that is sent in chunks.
    struct SplitRequest {
        Transaction original;
        int source = 0;
        unsigned sent_count = 0;  // Bytes sent, or partitions for a broadcast fast clear.
        int pending_count = 0;    // Chunks in flight, plus 1 until the last chunk is sent.
    };

    static int count_gpcs(const std::vector<PortSpec>& ports);
    void add_gpc_links(const MemoryCrossbarConfig& config, int gpc_count, int first_event_id);
    void add_port(const MemoryConfig& config, const PortSpec& spec);

    void step() override;
    void grant_partition(int partition);
    void grant_gpc_link(GpcLink& link);
    void stall_port(Port& port);
    void resume_port(int port_index, Grant grant);
    void schedule_event(int event_id, Cycle cycle);
    void enqueue(Channel& channel, int event_id, Cycle cycle, int tie_break_index, Transaction&& packet);
    bool poll_channel(Channel& channel, int event_id);
    void send_requests(int port_index, Grant grant);
    bool poll_translation(Port& port, int port_index);
    bool try_acquire_gpc_link(Port& port, int port_index);
    bool send_next_chunk(Port& port, int port_index, bool has_grant);
    bool try_acquire_partition(int port_index, int partition, Client client, bool has_grant);
    void forward_request(Port& port, int partition, Transaction request, Traffic& traffic, unsigned route);
    int get_port_index(std::size_t route) const;
    void handle_response(int partition, Cycle cycle, Transaction&& response);
    void send_responses(Channel& channel, int event_id);
    void send_response(std::size_t source_index, Transaction response, Cycle cycle);
    void complete_chunk(int split_index, const tlm::tlm_generic_payload* chunk, Cycle cycle);

    const Interleave interleave_;
    const Address capacity_bytes_;
    const unsigned flit_bytes_;
    const std::unique_ptr<CrossbarArbiter> arbiter_;
    // A slice sends each response at least this many cycles before its arrival cycle.
    const Cycle response_lookahead_cycles_;
    ClientTraffic& traffic_;
    std::vector<std::unique_ptr<Port>> ports_;
    std::vector<Source> sources_;
    std::vector<std::unique_ptr<GpcLink>> gpc_links_;  // Empty if the GPCs have no limits.
    // Event 2p is port p's requests, and event 2p + 1 its responses. Those of the GPCs' links follow.
    ArrivalTimingWheel timing_wheel_;
    std::vector<WaitQueue> wait_queues_;
    std::vector<int> contended_partitions_;  // The partitions for which a port waits.
    std::vector<SplitRequest> splits_;
    std::vector<int> free_splits_;

    Counter requests_{"requests", "requests", "Number of requests sent to the partitions"};
    Counter stalled_requests_{"waits", "requests",
                              "Number of requests stalled at their port by a full partition"};
    Counter gpc_waits_{"gpc_waits", "requests", "Number of requests stalled at their port by the GPC's link"};
    ModuleArray<Probe> wait_queue_probes_{"ports_waiting", partitions.size(), 11};
};

}  // namespace trilife
