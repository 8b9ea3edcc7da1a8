// Example of amending a stock unit. Usage: throttled_texture_unit run --set throttle.pause_cycles=200
#include "model/gpu/replaceable.h"

namespace {

using namespace trilife;

/// The stock texture unit, which pauses at the start of each period, as a power limiter might make it.
class ThrottledTextureUnit : public TextureUnit {
public:
    struct Config : ConfigGroup {
        using ConfigGroup::ConfigGroup;

        Parameter<int> pause_cycles{this, "pause_cycles", 100, {0, 1 << 20}, "cycles", "Length of a pause"};
        Parameter<int> run_cycles{this, "run_cycles", 100, {1, 1 << 20}, "cycles", "Time between two pauses"};
    };

    ThrottledTextureUnit(const sc_core::sc_module_name& name, Stepper& stepper, const TextureConfig& texture,
                         const Config& config)
        : TextureUnit(name, stepper, texture), throttle_(config) {}

private:
    void step() override {
        const Cycle period_start = now() - now() % (throttle_.pause_cycles + throttle_.run_cycles);
        if (reached(period_start + throttle_.pause_cycles)) TextureUnit::step();
    }

    const Config& throttle_;
};

const bool is_replaced = replaceable::texture.replace_with<ThrottledTextureUnit>("throttle");

}  // namespace
