#include "model/functional/raster/tile_mapper.h"

#include <numeric>

namespace trilife {
namespace {

class DiagonalTileMapper : public TileMapper {
public:
    // A step near the golden section of the SM count maximizes the distance between an SM's tiles. The step
    // is coprime with that count so that every column contains every SM.
    explicit DiagonalTileMapper(int sm_count) : row_step_(sm_count * 382 / 1000) {
        while (std::gcd(row_step_, sm_count) != 1) ++row_step_;
    }

private:
    std::uint32_t compute_key(std::uint32_t column, std::uint32_t row) const override {
        return column + row * row_step_;
    }

    std::uint32_t row_step_;
};

class ColumnTileMapper : public TileMapper {
    std::uint32_t compute_key(std::uint32_t column, std::uint32_t /*row*/) const override { return column; }
};

class RowTileMapper : public TileMapper {
    std::uint32_t compute_key(std::uint32_t /*column*/, std::uint32_t row) const override { return row; }
};

class ScatteredTileMapper : public TileMapper {
    std::uint32_t compute_key(std::uint32_t column, std::uint32_t row) const override {
        const std::uint32_t mixed = column * 0x9e3779b1U + row * 0x85ebca77U;
        return (mixed ^ mixed >> 15) * 0x2c1b3c6dU >> 12;
    }
};

}  // namespace

PlugIns<TileMapper, int>& tile_mappers() {
    // The registration order matches TileMapping.
    static auto registry = PlugIns<TileMapper, int>()
                               .add<DiagonalTileMapper>("diagonal")
                               .add<ColumnTileMapper>("columns")
                               .add<RowTileMapper>("rows")
                               .add<ScatteredTileMapper>("scattered");
    return registry;
}

}  // namespace trilife
