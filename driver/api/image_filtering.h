#pragma once

#include <vector>

#include "driver/core/resources.h"

// Host-side filters over tightly packed rows. They take no modelled time.
namespace trilife {

/// Box-filters `slices`, which are all slices of `level`, and returns all slices of `level + 1`.
std::vector<std::uint8_t> downsample_level(const ImageLayout& image, int level, Bytes slices);

/// Returns single-sampled rows that contain the mean of each pixel's samples, computed in linear space.
std::vector<std::uint8_t> average_samples(const Surface& surface, Bytes rows);

}  // namespace trilife
