#include "analysis/energy/energy.h"

#include <utility>

#include "analysis/config/system_config.h"
#include "analysis/energy/power_model.h"
#include "model/common/counter.h"

namespace trilife {
namespace {

/// How the energy of an event depends on the config.
enum class EventKind : std::uint8_t {
    Logic,    ///< Only `logic_wire_share` of it grows with the size of the block.
    Lanes,    ///< Like `Logic`, and proportional to the active lanes, because the others are clock-gated.
    Array,    ///< All of it grows with the size of the block.
    OffChip,  ///< It depends on neither the process nor the supply voltage.
};

constexpr double logic_wire_share = 0.25;
constexpr std::string_view dram_background = "dram_background";

struct EnergyCost {
    DieBlock block;
    EventKind kind;
    std::string_view module_substring;
    std::string_view counter;
    Parameter<double> EnergyConfig::*cost;
};

constexpr EnergyCost energy_costs[] = {
    {DieBlock::HostLink, EventKind::OffChip, ".host_interface", "link_bytes", &EnergyConfig::host_byte},
    {DieBlock::FrontEnd, EventKind::Logic, ".front_end", "methods", &EnergyConfig::vertex_attribute},
    {DieBlock::FrontEnd, EventKind::Logic, ".distributor", "triangles", &EnergyConfig::vertex_attribute},
    {DieBlock::FrontEnd, EventKind::Logic, ".distributor.cache", "hits", &EnergyConfig::cache_access},
    {DieBlock::FrontEnd, EventKind::Logic, ".distributor.cache", "misses", &EnergyConfig::cache_access},
    {DieBlock::Polymorph, EventKind::Logic, ".vertex_fetch", "attributes", &EnergyConfig::vertex_attribute},
    {DieBlock::Polymorph, EventKind::Logic, ".viewport", "primitives", &EnergyConfig::primitive},
    {DieBlock::Polymorph, EventKind::Logic, ".tessellator", "tessellated_primitives",
     &EnergyConfig::primitive},
    {DieBlock::Polymorph, EventKind::Logic, ".geometry", "emitted_primitives", &EnergyConfig::primitive},
    {DieBlock::Polymorph, EventKind::Logic, ".stream_output", "feedback_bytes", &EnergyConfig::l1_byte},
    {DieBlock::Polymorph, EventKind::Logic, ".attribute_setup", "varying_bytes", &EnergyConfig::l1_byte},
    {DieBlock::Polymorph, EventKind::Logic, ".vertex_fetch.cache", "hits", &EnergyConfig::cache_access},
    {DieBlock::Polymorph, EventKind::Logic, ".vertex_fetch.cache", "misses", &EnergyConfig::cache_access},
    {DieBlock::Binner, EventKind::Array, ".binner", "binned_triangles", &EnergyConfig::vertex_attribute},
    {DieBlock::Binner, EventKind::Array, ".binner", "replayed_triangles", &EnergyConfig::vertex_attribute},
    {DieBlock::Raster, EventKind::Logic, ".raster", "triangles_set_up", &EnergyConfig::triangle_setup},
    {DieBlock::Raster, EventKind::Logic, ".raster", "coarse_tiles", &EnergyConfig::raster_step},
    {DieBlock::Raster, EventKind::Logic, ".raster", "quads", &EnergyConfig::raster_step},
    {DieBlock::Issue, EventKind::Logic, ".core", "warp_instructions", &EnergyConfig::issue},
    {DieBlock::Issue, EventKind::Logic, "_cache", "hits", &EnergyConfig::cache_access},
    {DieBlock::Issue, EventKind::Logic, "_cache", "misses", &EnergyConfig::cache_access},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "fp32_instructions", &EnergyConfig::fp32},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "fp16_instructions", &EnergyConfig::fp16},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "fp64_passes", &EnergyConfig::fp64},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "integer_instructions", &EnergyConfig::integer},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "conversion_instructions", &EnergyConfig::conversion},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "sfu_instructions", &EnergyConfig::sfu},
    {DieBlock::Arithmetic, EventKind::Lanes, ".core", "multiply_instructions", &EnergyConfig::multiply},
    {DieBlock::Arithmetic, EventKind::Logic, ".core", "uniform_instructions", &EnergyConfig::uniform},
    {DieBlock::Interpolation, EventKind::Logic, ".core", "attribute_rows", &EnergyConfig::attribute_row},
    {DieBlock::Registers, EventKind::Array, ".core", "register_read_bytes", &EnergyConfig::register_byte},
    {DieBlock::Registers, EventKind::Array, ".core", "register_write_bytes", &EnergyConfig::register_byte},
    {DieBlock::Texture, EventKind::Logic, ".texture", "filter_passes", &EnergyConfig::texture_tap},
    {DieBlock::Texture, EventKind::Array, ".texture", "sectors", &EnergyConfig::texture_sector},
    {DieBlock::Texture, EventKind::Logic, ".texture.cache", "hits", &EnergyConfig::cache_access},
    {DieBlock::Texture, EventKind::Logic, ".texture.cache", "misses", &EnergyConfig::cache_access},
    {DieBlock::L1, EventKind::Array, ".l1", "local_bytes", &EnergyConfig::l1_byte},
    {DieBlock::L1, EventKind::Array, ".l1", "attribute_bytes", &EnergyConfig::l1_byte},
    {DieBlock::L1, EventKind::Array, ".l1", "lane_bytes", &EnergyConfig::l1_byte},
    {DieBlock::L1, EventKind::Array, ".l1.global", "lines", &EnergyConfig::cache_access},
    {DieBlock::SharedMemory, EventKind::Array, ".shared_memory", "passes", &EnergyConfig::shared_memory_pass},
    {DieBlock::Rop, EventKind::Logic, ".rop", "depth_tested", &EnergyConfig::depth_sample},
    {DieBlock::Rop, EventKind::Logic, ".rop", "color_written", &EnergyConfig::color_sample},
    {DieBlock::Rop, EventKind::Logic, ".rop", "cleared", &EnergyConfig::color_sample},
    {DieBlock::Rop, EventKind::Logic, ".rop", "resolved", &EnergyConfig::color_sample},
    {DieBlock::Rop, EventKind::Logic, ".rop", "color_blended", &EnergyConfig::blend_sample},
    {DieBlock::Rop, EventKind::Logic, ".rop", "hits", &EnergyConfig::cache_access},
    {DieBlock::Rop, EventKind::Logic, ".rop", "misses", &EnergyConfig::cache_access},
    {DieBlock::CopyEngine, EventKind::Logic, ".copy_engine", "read_bytes", &EnergyConfig::l1_byte},
    {DieBlock::CopyEngine, EventKind::Logic, ".copy_engine", "written_bytes", &EnergyConfig::l1_byte},
    {DieBlock::CopyEngine, EventKind::Logic, ".copy_engine", "blit_texels", &EnergyConfig::texture_tap},
    {DieBlock::Crossbars, EventKind::Array, ".pixel_crossbar", "bytes", &EnergyConfig::crossbar_byte},
    {DieBlock::Crossbars, EventKind::Array, ".crossbar", "request_bytes", &EnergyConfig::crossbar_byte},
    {DieBlock::Crossbars, EventKind::Array, ".crossbar", "response_bytes", &EnergyConfig::crossbar_byte},
    {DieBlock::Crossbars, EventKind::Array, ".l2", "link_bytes", &EnergyConfig::crossbar_byte},
    {DieBlock::Mmu, EventKind::Logic, ".tlb", "hits", &EnergyConfig::cache_access},
    {DieBlock::Mmu, EventKind::Logic, ".tlb", "misses", &EnergyConfig::cache_access},
    {DieBlock::L2, EventKind::Array, ".clients", "crossbar_bytes", &EnergyConfig::l2_byte},
    {DieBlock::L2, EventKind::Array, ".clients", "fill_bytes", &EnergyConfig::l2_byte},
    {DieBlock::L2, EventKind::Array, ".clients", "write_back_bytes", &EnergyConfig::l2_byte},
    {DieBlock::L2, EventKind::Logic, ".l2", "atomic_operations", &EnergyConfig::atomic},
    {DieBlock::L2, EventKind::Array, ".memory.crossbar", "requests", &EnergyConfig::cache_access},
};

}  // namespace

