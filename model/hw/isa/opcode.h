#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace trilife {

/// In the comments below, a, b, c and d are the sources after their modifiers. A boolean is all ones or zero.
/// Results are written to the active lanes only, after every source has been read, so they may alias sources.
/// Floating-point arithmetic follows IEEE 754, rounds to nearest even and preserves subnormals.
enum class Opcode : std::uint8_t {
    Move,    ///< a
    Select,  ///< a != 0 ? b : c

    FloatAdd,      ///< a + b
    FloatMul,      ///< a * b
    FloatFma,      ///< a * b + c, rounded once
    FloatMin,      ///< b < a or a is NaN ? b : a
    FloatMax,      ///< b > a or a is NaN ? b : a
    FloatCompare,  ///< True if the `Relation` of a to b is set in `mode`.
    FloatSet,      ///< FloatCompare, with the result 1.0 or 0.0.

    IntAdd,         ///< a + b; integers wrap
    IntAdd3,        ///< a + b + c
    IntMad,         ///< a * b + c
    ShiftLeftAdd,   ///< (a << `mode`) + b
    ShiftRightAdd,  ///< (a >> `mode`) + b, with zero extension
    IntMulHigh,     ///< The high 32 bits of the signed product a * b.
    UintMulHigh,    ///< The high 32 bits of the unsigned product a * b.
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    IntCompare,   ///< True if the signed `Relation` of a to b is set in `mode`.
    UintCompare,  ///< True if the unsigned `Relation` of a to b is set in `mode`.
    BitTest,      ///< True if the unsigned `Relation` of a & b to 0 is set in `mode`.
    And,
    Or,
    Xor,
    Logic3,          ///< Each result bit is bit 4a + 2b + c of the truth table in `mode`.
    ShiftLeft,       ///< a << (b & 31)
    IntShiftRight,   ///< a >> (b & 31), with sign extension
    UintShiftRight,  ///< a >> (b & 31)
    FunnelShift,     ///< The high word of the 64-bit value a:b, shifted left by `mode`.
    ExtractBits,     ///< The low `mode` bits of a >> (b & 31).
    BitCount,        ///< The number of set bits in a.
    BitReverse,
    FindHighBit,  ///< The index of the highest set bit in a, or -1.

    // These opcodes operate on both 16-bit halves of a register.
    HalfAdd,
    HalfMul,
    HalfFma,      ///< a * b + c, rounded once
    HalfMin,      ///< FloatMin on each half.
    HalfMax,      ///< FloatMax on each half.
    HalfCompare,  ///< FloatCompare on the low halves of a and b.
    HalfPack,     ///< Packs the low half of a (bits 0-15) and of b (bits 16-31). NaN payloads are preserved.

    FloatToInt,   ///< Truncates and clamps to the int32 range; NaN gives 0.
    FloatToUint,  ///< Truncates and clamps to the uint32 range; NaN gives 0.
    IntToFloat,
    UintToFloat,
    FloatToHalf,  ///< Converts a into the low half and b into the high half.
    HalfToFloat,  ///< Converts the low half of a.
    Floor,
    Ceil,
    Truncate,
    RoundEven,

    Reciprocal,      ///< 1 / a, correctly rounded
    ReciprocalSqrt,  ///< 1 / sqrt(a), each step correctly rounded
    Sqrt,            ///< sqrt(a), correctly rounded
    Exp2,            ///< 2^a, within 2 ulp, and exact for integers
    Log2,            ///< log2(a), within 2^-22 or 2 ulp, and exact for powers of two
    Sin,             ///< sin(2 pi a), within 2^-21; the angle a is in revolutions
    Cos,             ///< cos(2 pi a)

    // A double occupies two registers. Source i is its high word, to which the modifiers apply, and
    // `extra_registers[i]` is its low word, or zero if absent. Destinations 0 and 1 are the low and high
    // word.
    DoubleAdd,
    DoubleMul,
    DoubleFma,
    DoubleMin,
    DoubleMax,
    DoubleCompare,  ///< FloatCompare on doubles; it has one destination.
    DoubleDivide,   ///< a / b, correctly rounded
    DoubleSqrt,
    DoubleRound,  ///< Rounds to an integer, by the `Rounding` in `mode`.
    FloatToDouble,
    IntToDouble,
    UintToDouble,
    DoubleToFloat,
    DoubleToInt,   ///< Like FloatToInt.
    DoubleToUint,  ///< Like FloatToUint.

