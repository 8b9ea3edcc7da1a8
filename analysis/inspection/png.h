#pragma once

#include <string>

#include "workload/scene_player.h"

namespace trilife {

std::string encode_png(const Picture& picture);

}  // namespace trilife
