#include "model/cache/cache_array.h"

#include <fmt/format.h>

#include <utility>

#include "base/errors.h"

namespace trilife {

CacheArray::CacheArray(const CacheGeometry& shape)
    : line_shift_(std::countr_zero(static_cast<unsigned>(shape.line_bytes))),
      sector_shift_(std::countr_zero(static_cast<unsigned>(shape.sector_bytes))),
      way_count_(shape.ways),
      policy_(replacement_policies().make(
          {static_cast<std::size_t>(shape.replacement), shape.replacement_config}, shape)),
      access_tracking_(policy_->access_tracking),
      set_divider_(shape.size / shape.line_bytes / shape.ways),
      entries_(set_divider_.get_divisor() * way_count_),
      replacement_order_(entries_.size() + set_divider_.get_divisor()),
      bucket_bits_(static_cast<int>(std::bit_width(2 * entries_.size() - 1))),
      bucket_mask_((std::size_t{1} << bucket_bits_) - 1),
      buckets_(bucket_mask_ + 1, no_slot) {
    for (int slot = 0; slot < get_slot_count(); ++slot) {
        const int head = entries_[slot].head_index = get_slot_count() + slot / way_count_;
        link_node(slot, slot % way_count_ ? slot - 1 : head, head);
    }
}

int CacheArray::find_victim(Address address) const {
    const int set = get_set_index(address);
    const int head = get_slot_count() + set;
    const int slot = find_oldest_unpinned_slot(head);
    if (slot == head) return no_slot;
    if (!is_occupied(slot)) return slot;
    const CacheSet candidates{*this, set * way_count_, way_count_, slot};
    const int victim = policy_->select_victim(candidates);
    if (victim < candidates.first_slot || victim >= candidates.first_slot + way_count_ ||
        candidates.is_pinned(victim))
        throw SimulationError(fmt::format(
            "the replacement policy selected slot {}, which is pinned or not in set {}", victim, set));
    return victim;
}

void CacheArray::assign_line(int slot, Address address) {
    taps_.line_allocated(address >> line_shift_, entries_[slot].line_number);
    remove_from_hash_table(slot);
    Entry& entry = entries_[slot];
    entry.line_number = address >> line_shift_;
    entry.next_in_bucket = std::exchange(buckets_[get_bucket_index(entry.line_number)], slot);
    make_newest(slot);
    policy_->record_allocation(slot, get_line_address(address));
    prefetch(&entries_[get_oldest_slot_in_set(slot)]);
}

void CacheArray::invalidate(int slot) {
    const int head = entries_[slot].head_index;
    remove_from_hash_table(slot);
    unlink_node(slot);
    link_node(slot, head, replacement_order_[head].newer);
}

// An unusable slot is pinned, and is not in its set's replacement order.
void CacheArray::set_usable_way_count(int way_count) {
    for (int first_slot = 0; first_slot < get_slot_count(); first_slot += way_count_) {
        const int head = entries_[first_slot].head_index;
        for (int slot = first_slot + way_count; slot < first_slot + usable_way_count_; ++slot) {
            remove_from_hash_table(slot);
            unlink_node(slot);
            entries_[slot].line.pin_count = 1;
        }
        for (int slot = first_slot + usable_way_count_; slot < first_slot + way_count; ++slot) {
            entries_[slot].line.pin_count = 0;
            link_node(slot, head, replacement_order_[head].newer);
        }
    }
    usable_way_count_ = way_count;
}

void CacheArray::invalidate_all() {
    taps_.invalidated();
    for (int slot = 0; slot < get_slot_count(); ++slot) remove_from_hash_table(slot);
}

void CacheArray::remove_from_hash_table(int slot) {
    Entry& entry = entries_[slot];
    if (entry.line_number == invalid_line_number) return;
    int* link = &buckets_[get_bucket_index(entry.line_number)];
    while (*link != slot) link = &entries_[*link].next_in_bucket;
    *link = entry.next_in_bucket;
    entry.line_number = invalid_line_number;
    entry.line = {};
}

}  // namespace trilife