    LoadInput,    ///< Destination i = input row `word` + i
    StoreOutput,  ///< Output row `word` + i = source i, for the sources present
    /// Destination i = the word at byte (a & ~3) + `word` + 4i of `bank`, or 0 if out of range
    LoadConstant,
    LoadLocal,   ///< Loads the thread's local word a + `word` (wrapping), or 0 if out of range.
    StoreLocal,  ///< Stores b to the thread's local word a + `word`; ignored if out of range.

    // The following instructions load into destination i, or store from `extra_registers[i]`, the i-th of up
    // to four consecutive words. An absent destination or register skips its word. A word that is out of
    // range reads zero and is not written. An atomic applies the `AtomicOperation` in `mode`: its operand is
    // `extra_registers[0]`, its comparand is `extra_registers[1]`, and destination 0, if present, receives
    // the old value. For other global, shared and image accesses, `mode` holds `AccessMode` bits.
    LoadStageInput,   ///< At word a + `word` of the stage inputs; see stage_layout.h.
    LoadStageOutput,  ///< At word a + `word` of the stage outputs.
    StoreStageOutput,
    LoadShared,  ///< Like LoadGlobal, in the workgroup's shared memory.
    StoreShared,
    AtomicShared,
    /// At byte a + `word` (wrapping) of storage buffer `bank`, rounded down to the size of one element.
    LoadGlobal,
    StoreGlobal,
    AtomicGlobal,
    /// Reads the texel of texture `texture.slot` at integer coordinates (a, b, c) and sample d, each of which
    /// may be absent. c is the slice, or 6 x layer + face. The four words are the converted channels.
    LoadImage,
    StoreImage,
    AtomicImage,
    BufferSize,  ///< The size in bytes of storage buffer `bank`.

    /// Executes the operation in `texture`. a, b and c are the coordinates and d is the level of detail or
    /// bias; each is absent, zero or a register. The other operands are in `extra_registers`. Destination i
    /// receives channel i.
    Texture,

    DerivativeX,  ///< Right a minus left a within the quad, in this lane's row, or in row 0 if `mode` is 1.
    DerivativeY,  ///< a in row 1 minus a in row 0, in this lane's column, or in column 0 if `mode` is 1.
    Shuffle,      ///< a of lane b & 31, or this lane's a if that lane is inactive
    ShuffleXor,   ///< Shuffle from lane (lane index ^ b) & 31.
    Ballot,       ///< The mask of active lanes in which a != 0
    ReadSpecial,  ///< Reads the `SpecialRegister` selected by `mode`.

    /// Holds the warp until every warp of its workgroup that has not exited has reached a barrier. It orders
    /// shared memory accesses; global accesses also need a MemoryFence. It is an error if warps wait at
    /// different barriers. Outside compute shaders, it has no effect.
    Barrier,
    /// Holds the warp until its earlier stores and atomics are visible in the `MemoryScope` in `mode`. Its
    /// later loads observe what other warps made visible in that scope.
    MemoryFence,

    // Diverged lanes wait on the warp's reconvergence stack. Each entry is an address and a lane mask, the
    // lowest address is on top, and the depth never exceeds 32. A Branch or Exit assigns each active lane its
    // next address, and the warp continues with all lanes at the lowest address. Code is laid out in source
    // order, so this rule implements if, else, loops, break, continue and return at any nesting depth, and a
    // uniform branch pushes no entry.
    Branch,   ///< Lanes in which a != 0 jump to instruction `word`; the others fall through.
    SetJoin,  ///< Announces a Join to the hardware before lanes diverge. It only takes an issue slot.
    Join,     ///< Reactivates the lanes that wait at this instruction.
    Discard,  ///< Lanes in which a != 0 become helper lanes. A quad with only helper lanes terminates.
    Exit,     ///< Terminates the active lanes. The warp is done when the reconvergence stack is empty.
};

inline constexpr int opcode_count = static_cast<int>(Opcode::Exit) + 1;

/// The bits of a comparison's `mode`.
struct Relation {
    static constexpr std::uint8_t less = 1, equal = 2, greater = 4, unordered = 8;
    static constexpr std::uint8_t mask = less | equal | greater | unordered;
    /// The comparison's result is ORed with its condition operand instead of ANDed.
    static constexpr std::uint8_t or_condition = 16;
};

