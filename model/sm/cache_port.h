#pragma once

#include "model/cache/tag_cache.h"
#include "model/sm/shared_queues.h"

namespace trilife {

/// A core's instruction or constant cache. It performs one lookup per cycle and responds in request order.
class CachePort {
public:
    CachePort(const char* name, const CacheConfig& config, Client client, ArrivalQueue<CacheRead>& reads)
        : cache(name, config, client), reads_(reads) {}

    bool is_idle() const { return reads_.empty() && responses_.empty(); }

    template <class Callback>
    void step(Unit& owner, Callback&& on_complete) {
        while (!reads_.empty() && owner.reached(std::max(reads_.front().cycle, next_free_cycle_))) {
            CacheRead& read = reads_.front().packet;
            if (read.bytes) {
                const unsigned bytes =
                    clip_to_line(read.address, read.bytes, cache.get_array().get_line_bytes());
                const auto token = cache.read(read.address, bytes);
                if (!token) break;
                merged_token_.merge(*token);
                read.address += bytes;
                read.bytes -= bytes;
            }
            next_free_cycle_ = owner.now() + 1;
            if (read.bytes) continue;
            if (read.completion.kind != Completion::Kind::None)
                responses_.push({merged_token_, read.completion});
            reads_.pop_front();
        }
        while (!responses_.empty() && cache.poll_completion(responses_.front().first))
            on_complete(responses_.pop().second);
    }

    TagCache cache;

private:
    ArrivalQueue<CacheRead>& reads_;
    Fifo<std::pair<TagCache::CompletionToken, Completion>> responses_;
    TagCache::CompletionToken merged_token_;
    Cycle next_free_cycle_ = 0;
};

}  // namespace trilife
