#include "workload/import/gltf_accessor.h"

#include <fmt/format.h>

#include <cstring>
#include <limits>

namespace trilife {
namespace {

enum class ComponentType : std::uint16_t { Int8 = 5120, Uint8, Int16, Uint16, Uint32 = 5125, Float };

/// Calls `visit` with a zero of the C++ type that the `componentType` of `owner` denotes.
template <class Visit>
auto visit_component_type(const GltfValue& owner, Visit visit) {
    const GltfValue type = owner["componentType"];
    switch (static_cast<ComponentType>(std::min<std::uint32_t>(type.get_integer(), UINT16_MAX))) {
        case ComponentType::Int8: return visit(std::int8_t{});
        case ComponentType::Uint8: return visit(std::uint8_t{});
        case ComponentType::Int16: return visit(std::int16_t{});
        case ComponentType::Uint16: return visit(std::uint16_t{});
        case ComponentType::Uint32: return visit(std::uint32_t{});
        case ComponentType::Float: return visit(float{});
    }
    type.throw_expected("5120 to 5123, 5125 or 5126");
}

struct ElementLayout {
    std::size_t element_count = 0, component_count = 1;
    bool is_normalized = false;
    bool is_strided = false;  ///< If false, the buffer view's `byteStride` does not apply.
};

/// Reads the elements at the `bufferView` and `byteOffset` of `location`, converted from Stored to Value.
template <class Value, class Stored>
std::vector<Value> read_elements(GltfDocument& document, const GltfValue& location,
                                 const ElementLayout& layout) {
    if constexpr (std::is_integral_v<Value> && !std::is_unsigned_v<Stored>)
        location["componentType"].throw_expected("an unsigned integer type for indices");
    const GltfValue view = location["bufferView"];
    const std::string_view bytes = document.read_buffer_view(view);
    const std::uint64_t size = sizeof(Stored) * layout.component_count;
    const GltfValue byte_stride = document.get_item("bufferViews", view)["byteStride"];
    const std::uint64_t stride =
        layout.is_strided && byte_stride.get_integer(0) != 0 ? byte_stride.get_integer() : size;
    if (stride < size) byte_stride.throw_expected(fmt::format("at least the element size of {} bytes", size));
    const std::uint64_t offset = location["byteOffset"].get_integer(0);
    if (offset + size > bytes.size() || layout.element_count - 1 > (bytes.size() - offset - size) / stride)
        location.throw_error(fmt::format("the accessor of {} elements exceeds its bufferView of {} bytes",
                                         layout.element_count, bytes.size()));
    document.count_decoded_values(layout.element_count * layout.component_count);
    std::vector<Value> values(layout.element_count * layout.component_count);
    Value* output = values.data();
    for (std::size_t element = 0; element < layout.element_count; ++element) {
        for (std::size_t component = 0; component < layout.component_count; ++component, ++output) {
            Stored stored{};
            std::memcpy(&stored, &bytes[offset + element * stride + component * sizeof stored],
                        sizeof stored);
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): glTF's BYTE components are signed numbers.
            *output = static_cast<Value>(stored);
            if constexpr (std::is_floating_point_v<Value> && std::is_integral_v<Stored>)
                if (layout.is_normalized)
                    *output =
                        std::max(*output / static_cast<Value>(std::numeric_limits<Stored>::max()), -1.0f);
        }
    }
    return values;
}

}  // namespace

GltfAccessor::GltfAccessor(GltfDocument& document, const GltfValue& reference, int min_components,
                           int max_components)
    : document_(document), json_(document.get_item("accessors", reference)) {
    const std::map<std::string_view, int> component_counts{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const std::string_view type = json_["type"].get_string();
    const auto it = component_counts.find(type);
    if (it == component_counts.end() || it->second < min_components || it->second > max_components)
        reference.throw_error(fmt::format("expected an accessor of {} components, found the type {:.60}",
                                          max_components, type));
    component_count = it->second;
    element_count = json_["count"].get_integer();
    if (element_count == 0) json_["count"].throw_expected("at least 1");
    is_normalized = json_["normalized"].get_bool(false);
}

template <class Value>
std::vector<Value> GltfAccessor::read_values() const {
    const auto read = [&](const GltfValue& type_owner, const GltfValue& location, const ElementLayout& layout,
                          auto value) {
        return visit_component_type(type_owner, [&](auto stored) {
            return read_elements<decltype(value), decltype(stored)>(document_, location, layout);
        });
    };
    const std::size_t width = component_count;
    std::vector<Value> values;
    if (json_["bufferView"]) {
        values = read(json_, json_, {element_count, width, is_normalized, true}, Value{});
    } else {
        document_.count_decoded_values(element_count * width);
        values.resize(element_count * width);
    }
    const GltfValue sparse = json_["sparse"];
    if (!sparse) return values;
    const std::size_t sparse_count = sparse["count"].get_integer();
    if (sparse_count == 0) sparse["count"].throw_expected("at least 1");
    const auto indices = read(sparse["indices"], sparse["indices"], {sparse_count}, std::uint32_t{});
    const auto replacements = read(json_, sparse["values"], {sparse_count, width, is_normalized}, Value{});
    for (std::size_t i = 0; i < sparse_count; ++i) {
        if (indices[i] >= element_count)
            sparse.throw_error(fmt::format("index {} is out of range for the accessor's {} elements",
                                           indices[i], element_count));
        std::copy_n(&replacements[i * width], width, &values[indices[i] * width]);
    }
    return values;
}

std::vector<float> GltfAccessor::read_floats() const {
    return read_values<float>();
}

std::vector<std::uint32_t> GltfAccessor::read_indices() const {
    return read_values<std::uint32_t>();
}

AttributeType GltfAccessor::get_attribute_type() const {
    return visit_component_type(json_, [&](auto stored) {
        using enum AttributeType;
        if (!is_normalized || sizeof stored == 4) return Float32;
        if (std::is_signed_v<decltype(stored)>) return sizeof stored == 1 ? Snorm8 : Snorm16;
        return sizeof stored == 1 ? Unorm8 : Unorm16;
    });
}

}  // namespace trilife
