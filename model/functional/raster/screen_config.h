#pragma once

#include <bit>

#include "model/functional/raster/tile_mapper.h"

namespace trilife {

/// Higher values select the plug-ins registered in `tile_mappers`.
enum class TileMapping : std::uint8_t { Diagonal, Columns, Rows, Scattered };

struct ScreenConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<int> tile_size{this,     "tile_size",
                             16,       {8, 1024},
                             "pixels", "Screen tile size: width and height of the square that one SM shades"};
    PlugInChoice<TileMapping> mapping{this, "mapping", TileMapping::Diagonal, tile_mappers(),
                                      "Mapping of screen tiles to SMs"};

protected:
    void check() const override {
        require(std::has_single_bit(static_cast<unsigned>(tile_size)), {&tile_size},
                "the screen tile size must be a power of two");
    }
};

}  // namespace trilife
