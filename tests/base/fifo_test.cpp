#include "base/fifo.h"

#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <random>

namespace trilife {
namespace {

TEST(Fifo, MatchesDequeAndDestroysRemovedItems) {
    std::mt19937 random(4);
    Fifo<std::shared_ptr<int>> fifo;
    std::deque<std::shared_ptr<int>> oracle;
    for (int i = 0; i < 20'000; ++i) {
        const bool is_filling = i / 500 % 2 == 0;
        if (oracle.empty() || random() % 5 < (is_filling ? 3U : 2U)) {
            fifo.push(oracle.emplace_back(std::make_shared<int>(i)));
            ASSERT_EQ(*fifo.back(), i);
        } else {
            fifo.pop_front();
            ASSERT_EQ(oracle.front().use_count(), 1);
            oracle.pop_front();
        }
        const Fifo<std::shared_ptr<int>> copy = fifo;
        ASSERT_TRUE(std::equal(copy.begin(), copy.end(), oracle.begin(), oracle.end()));
    }
    fifo.clear();
    for (const std::shared_ptr<int>& item : oracle) EXPECT_EQ(item.use_count(), 1);
}

TEST(ArrivalQueue, SortsByCycleThenPortThenInsertionOrder) {
    std::mt19937 random(5);
    ArrivalQueue<int> queue;
    std::multimap<std::pair<Cycle, int>, int> oracle;
    for (int i = 0; i < 20'000; ++i) {
        if (oracle.empty() || random() % 2) {
            const auto it = oracle.emplace(std::pair(i / 8 + random() % 6, random() % 3), i);
            queue.add(it->first.first, it->first.second, i);
        } else {
            ASSERT_EQ(queue.pop().packet, oracle.extract(oracle.begin()).mapped());
        }
    }
}

}  // namespace
}  // namespace trilife
