#include "driver/vulkan/protocol/codec.h"

#include <algorithm>
#include <cstring>

#include "driver/core/validation.h"

namespace trilife::vulkan {
namespace {

constexpr int max_nesting_depth = 64;

class Encoder {
public:
    explicit Encoder(std::vector<std::uint8_t>& stream) : stream_(stream) {}

    void encode_struct(const Type& type, const void* owner) {
        for (const Field& field : type.fields) {
            const std::uint8_t* member = static_cast<const std::uint8_t*>(owner) + field.offset;
            if (field.array_size) {
                encode_elements(field, member, field.array_size);
                continue;
            }
            const void* pointer = field.is_used && !field.is_used(owner)
                                      ? nullptr
                                      : *reinterpret_cast<const void* const*>(member);
            if (field.kind == Field::Kind::Chain) {
                encode_chain(static_cast<const VkBaseInStructure*>(pointer));
            } else if (field.kind == Field::Kind::String) {
                const std::size_t length = pointer ? std::strlen(static_cast<const char*>(pointer)) : 0;
                append_value(static_cast<std::uint32_t>(length));
                append_bytes(pointer, length);
            } else if (const std::size_t length = field.get_length(owner); length > 0) {
                append_value(std::uint8_t{pointer != nullptr});
                if (pointer) encode_elements(field, static_cast<const std::uint8_t*>(pointer), length);
            }
        }
    }

    template <class T>
    void append_value(T value) {
        append_bytes(&value, sizeof value);
    }

private:
    void append_bytes(const void* data, std::size_t bytes) {
        const auto* first = static_cast<const std::uint8_t*>(data);
        stream_.insert(stream_.end(), first, first + bytes);
    }

    void encode_chain(const VkBaseInStructure* next) {
        while (next && !find_chained_type(next->sType)) next = next->pNext;
        append_value(next ? next->sType : no_structure_type);
        if (next) encode_struct(*find_chained_type(next->sType), next);
    }

    void encode_elements(const Field& field, const std::uint8_t* elements, std::size_t count) {
        if (field.kind == Field::Kind::Bytes) return append_bytes(elements, count * field.element_bytes);
        for (std::size_t i = 0; i < count; ++i) {
            const void* element = elements + i * field.element_bytes;
            if (field.kind == Field::Kind::Struct)
                encode_struct(*field.type, element);
            else
                append_value((*static_cast<const DispatchableObject* const*>(element))->serial_number);
        }
    }

    std::vector<std::uint8_t>& stream_;
};

class Decoder {
public:
    Decoder(Bytes bytes, std::pmr::memory_resource& arena) : remaining_(bytes), arena_(arena) {}

    std::uint8_t* decode_new_struct(const Type& type) {
        std::uint8_t* result = allocate_zeroed(type.bytes);
        decode_struct(type, result);
        return result;
    }

    bool is_at_end() const { return remaining_.empty(); }

private:
    std::uint8_t* allocate_zeroed(std::size_t bytes) {
        return static_cast<std::uint8_t*>(std::memset(arena_.allocate(bytes), 0, bytes));
    }

    void check_remaining(std::size_t bytes) const {
        require(bytes <= remaining_.size(), "the arguments are truncated");
    }

    void read_bytes(void* destination, std::size_t bytes) {
        check_remaining(bytes);
        std::memcpy(destination, remaining_.data(), bytes);
        remaining_ = remaining_.subspan(bytes);
    }

    template <class T>
    T read_value() {
        T value;
        read_bytes(&value, sizeof value);
        return value;
    }

    void decode_struct(const Type& type, std::uint8_t* owner) {
        require(++depth_ <= max_nesting_depth, "the arguments are nested more than {} deep",
                max_nesting_depth);
        if (type.structure_type != no_structure_type)
            std::memcpy(owner, &type.structure_type, sizeof(VkStructureType));
        for (const Field& field : type.fields) {
            if (field.array_size) {
                decode_elements(field, owner + field.offset, field.array_size);
            } else {
                const void* pointer = decode_pointer(field, owner);
                std::memcpy(owner + field.offset, &pointer, sizeof pointer);
            }
        }
        --depth_;
    }

    const void* decode_pointer(const Field& field, const void* owner) {
        if (field.kind == Field::Kind::Chain) {
            const auto structure_type = read_value<VkStructureType>();
            if (structure_type == no_structure_type) return nullptr;
            const Type* type = find_chained_type(structure_type);
            if (!type)
                throw InputError(
                    fmt::format("structure type {} is unknown", static_cast<int>(structure_type)));
            return decode_new_struct(*type);
        }
        if (field.kind == Field::Kind::String) {
            const std::size_t length = read_value<std::uint32_t>();
            check_remaining(length);
            std::uint8_t* text = allocate_zeroed(length + 1);
            read_bytes(text, length);
            return text;
        }
        const std::size_t length = field.get_length(owner);
        if (length == 0) return nullptr;
        if (!read_value<std::uint8_t>()) {
            require(field.is_optional || field.is_used, "a required pointer is null");
            return nullptr;
        }
        check_remaining(length);  // Each element has at least one byte, so this bounds the allocation.
        std::uint8_t* elements = allocate_zeroed(length * field.element_bytes);
        decode_elements(field, elements, length);
        return elements;
    }

    void decode_elements(const Field& field, std::uint8_t* elements, std::size_t count) {
        if (field.kind != Field::Kind::Struct) return read_bytes(elements, count * field.element_bytes);
        for (std::size_t i = 0; i < count; ++i)
            decode_struct(*field.type, elements + i * field.element_bytes);
    }

    Bytes remaining_;
    std::pmr::memory_resource& arena_;
    int depth_ = 0;
};

}  // namespace

const Type* find_chained_type(VkStructureType structure_type) {
    const std::span types = get_chained_types();
    const auto match = std::ranges::find(types, structure_type, &Type::structure_type);
    return match == types.end() ? nullptr : *match;
}

void encode_call(std::vector<std::uint8_t>& stream, std::uint32_t id, const Type& type,
                 const void* arguments) {
    const std::size_t start = stream.size();
    Encoder encoder(stream);
    encoder.append_value(CallHeader{});
    encoder.encode_struct(type, arguments);
    const CallHeader header{id, static_cast<std::uint32_t>(stream.size() - start - sizeof(CallHeader))};
    std::memcpy(&stream[start], &header, sizeof header);
}

std::optional<EncodedCall> take_call(Bytes& stream) {
    CallHeader header;
    if (stream.size() < sizeof header) return std::nullopt;
    std::memcpy(&header, stream.data(), sizeof header);
    require(header.bytes <= max_call_bytes, "a call of {} bytes exceeds the limit of {}", header.bytes,
            max_call_bytes);
    if (stream.size() - sizeof header < header.bytes) return std::nullopt;
    const EncodedCall call{header.id, stream.subspan(sizeof header, header.bytes)};
    stream = stream.subspan(sizeof header + header.bytes);
    return call;
}

void* decode_arguments(Bytes arguments, const Type& type, std::pmr::memory_resource& arena) {
    Decoder decoder(arguments, arena);
    void* result = decoder.decode_new_struct(type);
    require(decoder.is_at_end(), "the arguments are followed by other bytes");
    return result;
}

}  // namespace trilife::vulkan
