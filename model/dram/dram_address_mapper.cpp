#include "model/dram/dram_address_mapper.h"

#include "model/dram/dram_address_map.h"

namespace trilife {

PlugIns<DramAddressMapper, DramConfig>& dram_address_mappers() {
    // The registration order matches DramMapping.
    static auto registry = PlugIns<DramAddressMapper, DramConfig>()
                               .add<DramAddressMap>("row-bank-group-column")
                               .add<DramAddressMap>("row-bank-column-group")
                               .add<DramAddressMap>("row-column-bank-group")
                               .add<DramAddressMap>("bank-group-row-column");
    return registry;
}

const PlugInList& get_dram_address_mapper_list() {
    return dram_address_mappers();
}

std::unique_ptr<DramAddressMapper> DramAddressMapper::make(const DramConfig& config) {
    return dram_address_mappers().make(config.mapping.get_selection(), config);
}

}  // namespace trilife
