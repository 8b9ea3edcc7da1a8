#pragma once

#include <functional>
#include <vector>

namespace trilife {

/// An observation point at which a testbench can monitor a unit's events. Listeners must not change the
/// model. Without listeners, an event costs one branch.
template <class... Arguments>
class Tap {
public:
    void add_listener(std::function<void(Arguments...)> listener) {
        listeners_.push_back(std::move(listener));
    }

    bool has_listeners() const { return !listeners_.empty(); }

    void operator()(Arguments... arguments) const {
        if (has_listeners()) [[unlikely]]
            notify_listeners(arguments...);
    }

private:
    [[gnu::cold, gnu::noinline]] void notify_listeners(Arguments... arguments) const {
        for (const auto& listener : listeners_) listener(arguments...);
    }

    std::vector<std::function<void(Arguments...)>> listeners_;
};

}  // namespace trilife
