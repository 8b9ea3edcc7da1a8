#include "analysis/bottleneck/load_sampler.h"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <unordered_map>

#include "base/config/parameter.h"
#include "model/common/link.h"
#include "model/dram/dram_controller.h"
#include "model/sm/stall.h"

namespace trilife {
namespace {

constexpr std::string_view pipeline_order[] = {"host_interface",
                                               "front_end",
                                               "workgroup_distributor",
                                               "distributor",
                                               "vertex_fetch",
                                               "tess_control",
                                               "task_distributor",
                                               "tessellator",
                                               "geometry",
                                               "viewport",
                                               "work_crossbar",
                                               "stream_output",
                                               "binner",
                                               "raster",
                                               "pre_rop",
                                               "attribute_setup",
                                               "l1",
                                               "core",
                                               "texture",
                                               "pixel_crossbar",
                                               "rop",
                                               "copy_engine",
                                               "crossbar",
                                               "mmu",
                                               "l2",
                                               "dram",
                                               "display"};

// These counters add up to the clocks of all DRAM data buses.
constexpr std::string_view bus_state_names[] = {
    "bus_read_clocks",     "bus_write_clocks",   "bus_turnaround_clocks", "bus_spacing_clocks",
    "bus_row_wait_clocks", "bus_refresh_clocks", "bus_idle_clocks"};

/// Returns the increase of the sum of `counters` over `last_sum`, and updates `last_sum`.
double collect_count(std::span<const Counter* const> counters, std::uint64_t& last_sum) {
    std::uint64_t sum = 0;
    for (const Counter* counter : counters) sum += counter->value();
    return static_cast<double>(sum - std::exchange(last_sum, sum));
}

/// Returns the pipeline block that contains `unit`. A user-defined unit forms its own block.
std::string get_block_name(const Unit& unit) {
    for (const sc_core::sc_object* module = &unit; module; module = module->get_parent_object()) {
        const std::string_view name = module->basename();
        for (const std::string_view block : pipeline_order)
            if (is_instance_name(name, block)) return std::string(block);
    }
    return unit.basename();
}

/// Returns `texture_requests_link` for the parameter `texture.requests.depth`.
std::string format_link_name(const ParameterBase& depth) {
    const std::string& key = depth.get_key();
    const std::string name = boost::replace_all_copy(key.substr(0, key.rfind('.')), ".", "_");
    return name.ends_with("_link") ? name : name + "_link";
}

}  // namespace

int to_percent(float fraction) {
    return static_cast<int>(std::lround(100 * fraction));
}

bool is_instance_name(std::string_view name, std::string_view type_name) {
    return name.starts_with(type_name) &&
           name.find_first_not_of("0123456789", type_name.size()) == std::string_view::npos;
}

void LoadSampler::Loads::add_weighted(const Loads& other, float weight) {
    for (const auto member :
         {&Loads::mean, &Loads::peak, &Loads::busy, &Loads::starved, &Loads::blocked, &Loads::issue_slots})
        this->*member += other.*member * weight;
    dram_transfer += other.dram_transfer * weight;
    dram_row_wait += other.dram_row_wait * weight;
}

LoadSampler::LoadSampler(const SimulationContext& context, std::span<Counter* const> counters,
                         bool excludes_unused_units)
    : excludes_unused_units_(excludes_unused_units),
      slot_counters_(stall_count + 1),
      last_slot_counts_(stall_count + 1) {
    for (const std::string_view name : pipeline_order) blocks_.push_back({std::string(name)});
    for (Unit* unit : context.find_all<Unit>()) {
        if (auto* dram = dynamic_cast<DramController*>(unit)) dram_controllers_.push_back(dram);
        const std::string name = get_block_name(*unit);
        const auto it = std::ranges::find(blocks_, name, &Block::name);
        (it == blocks_.end() ? blocks_.emplace_back(Block{name}) : *it).units.push_back(unit);
    }
    std::erase_if(blocks_, [](const Block& block) { return block.units.empty(); });

    dram_block_index_ = get_block_index("dram");

    std::unordered_map<const Unit*, std::vector<const InboxBase*>> links_by_receiver;
    for (const InboxBase* link : context.find_all<InboxBase>())
        if (link->get_link().depth_parameter) links_by_receiver[&link->get_owner()].push_back(link);
    for (std::size_t block_index = 0; block_index < blocks_.size(); ++block_index) {
        for (const Unit* unit : blocks_[block_index].units)
            add_link_groups(block_index, links_by_receiver[unit]);
        add_resource_groups(block_index);
    }

    for (const Counter* counter : counters) {
        std::string_view name = counter->basename();
        if (name == "bus_read_clocks" || name == "bus_write_clocks") transfer_counters_.push_back(counter);
        if (name == "bus_row_wait_clocks") row_wait_counters_.push_back(counter);
        if (std::ranges::count(bus_state_names, name)) bus_state_counters_.push_back(counter);
        if (name != "warp_instructions" && !name.starts_with("slots_")) continue;
        name.remove_prefix(name.find('_') + 1);
        slot_counters_[std::ranges::find(stall_names, name) - stall_names.begin()].push_back(counter);
    }
}

void LoadSampler::add_resource_groups(std::size_t block_index) {
    const auto first_group_index = std::ssize(groups_);
    for (Unit* unit : blocks_[block_index].units)
        for (const Resource& resource : unit->get_resources().get_all()) {
            const auto first_group = groups_.begin() + first_group_index;
            auto group =
                std::ranges::find(first_group, groups_.end(), resource.name, &ResourceGroup::get_name);
            // A unit declares its buffers in reverse pipeline order, starting with the one nearest to memory.
            if (group == groups_.end())
                group = resource.is_full ? groups_.insert(first_group, {block_index, GroupKind::Buffer})
                                         : groups_.insert(group, {block_index, GroupKind::Stage});
            group->members.push_back({&resource, unit});
        }
}

void LoadSampler::add_link_groups(std::size_t block_index, std::span<const InboxBase* const> links) {
    for (const InboxBase* link : links) {
        const ParameterBase* depth = link->get_link().depth_parameter;
        auto group = std::find_if(groups_.rbegin(), groups_.rend(), [&](const ResourceGroup& other) {
            return other.kind == GroupKind::Link && other.get_first_resource().parameters.front() == depth;
        });
        if (group != groups_.rend()) {
            group->members.push_back({&group->get_first_resource(), &link->get_owner(), link});
            continue;
        }
        link_resources_.push_back({.name = format_link_name(*depth), .parameters = {depth}});
        groups_.push_back(
            {block_index, GroupKind::Link, {{&link_resources_.back(), &link->get_owner(), link}}});
    }
}

std::size_t LoadSampler::get_block_index(std::string_view name) const {
    return std::ranges::find(blocks_, name, &Block::name) - blocks_.begin();
}

std::size_t LoadSampler::get_first_group_index(std::string_view block_name) const {
    return std::ranges::find_if(
               groups_,
               [&](const ResourceGroup& group) { return blocks_[group.block_index].name == block_name; }) -
           groups_.begin();
}

LoadSampler::Loads LoadSampler::make_zero_loads() const {
    const std::valarray<float> group_zeros(groups_.size()), block_zeros(blocks_.size());
    return {group_zeros, group_zeros, block_zeros,
            block_zeros, block_zeros, std::valarray<float>(slot_counters_.size())};
}

LoadSampler::Loads LoadSampler::sample_loads(Time start, Time end) {
    Loads loads = make_zero_loads();
    const auto duration = static_cast<double>(end - start);
    // DRAM channels are simulated lazily, and their lag depends on whether their commands have listeners.
    for (DramController* dram : dram_controllers_)
        dram->advance_channel(dram->get_clock().time_to_cycles(end) - 1);
    for (std::size_t i = 0; i < blocks_.size(); ++i) sample_block(i, end, loads);
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        double sum = 0, max_load = 0;
        int member_count = 0;
        for (ResourceGroup::Member& member : groups_[i].members) {
            if (excludes_unused_units_ && member.unit->get_busy_cycles() == 0) continue;
            ++member_count;
            double load = 0;
            if (member.resource->is_full) {
                load = member.resource->is_full();
            } else {
                // A stage counts its busy cycles when it accepts work, so the excess over this interval is
                // carried into the next.
                const double total_cycles = member.link
                                                ? static_cast<double>(member.link->get_underflow_cycles())
                                                : member.resource->get_busy_cycles();
                if (total_cycles == member.reported_busy_cycles) continue;
                const double cycles = duration * member.unit->get_clock().get_megahertz() / 1e6;
                const double busy_cycles = std::min(total_cycles - member.reported_busy_cycles, cycles);
                member.reported_busy_cycles += busy_cycles;
                load = busy_cycles / cycles;
            }
            sum += load;
            max_load = std::max(max_load, load);
        }
        loads.mean[i] = static_cast<float>(sum / std::max(member_count, 1));
        loads.peak[i] = static_cast<float>(max_load);
    }
    const double bus_clocks = std::max(collect_count(bus_state_counters_, last_bus_clocks_), 1.0);
    loads.dram_transfer =
        static_cast<float>(collect_count(transfer_counters_, last_transfer_clocks_) / bus_clocks);
    loads.dram_row_wait =
        static_cast<float>(collect_count(row_wait_counters_, last_row_wait_clocks_) / bus_clocks);
    for (std::size_t i = 0; i < slot_counters_.size(); ++i)
        loads.issue_slots[i] =
            static_cast<float>(collect_count(slot_counters_[i], last_slot_counts_[i]) / duration);
    return loads;
}

void LoadSampler::sample_block(std::size_t index, Time end, Loads& loads) {
    Block& block = blocks_[index];
    Unit::Activity sum{};
    for (Unit* unit : block.units) {
        unit->publish_counts();
        const Unit::Activity activity = unit->get_activity_until(unit->get_clock().time_to_cycles(end));
        sum = {sum.busy + activity.busy, sum.starved + activity.starved, sum.blocked + activity.blocked};
    }
    const Unit::Activity previous = std::exchange(block.last_activity, sum);
    const auto busy = static_cast<float>(sum.busy - previous.busy),
               starved = static_cast<float>(sum.starved - previous.starved),
               blocked = static_cast<float>(sum.blocked - previous.blocked);
    const float total_cycles = std::max(busy + starved + blocked, 1.0F);
    loads.busy[index] = busy / total_cycles;
    loads.starved[index] = starved / total_cycles;
    loads.blocked[index] = blocked / total_cycles;
}

}  // namespace trilife
