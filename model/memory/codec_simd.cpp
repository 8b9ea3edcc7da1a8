#include "model/memory/codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/memory/codec_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::HWY_NAMESPACE {
namespace {

using Byte = std::uint8_t;
using Scheme = Encoding::Scheme;
constexpr unsigned line_bytes = max_request_bytes;

template <class T, std::size_t Bytes = sizeof(T)>
HWY_INLINE void write_value(Byte*& encoded_data, T value) {
    std::memcpy(encoded_data, &value, Bytes);
    encoded_data += Bytes;
}

template <class T, std::size_t Bytes = sizeof(T)>
HWY_INLINE T read_value(const Byte*& encoded_data) {
    T value = 0;
    std::memcpy(&value, encoded_data, Bytes);
    encoded_data += Bytes;
    return value;
}

// Writes the bit planes of N `values` that `plane_mask` selects.
template <class T, std::size_t N>
HWY_INLINE void write_bit_planes(Byte*& encoded_data, const T* values, std::uint32_t plane_mask) {
    constexpr std::size_t step = std::min<std::size_t>(N, 64);
    const hn::CappedTag<T, step> d;
    for (; plane_mask; plane_mask &= plane_mask - 1) {
        const auto bit = hn::Set(d, static_cast<T>(plane_mask & -plane_mask));
        for (std::size_t first = 0; first < N; first += step) {
            std::uint64_t plane = 0;
            for (std::size_t i = 0; i < step; i += hn::Lanes(d))
                plane |= mask_to_bits(d, hn::TestBit(hn::LoadU(d, values + first + i), bit)) << i;
            write_value<std::uint64_t, step / 8>(encoded_data, plane);
        }
    }
}

template <class T, std::size_t N>
HWY_INLINE void read_bit_planes(const Byte*& encoded_data, T* values, std::uint32_t plane_mask) {
    constexpr std::size_t step = std::min<std::size_t>(N, 64);
    const hn::CappedTag<T, step> d;
    std::fill_n(values, N, 0);
    for (; plane_mask; plane_mask &= plane_mask - 1) {
        const auto bit = hn::Set(d, static_cast<T>(plane_mask & -plane_mask));
        for (std::size_t first = 0; first < N; first += step) {
            const auto plane = read_value<std::uint64_t, step / 8>(encoded_data);
            for (std::size_t i = 0; i < step; i += hn::Lanes(d)) {
                const auto selected_bits = hn::IfThenElseZero(bits_to_mask(d, plane >> i), bit);
                hn::StoreU(hn::Or(hn::LoadU(d, values + first + i), selected_bits), d, values + first + i);
            }
        }
    }
}

// Encodes `line` with the longest run length, up to 8, for which every aligned run holds equal elements.
template <class T>
HWY_INLINE Encoding encode_runs(const Byte* line, Byte* encoded_data) {
    constexpr unsigned element_count = line_bytes / sizeof(T);
    std::array<T, element_count> values;
    std::memcpy(values.data(), line, line_bytes);
    unsigned run_length = 1;
    const auto try_double_run_length = [&]<unsigned HalfCount>() {
        std::array<T, HalfCount> even_values;
        T difference = 0;
        for (std::size_t i = 0; i < HalfCount; ++i) {
            even_values[i] = values[2 * i];
            difference |= values[2 * i] ^ values[2 * i + 1];
        }
        if (difference) return false;
        std::copy(even_values.begin(), even_values.end(), values.begin());
        run_length *= 2;
        return true;
    };
    if (!try_double_run_length.template operator()<element_count / 2>()) return {};
    if (try_double_run_length.template operator()<element_count / 4>())
        try_double_run_length.template operator()<element_count / 8>();
    std::memcpy(encoded_data, values.data(), line_bytes / 2);
    return {Scheme::Runs, static_cast<Byte>(line_bytes / run_length), sizeof(T)};
}

template <class T, unsigned RunLength>
HWY_INLINE void expand_runs(const Byte* encoded_data, Byte* line) {
    std::array<T, line_bytes / sizeof(T)> values;
    for (std::size_t i = 0; i < values.size(); i += RunLength)
        std::fill_n(&values[i], RunLength, read_value<T>(encoded_data));
    std::memcpy(line, values.data(), line_bytes);
}

template <class Function>
HWY_INLINE auto dispatch_element_type(unsigned element_bytes, Function function) {
    switch (element_bytes) {
        case 1: return function(Byte{});
        case 2: return function(std::uint16_t{});
        case 8: return function(std::uint64_t{});
        case 16: return function(__uint128_t{});
        default: return function(std::uint32_t{});
    }
}

// The Deltas format: for each quarter, the minimum of each of the four byte channels and the mask of the bit
// planes in use; then those bit planes for every quarter.
constexpr unsigned pixels_per_quarter = line_bytes / 4 / sizeof(std::uint32_t);
constexpr unsigned max_delta_planes = (line_bytes / 2 - 8 * sizeof(std::uint32_t)) / (pixels_per_quarter / 8);

HWY_INLINE Encoding encode_deltas(const Byte* line, Byte* encoded_data) {
    std::array<std::array<std::uint32_t, pixels_per_quarter>, 4> pixels;
    std::memcpy(pixels.data(), line, line_bytes);
    std::array<std::uint32_t, 4> plane_masks{};
    unsigned plane_count = 0;
    for (std::size_t q = 0; q < 4; ++q) {
        const Byte* bytes = line + q * sizeof pixels[q];
        std::array<Byte, 16> column_minima;
        for (std::size_t i = 0; i < 16; ++i)
            column_minima[i] =
                std::min(std::min(bytes[i], bytes[i + 16]), std::min(bytes[i + 32], bytes[i + 48]));
        std::array<Byte, 4> channel_minima;
        for (std::size_t i = 0; i < 4; ++i)
            channel_minima[i] = std::min(std::min(column_minima[i], column_minima[i + 4]),
                                         std::min(column_minima[i + 8], column_minima[i + 12]));
        const auto min_value = std::bit_cast<std::uint32_t>(channel_minima);
        std::uint32_t plane_mask = 0;
        for (std::uint32_t& pixel : pixels[q]) plane_mask |= pixel -= min_value;
        plane_masks[q] = plane_mask;
        plane_count += std::popcount(plane_mask);
        if (plane_count > max_delta_planes) return {};
        write_value(encoded_data, min_value);
        write_value(encoded_data, plane_mask);
    }
    for (std::size_t q = 0; q < 4; ++q)
        write_bit_planes<std::uint32_t, pixels_per_quarter>(encoded_data, pixels[q].data(), plane_masks[q]);
    return {Scheme::Deltas, line_bytes / 2, sizeof(std::uint32_t)};
}

HWY_INLINE void decode_deltas(const Byte* encoded_data, Byte* line) {
    const Byte* planes = encoded_data + 8 * sizeof(std::uint32_t);
    for (std::size_t q = 0; q < 4; ++q) {
        const auto min_value = read_value<std::uint32_t>(encoded_data);
        const auto plane_mask = read_value<std::uint32_t>(encoded_data);
        std::array<std::uint32_t, pixels_per_quarter> pixels;
        // This check keeps reads of corrupt data in bounds.
        if (planes + 32 * pixels_per_quarter / 8 > encoded_data + line_bytes - 8 * (q + 1))
            planes = encoded_data;
        read_bit_planes<std::uint32_t, pixels_per_quarter>(planes, pixels.data(), plane_mask);
        for (std::uint32_t& pixel : pixels) pixel += min_value;
        std::memcpy(line + q * sizeof pixels, pixels.data(), sizeof pixels);
    }
}

// The Plane format: the depth step for each bit of a sample's index, the value at sample 0, the bit width of
// the residuals, and their bit planes. All arithmetic is modular, so a poorly fitting plane costs bits but is
// still lossless.
template <class T>
struct PlaneCodec {
    using Signed = std::make_signed_t<T>;
    static constexpr unsigned element_count = line_bytes / sizeof(T);
    static constexpr int step_count = std::countr_zero(element_count);
    static constexpr unsigned step_bytes = std::min<unsigned>(sizeof(T), 3);
    static constexpr unsigned header_bytes = step_count * step_bytes + sizeof(T) + 1;
    static constexpr unsigned max_residual_bits = (line_bytes * 3 / 4 - header_bytes) / (element_count / 8);

