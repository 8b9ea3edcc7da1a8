#include <algorithm>
#include <cstring>

#include "model/functional/executor/executor.h"
#include "model/functional/memory/image_access.h"

namespace trilife {
namespace {

const TextureBinding& get_image_binding(const LaunchContext& context, std::size_t slot) {
    static const TextureBinding unbound_image;
    return slot < context.textures.size() ? context.textures[slot] : unbound_image;
}

BufferBinding get_buffer_binding(const LaunchContext& context, std::size_t slot) {
    return slot < context.buffers.size() ? context.buffers[slot] : BufferBinding{};
}

/// Returns the lanes in which the `byte_count` bytes at `offsets` end within `size_bytes`.
LaneMask find_lanes_in_range(const Lanes& offsets, std::uint32_t byte_count, std::uint32_t size_bytes) {
    if (byte_count > size_bytes) return 0;
    if (std::ranges::max(offsets.bits) <= size_bytes - byte_count) return all_lanes;
    LaneMask lanes = 0;
    for (int lane = 0; lane < warp_size; ++lane)
        lanes |= LaneMask{offsets.bits[lane] <= size_bytes - byte_count} << lane;
    return lanes;
}

Lanes compute_byte_offsets(const Instruction& instruction, const Lanes& addresses) {
    const std::uint32_t alignment_mask = ~(instruction.get_element_bytes() - 1);
    Lanes offsets;
    for (int lane = 0; lane < warp_size; ++lane)
        offsets.bits[lane] = (addresses.bits[lane] + instruction.word) & alignment_mask;
    return offsets;
}

}  // namespace

std::uint32_t Executor::get_buffer_bytes(const WarpState& warp, const Instruction& instruction) {
    return get_buffer_binding(*warp.context, instruction.bank).bytes;
}

std::array<Lanes*, 4> Executor::get_destination_rows(WarpState& warp, const Instruction& instruction) {
    std::array<Lanes*, 4> rows{};
    for (int i = 0; i < 4; ++i) rows[i] = get_register_row(warp, instruction.destination[i]);
    return rows;
}

std::array<const Lanes*, 4> Executor::get_data_rows(WarpState& warp, const Instruction& instruction) {
    std::array<const Lanes*, 4> rows{};
    for (int i = 0; i < 4; ++i) rows[i] = get_register_row(warp, instruction.extra_registers[i]);
    return rows;
}

void Executor::access_words(WarpState& warp, std::uint32_t index, const Lanes& addresses) {
    const Instruction& instruction = code_[index];
    const bool is_shared = get_memory_space(instruction.opcode) == MemorySpace::Shared;
    if (is_shared) {
        warp.memory->observe_shared_access(index, addresses, warp.active_lanes);
        if (instruction.get_element_bytes() < 4) return access_shared_element(warp, instruction, addresses);
    }
    const std::span<std::uint32_t> words = is_shared ? warp.shared_memory : warp.stage_outputs;
    const WordAddresses location{addresses, instruction.word, is_shared ? 2 : 0, warp.active_lanes};
    if (is_store(instruction.opcode))
        kernels_.store_words(location, words, get_data_rows(warp, instruction));
    else
        kernels_.load_words(location,
                            instruction.opcode == Opcode::LoadStageInput ? warp.stage_inputs : words,
                            get_destination_rows(warp, instruction));
}

void Executor::access_shared_element(WarpState& warp, const Instruction& instruction,
                                     const Lanes& addresses) {
    if (!instruction.get_word_mask()) return;
    const std::span<std::byte> bytes = std::as_writable_bytes(warp.shared_memory);
    const Lanes offsets = compute_byte_offsets(instruction, addresses);
    const bool is_write = is_store(instruction.opcode);
    Lanes& row =
        *get_register_row(warp, is_write ? instruction.extra_registers[0] : instruction.destination[0]);
    for (LaneMask lanes = warp.active_lanes; lanes; lanes &= lanes - 1) {
        const std::uint32_t offset = offsets.bits[std::countr_zero(lanes)];
        std::uint32_t& value = row.bits[std::countr_zero(lanes)];
        if (!is_write) value = 0;
        if (offset >= bytes.size()) continue;
        if (is_write)
            std::memcpy(&bytes[offset], &value, instruction.get_element_bytes());
        else
            std::memcpy(&value, &bytes[offset], instruction.get_element_bytes());
    }
}

GlobalAccess& Executor::begin_access(WarpState& warp, const Instruction& instruction, bool may_be_written) {
    using enum GlobalAccess::Kind;
    GlobalAccess& access = warp.memory->allocate_access();
    const Opcode opcode = instruction.opcode;
    access.kind = is_atomic(opcode)  ? Atomic
                  : is_store(opcode) ? Store
                  : may_be_written   ? Load
                                     : EvaluatedLoad;
    access.is_coherent = !is_atomic(opcode) && (instruction.mode & AccessMode::coherent);
    access.is_image = false;
    access.cache_epoch = warp.context->cache_epoch;
    access.lanes = is_load(opcode) ? warp.active_lanes : warp.active_lanes & warp.live_lanes;
    if (access.kind != Atomic) return access;
    access.operation = static_cast<AtomicOperation>(instruction.mode);
    access.returns_value = instruction.destination[0] != no_register;
    const std::array<const Lanes*, 4> operands = get_data_rows(warp, instruction);
    for (int i = 0; i < 2; ++i) access.data[i] = operands[i] ? *operands[i] : Lanes{};
    return access;
}

void Executor::access_buffer(WarpState& warp, std::uint32_t index, const Lanes& addresses) {
    const Instruction& instruction = code_[index];
    const bool is_shared = instruction.opcode == Opcode::AtomicShared;
    if (is_shared) warp.memory->observe_shared_access(index, addresses, warp.active_lanes);
    const BufferBinding buffer =
        is_shared ? BufferBinding{.bytes = static_cast<std::uint32_t>(warp.shared_memory.size_bytes())}
                  : get_buffer_binding(*warp.context, instruction.bank);
    const Lanes offsets = compute_byte_offsets(instruction, addresses);
    const unsigned element_bytes = instruction.get_element_bytes();
    const auto find_lanes = [&](int end_word) {
        return warp.active_lanes & find_lanes_in_range(offsets, end_word * element_bytes, buffer.bytes);
    };
    const auto submit_words = [&](int first_word, int end_word, LaneMask lanes, bool is_last) {
        GlobalAccess& access = begin_access(warp, instruction, buffer.may_be_written);
        access.lanes &= lanes;
        access.lane_bytes = static_cast<std::uint8_t>((end_word - first_word) * element_bytes);
        for (int lane = 0; lane < warp_size; ++lane)
            access.addresses[lane] = buffer.address + Address{4} * first_word + offsets.bits[lane];
        for (int i = first_word; i < end_word && access.kind == GlobalAccess::Kind::Store; ++i)
            if (const Lanes* row = get_register_row(warp, instruction.extra_registers[i]))
                access.data[i - first_word] = *row;
        submit_access(warp, access,
                      {index, static_cast<std::uint8_t>(first_word),
                       static_cast<std::uint8_t>(end_word - first_word), is_last});
    };

    const unsigned word_mask = instruction.get_word_mask();
    if (!word_mask) return submit_words(0, 1, 0, true);
    const int first_word = std::countr_zero(word_mask),
              end_word = static_cast<int>(std::bit_width(word_mask));
    const LaneMask lanes = find_lanes(end_word);
    const bool skips_words = is_store(instruction.opcode) && std::popcount(word_mask) < end_word - first_word;
    if (!skips_words && (lanes == warp.active_lanes || lanes == find_lanes(first_word + 1)))
        return submit_words(first_word, end_word, lanes, true);
    for (int word = first_word; word < end_word; ++word)
        if (word_mask >> word & 1) submit_words(word, word + 1, find_lanes(word + 1), word + 1 == end_word);
}

void Executor::access_image(WarpState& warp, std::uint32_t index) {
    const Instruction& instruction = code_[index];
    const TextureBinding& view = get_image_binding(*warp.context, instruction.texture.slot);
    GlobalAccess& access = begin_access(warp, instruction, view.may_be_written);
    ImageCoordinates coordinates;
    for (int i = 0; i < 4; ++i) coordinates[i] = get_register_row(warp, instruction.source[i].index);
    locate_texels(view, coordinates, access.lanes, access);
    if (access.kind == GlobalAccess::Kind::Store)
        encode_texels(view, get_data_rows(warp, instruction), access);
    // An atomic on a texel of another size would reach into its neighbors.
    if (access.kind == GlobalAccess::Kind::Atomic && std::exchange(access.lane_bytes, 4) != 4)
        access.lanes = 0;
    submit_access(warp, access, {index});
}

void Executor::submit_access(WarpState& warp, GlobalAccess& access, const AccessPart& part) {
    const Instruction& instruction = code_[part.instruction_index];
    const MemorySpace space = get_memory_space(instruction.opcode);
    if (const LaneMask other_lanes = warp.active_lanes & ~access.lanes)
        write_results(warp, access, part, other_lanes);
    if (warp.memory->submit_access(access, part, space))
        return write_results(warp, access, part, access.lanes);
    if (access.kind != GlobalAccess::Kind::Store) count_pending_access(warp, part, 1);
}

void Executor::complete_access(WarpState& warp, const GlobalAccess& access, const AccessPart& part) {
    count_pending_access(warp, part, -1);
    if (!warp.is_done()) write_results(warp, access, part, access.lanes);
}

void Executor::count_pending_access(WarpState& warp, const AccessPart& part, int delta) const {
    const Instruction& instruction = code_[part.instruction_index];
    warp.pending_access_count += delta;
    if (instruction.opcode == Opcode::AtomicShared) warp.pending_shared_atomic_count += delta;
    for (const Register index : std::span(instruction.destination).subspan(part.first_word, part.word_count))
        if (index != no_register) warp.pending_registers[index] = delta > 0;
}

/// `lanes` is either `access.lanes`, or disjoint from it.
void Executor::write_results(WarpState& warp, const GlobalAccess& access, const AccessPart& part,
                             LaneMask lanes) {
    if (access.kind == GlobalAccess::Kind::Store || !lanes) return;
    const Instruction& instruction = code_[part.instruction_index];
    const std::array<Lanes*, 4> rows = get_destination_rows(warp, instruction);
    const bool has_data = lanes == access.lanes;
    if (has_data && instruction.destination != Instruction().destination)
        warp.spin_detector.observe_input(access, part.instruction_index);
    if (instruction.opcode == Opcode::LoadImage)
        return decode_texels(get_image_binding(*warp.context, instruction.texture.slot), access, lanes, rows);
    for (int i = 0; i < part.word_count; ++i)
        if (Lanes* row = rows[part.first_word + i])
            kernels_.merge_lanes(has_data ? access.data[i] : rows_[get_zero_row_index()], lanes, *row);
}

bool Executor::is_blocked_at(const WarpState& warp, std::uint32_t index) const {
    const Instruction& instruction = code_[index];
    // Shared loads and stores take effect as they execute, so they must not overtake the warp's atomics.
    bool is_blocked = warp.pending_shared_atomic_count &&
                      (instruction.opcode == Opcode::LoadShared || instruction.opcode == Opcode::StoreShared);
    const auto check_register = [&](Register operand) { is_blocked |= warp.pending_registers[operand]; };
    instruction.for_each_read_register(check_register);
    instruction.for_each_written_register(check_register);
    return is_blocked;
}

}  // namespace trilife
