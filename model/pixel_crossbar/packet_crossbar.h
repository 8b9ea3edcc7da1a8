#pragma once

#include <vector>

#include "model/common/detail_probe.h"
#include "model/common/sockets.h"

namespace trilife {

/// Routes each packet to the output that its `destination` selects. A packet occupies both its input port and
/// its output port for a time proportional to its `bytes`. It holds its input's credit until it leaves, but
/// does not block packets for other outputs. Arbitration at each output is oldest first, and the lowest input
/// index breaks ties.
template <class Packet>
class PacketCrossbar : public Unit {
public:
    ModuleArray<Input<Packet>> inputs;
    ModuleArray<Output<Packet>> outputs;

    PacketCrossbar(const sc_core::sc_module_name& name, Stepper& stepper, int input_count, int output_count,
                   Link link, double bytes_per_cycle)
        : Unit(name, stepper),
          inputs("input", input_count, link),
          outputs("output", output_count),
          input_ports_(input_count, Throughput(bytes_per_cycle)),
          output_ports_(output_count, OutputPort(bytes_per_cycle)) {
        for (int i = 0; i < input_count; ++i)
            inputs[i].divert(
                [this, i](Cycle cycle, Packet&& packet) { enqueue_packet(i, cycle, std::move(packet)); });
    }

    /// Registers all ports with the bottleneck analysis as resource `name`, which parameter `width` controls.
    void register_port_resources(const std::string& name, const ParameterBase& width) {
        for (const Throughput& port : input_ports_) get_resources().add_stage(name, {&width}, port);
        for (const OutputPort& output : output_ports_)
            get_resources().add_stage(name, {&width}, output.bandwidth);
    }

private:
    struct OutputPort {
        explicit OutputPort(double bytes_per_cycle) : bandwidth(bytes_per_cycle) {}

        Cycle next_send_cycle = never;  // Earliest cycle in which the oldest packet can be sent.
        Throughput bandwidth;
        ArrivalQueue<Packet> queue;

        void update_send_cycle() {
            next_send_cycle =
                queue.empty() ? never : std::max(queue.front().cycle, bandwidth.get_next_free_cycle());
        }
    };

    void enqueue_packet(int input_index, Cycle arrival_cycle, Packet&& packet) {
        const Cycle cycle = std::max(arrival_cycle, input_ports_[input_index].get_next_free_cycle());
        input_ports_[input_index].reserve_cycles(cycle, packet.bytes);
        const int output_index = packet.destination;
        OutputPort& output = output_ports_[output_index];
        output.queue.add(cycle, input_index, std::move(packet));
        queue_depth_probes_[output_index].add(cycle, 1);
        output.update_send_cycle();
        schedule_wake_up(output.next_send_cycle);
    }

    void step() override {
        for (int i = 0; i < outputs.size(); ++i) {
            OutputPort& output = output_ports_[i];
            while (reached(output.next_send_cycle) && outputs[i].ready()) {
                Arrival<Packet>& oldest = output.queue.front();
                const int input_index = oldest.port;
                queue_depth_probes_[i].add(now(), -1);
                grant_probes_[i].set(now(), input_index);
                ++packets_;
                bytes_ += oldest.packet.bytes;
                wait_cycles_ += now() - oldest.cycle;
                busy_until(output.bandwidth.reserve_cycles(now(), oldest.packet.bytes));
                outputs[i].send(std::move(oldest.packet), 0);
                output.queue.pop_front();
                output.update_send_cycle();
                inputs[input_index].release_credit();
            }
        }
    }

    std::vector<Throughput> input_ports_;
    std::vector<OutputPort> output_ports_;
    Counter packets_{"packets", "packets", "Number of packets transferred"};
    Counter bytes_{"bytes", "bytes", "Number of bytes transferred"};
    Counter wait_cycles_{"wait_cycles", "cycles",
                         "Cycles spent waiting for an output port, summed over all packets"};
    ModuleArray<DetailProbe> queue_depth_probes_{"waiting", outputs.size(), 20},
        grant_probes_{"granted", outputs.size(), 8};
};

}  // namespace trilife