    static HWY_INLINE std::array<T, element_count> read_plane(const Byte*& encoded_data) {
        constexpr int unused_bits = 8 * (sizeof(T) - step_bytes);
        std::array<T, element_count> plane;
        plane[0] = 0;
        [&]<std::size_t... Bit>(std::index_sequence<Bit...>) {
            const auto extend_plane = [&](std::size_t computed_count) {
                const T step = static_cast<Signed>(read_value<T, step_bytes>(encoded_data) << unused_bits) >>
                               unused_bits;
                for (std::size_t i = 0; i < computed_count; ++i) plane[computed_count + i] = plane[i] + step;
            };
            (extend_plane(1U << Bit), ...);
        }
        (std::make_index_sequence<step_count>());
        return plane;
    }

    static HWY_INLINE Encoding encode(const Byte* line, Byte* encoded_data) {
        std::array<T, element_count> residuals;
        std::memcpy(residuals.data(), line, line_bytes);
        const Byte* header = encoded_data;
        const T origin = residuals[0];
        for (int bit = 0; bit < step_count; ++bit)
            write_value<T, step_bytes>(encoded_data, residuals[1U << bit] - origin);
        const std::array<T, element_count> plane = read_plane(header);
        Signed min_value = 0, max_value = 0;
        for (std::size_t i = 0; i < element_count; ++i) {
            residuals[i] -= origin + plane[i];
            min_value = std::min(min_value, static_cast<Signed>(residuals[i]));
            max_value = std::max(max_value, static_cast<Signed>(residuals[i]));
        }
        const unsigned residual_bits =
            std::bit_width(static_cast<T>(static_cast<T>(max_value) - static_cast<T>(min_value)));
        if (residual_bits > max_residual_bits) return {};
        for (T& residual : residuals) residual -= min_value;
        write_value<T>(encoded_data, origin + min_value);
        write_value<Byte>(encoded_data, residual_bits);
        write_bit_planes<T, element_count>(encoded_data, residuals.data(), (1U << residual_bits) - 1);
        return {Scheme::Plane,
                static_cast<Byte>(std::max(header_bytes + residual_bits * element_count / 8, line_bytes / 4)),
                sizeof(T)};
    }

