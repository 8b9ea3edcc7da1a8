#include "model/pixel_crossbar/pixel_crossbar.h"

namespace trilife {

PixelCrossbar::PixelCrossbar(const sc_core::sc_module_name& name, const Clock& clock,
                             const PixelCrossbarConfig& config, int gpc_count, int rop_count)
    : Module(name),
      stepper_("stepper", clock),
      requests("requests", stepper_, gpc_count, rop_count, config.requests, config.request_width),
      replies("replies", stepper_, rop_count, gpc_count, config.replies, config.reply_width) {
    requests.register_port_resources("pixel_crossbar_requests", config.request_width);
    replies.register_port_resources("pixel_crossbar_replies", config.reply_width);
}

}  // namespace trilife
