// glslang's SPIR-V builder finds an existing constant by linear search, so compile time is quadratic in the
// number of distinct constants. The wrappers here turn its lists of constants into hash buckets.
#include <glslang/SPIRV/SpvBuilder.h>

#include <bit>
#include <span>
#include <string_view>

#include "driver/compiler/glslang/constant_folding.h"

namespace trilife::compiler {
namespace {

using spv::Builder, spv::Id;

struct BuilderAccess : Builder {
    using Builder::groupedConstants, Builder::groupedStructConstants;
};

/// Calls `make_constant` while the list that it searches holds only the constants with the hash of `words`.
/// The buckets are stored in the builder's own map, under keys that are neither an opcode nor an id.
template <class MakeConstant>
Id call_with_bucket(Builder& builder, Id type, std::span<const std::uint32_t> words,
                    MakeConstant make_constant) {
    const spv::Op type_class = builder.getTypeClass(type);
    const bool is_struct = type_class == spv::OpTypeStruct;
    auto& lists =
        builder.*(is_struct ? &BuilderAccess::groupedStructConstants : &BuilderAccess::groupedConstants);
    const std::size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
    // Two types never share a bucket, because the search of struct constants does not compare types.
    auto& searched_list = lists[is_struct ? type : static_cast<Id>(type_class)];
    auto& bucket = lists[static_cast<unsigned>(hash + type) | 1U << 31];
    if (!bucket.empty() && bucket.front()->getTypeId() != type) return make_constant();
    searched_list.swap(bucket);
    const Id constant = make_constant();
    searched_list.swap(bucket);
    return constant;
}

}  // namespace

Id make_integer(Builder& builder, Id type, std::uint32_t value,
                bool is_specialization) asm("__real_" MAKE_INTEGER);
Id wrap_make_integer(Builder& builder, Id type, std::uint32_t value,
                     bool is_specialization) asm("__wrap_" MAKE_INTEGER);

Id wrap_make_integer(Builder& builder, Id type, std::uint32_t value, bool is_specialization) {
    return call_with_bucket(builder, type, {&value, 1},
                            [&] { return make_integer(builder, type, value, is_specialization); });
}

Id make_float(Builder& builder, float value, bool is_specialization) asm("__real_" MAKE_FLOAT);
Id wrap_make_float(Builder& builder, float value, bool is_specialization) asm("__wrap_" MAKE_FLOAT);

Id wrap_make_float(Builder& builder, float value, bool is_specialization) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return call_with_bucket(builder, builder.makeFloatType(32), {&bits, 1},
                            [&] { return make_float(builder, value, is_specialization); });
}

Id make_half(Builder& builder, float value, bool is_specialization) asm("__real_" MAKE_HALF);
Id wrap_make_half(Builder& builder, float value, bool is_specialization) asm("__wrap_" MAKE_HALF);

/// This also rounds to nearest, where the builder would round towards zero.
Id wrap_make_half(Builder& builder, float value, bool is_specialization) {
    const auto rounded = static_cast<float>(round_to_type(value, glslang::EbtFloat16));
    const auto bits = std::bit_cast<std::uint32_t>(rounded);
    return call_with_bucket(builder, builder.makeFloatType(16), {&bits, 1},
                            [&] { return make_half(builder, rounded, is_specialization); });
}

Id make_composite(Builder& builder, Id type, const std::vector<Id>& members,
                  bool is_specialization) asm("__real_" MAKE_COMPOSITE);
Id wrap_make_composite(Builder& builder, Id type, const std::vector<Id>& members,
                       bool is_specialization) asm("__wrap_" MAKE_COMPOSITE);

Id wrap_make_composite(Builder& builder, Id type, const std::vector<Id>& members, bool is_specialization) {
    return call_with_bucket(builder, type, members,
                            [&] { return make_composite(builder, type, members, is_specialization); });
}

}  // namespace trilife::compiler
