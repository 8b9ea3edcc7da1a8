#pragma once

#include <cstdint>

#include "base/plug_ins.h"

namespace trilife {

/// Assigns the screen tiles to the SMs. Its constructor may take the number of SMs that draw.
class TileMapper {
public:
    virtual ~TileMapper() = default;

    /// Returns the key of a tile, which must depend only on the arguments. The key modulo the number of SMs
    /// is the index of the tile's SM, in round-robin order over the GPCs.
    virtual std::uint32_t compute_key(std::uint32_t column, std::uint32_t row) const = 0;
};

/// Returns the registry of the mappings that `screen.mapping` can select.
PlugIns<TileMapper, int>& tile_mappers();

}  // namespace trilife
