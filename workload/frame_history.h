#pragma once

#include <string>
#include <vector>

#include "workload/scene.h"

namespace trilife {

/// Describes how a scene's frame depends on the contents that its images have at the start of the frame.
struct FrameHistory {
    /// Commands that restore the initial contents of each image that the frame writes and may also read
    /// before it has overwritten all of it. After these commands, the frame repeats its first run exactly.
    /// The list is empty for a frame that clears its targets.
    std::vector<Scene::Command> restore_commands;
    /// One warning per depth image whose first use is a depth test that always fails against the initial
    /// depth of zero.
    std::vector<std::string> warnings;
};

FrameHistory analyze_frame_history(const Scene& scene);

}  // namespace trilife
