#pragma once

#include <optional>
#include <vector>

#include "model/hw/isa/shader_header.h"
#include "model/sm/scheduling_policy.h"
#include "model/sm/workgroup_slot.h"

namespace trilife {

/// Allocates warp slots and registers. Each scheduler has its own partition of both.
class RegisterFile {
public:
    struct Usage {
        int warp_count = 0, row_count = 0;
    };

    explicit RegisterFile(const SmConfig& config) : rows_per_partition_(config.get_rows_per_scheduler()) {
        for (int i = 0; i < config.schedulers; ++i)
            partitions_.push_back({.free_slots = ~WarpMask{0} >> (64 - config.get_slot_count(i)),
                                   .slot_count = config.get_slot_count(i),
                                   .graphics_slot_count = config.get_graphics_slot_count(i)});
    }

    /// Allocates a warp slot and `row_count` register rows in the partition with the fewest warps. In
    /// partition 0, the warps of `stage` and of earlier stages leave `reserved` to the later stages, so that
    /// they cannot starve them.
    std::optional<WarpSlot> allocate_warp(Stage stage, int row_count, Usage reserved) {
        const int partition_count = static_cast<int>(partitions_.size());
        int best_index = -1;
        for (int i = 0, index = round_robin_index_; i < partition_count;
             ++i, index = index + 1 == partition_count ? 0 : index + 1) {
            const Partition& partition = partitions_[index];
            if (!partition.free_slots || partition.used.row_count + row_count > rows_per_partition_) continue;
            if (stage != Stage::Compute && partition.graphics_warp_count == partition.graphics_slot_count)
                continue;
            if (index == 0 && reserved.warp_count && violates_reservation(stage, row_count, reserved))
                continue;
            if (best_index < 0 || partition.used.warp_count < partitions_[best_index].used.warp_count)
                best_index = index;
        }
        if (best_index < 0) return {};
        round_robin_index_ = best_index + 1 == partition_count ? 0 : best_index + 1;
        const WarpSlot slot{best_index, std::countr_zero(partitions_[best_index].free_slots)};
        update_usage(slot, stage, row_count, 1);
        return slot;
    }

    /// Call this after the allocation of a workgroup of `warp_count` warps. It makes the next one start in
    /// another partition, because the first warp of a workgroup often has the most work.
    void end_workgroup(int warp_count) {
        const int partition_count = static_cast<int>(partitions_.size());
        if (warp_count % partition_count == 0)
            round_robin_index_ = (round_robin_index_ + 1) % partition_count;
    }

    /// Returns the number of further warps of `row_count` rows that fit if nothing is reserved.
    int count_free_warps(int row_count) const {
        int warp_count = 0;
        for (const Partition& partition : partitions_)
            warp_count += std::min(partition.slot_count - partition.used.warp_count,
                                   (rows_per_partition_ - partition.used.row_count) / row_count);
        return warp_count;
    }

    /// Returns the number of further warps of the graphics stages for which there are slots.
    int count_free_graphics_slots() const {
        int slot_count = 0;
        for (const Partition& partition : partitions_)
            slot_count += std::min(partition.slot_count - partition.used.warp_count,
                                   partition.graphics_slot_count - partition.graphics_warp_count);
        return slot_count;
    }

    void release_warp(WarpSlot slot, Stage stage, int row_count) {
        update_usage(slot, stage, -row_count, -1);
    }

private:
    struct Partition {
        WarpMask free_slots;
        int slot_count, graphics_slot_count;
        Usage used;
        int graphics_warp_count = 0;
    };

    bool violates_reservation(Stage stage, int row_count, Usage reserved) const {
        // If the partition is too small for one warp of each stage, a stage can still have one warp in it.
        // The first stage needs that only if there is no other partition.
        if (first_partition_usage_[stage].warp_count == 0 &&
            (stage != Stage::Vertex || partitions_.size() == 1))
            return false;
        Usage total{reserved.warp_count + 1, reserved.row_count + row_count};
        for (int i = 0; i <= static_cast<int>(stage); ++i) {
            total.warp_count += first_partition_usage_[all_stages[i]].warp_count;
            total.row_count += first_partition_usage_[all_stages[i]].row_count;
        }
        return total.warp_count > partitions_[0].graphics_slot_count || total.row_count > rows_per_partition_;
    }

    void update_usage(WarpSlot slot, Stage stage, int row_delta, int warp_delta) {
        Partition& partition = partitions_[slot.scheduler];
        partition.free_slots ^= make_warp_mask(slot.warp);
        partition.used.warp_count += warp_delta;
        partition.used.row_count += row_delta;
        if (stage != Stage::Compute) partition.graphics_warp_count += warp_delta;
        if (slot.scheduler != 0) return;
        first_partition_usage_[stage].warp_count += warp_delta;
        first_partition_usage_[stage].row_count += row_delta;
    }

    const int rows_per_partition_;
    int round_robin_index_ = 0;  // The partition at which the search starts, which breaks ties.
    std::vector<Partition> partitions_;
    StageArray<Usage> first_partition_usage_{};
};

}  // namespace trilife
