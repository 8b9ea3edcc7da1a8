#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "base/divider.h"
#include "base/prefetch.h"
#include "model/cache/replacement_policy.h"
#include "model/common/resource.h"

namespace trilife {

/// Returns a 16-bit hash of `value`; 0 maps to 0. An interleaved mapping adds the hash of the quotient to the
/// index, which prevents strided accesses from concentrating on one set or partition.
constexpr std::uint64_t compute_hash16(std::uint64_t value) {
    const std::uint64_t mixed = value * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 48;
}

/// The tags, sector states and replacement order of a set-associative cache. Each line has a slot index,
/// which the owner may use to store data. The host time of look-up and replacement is independent of the
/// associativity.
///
///     int slot = array.find(address);
///     if (slot != CacheArray::no_slot) array.record_access(slot);
///     else if (slot = array.find_victim(address); slot != CacheArray::no_slot) {
///         if (array[slot].dirty) write_back(array.get_slot_address(slot));
///         array.assign_line(slot, address);
///     }
class CacheArray {
public:
    static constexpr int no_slot = -1;

    /// The state of a line, which the owner maintains.
    struct Line {
        SectorMask valid = 0;
        SectorMask dirty = 0;
        int pin_count = 0;  ///< A line is never evicted while this is nonzero.
    };

    explicit CacheArray(const CacheGeometry& geometry);

    int get_slot_count() const { return static_cast<int>(entries_.size()); }
    unsigned get_line_bytes() const { return 1U << line_shift_; }
    unsigned get_sector_bytes() const { return 1U << sector_shift_; }
    Address get_line_address(Address address) const { return address >> line_shift_ << line_shift_; }
    SectorMask get_full_sector_mask() const { return compute_sector_mask(0, get_line_bytes()); }
    unsigned count_sector_bytes(SectorMask sectors) const { return std::popcount(sectors) << sector_shift_; }

    /// Returns the mask of the sectors that contain `byte_count` bytes at `address`. The range must be
    /// non-empty and lie within one line.
    SectorMask compute_sector_mask(Address address, unsigned byte_count) const {
        const auto offset = static_cast<unsigned>(address - get_line_address(address));
        return (SectorMask{2} << ((offset + byte_count - 1) >> sector_shift_)) -
               (SectorMask{1} << (offset >> sector_shift_));
    }

    Line& operator[](int slot) { return entries_[slot].line; }
    const Line& operator[](int slot) const { return entries_[slot].line; }
    bool is_occupied(int slot) const { return entries_[slot].line_number != invalid_line_number; }
    Address get_slot_address(int slot) const { return entries_[slot].line_number << line_shift_; }

    /// Returns the slot of the line that contains `address`, or `no_slot`.
    int find(Address address) const {
        const std::uint64_t line_number = address >> line_shift_;
        int slot = buckets_[get_bucket_index(line_number)];
        while (slot != no_slot && entries_[slot].line_number != line_number)
            slot = entries_[slot].next_in_bucket;
        return slot;
    }

    /// Prefetches the tags for `address` into the host's caches. Returns the slot that the access will most
    /// likely use: that of its line, or of the victim.
    int prefetch_tags(Address address) const {
        int slot = buckets_[get_bucket_index(address >> line_shift_)];
        if (slot == no_slot) slot = replacement_order_[get_slot_count() + get_set_index(address)].newer;
        prefetch(&entries_[slot]);
        prefetch(&replacement_order_[slot]);
        return slot;
    }

    /// Returns the most likely next victim in the set that contains `slot`.
    int get_oldest_slot_in_set(int slot) const { return replacement_order_[entries_[slot].head_index].newer; }

    /// Records an access to `slot` for the replacement policy.
    void record_access(int slot) {
        if (access_tracking_ == ReplacementPolicy::AccessTracking::None) return;
        make_newest(slot);
        if (access_tracking_ == ReplacementPolicy::AccessTracking::Callback) [[unlikely]]
            policy_->record_access(slot);
    }

    /// Returns the slot that a new line for `address` would replace, or `no_slot` if every line of its set is
    /// pinned.
    int find_victim(Address address) const;

    /// Returns true if the set that contains `slot` has a line that could be evicted.
    bool has_unpinned_line_in_set(int slot) const {
        const int head = entries_[slot].head_index;
        return find_oldest_unpinned_slot(head) != head;
    }

    /// Restricts each set to its first `way_count` ways, at least 1, and discards the lines of the others.
    void set_usable_way_count(int way_count);

    /// Assigns `slot`, a result of `find_victim`, to the line of `address`, with no sector valid or dirty.
    void assign_line(int slot, Address address);

    void invalidate(int slot);
    void invalidate_all();

    /// Returns the taps that the owner passes to `Resources::add_cache`.
    CacheTaps& get_taps() { return taps_; }

private:
    static constexpr std::uint64_t invalid_line_number = CacheTaps::no_line;

    struct alignas(32) Entry {
        std::uint64_t line_number = invalid_line_number;
        Line line;
        int next_in_bucket = no_slot;
        int head_index = 0;  // The index of its set's list head in `replacement_order_`.
    };

    /// A node of a set's circular doubly linked list. The head's `newer` is the oldest line, and its `older`
    /// is the newest.
    struct ListNode {
        int older = 0, newer = 0;
    };

    std::size_t get_bucket_index(std::uint64_t line_number) const {
        return (line_number ^ line_number >> bucket_bits_) & bucket_mask_;
    }

    int get_set_index(Address address) const {
        const std::uint64_t line_number = address >> line_shift_;
        return static_cast<int>(set_divider_.compute_remainder(
            line_number + compute_hash16(set_divider_.compute_quotient(line_number))));
    }

    // Returns `head` if every line of its set is pinned.
    int find_oldest_unpinned_slot(int head) const {
        int slot = replacement_order_[head].newer;
        while (slot != head && entries_[slot].line.pin_count != 0) slot = replacement_order_[slot].newer;
        return slot;
    }

    void remove_from_hash_table(int slot);

    void unlink_node(int slot) {
        const auto [older, newer] = replacement_order_[slot];
        replacement_order_[older].newer = newer;
        replacement_order_[newer].older = older;
    }
    void link_node(int slot, int older, int newer) {
        replacement_order_[slot] = {older, newer};
        replacement_order_[older].newer = replacement_order_[newer].older = slot;
    }
    void make_newest(int slot) {
        const int head = entries_[slot].head_index;
        unlink_node(slot);
        link_node(slot, replacement_order_[head].older, head);
    }

    int line_shift_, sector_shift_, way_count_;
    int usable_way_count_ = way_count_;
    std::unique_ptr<ReplacementPolicy> policy_;
    ReplacementPolicy::AccessTracking access_tracking_;
    Divider set_divider_;
    std::vector<Entry> entries_;
    std::vector<ListNode> replacement_order_;  // One node per slot, followed by one list head per set.
    // A hash table from line number to slot, which avoids searching the ways. It does not affect the modelled
    // behaviour.
    int bucket_bits_;
    std::size_t bucket_mask_;
    std::vector<int> buckets_;
    CacheTaps taps_;
};

/// The lines of one full set, among which a ReplacementPolicy selects a victim.
struct CacheSet {
    const CacheArray& array;
    int first_slot, way_count;
    int oldest_unpinned_slot;  ///< By the order that the policy's `access_tracking` maintains.

    bool is_pinned(int slot) const { return array[slot].pin_count != 0; }
};

}  // namespace trilife
