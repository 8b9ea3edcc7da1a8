#include "model/memory/crossbar_arbiter.h"

#include <algorithm>

#include "model/memory/memory_config.h"

namespace trilife {
namespace {

class InTurnArbiter : public CrossbarArbiter {
    std::size_t select_request(int /*partition*/, std::span<const WaitingRequest> /*requests*/) override {
        return 0;
    }
};

class DisplayFirstArbiter : public CrossbarArbiter {
    std::size_t select_request(int /*partition*/, std::span<const WaitingRequest> requests) override {
        const auto display = std::ranges::find(requests, Client::Display, &WaitingRequest::client);
        return display == requests.end() ? 0 : display - requests.begin();
    }
};

class OldestFirstArbiter : public CrossbarArbiter {
    std::size_t select_request(int /*partition*/, std::span<const WaitingRequest> requests) override {
        return std::ranges::min_element(requests, {}, &WaitingRequest::arrival_cycle) - requests.begin();
    }
};

}  // namespace

PlugIns<CrossbarArbiter, int, int>& crossbar_arbiters() {
    // The registration order matches Arbitration.
    static auto registry = PlugIns<CrossbarArbiter, int, int>()
                               .add<InTurnArbiter>("in_turn")
                               .add<DisplayFirstArbiter>("display_first")
                               .add<OldestFirstArbiter>("oldest_first");
    return registry;
}

const PlugInList& get_crossbar_arbiter_list() {
    return crossbar_arbiters();
}

}  // namespace trilife
