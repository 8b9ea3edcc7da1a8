// A replaced unit:  ideal_texture_unit run
#include "model/gpu/replaceable.h"

namespace {

using namespace trilife;

/// Answers every request at once, with no cache and no traffic. It shows the most that any better texture
/// unit could gain. The base class still works out the texels.
class IdealTextureUnit : public TextureUnit {
public:
    IdealTextureUnit(const sc_core::sc_module_name& name, Stepper& stepper, const TextureConfig& config)
        : TextureUnit(name, stepper, config) {
        requests.divert({});  // Back from the base class's own queue to `peek` and `pop`
    }

private:
    void step() override {
        while (requests.peek() && replies.ready()) {
            replies.send(requests.pop());
            busy_until(now() + 1);
            ++answered_;
        }
    }

    Counter answered_{"answered", "instructions", "Answered at once"};
};

const bool replaced = replaceable::texture.replace_with<IdealTextureUnit>();

}  // namespace
