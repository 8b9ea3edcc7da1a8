// Example of replacing a unit. Usage: ideal_texture_unit run
#include "model/gpu/replaceable.h"

namespace {

using namespace trilife;

/// Responds to every request immediately, with no cache and no memory traffic, which gives an upper bound on
/// the gain from a better texture unit. The base class still computes the texel values.
class IdealTextureUnit : public TextureUnit {
public:
    IdealTextureUnit(const sc_core::sc_module_name& name, Stepper& stepper, const TextureConfig& config)
        : TextureUnit(name, stepper, config) {
        // Removes the base class's receive callback, so that `peek` and `pop` see the requests.
        requests.divert({});
    }

private:
    void step() override {
        while (requests.peek() && replies.ready()) {
            replies.send(requests.pop());
            busy_until(now() + 1);
            ++response_count_;
        }
    }

    Counter response_count_{"answered", "instructions",
                            "Number of requests that received an immediate response"};
};

const bool is_replaced = replaceable::texture.replace_with<IdealTextureUnit>();

}  // namespace
