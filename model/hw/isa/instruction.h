#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "model/hw/isa/opcode.h"
#include "model/hw/isa/texture_op.h"

namespace trilife {

using Register = std::uint8_t;
inline constexpr Register no_register = 255;
inline constexpr int max_registers = 255;
inline constexpr std::uint32_t max_constant_bank_bytes = 65536;

/// Selects the register halves that become an operand's low and high half.
enum class Swizzle : std::uint8_t { LowHigh, LowLow, HighHigh, HighLow };

struct Source {
    enum class Kind : std::uint8_t {
        Absent,
        Register,
        Zero,
        Immediate,  ///< The instruction's `word` field.
        /// The word at byte offset `word` (a multiple of 4) of the instruction's `bank`, or 0 if out of
        /// range.
        Constant,
    };

    Register index = no_register;  ///< The register index, or `no_register` unless `kind` is Register.
    Kind kind : 3 = Kind::Absent;
    bool negate : 1 = false;
    bool absolute : 1 = false;
    Swizzle swizzle : 2 = Swizzle::LowHigh;
    bool reserved : 1 = false;

    static constexpr Source make_register(Register index) { return make(Kind::Register, index); }
    static constexpr Source make_zero() { return make(Kind::Zero); }
    static constexpr Source make_immediate() { return make(Kind::Immediate); }
    static constexpr Source make_constant() { return make(Kind::Constant); }
    /// Returns a Branch or Discard condition that is true in every lane.
    static constexpr Source make_true() { return make(Kind::Zero, no_register, true); }

    static constexpr Source make(Kind kind, Register index = no_register, bool negate = false) {
        Source source;
        source.index = index;
        source.kind = kind;
        source.negate = negate;
        return source;
    }

    constexpr bool has_modifiers() const { return negate || absolute || swizzle != Swizzle::LowHigh; }
};

/// The index of each operand in `Instruction::extra_registers`, for a Texture instruction.
struct TextureRegister {
    /// A cube has no texel offset, so the layer of a cube array takes its position.
    static constexpr int reference = 0, offset = 1, cube_layer = 1, dx = 2, dy = 5, count = 8;
};

/// Selects the pipe of an arithmetic instruction, without changing its result.
enum class Route : std::uint8_t {
    Default,   ///< The opcode's pipe.
    Multiply,  ///< The multiplier, which adds, shifts and moves by multiplying by a constant.
    Integer,   ///< The integer pipe.
    Uniform,   ///< The uniform data path. All active lanes have the same sources.
};

/// An instruction, in the layout that both memory and the SM use. There is one `word` field, so at most one
/// immediate or constant is available to the sources, and none if `uses_word_field` is true for the opcode.
struct Instruction {
    /// If `accepts_condition` is true for the opcode, this source is an optional boolean register, which
    /// `negate` inverts. A comparison combines it with its result. For any other opcode it is a guard: lanes
    /// in which it is false access no memory, and keep the values of their destinations.
    static constexpr int condition_index = 3;

    Opcode opcode = Opcode::Exit;
    std::uint8_t mode = 0;
    std::uint8_t bank = 0;
    bool saturate : 1 = false;  ///< Clamps the result (each half, for fp16) to [0, 1]; NaN and -0 give 0.
    Route route : 2 = Route::Default;
    std::uint8_t reserved : 5 = 0;
    std::array<Register, 4> destination{no_register, no_register, no_register, no_register};
    std::array<Source, 4> source{};
    std::uint32_t word = 0;
    TextureOp texture{};
    std::array<Register, TextureRegister::count> extra_registers{no_register, no_register, no_register,
                                                                 no_register, no_register, no_register,
                                                                 no_register, no_register};

    constexpr Pipe get_pipe() const {
        return std::array{get_opcode_info(opcode).pipe, Pipe::Multiply, Pipe::Integer,
                          Pipe::Uniform}[static_cast<int>(route)];
    }

    constexpr bool has_condition() const {
        return accepts_condition(opcode) && source[condition_index].kind != Source::Kind::Absent;
    }
    constexpr bool has_guard() const { return has_condition() && !is_comparison(opcode); }

    template <class Visitor>
    constexpr void for_each_read_register(Visitor&& visit) const {
        for (const Source& operand : source)
            if (operand.index != no_register) visit(operand.index);
        for (const Register index : extra_registers)
            if (index != no_register) visit(index);
    }

    template <class Visitor>
    constexpr void for_each_written_register(Visitor&& visit) const {
        for (const Register index : destination)
            if (index != no_register) visit(index);
    }

    /// For an opcode with a `MemorySpace`, returns a mask in which bit i is set if word i is accessed.
    constexpr unsigned get_word_mask() const {
        if (is_atomic(opcode)) return 1;
        const Register* registers = is_store(opcode) ? extra_registers.data() : destination.data();
        unsigned mask = 0;
        for (int i = 0; i < 4; ++i) mask |= unsigned{registers[i] != no_register} << i;
        return mask;
    }

    /// For an opcode with a `MemorySpace`, returns the size of one element in memory.
    constexpr unsigned get_element_bytes() const {
        if (is_atomic(opcode)) return 4;
        return mode & AccessMode::byte ? 1 : mode & AccessMode::half_word ? 2 : 4;
    }

    /// Returns true if any source reads a constant bank.
    constexpr bool has_constant_source() const {
        for (const Source& operand : source)
            if (operand.kind == Source::Kind::Constant) return true;
        return false;
    }
};

static_assert(std::is_trivially_copyable_v<Instruction> && sizeof(Instruction) == 32);

/// Returns true if `opcode` uses `word` as a row, an offset or a branch target, so that no source can use it.
constexpr bool uses_word_field(Opcode opcode) {
    return (opcode >= Opcode::LoadInput && opcode <= Opcode::Texture) || opcode == Opcode::Branch;
}

}  // namespace trilife
