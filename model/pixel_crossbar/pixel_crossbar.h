#pragma once

#include "model/common/link_config.h"
#include "model/functional/packets/rop_packets.h"
#include "model/pixel_crossbar/packet_crossbar.h"

namespace trilife {

struct PixelCrossbarConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<double> request_width{this,          "request_width",
                                    128,           {1, 4096},
                                    "bytes/cycle", "Request bandwidth per port, from the GPCs to the ROPs"};
    Parameter<double> reply_width{
        this,      "reply_width", 32,
        {1, 4096}, "bytes/cycle", "Reply bandwidth per port, from the ROPs to the GPCs"};
    LinkConfig requests{this, "requests", {48, 16}, "requests from a GPC"};
    LinkConfig replies{this, "replies", {48, 16}, "replies from a ROP"};
};

/// Connects every GPC to every ROP. Replies use a separate network, so requests cannot block them.
class PixelCrossbar : public Module {
    Stepper stepper_;

public:
    /// Its `inputs` connect to the GPCs, and its `outputs` to the ROPs.
    PacketCrossbar<RopRequest> requests;
    PacketCrossbar<RopReply> replies;  ///< Its `inputs` connect to the ROPs, and its `outputs` to the GPCs.

    PixelCrossbar(const sc_core::sc_module_name& name, const Clock& clock, const PixelCrossbarConfig& config,
                  int gpc_count, int rop_count);
};

}  // namespace trilife
