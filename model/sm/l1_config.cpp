#include "model/sm/l1_config.h"

#include <bit>

#include "model/hw/lanes.h"

namespace trilife {

void L1Config::check() const {
    require(cache.line_bytes >= static_cast<int>(sizeof(Lanes)), {&cache.line_bytes},
            "the line size must be at least 128 bytes, one word for each thread of a warp");
    require(std::has_single_bit(static_cast<unsigned>(tag_banks)), {&tag_banks},
            "the number of tag banks must be a power of two");
}

}  // namespace trilife
