#include "driver/compiler/frontend/memory_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/integer_math.h"

namespace trilife::compiler {
namespace {

constexpr std::uint32_t max_vector_bytes = 16;
/// Packed sizes saturate here, far above the size of shared memory.
constexpr std::uint64_t max_packed_bytes = 1U << 30;

// An index into a buffer is clamped, so that its address cannot wrap around into the buffer. The limits leave
// room for a runtime array's index, the indices of three enclosed arrays and a folded constant.
constexpr std::uint64_t max_runtime_array_bytes = 3U << 30, max_inner_array_bytes = 1U << 28,
                        max_folded_bytes = 1U << 26;

}  // namespace

bool is_storage_buffer(const SpirvModule& module, const SpirvInstruction& variable) {
    const Type& block = module.get_type(variable.type).element->strip_arrays();
    return variable[0] == spv::StorageClassStorageBuffer || variable[0] == spv::StorageClassAtomicCounter ||
           (variable[0] == spv::StorageClassUniform && block.decorations->is_buffer_block);
}

const MemoryLayout::TypeLayout& MemoryLayout::get_packed_layout(const Type& type) {
    if (const auto it = packed_layouts_.find(&type); it != packed_layouts_.end()) return it->second;
    TypeLayout layout;
    const auto append = [&](const Type& element_type, std::uint64_t count) {
        const TypeLayout& element = get_packed_layout(element_type);
        const std::uint32_t offset = round_up(layout.size_bytes, element.alignment_bytes);
        layout.size_bytes =
            static_cast<std::uint32_t>(std::min(offset + count * element.size_bytes, max_packed_bytes));
        layout.alignment_bytes = std::max(layout.alignment_bytes, element.alignment_bytes);
        return offset;
    };
    if (type.kind == Type::Kind::Scalar)
        layout.size_bytes = layout.alignment_bytes = type.scalar_bytes;
    else if (type.kind == Type::Kind::Struct)
        for (const Type::Member& member : type.members)
            layout.member_offsets.push_back(append(*member.type, 1));
    else if (type.element != nullptr)
        append(*type.element, static_cast<std::uint32_t>(type.element_count));
    if (type.kind == Type::Kind::Vector && std::has_single_bit(layout.size_bytes))
        layout.alignment_bytes = std::min(layout.size_bytes, max_vector_bytes);
    layout.size_bytes = round_up(layout.size_bytes, layout.alignment_bytes);
    return packed_layouts_[&type] = std::move(layout);
}

std::optional<Pointer> MemoryLayout::create_pointer(const SpirvInstruction& variable) {
    const bool is_shared = variable[0] == spv::StorageClassWorkgroup;
    const bool is_buffer = is_storage_buffer(module_, variable);
    const bool is_uniform_block =
        module_.is_vulkan && !is_buffer &&
        (variable[0] == spv::StorageClassUniform || variable[0] == spv::StorageClassPushConstant);
    if (!is_shared && !is_buffer && !is_uniform_block) return std::nullopt;
    const Type& type = *module_.get_type(variable.type).element;
    const Decorations& decorations = module_.get_decorations(variable.result);
    if (type.nesting_depth > max_type_nesting)
        module_.throw_unsupported(builder_.line, type.unsupported_feature);
    MemoryLocation location{.kind = is_shared ? MemoryLocation::Kind::Shared : MemoryLocation::Kind::Buffer,
                            .qualifiers = decorations.qualifiers,
                            .resource = builder_.make_bits(0),
                            .base = builder_.make_bits(0)};
    if (is_shared) {
        if (variable.size() > 1)
            module_.throw_unsupported(builder_.line, "a shared variable with an initialiser");
        if (type.decorations->is_block)
            module_.throw_unsupported(builder_.line, "a shared block with an explicit layout");
        const TypeLayout& layout = get_packed_layout(type);
        std::uint32_t& used_bytes = builder_.function.shared_memory_bytes;
        location.offset =
            round_up(used_bytes, layout.size_bytes < max_vector_bytes ? std::max(layout.alignment_bytes, 4U)
                                                                      : max_vector_bytes);
        location.shared_variable = shared_variable_count_++;
        used_bytes = round_up(location.offset + layout.size_bytes, 4U);
        if (used_bytes > max_shared_memory_bytes)
            module_.throw_error(builder_.line,
                                fmt::format("the shared variables need at least {} bytes; the limit is {}",
                                            used_bytes, max_shared_memory_bytes));
        if (!type.unsupported_feature.empty())
            module_.throw_unsupported(builder_.line, type.unsupported_feature);
    } else if (variable[0] == spv::StorageClassAtomicCounter) {
        location.offset = decorations.offset.value_or(0);
    } else {
        if (is_uniform_block) location.kind = MemoryLocation::Kind::UniformBlock;
        location.has_explicit_layout = true;
        location.is_block_array = type.kind == Type::Kind::Array;
    }
    return Pointer{.variable = variable.result, .type = &type, .memory = location};
}

std::uint32_t MemoryLayout::get_stride(const Type& type, const MemoryLocation& location) {
    if (!location.has_explicit_layout) return get_packed_layout(*type.element).size_bytes;
    if (type.kind == Type::Kind::Array) return type.decorations->array_stride;
    const bool uses_matrix_stride = type.kind == Type::Kind::Matrix
                                        ? !location.is_row_major
                                        : location.is_matrix_column && location.is_row_major;
    return uses_matrix_stride ? location.matrix_stride : type.scalar_bytes;
}

void MemoryLayout::apply_index(Pointer& pointer, Value index) {
    if (!pointer.memory) return pointer.apply_index(index, builder_.function);
    MemoryLocation& location = *pointer.memory;
    const Type& type = *pointer.type;
    if (type.kind == Type::Kind::Struct) {
        const std::uint32_t member_index = builder_.function.get_immediate_bits(index).value_or(0);
        const Type::Member& member = type.members[member_index];
        if (location.kind == MemoryLocation::Kind::Buffer && !member.decorations.offset)
            module_.throw_error(builder_.line, "a member of a storage block has no Offset decoration");
        location.offset += location.has_explicit_layout
                               ? member.decorations.offset.value_or(0)
                               : get_packed_layout(type).member_offsets[member_index];
        location.matrix_stride = member.decorations.matrix_stride;
        location.is_row_major = member.decorations.is_row_major;
        location.qualifiers.add(member.decorations.qualifiers);
        pointer.type = member.type;
        return;
    }
    const auto count = static_cast<std::uint32_t>(type.element_count);
    if (location.is_block_array) {
        location.resource =
            builder_.emit(Opcode::IntMad, {location.resource, builder_.make_bits(count), index});
        location.is_block_array = type.element->kind == Type::Kind::Array;
    } else if (const std::uint32_t stride = get_stride(type, location); stride != 0) {
        add_scaled_index(location, index, stride, count);
    }
    location.is_matrix_column = type.kind == Type::Kind::Matrix;
    pointer.type = type.element;
}

/// `count` is the number of elements, or 0 for a runtime array.
void MemoryLayout::add_scaled_index(MemoryLocation& location, Value index, std::uint32_t stride,
                                    std::uint64_t count) {
    auto [variable, constant] = analysis_.split_constant(index);
    IndexAnalysis::Bounds bounds = analysis_.compute_bounds(variable);
    if (location.kind == MemoryLocation::Kind::Buffer) {
        const std::uint64_t limit_bytes = count == 0
                                              ? max_runtime_array_bytes
                                              : std::clamp(count * stride + max_folded_bytes,
                                                           max_inner_array_bytes, max_runtime_array_bytes);
        const auto limit = static_cast<std::uint32_t>(limit_bytes / stride);
        if (variable == builder_.make_bits(0)) {
            constant = std::min(constant, limit);
        } else if (checks_each_access_) {
            variable = builder_.emit(Opcode::UintMin, {index, builder_.make_bits(limit)});
            constant = 0;
            bounds.trailing_zero_count = 0;
        } else if (bounds.max_value > limit ||
                   std::uint64_t{std::min(constant, -constant)} * stride > max_folded_bytes) {
            // The constant's low bits can be added after the clamp if they cannot carry into the index.
            const int low_bit_count = std::min(bounds.trailing_zero_count, limit >= 1U << 16 ? 8 : 0);
            const std::uint32_t low_mask = (1U << low_bit_count) - 1;
            // Any other small constant is replaced by one bias, so that nearby elements share a clamp. The
            // bias is at least the constant, so an index that exceeds the limit cannot wrap around to zero.
            const auto bias = static_cast<std::uint32_t>(max_folded_bytes / 2 / stride) & ~0xffU;
            const bool uses_bias = constant > low_mask && std::min(constant, -constant) <= bias;
            const std::uint32_t addend = uses_bias ? bias : constant & ~low_mask;
            const Value sum = builder_.emit(Opcode::IntAdd, {variable, builder_.make_bits(addend)});
            variable = builder_.emit(Opcode::UintMin, {sum, builder_.make_bits(limit & ~low_mask)});
            constant -= addend;
            bounds.trailing_zero_count = low_bit_count;
        }
    }
    location.offset += constant * stride;
    if (variable == builder_.make_bits(0)) return;
    location.base = builder_.emit(Opcode::IntMad, {variable, builder_.make_bits(stride), location.base});
    location.alignment_bytes = std::min(
        location.alignment_bytes, 1U << std::min(bounds.trailing_zero_count + std::countr_zero(stride), 4));
}

}  // namespace trilife::compiler