/// The `mode` with which Logic3 returns each of its sources. Any bitwise expression of these constants is
/// that expression's truth table.
struct TruthTable {
    static constexpr std::uint8_t a = 0xf0, b = 0xcc, c = 0xaa;
};

enum class Rounding : std::uint8_t { Floor, Ceil, Truncate, NearestEven };

enum class AtomicOperation : std::uint8_t {
    Add,
    IntMin,
    IntMax,
    UintMin,
    UintMax,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
    FloatAdd
};

/// The bits of a load's or store's `mode`.
struct AccessMode {
    /// A load bypasses the L1 cache, so that it observes the stores of other SMs.
    static constexpr std::uint8_t coherent = 1;
    /// The access has one zero-extended element of 8 or 16 bits instead of words.
    static constexpr std::uint8_t byte = 2, half_word = 4;
};

enum class MemorySpace : std::uint8_t { None, Stage, Shared, Buffer, Image };

/// Returns the memory that `opcode` accesses as up to four consecutive words.
constexpr MemorySpace get_memory_space(Opcode opcode) {
    if (opcode < Opcode::LoadStageInput || opcode > Opcode::AtomicImage) return MemorySpace::None;
    if (opcode >= Opcode::LoadGlobal)
        return opcode >= Opcode::LoadImage ? MemorySpace::Image : MemorySpace::Buffer;
    return opcode >= Opcode::LoadShared ? MemorySpace::Shared : MemorySpace::Stage;
}

// These three functions classify the opcodes that have a `MemorySpace`.
constexpr bool is_atomic(Opcode opcode) {
    return opcode == Opcode::AtomicShared || opcode == Opcode::AtomicGlobal || opcode == Opcode::AtomicImage;
}
constexpr bool is_store(Opcode opcode) {
    return opcode == Opcode::StoreStageOutput || opcode == Opcode::StoreShared ||
           opcode == Opcode::StoreGlobal || opcode == Opcode::StoreImage;
}
constexpr bool is_load(Opcode opcode) {
    return get_memory_space(opcode) != MemorySpace::None && !is_store(opcode) && !is_atomic(opcode);
}

enum class MemoryScope : std::uint8_t { Workgroup, Device };

/// `Helper` is a boolean, which is also true for discarded lanes. `WarpId` is the warp's slot index in its
/// SM.
enum class SpecialRegister : std::uint8_t { LaneId, WarpId, SmId, WarpsPerSm, SmCount, Helper };

enum class Pipe : std::uint8_t {
    Float,
    Integer,
    Half,
    Double,
    Conversion,
    Sfu,
    Attribute,
    LoadStore,
    Texture,
    Control,
    Multiply,  ///< The integer multiplier.
    Uniform    ///< The uniform data path, which computes one value for the whole warp.
};

inline constexpr int pipe_count = static_cast<int>(Pipe::Uniform) + 1;
inline constexpr std::array<std::string_view, pipe_count> pipe_names{
    "fp32",      "integer",    "fp16",    "fp64",    "conversion", "sfu",
    "attribute", "load_store", "texture", "control", "multiply",   "uniform"};

/// Defines the modifiers of an opcode's sources. `absolute` is applied before `negate`.
enum class SourceType : std::uint8_t {
    Raw,    ///< No modifiers are supported.
    Bits,   ///< `negate` inverts every bit.
    Int,    ///< The modifiers use two's complement arithmetic.
    Float,  ///< `absolute` clears the sign bit and `negate` flips it.
    Half,   ///< `swizzle` is applied first, then the Float modifiers to each half.
};

struct OpcodeInfo {
    std::string_view name;
    Pipe pipe;
    SourceType source_type;
    std::uint8_t source_count;       ///< StoreOutput, Texture and image accesses may have fewer sources.
    std::uint8_t destination_count;  ///< If the count exceeds 1, any destination may be absent.
    bool can_saturate = false;       ///< True if the opcode supports `Instruction::saturate`.
};

