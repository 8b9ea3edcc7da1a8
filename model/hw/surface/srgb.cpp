#include "model/hw/surface/srgb.h"

#include <bit>
#include <cstdint>
#include <limits>

namespace trilife {
namespace {

// Evaluated at compile time, so that no image depends on the host's implementation of `pow`.
constexpr double srgb_code_to_linear(double code) {
    const double encoded = code / 255;
    if (encoded <= 0.04045) return encoded / 12.92;
    const double base = (encoded + 0.055) / 1.055;
    const double square = base * base;
    double fifth_root = 1;
    for (int iteration = 0; iteration < 20; ++iteration)
        fifth_root = (4 * fifth_root + square / (fifth_root * fifth_root * fifth_root * fifth_root)) / 5;
    return square * fifth_root;
}

constexpr float round_up_to_float(double value) {
    const auto nearest = static_cast<float>(value);
    return nearest >= value ? nearest : std::bit_cast<float>(std::bit_cast<std::uint32_t>(nearest) + 1);
}

}  // namespace

constinit const SrgbTables srgb_tables = [] {
    SrgbTables tables{};
    for (int code = 0; code < 256; ++code) {
        tables.linear[code] = static_cast<float>(srgb_code_to_linear(code));
        tables.upper_threshold[code] = round_up_to_float(srgb_code_to_linear(code + 0.5));
    }
    tables.upper_threshold.back() = std::numeric_limits<float>::infinity();
    return tables;
}();

}  // namespace trilife
