#pragma once

#include <span>
#include <vector>

#include "driver/compiler/ir/function.h"

namespace trilife::compiler {

/// The uses of each value of a function, at the time of construction.
class UseList {
public:
    struct Use {
        Value user = no_value;  ///< An instruction or phi, or `no_value` for the branch that ends `block`.
        int block = no_block;   ///< The block that contains the user.
    };

    explicit UseList(const Function& function);

    /// Returns the uses of `value`. A user appears once for each of its operands that reads `value`.
    std::span<const Use> get_uses(Value value) const {
        return std::span(uses_).subspan(offsets_[value], offsets_[value + 1] - offsets_[value]);
    }

private:
    std::vector<std::uint32_t> offsets_;
    std::vector<Use> uses_;
};

}  // namespace trilife::compiler