EnergyEstimator::CounterSum::CounterSum(std::span<Counter* const> counters, std::string_view module_substring,
                                        std::string_view name) {
    for (const Counter* counter : counters)
        if (counter->basename() == name &&
            std::string_view(counter->get_parent_object()->name()).find(module_substring) !=
                std::string_view::npos)
            counters_.push_back(counter);
}

double EnergyEstimator::CounterSum::take_increment() {
    std::uint64_t sum = 0;
    for (const Counter* counter : counters_) sum += counter->value();
    return static_cast<double>(sum - std::exchange(last_sum_, sum));
}

EnergyEstimator::EnergyEstimator(const SystemConfig& config, std::span<Counter* const> counters)
    : thread_instructions_(counters, ".core", "thread_instructions"),
      warp_instructions_(counters, ".core", "warp_instructions") {
    const PowerModel model(config);
    static_watts_by_unit_ = model.get_static_watts_by_unit();
    static_watts_by_cost_ = model.get_static_watts_by_cost();
    for (const EnergyCost& entry : energy_costs) {
        const Parameter<double>& cost = config.energy.*entry.cost;
        const double scale =
            entry.kind == EventKind::OffChip
                ? 1
                : model.get_energy_scale(entry.block, entry.kind == EventKind::Array ? 1 : logic_wire_share);
        terms_.push_back({die_block_names[static_cast<std::size_t>(entry.block)],
                          cost.get_key(),
                          {counters, entry.module_substring, entry.counter},
                          cost * scale,
                          entry.kind == EventKind::Lanes});
    }

    const DramConfig& dram = config.memory.dram;
    const auto add_dram_term = [&](std::string_view unit, std::string_view counter,
                                   const Parameter<double>& cost, double scale = 1) {
        terms_.push_back({unit, cost.get_key(), {counters, ".dram", counter}, cost * scale});
    };
    add_dram_term("dram", "dram_read_bytes", dram.energy.dram_byte);
    add_dram_term("dram", "dram_write_bytes", dram.energy.dram_byte);
    add_dram_term("dram", "activates", dram.energy.dram_activate);
    add_dram_term(dram_background, "refreshed_banks", dram.energy.dram_refresh);
    // One watt per GB/s is 1000 pJ for each byte that a pseudo channel could transfer in the clock.
    add_dram_term(dram_background, "active_clocks", dram.energy.dram_active,
                  1000.0 * dram.beats_per_clock * dram.bus_bits / 8);
}

