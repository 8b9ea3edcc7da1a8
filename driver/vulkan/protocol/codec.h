#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

// The encoding of calls, which the ICD sends to the simulator and a capture stores. A call is its 32-bit id,
// which is the CRC-32 of its name, its 32-bit size, and then its arguments, member by member, without padding
// and with the contents of pointers. Tables that are generated from vk.xml describe the types. Handles are
// serial numbers.
namespace trilife::vulkan {

using Bytes = std::span<const std::uint8_t>;

struct Type;

struct Field {
    enum class Kind : std::uint8_t { Bytes, Struct, CommandBuffer, String, Chain };
    /// A non-dispatchable handle is encoded as bytes. A call creates the objects of its `Output` handles.
    enum class HandleUse : std::uint8_t { None, Input, Output };

    Kind kind = Kind::Bytes;
    std::size_t offset = 0, element_bytes = 0;
    const Type* type = nullptr;
    std::size_t array_size = 0;  ///< The number of elements, unless the field is a pointer.
    /// For a pointer, these return its number of elements, and whether it may be dereferenced.
    std::size_t (*get_length)(const void* owner) = nullptr;
    bool (*is_used)(const void* owner) = nullptr;
    bool is_optional = false;  ///< If false, the decoder rejects a null pointer to one or more elements.
    HandleUse handle_use = HandleUse::None;
};

inline constexpr VkStructureType no_structure_type = VK_STRUCTURE_TYPE_MAX_ENUM;

struct Type {
    std::size_t bytes = 0;
    VkStructureType structure_type = no_structure_type;
    std::span<const Field> fields;
};

/// Returns the types that are encoded in a `pNext` chain. All others are skipped.
std::span<const Type* const> get_chained_types();
/// Returns the one of those types that has `structure_type`, or null.
const Type* find_chained_type(VkStructureType structure_type);

constexpr bool has_sampler(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}
constexpr bool has_buffer_view(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}
constexpr bool has_buffer_info(VkDescriptorType type) {
    return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}
constexpr bool has_image_info(VkDescriptorType type) {
    return !has_buffer_view(type) && !has_buffer_info(type);
}

/// The start of the object to which the ICD's dispatchable handles point.
struct DispatchableObject {
    std::uintptr_t loader_data = 0;
    std::uint64_t serial_number = 0;
};

struct CallHeader {
    std::uint32_t id = 0, bytes = 0;
};

inline constexpr std::uint32_t max_call_bytes = 1 << 30;

struct EncodedCall {
    std::uint32_t id = 0;
    Bytes arguments;
};

void encode_call(std::vector<std::uint8_t>& stream, std::uint32_t id, const Type& type,
                 const void* arguments);

template <class Call>
void encode_call(std::vector<std::uint8_t>& stream, const Call& call) {
    encode_call(stream, Call::id, *Call::type_table, &call);
}

/// Removes the first call from `stream` and returns it, or nothing if it is incomplete. Throws InputError if
/// its size exceeds `max_call_bytes`.
std::optional<EncodedCall> take_call(Bytes& stream);

/// Returns the decoded `arguments`, which `arena` owns. Throws InputError if they are malformed.
void* decode_arguments(Bytes arguments, const Type& type, std::pmr::memory_resource& arena);

/// Returns the `count` elements at `pointer`, or none if it is null.
template <class T>
std::span<T> to_span(T* pointer, std::size_t count) {
    return {pointer, pointer ? count : 0};
}

/// Returns the struct of `type` in the `pNext` chain of `base`, or null.
template <class T, class Base>
const T* find_in_chain(const Base& base, VkStructureType type) {
    for (auto* next = static_cast<const VkBaseInStructure*>(base.pNext); next; next = next->pNext)
        if (next->sType == type) return reinterpret_cast<const T*>(next);
    return nullptr;
}

}  // namespace trilife::vulkan
