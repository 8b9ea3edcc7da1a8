#pragma once

#include "model/cache/cache_config.h"
#include "model/common/link_config.h"
#include "model/dram/dram_config.h"
#include "model/mmu/mmu_config.h"

namespace trilife {

/// The size of a fast clear's value is a power of two up to this many bytes.
inline constexpr unsigned max_clear_value_bytes = 16;

/// Higher values select the plug-ins registered in `crossbar_arbiters`.
enum class Arbitration : std::uint8_t { RoundRobin, DisplayFirst, OldestFirst };
const PlugInList& get_crossbar_arbiter_list();

/// Higher values select the plug-ins registered in `partition_mappers`.
enum class PartitionMapping : std::uint8_t { Hashed, Linear };
const PlugInList& get_partition_mapper_list();

/// The handling of the read data that an external DRAM model returns. See ExternalDramAdapter.
enum class ExternalDramData : std::uint8_t { Verify, Trust, Ignore };

struct MemoryCrossbarConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Parameter<double> port_width{this,         "port_width",  64,
                                 {0.25, 4096}, "bytes/cycle", "Port bandwidth in each direction"};
    Parameter<int> sm_request_width{
        this,      "sm_request_width", 0,
        {0, 4096}, "bytes/cycle",      "Bandwidth from an SM's port; 0 selects port_width"};
    Parameter<int> sm_response_width{
        this,      "sm_response_width", 0,
        {0, 4096}, "bytes/cycle",       "Bandwidth to an SM's port; 0 selects port_width"};
    Parameter<int> gpc_request_rate{
        this,      "gpc_request_rate", 0,
        {0, 4096}, "requests/cycle",   "Request rate of all the SMs of a GPC together; 0 for no limit"};
    Parameter<int> gpc_write_width{this,
                                   "gpc_write_width",
                                   0,
                                   {0, 1 << 16},
                                   "bytes/cycle",
                                   "Bandwidth of a GPC for the data of writes and atomics; 0 for no limit"};
    Parameter<int> gpc_response_width{
        this,         "gpc_response_width", 0,
        {0, 1 << 16}, "bytes/cycle",        "Bandwidth to all the SMs of a GPC together; 0 for no limit"};
    Parameter<int> flit_bytes{
        this,     "flit_bytes", 32,
        {4, 256}, "bytes",      "Flit size: a packet occupies an integer number of flits, and at least one"};
    PlugInChoice<Arbitration> arbitration{
        this, "arbitration", Arbitration::DisplayFirst, get_crossbar_arbiter_list(),
        "Arbitration policy among the ports that wait for a full partition"};
    LinkConfig clients{this, "clients", {128, 44}, "a client's requests to the crossbar"};
    LinkConfig slices{this, "slices", {32, 4}, "requests from the crossbar to an L2 slice"};

private:
    void check() const override;
};

/// The config of an L2 that is divided into two halves, which NVIDIA calls partitions.
struct L2HalvesConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag enabled{
        this, "enabled", false,
        "Divided L2: each GPC reaches one half of the slices directly, and the other half through it"};
    Flag keeps_copies{
        this, "keeps_copies", true,
        "Far-line caching: a half keeps copies of the other half's lines that its GPCs read or write"};
    Parameter<double> link_width{
        this,
        "link_width",
        16,
        {0.25, 4096},
        "bytes/cycle",
        "Bandwidth from a slice to its peer in the other half, for writes and atomics"};
    Parameter<double> link_response_width{
        this,         "link_response_width", 16,
        {0.25, 4096}, "bytes/cycle",         "Bandwidth from a slice to its peer for responses"};
    Parameter<int> link_flit_bytes{
        this,    "link_flit_bytes",
        32,      {4, 256},
        "bytes", "Flit size of the link: the data of a write or a response occupies whole flits"};
    LinkConfig link{this, "link", {128, 64}, "requests from a slice to its peer in the other half"};
};

/// The config of one L2 slice. A line has `max_request_bytes` bytes, and a sector is one DRAM burst.
struct L2Config : CacheConfig {
    L2Config(ConfigGroup* parent, std::string_view name)
        : CacheConfig(parent, name,
                      {.size = 256 << 10,
                       .ways = 16,
                       .line_bytes = 256,
                       .has_fixed_line_size = true,
                       .write_policy = WritePolicy::WriteBack,
                       .miss_registers = 128,
                       .hit_latency = 24}) {}