    static HWY_INLINE void decode(const Byte* encoded_data, Byte* line) {
        const std::array<T, element_count> plane = read_plane(encoded_data);
        const T origin = read_value<T>(encoded_data);
        const unsigned residual_bits = std::min<unsigned>(read_value<Byte>(encoded_data), max_residual_bits);
        std::array<T, element_count> values;
        read_bit_planes<T, element_count>(encoded_data, values.data(), (1U << residual_bits) - 1);
        for (std::size_t i = 0; i < element_count; ++i) values[i] += origin + plane[i];
        std::memcpy(line, values.data(), line_bytes);
    }
};

}  // namespace

Encoding encode_color_line(const Byte* line, unsigned element_bytes, Byte* encoded_data) {
    const Encoding runs = dispatch_element_type(
        element_bytes, [&]<class T>(T) HWY_ATTR { return encode_runs<T>(line, encoded_data); });
    return runs.is_compressed() ? runs : encode_deltas(line, encoded_data);
}

Encoding encode_depth_line(const Byte* line, unsigned element_bytes, Byte* encoded_data) {
    return element_bytes == 2 ? PlaneCodec<std::uint16_t>::encode(line, encoded_data)
                              : PlaneCodec<std::uint32_t>::encode(line, encoded_data);
}

void decode_line(Encoding encoding, const Byte* encoded_data, Byte* line) {
    if (encoding.scheme == Scheme::Deltas) return decode_deltas(encoded_data, line);
    if (encoding.scheme == Scheme::Plane)
        return encoding.element_bytes == 2 ? PlaneCodec<std::uint16_t>::decode(encoded_data, line)
                                           : PlaneCodec<std::uint32_t>::decode(encoded_data, line);
    dispatch_element_type(encoding.element_bytes, [&]<class T>(T) HWY_ATTR {
        if (encoding.encoded_bytes == line_bytes / 8) return expand_runs<T, 8>(encoded_data, line);
        if (encoding.encoded_bytes == line_bytes / 4) return expand_runs<T, 4>(encoded_data, line);
        expand_runs<T, 2>(encoded_data, line);
    });
}

}  // namespace trilife::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilife {

HWY_EXPORT(encode_color_line);
HWY_EXPORT(encode_depth_line);
HWY_EXPORT(decode_line);

Encoding compress_color_line(const std::uint8_t* line, unsigned element_bytes, std::uint8_t* encoded_data) {
    return HWY_DYNAMIC_DISPATCH(encode_color_line)(line, element_bytes, encoded_data);
}

Encoding compress_depth_line(const std::uint8_t* line, unsigned element_bytes, std::uint8_t* encoded_data) {
    return HWY_DYNAMIC_DISPATCH(encode_depth_line)(line, element_bytes, encoded_data);
}

void decompress_line(Encoding encoding, const std::uint8_t* encoded_data, std::uint8_t* line) {
    HWY_DYNAMIC_DISPATCH(decode_line)(encoding, encoded_data, line);
}

}  // namespace trilife
#endif
