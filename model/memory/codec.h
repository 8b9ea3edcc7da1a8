#pragma once

#include <cstdint>

#include "model/hw/address.h"

// Lossless codecs for one L2 line of a surface. They rely on the tiled layout, in which each bit of an
// element's index corresponds to a fixed screen offset, and any aligned run of elements is a compact block.
namespace trilife {

/// The format of a line in DRAM. This metadata is stored on chip, separately from the line.
struct Encoding {
    enum class Scheme : std::uint8_t {
        Raw,
        Cleared,  ///< Nothing is stored: the line repeats its clear value.
        Runs,     ///< Colour: one element per run of 2, 4 or 8 equal elements.
        Deltas,   ///< Colour: for each quarter line, the channel minima and per-pixel deltas.
        Plane     ///< Depth: a plane through a few samples, and each sample's residual.
    };

    Scheme scheme = Scheme::Raw;
    std::uint8_t encoded_bytes = 0;  ///< The encoded size, for Runs, Deltas and Plane.
    std::uint8_t element_bytes = 0;

    bool is_compressed() const { return scheme > Scheme::Cleared; }
};

/// Both functions compress `line`. They write at most `max_request_bytes` to `encoded_data`, whose contents
/// are unspecified if the result is `Raw`. The compression ratio is 8, 4 or 2 for colour, and up to 4 for
/// depth.
Encoding compress_color_line(const std::uint8_t* line, unsigned element_bytes, std::uint8_t* encoded_data);
Encoding compress_depth_line(const std::uint8_t* line, unsigned element_bytes, std::uint8_t* encoded_data);

/// Decodes `encoded_data` into `line`. `encoding` must be a compressed encoding. At most `max_request_bytes`
/// of `encoded_data` are read, even if it is corrupt.
void decompress_line(Encoding encoding, const std::uint8_t* encoded_data, std::uint8_t* line);

}  // namespace trilife
