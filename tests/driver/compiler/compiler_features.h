#pragma once

#include "driver/compiler/compiler_config.h"

namespace trilife {

/// Sets `config` for one of three instruction sets, which `index` selects: the default one, one with a
/// uniform data path and too few predicates and uniform registers for most programs, and one without any
/// extension.
inline void select_instruction_set(CompilerConfig& config, int index) {
    if (index % 3 == 1) {
        config.predicate_registers = 2;
        config.uniform_registers = 3;
        config.integer_booleans = true;
        config.unroll_geometric_loops = false;
        config.reserved_registers = 2;
        config.add_on_multiplier = true;
        config.fast_conversions = true;
        config.aggregate_shared_atomics = true;
        config.check_each_access = true;
        config.bit_field_extract = false;
    } else if (index % 3 == 2) {
        config.predicate_registers = 0;
        config.three_input_integer = false;
        config.announce_joins = false;
        config.predication = false;
    }
}

}  // namespace trilife