void EnergyEstimator::report_interval(Time duration, boost::json::object& frame) {
    const double microseconds = static_cast<double>(duration) / 1e6;
    const double lane_utilization = thread_instructions_.take_increment() /
                                    std::max(warp_size * warp_instructions_.take_increment(), 1.0);

    Breakdown microjoules_by_unit, microjoules_by_cost = static_watts_by_cost_,
                                   watts_by_unit = static_watts_by_unit_;
    microjoules_by_cost.scale(microseconds);
    for (Term& term : terms_) {
        const double microjoules = term.events.take_increment() * term.picojoules_per_event / 1e6 *
                                   (term.is_per_lane ? lane_utilization : 1);
        microjoules_by_unit.add(term.unit, microjoules);
        microjoules_by_cost.add(term.cost_key, microjoules);
        if (duration > 0)
            watts_by_unit.add(term.unit == dram_background ? "dram" : term.unit, microjoules / microseconds);
    }
    microjoules_by_unit.add("static", static_watts_by_unit_.get_total() * microseconds);

    frame["estimated_energy_uj"] = round_estimate(microjoules_by_unit.get_total());
    frame["estimated_energy_by_unit_uj"] = microjoules_by_unit.to_json();
    frame["estimated_energy_by_cost_uj"] = microjoules_by_cost.to_json();
    frame["estimated_power_w"] = round_estimate(watts_by_unit.get_total());
    frame["estimated_power_by_unit_w"] = watts_by_unit.to_json();
}

}  // namespace trilife
