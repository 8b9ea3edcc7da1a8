#include "model/memory/partition_mapper.h"

#include "model/cache/cache_array.h"
#include "model/memory/memory_config.h"

namespace trilife {
namespace {

class HashedPartitionMapper : public PartitionMapper {
public:
    explicit HashedPartitionMapper(int partition_count) : divider_(partition_count) {}

private:
    int select_partition(std::uint64_t round_index, int index_in_round) const override {
        return static_cast<int>(divider_.compute_remainder(index_in_round + compute_hash16(round_index)));
    }

    Divider divider_;
};

class LinearPartitionMapper : public PartitionMapper {
    int select_partition(std::uint64_t /*round_index*/, int index_in_round) const override {
        return index_in_round;
    }
};

}  // namespace

PlugIns<PartitionMapper, int>& partition_mappers() {
    // The registration order matches PartitionMapping.
    static auto registry =
        PlugIns<PartitionMapper, int>().add<HashedPartitionMapper>("hashed").add<LinearPartitionMapper>(
            "linear");
    return registry;
}

const PlugInList& get_partition_mapper_list() {
    return partition_mappers();
}

}  // namespace trilife
