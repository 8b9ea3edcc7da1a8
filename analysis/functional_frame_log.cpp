#include "analysis/functional_frame_log.h"

#include <boost/json/value.hpp>

#include "analysis/energy/chip_estimates.h"
#include "model/functional/gpu/functional_gpu.h"

namespace trilife {

FunctionalFrameLog::FunctionalFrameLog(const std::filesystem::path& path, const SystemConfig& config,
                                       FunctionalGpu& gpu)
    : file_(path, add_chip_estimates(config, {{"functional", true}, {"warm_up_frames", 0}})) {
    gpu.on_frame_end = [this](const WorkCounts& counts) {
        last_frame_ = {{"triangles", counts.triangles},
                       {"vertex_invocations", counts.vertex_invocations},
                       {"fragment_invocations", counts.fragment_invocations},
                       {"compute_invocations", counts.compute_invocations},
                       {"samples_passed", counts.samples_passed},
                       {"warp_instructions", counts.warp_instructions}};
        file_.add_frame(last_frame_);
    };
}

}  // namespace trilife
