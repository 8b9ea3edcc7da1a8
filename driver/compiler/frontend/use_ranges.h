#pragma once

#include <unordered_map>

#include "driver/compiler/frontend/spirv_module.h"

namespace trilife::compiler {

/// The first and last block of a SPIR-V function that reference each id. Literal operands count as ids, which
/// is conservative.
class UseRanges {
public:
    UseRanges(const SpirvModule& module, const SpirvFunction& function);

    /// Returns true if a block outside the positions [`first`, `end`) references `id`.
    bool is_used_outside(Id id, int first, int end) const;

    /// Returns the last position at which code can still read the local `variable`. A loop that references
    /// the variable keeps it live until the loop's last block.
    int get_last_live_position(Id variable) const;

    /// Returns the last position of the outermost loop that contains `position`, or else `position`.
    int extend_to_loop_end(int position) const { return loop_ends_[position]; }

private:
    struct Range {
        int first, last;
    };

    std::unordered_map<Id, Range> ranges_;
    std::vector<int> loop_ends_;
};

/// Returns the variable or parameter that `pointer` points into, following access chains and copies.
const SpirvInstruction& find_base_pointer(const SpirvModule& module, const SpirvInstruction& pointer);

}  // namespace trilife::compiler
