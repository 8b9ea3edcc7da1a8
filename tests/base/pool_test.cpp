#include <gmock/gmock.h>

#include <optional>

#include "model/common/memory_request.h"

namespace trilife {
namespace {

/// The use count of `token` shows whether the object still exists.
struct TokenHolder : Pooled<TokenHolder> {
    std::shared_ptr<int> token;
    int clear_count = 0;

    void clear() { ++clear_count; }
};

TEST(Pool, RecyclesObjectAfterLastReference) {
    Pool<TokenHolder> pool, other_pool;
    const TokenHolder* address = pool.allocate().get();
    EXPECT_NE(other_pool.allocate().get(), address);
    const Ref<TokenHolder> recycled = pool.allocate();
    EXPECT_EQ(recycled.get(), address);
    EXPECT_EQ(recycled->clear_count, 1);
    EXPECT_NE(pool.allocate().get(), address);
}

TEST(Pool, DestructorDeletesFreeObjectsAndKeepsReferencedOnes) {
    const auto token = std::make_shared<int>();
    std::optional<Pool<TokenHolder>> pool(std::in_place);
    Ref<TokenHolder> referenced = pool->allocate();
    referenced->token = token;
    pool->allocate()->token = token;
    EXPECT_EQ(token.use_count(), 3);
    pool.reset();
    EXPECT_EQ(token.use_count(), 2);
    referenced.reset();
    EXPECT_EQ(token.use_count(), 1);
}

TEST(MemoryRequestPool, RequestOutlivesPool) {
    const auto clear_data = std::make_shared<std::uint8_t[]>(max_request_bytes);
    Ref<MemoryRequest> request = MemoryRequestPool().allocate(tlm::TLM_WRITE_COMMAND, 0, 4, Client::Color, 0);
    request->extend_to_fast_clear(max_request_bytes, clear_data);
    EXPECT_EQ(clear_data.use_count(), 2);
    request.reset();
    EXPECT_EQ(clear_data.use_count(), 1);
}

}  // namespace
}  // namespace trilife
