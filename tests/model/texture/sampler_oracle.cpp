#include "tests/model/texture/sampler_oracle.h"

#include <algorithm>
#include <numbers>

#include "model/hw/surface/block_decoders.h"
#include "model/hw/surface/element_runs.h"

namespace trilife::oracle {
namespace {

using Point = std::array<double, 3>;
using Index = std::array<int, 3>;
using enum TextureOp::Kind;

Point add_scaled(const Point& a, double scale, const Point& b) {
    return {a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]};
}

void accumulate(Rgba& sum, double weight, const Rgba& color) {
    for (std::size_t c = 0; c < 4; ++c) sum[c] += weight * color[c];
}

/// The directions of s, t and the major axis for each face, from table 8.19 of the specification.
constexpr std::array<std::array<Point, 3>, 6> cube_axes{{{{{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}},
                                                         {{{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}}},
                                                         {{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}},
                                                         {{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}},
                                                         {{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}},
                                                         {{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}}};

double dot(const Point& a, const Point& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

int select_face(const Point& direction) {
    return static_cast<int>(
        std::ranges::max_element(cube_axes, {}, [&](const auto& axes) { return dot(axes[2], direction); }) -
        cube_axes.begin());
}

Point project_onto_face(int face, const Point& direction) {
    const auto& [s, t, major] = cube_axes[face];
    return {(dot(s, direction) / dot(major, direction) + 1) / 2,
            (dot(t, direction) / dot(major, direction) + 1) / 2, static_cast<double>(face)};
}

/// Applies a wrap mode, as in table 8.20 of the specification.
int wrap_index(int index, int size, Wrap wrap) {
    const auto apply_modulo = [&](int divisor) { return (index % divisor + divisor) % divisor; };
    const auto mirror_index = [](int a) { return a >= 0 ? a : -(1 + a); };
    switch (wrap) {
        case Wrap::Repeat: return apply_modulo(size);
        case Wrap::Clamp: return std::clamp(index, 0, size - 1);
        case Wrap::Mirror: return size - 1 - mirror_index(apply_modulo(2 * size) - size);
        case Wrap::MirrorClamp: return std::min(mirror_index(index), size - 1);
        default: return index;
    }
}

struct LaneSampler {
    const TextureBinding& binding;
    const TextureOperands& operands;
    int lane;
    std::span<const std::uint8_t> memory;
    const ImageLayout& image = binding.image;
    const SamplerState& sampler = binding.sampler;
    TextureOp::Kind kind = operands.op.kind;
    bool is_cube = binding.shape == TextureShape::Cube, is_volume = binding.shape == TextureShape::Volume;
    bool is_ambiguous = false;

    static Point load_point(const std::array<const Lanes*, 3>& operand, int source_lane) {
        Point result{};
        for (std::size_t i = 0; i < 3; ++i) result[i] = operand[i] ? operand[i]->get_float(source_lane) : 0;
        return result;
    }

    int round_down(double value, double margin) {
        is_ambiguous = is_ambiguous || std::abs(value - std::round(value)) < margin;
        return static_cast<int>(std::floor(value));
    }

    int get_offset(int axis) const {
        return operands.offset && (axis < 2 || is_volume)
                   ? static_cast<std::int8_t>(operands.offset->bits[lane] >> 8 * axis)
                   : 0;
    }

    Index get_level_size(int level) const {
        return {image.get_level_width(level), image.get_level_height(level),
                image.get_level_slice_count(level)};
    }

    bool is_inside_level(int level, const Index& position) const {
        for (std::size_t i = 0; i < 3; ++i)
            if (position[i] < 0 || position[i] >= get_level_size(level)[i]) return false;
        return true;
    }

    Rgba load_texel(int level, const Index& position, std::size_t sample = 0) const {
        const FormatInfo& info = get_format_info(image.format);
        const auto [x, y, slice] = position;
        const std::uint8_t* element =
            &memory[image.get_surface(level, slice)
                        .get_pixel_address(x / info.block_width, y / info.block_height) +
                    sample * info.bytes];
        const int texel = y % info.block_height * info.block_width + x % info.block_width;
        if (!has_block_decoder(image.format)) return decode_texel(image.format, element, texel);
        // tests/gpu/test_compressed_formats.py compares these decoders with Mesa's.
        std::array<float, 4 * max_block_texels> block;
        unpack_block(image.format, element, block.data());
        return {block[4 * texel], block[4 * texel + 1], block[4 * texel + 2], block[4 * texel + 3]};
    }

    Rgba fill_missing_channels(Rgba color) const {
        for (std::size_t c = get_format_info(image.format).channel_count; c < 4; ++c)
            color[c] = c == 3 ? 1 : 0;
        return color;
    }

    double clamp_to_format_range(double value) const {
        const double min_value = get_format_info(image.format).type == NumericType::Snorm ? -1 : 0;
        return is_floating_point(image.format) ? value : std::clamp(value, min_value, 1.0);
    }

    Rgba apply_depth_compare(Rgba color) const {
        if (!operands.op.is_shadow) return color;
        const double reference = clamp_to_format_range(operands.reference->get_float(lane)), depth = color[0];
        const std::array passes{false,
                                (reference < depth),
                                reference == depth,
                                reference <= depth,
                                (reference > depth),
                                reference != depth,
                                reference >= depth,
                                true};
        color[0] = passes[static_cast<std::size_t>(sampler.compare)] ? 1 : 0;
        return color;
    }

    /// Reads a cube map texel with seamless filtering, as in section 8.14.1 of the specification.
    Rgba read_cube_texel(int level, const Index& position) {
        const int face_size = get_level_size(level)[0];
        const Index clamped_position{std::clamp(position[0], 0, face_size - 1),
                                     std::clamp(position[1], 0, face_size - 1), position[2]};
        if (position[0] != clamped_position[0] && position[1] != clamped_position[1]) {
            is_ambiguous = is_ambiguous || kind == Gather;
            Rgba mean{};
            for (const Index& neighbour :
                 {clamped_position, Index{position[0], clamped_position[1], position[2]},
                  Index{clamped_position[0], position[1], position[2]}})
                accumulate(mean, 1.0 / 3, read_cube_texel(level, neighbour));
            return mean;
        }
        const auto& [s, t, major] = cube_axes[position[2]];
        const Point direction = add_scaled(add_scaled(major, (2.0 * position[0] + 1) / face_size - 1, s),
                                           (2.0 * position[1] + 1) / face_size - 1, t);
        const Point face_coordinates = project_onto_face(select_face(direction), direction);
        return apply_depth_compare(
            load_texel(level, {static_cast<int>(face_coordinates[0] * face_size),
                               static_cast<int>(face_coordinates[1] * face_size), select_face(direction)}));
    }

    Rgba read_texel(int level, Index position) {
        if (is_cube && sampler.seamless_cube) return read_cube_texel(level, position);
        for (int i = 0; i < (is_volume ? 3 : 2); ++i)
            position[i] = wrap_index(position[i], get_level_size(level)[i], sampler.wrap[i]);
        if (is_inside_level(level, position)) return apply_depth_compare(load_texel(level, position));
        Rgba border{};
        for (std::size_t c = 0; c < 4; ++c) border[c] = clamp_to_format_range(sampler.border[c]);
        return apply_depth_compare(fill_missing_channels(border));
    }

    Rgba filter_level(int level, Point position, Filter filter) {
        if (is_cube) position = project_onto_face(select_face(position), position);
        const int axis_count = is_volume ? 3 : 2;
        Index first{0, 0, std::clamp(static_cast<int>(std::floor(position[2] + 0.5)), 0, image.slices - 1)};
        Point fraction{};
        for (int i = 0; i < axis_count; ++i) {
            const double u =
                position[i] * get_level_size(level)[i] + get_offset(i) - (filter == Filter::Linear ? 0.5 : 0);
            first[i] = round_down(u, kind == Gather ? 0.003 : (filter == Filter::Nearest ? 1e-4 : 0));
            fraction[i] = u - first[i];
        }
        if (filter == Filter::Nearest) return read_texel(level, first);
        if (kind == Gather) {
            const auto gather_component = [&](int i, int j) {
                return read_texel(level,
                                  {first[0] + i, first[1] + j,
                                   first[2]})[operands.op.is_shadow ? 0 : operands.op.gather_component];
            };
            return {gather_component(0, 1), gather_component(1, 1), gather_component(1, 0),
                    gather_component(0, 0)};
        }
        Rgba sum{};
        for (int corner = 0; corner < 1 << axis_count; ++corner) {
            Index index = first;
            double weight = 1;
            for (int i = 0; i < axis_count; ++i) {
                index[i] += corner >> i & 1;
                weight *= corner >> i & 1 ? fraction[i] : 1 - fraction[i];
            }
            accumulate(sum, weight, read_texel(level, index));
        }
        return sum;
    }

    /// The major axis of an anisotropic footprint, its length in texels of level 0, and the most probes along
    /// it.
    struct Probes {
        Point axis{};
        double length = 0;
        int count = 1;
    };

    int count_probe_pairs(double length) { return round_down((length - 1.0 / 128) / 2, 1e-3) + 1; }

    Rgba average_probes(int level, const Point& position, Filter filter, const Probes& probes) {
        const int count =
            probes.count <= 2
                ? probes.count
                : std::clamp(2 * count_probe_pairs(std::ldexp(probes.length, -level)), 2, probes.count);
        Rgba sum{};
        for (int i = 0; i < count; ++i)
            accumulate(
                sum, 1.0 / count,
                filter_level(level, add_scaled(position, (i + 0.5) / count - 0.5, probes.axis), filter));
        return sum;
    }

    /// Returns the width of a probe in texels. Anisotropic filtering is implementation-defined; this is the
    /// rule in docs/pipeline.md.
    double place_probes(const Point& origin, const Point& dx, const Point& dy, Probes& probes) {
        const auto get_radius = [&](double angle) {
            return add_scaled(add_scaled({}, std::cos(angle), dx), std::sin(angle), dy);
        };
        const auto get_length = [&](double angle) {
            return compute_texel_distance(origin, get_radius(angle));
        };
        // The squared radius of an ellipse is a sinusoid of twice the angle.
        constexpr double eighth_turn = std::numbers::pi / 4;
        const auto get_amplitude = [&](double angle) {
            return std::pow(get_length(angle), 2) - std::pow(get_length(angle + 2 * eighth_turn), 2);
        };
        const double major_angle = std::atan2(get_amplitude(eighth_turn), get_amplitude(0)) / 2;
        probes.length = get_length(major_angle);
        const double ratio = std::clamp<double>(
            probes.length / std::max(get_length(major_angle + 2 * eighth_turn), 1.0), 1, sampler.anisotropy);
        if (round_down(ratio - 1.0 / 128, 1e-3) >= 1)
            probes.count = std::min<int>(2 * count_probe_pairs(ratio), sampler.anisotropy);
        probes.axis = get_radius(major_angle);
        if (!is_cube) probes.axis[2] = 0;
        return probes.length / ratio;
    }

    /// Samples with the level of detail `lambda`, as in section 8.14.3 of the specification.
    Rgba sample_with_lod(const Point& position, double lambda, const Probes& probes) {
        if (sampler.minify != sampler.magnify && lambda != 0 && std::abs(lambda) < 1e-3) is_ambiguous = true;
        if (lambda <= 0) return average_probes(0, position, sampler.magnify, probes);
        const double level = select_level(lambda);
        const auto finer_level = static_cast<int>(level);
        Rgba sum{};
        accumulate(sum, 1 - (level - finer_level),
                   average_probes(finer_level, position, sampler.minify, probes));
        if (level > finer_level)
            accumulate(sum, level - finer_level,
                       average_probes(finer_level + 1, position, sampler.minify, probes));
        return sum;
    }

    double select_level(double lambda) {
        const double level =
            std::clamp(lambda, 0.0, sampler.mip == MipFilter::None ? 0.0 : image.levels - 1.0);
        return sampler.mip == MipFilter::Nearest ? round_down(level + 0.5, 1e-3) : level;
    }

    double compute_texel_distance(const Point& position, Point delta) const {
        constexpr double epsilon = 1e-6;
        if (is_cube)
            delta = add_scaled(
                {}, 1 / epsilon,
                add_scaled(project_onto_face(select_face(position), add_scaled(position, epsilon, delta)), -1,
                           project_onto_face(select_face(position), position)));
        return std::hypot(delta[0] * image.width, delta[1] * image.height,
                          is_volume ? delta[2] * image.slices : 0);
    }

    Rgba fetch_texel() const {
        const auto load_integer = [&](const Lanes* operand) {
            return operand ? static_cast<int>(operand->bits[lane]) : 0;
        };
        Index position{};
        for (int i = 0; i < 3; ++i) position[i] = load_integer(operands.coordinate[i]) + get_offset(i);
        const int level_or_sample = load_integer(operands.lod),
                  level = image.samples > 1 ? 0 : level_or_sample;
        if (level_or_sample < 0 || level_or_sample >= std::max(image.samples, image.levels) ||
            !is_inside_level(level, position))
            return fill_missing_channels({});
        return load_texel(level, position, level_or_sample - level);
    }

    Rgba compute_result() {
        const Point position = load_point(operands.coordinate, lane);
        if (kind == Fetch) return fetch_texel();
        if (kind == Gather) return filter_level(0, position, Filter::Linear);

        double lambda =
            sampler.lod_bias + (kind == Lod || kind == Bias ? operands.lod->get_float(lane) : 0.0);
        Probes probes;
        if (kind != Lod) {
            const int first_quad_lane = lane / 4 * 4;
            const Point origin =
                kind == Gradient ? position : load_point(operands.coordinate, first_quad_lane);
            const Point dx =
                kind == Gradient
                    ? load_point(operands.dx, lane)
                    : add_scaled(load_point(operands.coordinate, first_quad_lane + 1), -1, origin);
            const Point dy =
                kind == Gradient
                    ? load_point(operands.dy, lane)
                    : add_scaled(load_point(operands.coordinate, first_quad_lane + 2), -1, origin);
            lambda += std::log2(static_cast<float>(
                sampler.anisotropy > 1 && !is_volume
                    ? place_probes(origin, dx, dy, probes)
                    : std::max(compute_texel_distance(origin, dx), compute_texel_distance(origin, dy))));
        }
        const double clamped = std::clamp<double>(lambda, sampler.min_lod, sampler.max_lod);
        if (kind == QueryLod) return {select_level(clamped), lambda};
        return sample_with_lod(position, clamped, probes);
    }
};

}  // namespace

std::optional<Rgba> sample_texture(const TextureBinding& binding, const TextureOperands& operands, int lane,
                                   std::span<const std::uint8_t> memory) {
    LaneSampler lane_sampler{binding, operands, lane, memory};
    const Rgba result = lane_sampler.compute_result();
    return lane_sampler.is_ambiguous ? std::nullopt : std::optional(result);
}

}  // namespace trilife::oracle
