#include "model/functional/geometry/vertex_inputs.h"

#include <bit>
#include <cstring>

#include "model/functional/geometry/stage_inputs.h"
#include "model/hw/surface/element_runs.h"

namespace trilife {
namespace {

/// Calls `visit(lane, element)` for each vertex of `batch` whose element index is within bounds.
template <class Visit>
void for_each_element(const VertexAttribute& attribute, const Batch& batch, const std::uint8_t* memory,
                      Visit visit) {
    for (std::size_t lane = 0; lane < batch.vertex_ids.size(); ++lane) {
        const std::uint32_t element_index = get_element_index(attribute, batch, lane);
        if (element_index < attribute.elements)
            visit(lane, memory + attribute.address + std::size_t{element_index} * attribute.stride);
    }
}

/// Reads attribute components for a batch. Consecutive components of an attribute share one conversion.
class AttributeReader {
public:
    AttributeReader(const Batch& batch, const std::uint8_t* memory) : batch_(batch), memory_(memory) {}

    void read_component(const VertexAttribute& attribute, int component, Lanes& row) {
        const FormatInfo& format = get_format_info(attribute.format);
        const bool is_unconverted = format.channels[0].bit_count >= 32;
        row.bits.fill(component < 3                  ? 0
                      : is_integer(attribute.format) ? 1
                                                     : std::bit_cast<std::uint32_t>(1.0F));
        if (component >= (is_unconverted ? format.bytes / 4 : format.channel_count)) return;
        if (is_unconverted)
            return for_each_element(attribute, batch_, memory_,
                                    [&](std::size_t lane, const std::uint8_t* element) {
                                        std::memcpy(&row.bits[lane], element + 4 * component, 4);
                                    });
        if (&attribute != converted_attribute_) convert_attribute(attribute);
        for (LaneMask lanes = converted_lanes_; lanes; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            row.bits[lane] = std::bit_cast<std::uint32_t>(converted_[4 * lane + component]);
        }
    }

private:
    void convert_attribute(const VertexAttribute& attribute) {
        const std::size_t element_bytes = get_format_info(attribute.format).bytes;
        alignas(4) std::array<std::uint8_t, 8 * warp_size> elements{};
        converted_attribute_ = &attribute;
        converted_lanes_ = 0;
        for_each_element(attribute, batch_, memory_, [&](std::size_t lane, const std::uint8_t* element) {
            std::memcpy(&elements[lane * element_bytes], element, element_bytes);
            converted_lanes_ |= 1U << lane;
        });
        unpack_run(attribute.format, elements.data(), warp_size, converted_.data());
    }

    const Batch& batch_;
    const std::uint8_t* memory_;
    const VertexAttribute* converted_attribute_ = nullptr;
    LaneMask converted_lanes_ = 0;
    std::array<float, 4 * warp_size> converted_;
};

}  // namespace

void read_vertex_inputs(Batch& batch, const std::uint8_t* memory) {
    const Draw& draw = *batch.draw;
    const auto inputs = draw.get_header(Stage::Vertex).get_inputs();
    batch.inputs.resize(inputs.size());
    AttributeReader reader(batch, memory);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        Lanes& row = batch.inputs[i];
        if (inputs[i].source == ShaderInput::Source::Attribute) {
            reader.read_component(draw.state.attributes[inputs[i].index], inputs[i].component, row);
        } else if (inputs[i].source == ShaderInput::Source::VertexId) {
            // Component 0 includes the draw's first vertex, and 1 excludes it.
            const auto first_vertex = static_cast<std::uint32_t>(draw.call.first_vertex);
            const int component = inputs[i].component;
            row = {};
            std::ranges::transform(batch.vertex_ids, row.bits.begin(),
                                   [&](std::uint32_t id) { return component == 0 ? id : id - first_vertex; });
        } else if (inputs[i].source == ShaderInput::Source::InstanceId) {
            // Component 0 excludes the draw's first instance, and 1 includes it.
            const std::uint32_t first_instance = inputs[i].component == 0 ? 0 : draw.call.first_instance;
            for (std::size_t lane = 0; lane < warp_size; ++lane)
                row.bits[lane] = first_instance + batch.get_instance(lane);
        } else {
            row.bits.fill(get_draw_input(draw, Stage::Vertex, inputs[i].source));
        }
    }
}

}  // namespace trilife
