#pragma once

#include <cstdint>
#include <glslang/SPIRV/spirv.hpp>
#include <span>
#include <vector>

namespace trilife::compiler {

inline constexpr std::size_t spirv_header_word_count = 5;

/// The words of one SPIR-V instruction, which need not be valid.
struct InstructionWords {
    std::span<const std::uint32_t> words;

    spv::Op get_opcode() const { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }
    /// Returns word `index`, where word 0 holds the opcode, or 0 if the instruction is too short.
    std::uint32_t operator[](std::size_t index) const { return index < words.size() ? words[index] : 0; }
};

/// Splits `module` into instructions. Stops at the first instruction whose word count is 0 or extends beyond
/// the module.
inline std::vector<InstructionWords> split_instructions(std::span<const std::uint32_t> module) {
    std::vector<InstructionWords> instructions;
    for (std::size_t index = spirv_header_word_count; index < module.size();) {
        const std::size_t word_count = module[index] >> spv::WordCountShift;
        if (word_count == 0 || word_count > module.size() - index) break;
        instructions.push_back({module.subspan(index, word_count)});
        index += word_count;
    }
    return instructions;
}

}  // namespace trilife::compiler
