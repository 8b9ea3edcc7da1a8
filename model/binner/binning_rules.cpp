#include "model/binner/binning_rules.h"

#include <algorithm>

namespace trilife {

CacheTileSize compute_cache_tile_size(const Targets& targets, std::int64_t budget_bytes) {
    std::int64_t pixel_bytes = targets.depth.is_present() ? targets.depth.get_pixel_bytes() : 0;
    for (const Surface& target : targets.color)
        pixel_bytes += target.is_present() ? target.get_pixel_bytes() : 0;
    CacheTileSize size;
    while (size.height < std::max(targets.width, targets.height) &&
           2 * pixel_bytes * size.width * size.height <= budget_bytes)
        (size.width == size.height ? size.width : size.height) *= 2;
    return size;
}

bool depends_on_pixel_order(const Program& pixel_shader) {
    return pixel_shader.header.writes_memory ||
           std::ranges::any_of(pixel_shader.code, [](const Instruction& instruction) {
               const auto special_register = static_cast<SpecialRegister>(instruction.mode);
               if (instruction.opcode == Opcode::ReadSpecial)
                   return special_register == SpecialRegister::LaneId ||
                          special_register == SpecialRegister::WarpId;
               return instruction.opcode == Opcode::Shuffle || instruction.opcode == Opcode::ShuffleXor ||
                      instruction.opcode == Opcode::Ballot;
           });
}

bool can_share_bin(const Draw& earlier, const Draw& later) {
    // An early depth test waits for the end of every preceding late-Z draw, and Z-cull follows one depth
    // target at a time. A clear waits for the preceding draws, and the pixels of later draws wait for it.
    return earlier.state.targets == later.state.targets && earlier.depth_timing == later.depth_timing &&
           earlier.depth_history.generation == later.depth_history.generation &&
           earlier.cache_epoch == later.cache_epoch &&
           earlier.preceding_rop_command_count == later.preceding_rop_command_count;
}

}  // namespace trilife
