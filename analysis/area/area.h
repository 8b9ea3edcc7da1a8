#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analysis/area/process.h"

namespace trilife {

struct AreaConfig;
struct GpuConfig;

/// The parts of the die for which area, static power and energy are reported.
enum class DieBlock : std::uint8_t {
    HostLink,
    FrontEnd,
    Polymorph,
    Binner,
    Raster,
    Issue,
    Arithmetic,
    Interpolation,
    Registers,
    Texture,
    L1,
    SharedMemory,
    Rop,
    CopyEngine,
    Crossbars,
    Mmu,
    L2,
    Dram,
    Other
};

inline constexpr auto die_block_names = std::to_array<std::string_view>(
    {"host_link", "front_end", "polymorph", "binner", "raster", "issue", "arithmetic", "interpolation",
     "registers", "texture", "l1", "shared_memory", "rop", "copy_engine", "crossbars", "mmu", "l2", "dram",
     "other"});

/// The area of one instance of a block at 28 nm, split by how it scales with the process.
struct BlockArea {
    int instance_count = 1;
    double clock_ratio = 1;  ///< The block's clock frequency divided by the SM clock.
    double logic_mm2 = 0, memory_mm2 = 0;
    double analog_mm2 = 0;  ///< Pads and other circuits that are not on the core's supply.

    double get_digital_mm2() const { return logic_mm2 + memory_mm2; }
};

struct DieArea {
    std::array<BlockArea, die_block_names.size()> blocks;
    ProcessScale scale{1, 1, 1, 1, 1};

    BlockArea& operator[](DieBlock block) { return blocks[static_cast<std::size_t>(block)]; }
    const BlockArea& operator[](DieBlock block) const { return blocks[static_cast<std::size_t>(block)]; }

    /// Returns the area of all instances of `block`, in the process of `scale`.
    double get_scaled_mm2(const BlockArea& block) const;
    double get_total_mm2() const;
    /// Returns the area of all logic and memory at 28 nm.
    double get_digital_mm2() const;
};

/// Returns the peak bandwidth of the DRAM of one memory partition.
double get_channel_gigabytes_per_second(const GpuConfig& gpu);

/// Adds up the structures of `gpu`, for a 28 nm process.
DieArea estimate_area(const GpuConfig& gpu, const AreaConfig& costs);
/// Estimates the area in the config's process.
DieArea estimate_area(const SystemConfig& config);

}  // namespace trilife
