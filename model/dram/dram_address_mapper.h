#pragma once

#include <memory>
#include <optional>

#include "base/plug_ins.h"
#include "model/dram/dram_config.h"
#include "model/hw/address.h"

namespace trilife {

/// Maps a channel-local address to its bank and row.
class DramAddressMapper {
public:
    struct Location {
        int bank;  ///< The bank index, numbered as in DramCommand, so it includes the pseudo channel.
        int row;
    };

    static std::unique_ptr<DramAddressMapper> make(const DramConfig& config);
    virtual ~DramAddressMapper() = default;

    /// Returns the location of `address`, which must be the same for all addresses in an aligned block of
    /// `dram.interleave_bytes`. The bank must be below `DramConfig::get_bank_count()`, and the row must not
    /// be negative. The addresses of a trace may exceed the capacity.
    virtual Location map_address(Address address) const = 0;

    /// Inverts `map_address`: returns the address of the byte at `row_offset` in a row below `dram.rows`, or
    /// nullopt if the mapping has no inverse. Only traces of address vectors need it.
    virtual std::optional<Address> find_address(Location /*location*/, std::uint64_t /*row_offset*/) const {
        return std::nullopt;
    }
};

/// Returns the registry of the mappings that `dram.mapping` can select.
PlugIns<DramAddressMapper, DramConfig>& dram_address_mappers();

}  // namespace trilife
