#pragma once

#include "model/cache/tag_cache.h"
#include "model/common/sockets.h"
#include "model/sm/l1_global_path.h"
#include "model/sm/local_access.h"

namespace trilife {

/// An SM's L1 cache, which holds the threads' local memory and copies of global memory. Other SMs read the
/// attribute rings, so attribute accesses bypass the cache to the L2 and only consume L1 bandwidth.
class L1Cache : public Unit {
    TagCache cache_;
    Throughput bandwidth_;
    L1GlobalPath global_;

public:
    Input<LocalAccess> local_requests;
    Output<LocalAccess> local_replies{"local_replies"};
    /// Each access returns once on `global_replies`, in any order.
    Input<Ref<GlobalAccess>>& global_requests = global_.requests;
    Output<Ref<GlobalAccess>>& global_replies = global_.replies;
    MemoryInput attribute_writes, attribute_reads;
    MemoryOutput& local_memory = cache_.memory;
    MemoryOutput& global_memory = global_.memory;
    MemoryOutput attribute_memory{"attribute_memory"};

    L1Cache(const sc_core::sc_module_name& name, Stepper& stepper, const L1Config& config);

    /// Makes the cache share the port and the capacity of `data_array`, if `unified_size` is not 0.
    void share_data_array(L1DataArray& data_array) { global_.share_data_array(data_array); }

protected:
    void step() override;

private:
    bool try_serve_local();
    bool try_serve_attributes() {
        return try_forward_attribute_request(attribute_reads) ||
               try_forward_attribute_request(attribute_writes);
    }
    bool try_forward_attribute_request(MemoryInput& input);
    void reserve_bandwidth(unsigned bytes);

    int free_attribute_entries_;
    bool attributes_have_priority_ = false;
    TagCache::CompletionToken merged_token_;
    // Bounded by the core's in-flight limit.
    Fifo<std::pair<TagCache::CompletionToken, LocalAccess>> replies_;

    Counter local_bytes_{"local_bytes", "bytes",
                         "Bytes loaded from and stored to local memory, for spills and indexed arrays"};
    Counter attribute_bytes_{"attribute_bytes", "bytes", "Bytes transferred to and from the attribute rings"};
};

}  // namespace trilife
