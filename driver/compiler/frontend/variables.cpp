#include "driver/compiler/frontend/variables.h"

#include <algorithm>

#include "driver/compiler/compiler_config.h"

namespace trilife::compiler {

void Pointer::apply_index(Value index, const Function& function) {
    const std::optional<std::uint32_t> constant_index = function.get_immediate_bits(index);
    if (type->kind == Type::Kind::Struct) {
        const Type::Member& member = type->members[constant_index.value_or(0)];
        offset += member.first_scalar;
        type = member.type;
        return;
    }
    const int stride = type->element->scalar_count;
    if (constant_index)
        offset +=
            stride * static_cast<int>(std::min<std::uint32_t>(*constant_index, type->element_count - 1));
    else if (type->element_count > 1 && stride > 0)
        indices.push_back({index, stride, type->element_count});
    type = type->element;
}

Variables::Variables(Builder& builder, Resources& resources, const CompilerConfig& config,
                     std::set<Id>& memory_variables)
    : builder_(builder),
      resources_(resources),
      select_limit_(config.select_limit),
      memory_variables_(memory_variables) {}

void Variables::declare_variable(Id id, const Type& type, bool is_fp16) {
    processed_scalar_count += type.scalar_count;
    if (memory_variables_.contains(id)) {
        variables_[id] = {Storage::Local, &type, static_cast<int>(local_word_count_), is_fp16};
        local_word_count_ += type.scalar_count;
        builder_.function.local_word_count = std::max(builder_.function.local_word_count, local_word_count_);
    } else {
        variables_[id] = {Storage::Slots, &type, static_cast<int>(slots.size()), is_fp16};
        slots.resize(slots.size() + type.scalar_count, builder_.make_bits(0));
    }
}

void Variables::declare_uniform(Id id, UniformLayout layout) {
    processed_scalar_count += std::ssize(layout.scalar_locations);
    variables_[id] = {.storage = Storage::Uniform, .layout = std::move(layout)};
}

std::pair<int, int> Variables::get_slot_range(Id id) const {
    const auto it = variables_.find(id);
    if (it == variables_.end() || it->second.storage != Storage::Slots) return {0, 0};
    return {it->second.base, it->second.type->scalar_count};
}

void Variables::release_scope(const ScopeMark& mark) {
    slots.resize(mark.slot_count);
    local_word_count_ = mark.local_word_count;
}

int Variables::count_candidates(const Pointer& pointer) {
    int count = 1;
    for (const Pointer::DynamicIndex& index : pointer.indices) count *= index.count;
    return count;
}

template <class Read>
Composite Variables::read_with_selects(const Pointer& pointer, Read&& read) {
    processed_scalar_count += count_candidates(pointer) * pointer.type->scalar_count;
    Composite values;
    for_each_offset(pointer, [&](int offset, Value condition) {
        for (int i = 0; i < pointer.type->scalar_count; ++i) {
            if (offset == pointer.offset)
                values.push_back(read(offset + i));
            else
                values[i] = builder_.emit_select(condition, read(offset + i), values[i]);
        }
    });
    return values;
}

bool Variables::promote_to_memory_if_needed(const Pointer& pointer, const Variable& variable) {
    if (variable.storage == Storage::Local) return true;
    if (count_candidates(pointer) <= select_limit_ || variable.type->contains_opaque) return false;
    memory_variables_.insert(pointer.variable);
    return true;
}

Composite Variables::load(const Pointer& pointer) {
    const Variable& variable = variables_.at(pointer.variable);
    if (pointer.type->scalar_count == 0) return {};
    if (variable.storage == Storage::Uniform) return load_uniform(pointer, variable.layout);
    Composite values =
        variable.storage == Storage::Slots ? load_slots(pointer, variable) : load_local(pointer, variable);
    if (variable.is_fp16)
        for (Value& value : values) value = builder_.to_float(value);
    return values;
}

Composite Variables::load_slots(const Pointer& pointer, const Variable& variable) {
    if (std::optional<Composite> values = load_table(pointer, variable)) return *values;
    if (promote_to_memory_if_needed(pointer, variable)) return load_local(pointer, variable);
    return read_with_selects(pointer, [&](int offset) { return slots[variable.base + offset]; });
}

/// An array that holds only constants is read from a constant bank.
std::optional<Composite> Variables::load_table(const Pointer& pointer, const Variable& variable) {
    if (count_candidates(pointer) <= 2 || variable.type->contains_opaque) return std::nullopt;
    processed_scalar_count += variable.type->scalar_count;
    std::vector<std::uint32_t> words;
    for (int i = 0; i < variable.type->scalar_count; ++i) {
        const std::optional<std::uint32_t> word =
            builder_.function.get_immediate_bits(slots[variable.base + i]);
        if (!word) return std::nullopt;
        words.push_back(*word);
    }
    const std::optional<std::uint32_t> table = resources_.allocate_constant_table(words);
    if (!table) return std::nullopt;
    Value address = builder_.make_bits(0);
    for (const Pointer::DynamicIndex& index : pointer.indices)
        address = builder_.emit(Opcode::IntMad, {index.value, builder_.make_bits(4 * index.stride), address});
    std::vector<std::uint32_t> addresses(pointer.type->scalar_count);
    for (std::size_t i = 0; i < addresses.size(); ++i) addresses[i] = *table + 4 * (pointer.offset + i);
    return load_constants(0, address, addresses);
}

Composite Variables::load_constants(int bank, Value address, const std::vector<std::uint32_t>& addresses) {
    Composite words;
    Value load = no_value;
    std::uint32_t start = 0;
    for (const std::uint32_t byte_offset : addresses) {
        if (load == no_value || byte_offset - start >= 16) {
            start = byte_offset & ~3U;
            load = builder_.emit({.opcode = Opcode::LoadConstant,
                                  .bank = static_cast<std::uint8_t>(bank),
                                  .word = start,
                                  .operands = {address}});
        }
        words.push_back(Function::get_channel(load, static_cast<int>(byte_offset - start) / 4));
    }
    return words;
}

Value Variables::decode_uniform_scalar(const UniformLayout::ScalarLocation& location, Value word) {
    if (location.scalar == Scalar::Bool)
        return builder_.emit(Opcode::IntCompare, {word, builder_.make_bits(0)},
                             Relation::less | Relation::greater);
    return location.address % 4 == 0 ? word : builder_.emit_high_half(word);
}

Composite Variables::load_uniform(const Pointer& pointer, const UniformLayout& layout) {
    const UniformLayout::ScalarLocation* locations = &layout.scalar_locations[pointer.offset];
    const auto get_byte_stride = [&](const Pointer::DynamicIndex& index) {
        return locations[index.stride].address - locations[0].address;
    };
    const auto is_word_aligned = [&](const Pointer::DynamicIndex& index) {
        return get_byte_stride(index) % 4 == 0;
    };
    if (pointer.indices.empty() || pointer.type->contains_opaque ||
        !std::ranges::all_of(pointer.indices, is_word_aligned))
        return read_with_selects(pointer, [&](int offset) {
            const UniformLayout::ScalarLocation& location = layout.scalar_locations[offset];
            if (location.scalar == Scalar::Opaque) return builder_.make_bits(location.address);
            return decode_uniform_scalar(location,
                                         builder_.function.get_uniform(layout.bank, location.address & ~3U));
        });

    Value address = builder_.make_bits(0);
    for (const Pointer::DynamicIndex& index : pointer.indices)
        address =
            builder_.emit(Opcode::IntMad, {index.value, builder_.make_bits(get_byte_stride(index)), address});
    std::vector<std::uint32_t> addresses(pointer.type->scalar_count);
    for (std::size_t i = 0; i < addresses.size(); ++i) addresses[i] = locations[i].address;
    Composite values = load_constants(layout.bank, address, addresses);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = decode_uniform_scalar(locations[i], values[i]);
    return values;
}

/// Each index is clamped, so that it cannot reach another variable or a spill slot.
Value Variables::compute_local_address(const Pointer& pointer) {
    Value address = builder_.make_bits(0);
    for (const Pointer::DynamicIndex& index : pointer.indices) {
        const Value clamped =
            builder_.emit(Opcode::UintMin, {index.value, builder_.make_bits(index.count - 1)});
        address = builder_.emit(Opcode::IntMad, {clamped, builder_.make_bits(index.stride), address});
    }
    return address;
}

Composite Variables::load_local(const Pointer& pointer, const Variable& variable) {
    const Value address = compute_local_address(pointer);
    Composite values(pointer.type->scalar_count);
    auto word = static_cast<std::uint32_t>(variable.base + pointer.offset);
    for (Value& value : values)
        value = builder_.emit({.opcode = Opcode::LoadLocal, .word = word++, .operands = {address}});
    return values;
}

void Variables::store(const Pointer& pointer, const Composite& values) {
    const Variable& variable = variables_.at(pointer.variable);
    if (values.empty()) return;
    processed_scalar_count +=
        std::ssize(values) + (pointer.indices.empty() ? 0 : variable.type->scalar_count / 8);
    Composite stored = values;
    if (variable.is_fp16)
        for (Value& value : stored) value = builder_.to_half(value);
    if (!promote_to_memory_if_needed(pointer, variable)) {
        for_each_offset(pointer, [&](int offset, Value condition) {
            const std::size_t first = variable.base + offset;
            for (std::size_t i = 0; i < stored.size(); ++i)
                slots.set(first + i, builder_.emit_select(condition, stored[i], slots[first + i]));
        });
        return;
    }
    const Value address = compute_local_address(pointer);
    auto word = static_cast<std::uint32_t>(variable.base + pointer.offset);
    for (const Value value : stored)
        builder_.emit({.opcode = Opcode::StoreLocal, .word = word++, .operands = {address, value}});
    if (variable.storage != Storage::Slots) return;
    // Until the next translation moves the variable to memory, its slots must not be folded as constants.
    const Value unknown = load_local(pointer, variable)[0];
    for (int i = 0; i < variable.type->scalar_count; ++i) slots.set(variable.base + i, unknown);
}

}  // namespace trilife::compiler
