#pragma once

#include <deque>
#include <span>
#include <string>
#include <valarray>
#include <vector>

#include "model/common/unit.h"

namespace trilife {

class DramController;
class InboxBase;

int to_percent(float fraction);

/// Returns true if `name` is `type_name`, with or without an instance number.
bool is_instance_name(std::string_view name, std::string_view type_name);

/// Samples the utilization of every resource of the model without affecting the simulation.
class LoadSampler {
public:
    /// All units of one kind, such as the raster engines.
    struct Block {
        std::string name;
        std::vector<Unit*> units;
        Unit::Activity last_activity{};
    };

    enum class GroupKind : std::uint8_t { Stage, Buffer, Link };

    /// All resources that have the same name, or all links whose depth one parameter sets.
    struct ResourceGroup {
        struct Member {
            const Resource* resource;
            const Unit* unit;
            const InboxBase* link = nullptr;
            double reported_busy_cycles = 0;
        };

        const Resource& get_first_resource() const { return *members.front().resource; }
        const std::string& get_name() const { return get_first_resource().name; }
        bool is_stage() const { return kind == GroupKind::Stage; }

        std::size_t block_index;
        GroupKind kind;
        std::vector<Member> members;
    };

    /// Mean utilizations over an interval, each from 0 to 1.
    struct Loads {
        /// Indexed by group. For a buffer, the fraction of time that it was full. For a link,
        /// the fraction in which its sender had no credit and its receiver had no packet.
        std::valarray<float> mean, peak;
        std::valarray<float> busy, starved, blocked;  ///< Indexed by block.
        /// Issue slots per picosecond, indexed by `Stall`. The last element counts the slots that issued.
        std::valarray<float> issue_slots;
        /// The fractions of time in which a DRAM data bus carried data, and waited for a row.
        float dram_transfer = 0, dram_row_wait = 0;

        /// Averages a group's mean and peak loads. One saturated unit can stall the others, but in a large
        /// group one unit is often saturated by chance.
        float compute_score(std::size_t group_index) const {
            return (mean[group_index] + peak[group_index]) / 2;
        }
        void add_weighted(const Loads& other, float weight);
    };

    /// Must be constructed after elaboration. If `excludes_unused_units`, a mean load covers only the units
    /// that have been busy, for a chip on which some units cannot draw.
    LoadSampler(const SimulationContext& context, std::span<Counter* const> counters,
                bool excludes_unused_units);

    /// Returns the blocks in pipeline order. Groups are in the same order: a group follows those on which it
    /// can exert back-pressure.
    const std::vector<Block>& get_blocks() const { return blocks_; }
    const std::vector<ResourceGroup>& get_groups() const { return groups_; }
    /// Returns the number of blocks if there is none named `name`.
    std::size_t get_block_index(std::string_view name) const;
    std::size_t get_first_group_index(std::string_view block_name) const;
    bool is_dram_group(std::size_t group_index) const {
        return group_index < groups_.size() && groups_[group_index].block_index == dram_block_index_;
    }

    Loads make_zero_loads() const;
    /// Returns the mean loads from `start` to `end`. `start` must equal the previous call's `end`. Call it
    /// from a `SimulationContext::schedule_sample` callback.
    Loads sample_loads(Time start, Time end);

private:
    void add_resource_groups(std::size_t block_index);
    void add_link_groups(std::size_t block_index, std::span<const InboxBase* const> links);
    void sample_block(std::size_t index, Time end, Loads& loads);

    bool excludes_unused_units_;
    std::vector<DramController*> dram_controllers_;
    std::vector<Block> blocks_;
    std::size_t dram_block_index_ = 0;
    std::vector<ResourceGroup> groups_;
    std::deque<Resource> link_resources_;  // One per link group.
    std::vector<const Counter*> transfer_counters_, row_wait_counters_, bus_state_counters_;
    std::uint64_t last_transfer_clocks_ = 0, last_row_wait_clocks_ = 0, last_bus_clocks_ = 0;
    std::vector<std::vector<const Counter*>> slot_counters_;
    std::vector<std::uint64_t> last_slot_counts_;
};

}  // namespace trilife
