#pragma once

#include <memory>
#include <vector>

#include "model/common/sockets.h"

namespace trilife {

/// Binds sockets that never carry a packet. It must share the stepper of their units, so that it does not
/// limit their run-ahead.
class Terminator : public Unit {
public:
    template <class... Sockets>
    Terminator(const sc_core::sc_module_name& name, Stepper& stepper, Sockets&... sockets)
        : Unit(name, stepper) {
        (bind_peer(sockets), ...);
    }

private:
    void step() override {}

    template <class Packet>
    void bind_peer(Input<Packet>& input) {
        add_peer<Output<Packet>>(input.basename()).bind(input);
    }
    template <class Packet>
    void bind_peer(Output<Packet>& output) {
        output.bind(add_peer<Input<Packet>>(output.basename(), Link{.depth = 1, .latency = 1}));
    }
    template <class Socket, class... Arguments>
    Socket& add_peer(const std::string& name, Arguments... arguments) {
        const std::string unique_name = name + std::to_string(peers_.size());
        return dynamic_cast<Socket&>(
            *peers_.emplace_back(std::make_unique<Socket>(unique_name.c_str(), arguments...)));
    }

    std::vector<std::unique_ptr<sc_core::sc_interface>> peers_;
};

}  // namespace trilife