inline constexpr std::array<OpcodeInfo, opcode_count> opcode_table{{
    {"mov", Pipe::Float, SourceType::Raw, 1, 1},
    {"sel", Pipe::Integer, SourceType::Raw, 3, 1},
    {"fadd", Pipe::Float, SourceType::Float, 2, 1, true},
    {"fmul", Pipe::Float, SourceType::Float, 2, 1, true},
    {"ffma", Pipe::Float, SourceType::Float, 3, 1, true},
    {"fmin", Pipe::Integer, SourceType::Float, 2, 1},
    {"fmax", Pipe::Integer, SourceType::Float, 2, 1},
    {"fcmp", Pipe::Integer, SourceType::Float, 2, 1},
    {"fset", Pipe::Integer, SourceType::Float, 2, 1},
    {"iadd", Pipe::Integer, SourceType::Int, 2, 1},
    {"iadd3", Pipe::Integer, SourceType::Int, 3, 1},
    {"imad", Pipe::Multiply, SourceType::Raw, 3, 1},
    {"shladd", Pipe::Integer, SourceType::Int, 2, 1},
    {"shradd", Pipe::Integer, SourceType::Raw, 2, 1},
    {"imulhi", Pipe::Multiply, SourceType::Raw, 2, 1},
    {"umulhi", Pipe::Multiply, SourceType::Raw, 2, 1},
    {"imin", Pipe::Integer, SourceType::Raw, 2, 1},
    {"imax", Pipe::Integer, SourceType::Raw, 2, 1},
    {"umin", Pipe::Integer, SourceType::Raw, 2, 1},
    {"umax", Pipe::Integer, SourceType::Raw, 2, 1},
    {"icmp", Pipe::Integer, SourceType::Raw, 2, 1},
    {"ucmp", Pipe::Integer, SourceType::Raw, 2, 1},
    {"btest", Pipe::Integer, SourceType::Bits, 2, 1},
    {"and", Pipe::Integer, SourceType::Bits, 2, 1},
    {"or", Pipe::Integer, SourceType::Bits, 2, 1},
    {"xor", Pipe::Integer, SourceType::Bits, 2, 1},
    {"lop3", Pipe::Integer, SourceType::Raw, 3, 1},
    {"shl", Pipe::Integer, SourceType::Raw, 2, 1},
    {"ishr", Pipe::Integer, SourceType::Raw, 2, 1},
    {"ushr", Pipe::Integer, SourceType::Raw, 2, 1},
    {"shf", Pipe::Integer, SourceType::Raw, 2, 1},
    {"bfe", Pipe::Integer, SourceType::Raw, 2, 1},
    {"popc", Pipe::Conversion, SourceType::Raw, 1, 1},
    {"brev", Pipe::Conversion, SourceType::Raw, 1, 1},
    {"flo", Pipe::Conversion, SourceType::Raw, 1, 1},
    {"hadd2", Pipe::Half, SourceType::Half, 2, 1, true},
    {"hmul2", Pipe::Half, SourceType::Half, 2, 1, true},
    {"hfma2", Pipe::Half, SourceType::Half, 3, 1, true},
    {"hmin2", Pipe::Half, SourceType::Half, 2, 1},
    {"hmax2", Pipe::Half, SourceType::Half, 2, 1},
    {"hcmp", Pipe::Half, SourceType::Half, 2, 1},
    {"hpack", Pipe::Integer, SourceType::Half, 2, 1},
    {"f2i", Pipe::Conversion, SourceType::Float, 1, 1},
    {"f2u", Pipe::Conversion, SourceType::Float, 1, 1},
    {"i2f", Pipe::Conversion, SourceType::Raw, 1, 1},
    {"u2f", Pipe::Conversion, SourceType::Raw, 1, 1},
    {"f2h", Pipe::Conversion, SourceType::Float, 2, 1},
    {"h2f", Pipe::Conversion, SourceType::Half, 1, 1},
    {"floor", Pipe::Conversion, SourceType::Float, 1, 1},
    {"ceil", Pipe::Conversion, SourceType::Float, 1, 1},
    {"trunc", Pipe::Conversion, SourceType::Float, 1, 1},
    {"round", Pipe::Conversion, SourceType::Float, 1, 1},
    {"rcp", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"rsq", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"sqrt", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"ex2", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"lg2", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"sin", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"cos", Pipe::Sfu, SourceType::Float, 1, 1, true},
    {"dadd", Pipe::Double, SourceType::Float, 2, 2},
    {"dmul", Pipe::Double, SourceType::Float, 2, 2},
    {"dfma", Pipe::Double, SourceType::Float, 3, 2},
    {"dmin", Pipe::Double, SourceType::Float, 2, 2},
    {"dmax", Pipe::Double, SourceType::Float, 2, 2},
    {"dcmp", Pipe::Double, SourceType::Float, 2, 1},
    {"ddiv", Pipe::Double, SourceType::Float, 2, 2},
    {"dsqrt", Pipe::Double, SourceType::Float, 1, 2},
    {"dround", Pipe::Double, SourceType::Float, 1, 2},
    {"f2d", Pipe::Double, SourceType::Float, 1, 2},
    {"i2d", Pipe::Double, SourceType::Raw, 1, 2},
    {"u2d", Pipe::Double, SourceType::Raw, 1, 2},
    {"d2f", Pipe::Double, SourceType::Float, 1, 1},
    {"d2i", Pipe::Double, SourceType::Float, 1, 1},
    {"d2u", Pipe::Double, SourceType::Float, 1, 1},
    {"ldin", Pipe::Attribute, SourceType::Raw, 0, 4},
    {"stout", Pipe::Attribute, SourceType::Raw, 4, 0},
    {"ldc", Pipe::LoadStore, SourceType::Raw, 1, 4},
    {"ldl", Pipe::LoadStore, SourceType::Raw, 1, 1},
    {"stl", Pipe::LoadStore, SourceType::Raw, 2, 0},
    {"ldsin", Pipe::Attribute, SourceType::Raw, 1, 4},
    {"ldsout", Pipe::Attribute, SourceType::Raw, 1, 4},
    {"stsout", Pipe::Attribute, SourceType::Raw, 1, 0},
    {"lds", Pipe::LoadStore, SourceType::Raw, 1, 4},
    {"sts", Pipe::LoadStore, SourceType::Raw, 1, 0},
    {"atoms", Pipe::LoadStore, SourceType::Raw, 1, 4},
    {"ldg", Pipe::LoadStore, SourceType::Raw, 1, 4},
    {"stg", Pipe::LoadStore, SourceType::Raw, 1, 0},
    {"atomg", Pipe::LoadStore, SourceType::Raw, 1, 4},
    {"ldimg", Pipe::LoadStore, SourceType::Raw, 4, 4},
    {"stimg", Pipe::LoadStore, SourceType::Raw, 4, 0},
    {"atomimg", Pipe::LoadStore, SourceType::Raw, 4, 4},
    {"bufsize", Pipe::Conversion, SourceType::Raw, 0, 1},
    {"tex", Pipe::Texture, SourceType::Raw, 4, 4},
    {"ddx", Pipe::Float, SourceType::Float, 1, 1},
    {"ddy", Pipe::Float, SourceType::Float, 1, 1},
    {"shfl", Pipe::LoadStore, SourceType::Raw, 2, 1},
    {"shflxor", Pipe::LoadStore, SourceType::Raw, 2, 1},
    {"ballot", Pipe::Integer, SourceType::Bits, 1, 1},
    {"special", Pipe::Conversion, SourceType::Raw, 0, 1},
    {"bar", Pipe::Control, SourceType::Raw, 0, 0},
    {"fence", Pipe::Control, SourceType::Raw, 0, 0},
    {"bra", Pipe::Control, SourceType::Bits, 1, 0},
    {"setjoin", Pipe::Control, SourceType::Raw, 0, 0},
    {"join", Pipe::Control, SourceType::Raw, 0, 0},
    {"discard", Pipe::Control, SourceType::Bits, 1, 0},
    {"exit", Pipe::Control, SourceType::Raw, 0, 0},
}};
static_assert(opcode_table.back().name == "exit");

constexpr const OpcodeInfo& get_opcode_info(Opcode opcode) {
    return opcode_table[static_cast<int>(opcode)];
}

/// Returns true if `opcode` compares 32-bit or 16-bit values and has a boolean result.
constexpr bool is_comparison(Opcode opcode) {
    return opcode == Opcode::FloatCompare || opcode == Opcode::IntCompare || opcode == Opcode::UintCompare ||
           opcode == Opcode::BitTest || opcode == Opcode::HalfCompare;
}

/// Returns true if `opcode` accepts a condition operand; see `Instruction::condition_index`.
constexpr bool accepts_condition(Opcode opcode) {
    return opcode <= Opcode::Cos || (opcode >= Opcode::LoadStageInput && opcode <= Opcode::AtomicGlobal);
}

}  // namespace trilife
