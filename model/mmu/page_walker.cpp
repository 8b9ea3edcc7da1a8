#include "model/mmu/page_walker.h"

#include <numeric>

namespace trilife {
namespace {

constexpr int bits_per_level = 9;
constexpr unsigned table_entry_bytes = 8, table_entries_per_line = max_request_bytes / table_entry_bytes;
// The tables of the levels, and of two page sizes, are interleaved by lines. A power of two would place
// each table in few partitions of an unhashed mapping.
constexpr int max_level_count = 6, table_count = 2 * max_level_count + 1;

}  // namespace

int PageWalker::Walk::get_entry_shift() const {
    return page_shift + level * bits_per_level;
}

PageWalker::PageWalker(const sc_core::sc_module_name& name, Stepper& stepper, const MmuConfig& config,
                       Address capacity_bytes)
    : Unit(name, stepper),
      requests("requests", Tlb::get_miss_link(config.l3_tlb)),
      config_(config),
      page_sizes_(config),
      line_count_(capacity_bytes / max_request_bytes),
      walk_cache_({.size = config.walk_cache_entries,
                   .ways = config.walk_cache_entries,
                   .line_bytes = 1,
                   .sector_bytes = 1}),
      walks_(config.walkers),
      free_walks_(config.walkers) {
    std::iota(free_walks_.rbegin(), free_walks_.rend(), 0);
    get_resources().add_buffer("page_walks", {&config.walkers}, [this] { return free_walks_.empty(); });
}

void PageWalker::step() {
    while (const Transaction response = memory.receive())
        complete_read(static_cast<int>(get_traffic_extension(*response).tag));
    while (!free_walks_.empty() && requests.peek()) start_walk();
    while (!walks_to_send_.empty() && memory.ready()) send_read(walks_to_send_.pop());
    if (free_walks_.empty()) mark_blocked();
}

void PageWalker::start_walk() {
    walks_to_send_.push(free_walks_.back());
    Walk& walk = walks_[free_walks_.back()];
    free_walks_.pop_back();
    walk.request = requests.pop();
    walk.page_shift = page_sizes_.get_shift(get_traffic_extension(*walk.request));
    const int level_count = divide_round_up(config_.address_bits - walk.page_shift, bits_per_level);
    for (walk.level = 1; walk.level < level_count; ++walk.level)
        if (const int slot = walk_cache_.find(walk.get_entry_tag()); slot != CacheArray::no_slot) {
            walk_cache_.record_access(slot);
            ++walk_cache_hits_;
            break;
        }
    --walk.level;
    ++walks_counter_;
    walks_probe_.add(now(), 1);
}

void PageWalker::complete_read(int walk_index) {
    Walk& walk = walks_[walk_index];
    if (walk.level == 0) {
        requests.send_response(std::move(walk.request), now());
        free_walks_.push_back(walk_index);
        walks_probe_.add(now(), -1);
        return;
    }
    if (const std::uint64_t tag = walk.get_entry_tag(); walk_cache_.find(tag) == CacheArray::no_slot)
        walk_cache_.assign_line(walk_cache_.find_victim(tag), tag);
    --walk.level;
    walks_to_send_.push(walk_index);
}

void PageWalker::send_read(int walk_index) {
    const Walk& walk = walks_[walk_index];
    const unsigned entry_count = walk.level == 0 ? config_.l3_tlb.entry_pages() : 1;
    const Address entry_index = walk.request->get_address() >> walk.get_entry_shift() & -Address{entry_count};
    const bool is_second_size = walk.page_shift != page_sizes_.get_shift(default_traffic);
    const Address line_index = entry_index / table_entries_per_line * table_count + walk.level +
                               (is_second_size ? max_level_count : 0);
    const Address address = line_index % line_count_ * max_request_bytes +
                            entry_index % table_entries_per_line * table_entry_bytes;
    Ref<MemoryRequest> read =
        memory.make_read(address, entry_count * table_entry_bytes, Client::PageTable, walk_index);
    read->traffic.timing_only = true;
    memory.send(std::move(read));
    ++reads_;
    busy_until(now() + 1);
}

}  // namespace trilife