    Parameter<double> width{
        this,         "width",       64,
        {0.25, 4096}, "bytes/cycle", "Data bandwidth of a slice for client reads and writes"};
    Parameter<double> tag_rate{this,       "tag_rate",       2,
                               {0.01, 64}, "requests/cycle", "Tag look-up rate of a slice"};
    Parameter<double> clear_rate{
        this,         "clear_rate",  16,
        {0.01, 4096}, "lines/cycle", "Fast-clear rate: lines marked as cleared per cycle"};
    Parameter<double> atomic_rate{
        this,
        "atomic_rate",
        1,
        {0.01, 64},
        "passes/cycle",
        "Atomic throughput of a slice: a pass updates up to 8 different words of a 32-byte segment"};
    Parameter<double> same_address_atomic_rate{
        this,        "same_address_atomic_rate", 1,
        {0.001, 64}, "operations/cycle",         "Atomic throughput on one word"};
    Parameter<int> waiting_reads{this,       "waiting_reads",
                                 512,        {1, 1 << 16},
                                 "requests", "Maximum number of reads and atomics that wait for fills"};
    Parameter<int> fill_latency{
        this,     "fill_latency",
        60,       {0, 4096},
        "cycles", "Fill latency: from the DRAM controller's response until the line is valid"};
    Parameter<int> fill_bytes{
        this,    "fill_bytes",
        8,       {8, 256},
        "bytes", "Fill granularity: a miss fetches the aligned block of this size, and at least a sector"};
    Flag ecc{this, "ecc", false, "ECC: a partly written sector is read from DRAM before it is written back"};
    Flag depth_compression{this, "depth_compression", true,
                           "Depth compression: store depth lines in DRAM as a plane and residuals"};
    Flag color_compression{this, "color_compression", true,
                           "Colour compression: store colour lines in DRAM as runs or deltas"};
    L2HalvesConfig halves{this, "halves"};

private:
    void check() const override;
};

/// The config of the memory system. The defaults describe a GeForce GTX 980.
struct MemoryConfig : ConfigGroup {
    MemoryConfig() : dram(this, "dram") {}
    /// `dram` is a sibling of this group, not a child, so that one DRAM preset works in every program.
    MemoryConfig(ConfigGroup* parent, std::string_view name)
        : ConfigGroup(parent, name), dram(parent, "dram") {}

    static constexpr std::uint64_t max_capacity_bytes = std::uint64_t{1} << 38;

    Parameter<int> partitions{
        this,     "partitions", 8,
        {1, 128}, "partitions", "Number of memory partitions, each with an L2 slice and a DRAM channel"};
    Parameter<int> interleave_bytes{this,    "interleave_bytes",
                                    256,     {256, 1 << 16},
                                    "bytes", "Interleave granularity: consecutive bytes in one partition"};
    PlugInChoice<PartitionMapping> mapping{
        this, "mapping", PartitionMapping::Hashed, get_partition_mapper_list(),
        "Partition mapping: the order of the partitions within each round of the interleave"};
    Flag check_stale_reads{
        this, "check_stale_reads", false,
        "Stale-read checker: fail if a client's cache hits bytes that were written after their fill"};
    Flag shared_with_host{
        this, "shared_with_host", false,
        "Unified memory: host-visible memory is in the GPU's DRAM, not behind the host link"};
    Choice<ExternalDramData> external_dram_data{this,
                                                "external_dram_data",
                                                ExternalDramData::Verify,
                                                {"verify", "trust", "ignore"},
                                                "External DRAM data: read data from a model bound to "
                                                "dram_socket is checked, used unchecked, or replaced"};
    MemoryCrossbarConfig crossbar{this, "crossbar"};
    MmuConfig mmu{this, "mmu"};
    L2Config l2{this, "l2"};
    DramConfig dram;

    std::uint64_t get_capacity_bytes() const {
        return dram.get_capacity_bytes() / interleave_bytes * interleave_bytes * partitions;
    }
    int get_sector_bytes() const {
        return std::max(static_cast<int>(dram.get_access_bytes()), l2.line_bytes / max_sectors);
    }

private:
    void check() const override;
};

}  // namespace trilife
