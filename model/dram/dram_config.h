#pragma once

#include "base/clock.h"
#include "base/config/plug_in_config.h"
#include "model/common/link_config.h"
#include "model/dram/dram_cost_config.h"

namespace trilife {

/// A delay as data sheets specify it: the maximum of `clocks` command clocks and `nanoseconds`.
struct Delay {
    int clocks = 0;
    double nanoseconds = 0;
};

/// A Delay, written `12`, `7.5 ns` or `[4, 7.5 ns]`.
class DelayParameter : public ValueParameter<Delay> {
public:
    DelayParameter(ConfigGroup* group, std::string_view name, Delay default_value,
                   const std::string& description)
        : ValueParameter(group, name, default_value, "", description) {}

    DelayParameter& operator=(Delay value) {
        value_ = value;
        return *this;
    }

    Cycle to_clocks(const Clock& clock) const;
    std::string format_value() const override;
    std::string format_range() const override;

private:
    void parse(const YamlValue& value) override;
};

/// Delays that are physical times are stored in nanoseconds, so that they do not scale with `data_rate`.
struct DramTimingConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    DelayParameter cl{this, "cl", {0, 11.4}, "CL (read latency): RD to its first data"};
    DelayParameter cwl{this, "cwl", {0, 3.42}, "CWL (write latency): WR to its first data"};
    DelayParameter rcd_read{this, "rcd_read", {0, 12}, "tRCDRD: ACT to RD"};
    DelayParameter rcd_write{this, "rcd_write", {0, 10}, "tRCDWR: ACT to WR"};
    DelayParameter rp{this, "rp", {0, 12}, "tRP: precharge to ACT or REF"};
    DelayParameter ras{this, "ras", {0, 28}, "tRAS: ACT to precharge"};
    DelayParameter rtp{this, "rtp", {2, 1.14}, "tRTP: RD to precharge"};
    DelayParameter wr{this, "wr", {0, 12}, "tWR (write recovery): end of write data to precharge"};
    DelayParameter ccd_s{this, "ccd_s", {2}, "tCCD_S: RD to RD, or WR to WR, in another bank group"};
    DelayParameter ccd_l{this, "ccd_l", {3}, "tCCD_L: RD to RD, or WR to WR, in the same bank group"};
    DelayParameter ccd_l_wr{
        this, "ccd_l_wr", {0}, "tCCD_L_WR: WR to WR in the same bank group, if it is longer than tCCD_L"};
    DelayParameter ccd_r{
        this, "ccd_r", {0}, "tCCDR: RD to RD in another stack ID, if it is longer than tCCD_S"};
    DelayParameter ccd_mw{
        this, "ccd_mw", {0}, "tCCDMW: any WR to a masked WR in the same bank; 0 disables the rule"};
    DelayParameter rrd_s{this, "rrd_s", {0, 5.5}, "tRRD_S: ACT to ACT in another bank group"};
    DelayParameter rrd_l{this, "rrd_l", {0, 5.5}, "tRRD_L: ACT to ACT in the same bank group"};
    DelayParameter wtr_s{this, "wtr_s", {0, 5}, "tWTR_S: end of write data to RD in another bank group"};
    DelayParameter wtr_l{this, "wtr_l", {0, 5}, "tWTR_L: end of write data to RD in the same bank group"};
    DelayParameter faw{this, "faw", {0, 23}, "tFAW: window that contains at most 4 ACTs"};
    DelayParameter aw32{this, "aw32", {0, 184}, "t32AW: window that contains at most 32 ACTs"};
    DelayParameter ppd{this, "ppd", {0, 1}, "tPPD: PRE to PRE"};
    DelayParameter rtrs{
        this, "rtrs", {2}, "tRTRS: data bus idle time from a read to a write, and between ranks"};
    DelayParameter rfc{this, "rfc", {0, 110}, "tRFC: REF to ACT or REF"};
    DelayParameter rfc_pb{
        this, "rfc_pb", {0}, "tRFCpb (tRFCsb): REFPB to ACT in the same bank; 0 if the device has no REFPB"};
    DelayParameter rrefd{this, "rrefd", {0}, "tRREFD (tpbR2act, tREFSBRD): REFPB to ACT in another bank"};
    DelayParameter pbr2pbr{this, "pbr2pbr", {0}, "tpbR2pbR: REFPB to REFPB of other banks"};
    DelayParameter refi{this, "refi", {0, 1900}, "tREFI: refresh interval of every bank; 0 disables refresh"};
};

/// The command bus. Timing rules count from the first clock of a command.
struct DramCommandBusConfig : ConfigGroup {
    using ConfigGroup::ConfigGroup;

    Flag is_split{this, "split", false,
                  "Separate command buses, as in HBM: one for RD and WR, and one for the row commands"};
    Parameter<int> activate_clocks{this, "activate_clocks", 1, {1, 8}, "clocks", "Length of an ACT command"};
    Parameter<int> column_clocks{this, "column_clocks", 1, {1, 8}, "clocks", "Length of a RD or WR command"};
    Parameter<int> precharge_clocks{this,   "precharge_clocks", 1,
                                    {1, 8}, "clocks",           "Length of a PRE, REF or REFPB command"};
};

enum class DramRefreshMode : std::uint8_t { AllBank, PerBank };

/// The order of the fields of an address, most significant first. The lowest bits are the offset within
/// `interleave_bytes` of one row, and the pseudo channel is directly above them.
enum class DramMapping : std::uint8_t {
    RowBankGroupColumn,
    RowBankColumnGroup,
    RowColumnBankGroup,
    BankGroupRowColumn
};
enum class DramSchedulerKind : std::uint8_t { Fcfs, FrFcfs };
enum class PagePolicyKind : std::uint8_t { Open, Closed, Predictive };
// Higher values of these three enums select further plug-ins of the following registries.
const PlugInList& get_dram_address_mapper_list();
const PlugInList& get_dram_scheduler_list();
const PlugInList& get_page_policy_list();

/// The config of one channel and its controller. The defaults describe a 32-bit GDDR5 channel at 7000 MT/s.
struct DramConfig : ConfigGroup {
    /// `energy` and `area` are siblings of this group, so that a device file can set them in every program.
    DramConfig(ConfigGroup* parent, std::string_view name)
        : ConfigGroup(parent, name), energy(parent, "energy"), area(parent, "area") {}

    static constexpr int max_pseudo_channels = 2, max_banks_per_pseudo_channel = 64;
    static constexpr int max_banks = max_pseudo_channels * max_banks_per_pseudo_channel;
    /// The maximum length of a burst sequence in clocks, so that a 64-bit mask can represent its command
    /// clocks.
    static constexpr Cycle max_sequence_clocks = 63;

    Parameter<double> data_rate{this, "data_rate", 7000, {50, 64000}, "MT/s", "Data rate per pin"};
    Parameter<int> beats_per_clock{this,    "beats_per_clock", 4,
                                   {1, 16}, "beats",           "Data beats per command clock"};
    Parameter<int> bus_bits{this,      "bus_bits", 32,
                            {8, 1024}, "bits",     "Data bus width of one channel or pseudo channel"};
    Parameter<int> burst_length{this,    "burst_length", 8,
                                {1, 64}, "beats",        "Burst length: beats transferred by one RD or WR"};
    Parameter<int> pseudo_channels{this,
                                   "pseudo_channels",
                                   1,
                                   {1, max_pseudo_channels},
                                   "pseudo channels",
                                   "Number of pseudo channels: they share the command buses, and each has "
                                   "its own data bus, banks and queues"};
    Parameter<int> ranks{this, "ranks", 1, {1, 8}, "ranks", "Number of ranks that share the channel"};
    Parameter<int> stack_ids{this,        "stack_ids",
                             1,           {1, 4},
                             "stack IDs", "Number of HBM stack IDs per rank, each with its own bank groups"};
    Parameter<int> bank_groups{this,    "bank_groups", 4,
                               {1, 16}, "groups",      "Number of bank groups per rank or stack ID"};
    Parameter<int> banks_per_group{this,    "banks_per_group",
                                   4,       {1, max_banks_per_pseudo_channel},
                                   "banks", "Number of banks per bank group"};
    Parameter<int> rows{this, "rows", 16384, {1, 1 << 20}, "rows", "Number of rows per bank"};
    Parameter<int> row_bytes{this,           "row_bytes", 2048,
                             {256, 1 << 16}, "bytes",     "Row (page) size across the channel's width"};
    DramTimingConfig timing{this, "timing"};
    DramCommandBusConfig command_bus{this, "command_bus"};
    Parameter<int> banks_per_refresh{
        this,    "banks_per_refresh",
        1,       {1, 16},
        "banks", "Number of banks that one REFPB refreshes: 2 in LPDDR5, and one per bank group in DDR5"};
    Choice<DramRefreshMode> refresh{
        this,
        "refresh",
        DramRefreshMode::AllBank,
        {"all-bank", "per-bank"},
        "Refresh mode: REF of an entire rank, or REFPB, during which the other banks serve accesses"};

    PlugInChoice<DramMapping> mapping{
        this, "mapping", DramMapping::RowBankColumnGroup, get_dram_address_mapper_list(),
        "Address mapping: field order, most significant first; the rank is directly above the bank"};
    Parameter<int> interleave_bytes{
        this,    "interleave_bytes",
        256,     {4, 1 << 16},
        "bytes", "Interleave granularity: consecutive bytes that stay in one row under every mapping"};
    Flag bank_hash{this, "bank_hash", true,
                   "Bank hashing: XOR the row into the bank index, to spread strided accesses"};

    PlugInChoice<DramSchedulerKind> scheduler{
        this, "scheduler", DramSchedulerKind::FrFcfs, get_dram_scheduler_list(),
        "Scheduling policy: oldest first (fcfs) or row hits first (fr-fcfs)"};
    Parameter<int> overtake_limit{
        this,       "overtake_limit",
        64,         {0, 1 << 16},
        "accesses", "Starvation limit: number of times that fr-fcfs may bypass the oldest access"};
    PlugInChoice<PagePolicyKind> page_policy{this, "page_policy", PagePolicyKind::Predictive,
                                             get_page_policy_list(),
                                             "Page policy: decides when a row is closed by auto-precharge"};
    Parameter<int> read_entries{this, "read_entries", 64, {1, 4096}, "accesses", "Read queue depth"};
    Parameter<int> write_entries{this, "write_entries", 64, {1, 4096}, "accesses", "Write queue depth"};
    Parameter<double> drain_start{
        this,
        "drain_start",
        0.875,
        {0, 1},
        "share",
        "Write drain high watermark: write queue occupancy at which the bus switches from reads to writes"};
    Parameter<double> drain_stop{
        this,
        "drain_stop",
        0.25,
        {0, 1},
        "share",
        "Write drain low watermark: write queue occupancy at which a drain stops if reads are waiting"};
    Parameter<int> write_patience{
        this,     "write_patience",
        4000,     {0, 1 << 24},
        "clocks", "Write timeout: age at which a queued write starts a drain of the entire write queue"};
    LinkConfig link{this, "link", {64, 64}, "requests to the DRAM controller"};
    Flag checked{this, "check", false,
                 "Protocol checker: verify every command against the device's timing rules"};
    DramEnergyConfig energy;
    DramAreaConfig area;

    /// Returns the command clock.
    Clock get_clock() const { return Clock(data_rate / beats_per_clock); }
    /// Returns the bytes that one RD or WR transfers: a power of two from 4 to 256.
    unsigned get_access_bytes() const { return static_cast<unsigned>(bus_bits * burst_length / 8); }
    int get_burst_clocks() const { return burst_length / beats_per_clock; }
    int get_banks_per_rank() const { return stack_ids * bank_groups * banks_per_group; }
    int get_banks_per_pseudo_channel() const { return ranks * get_banks_per_rank(); }
    int get_bank_count() const { return pseudo_channels * get_banks_per_pseudo_channel(); }
    /// Returns the number of banks that one refresh command covers. They have consecutive indices.
    int get_refresh_set_size() const {
        return refresh() == DramRefreshMode::PerBank ? banks_per_refresh() : get_banks_per_rank();
    }
    std::uint64_t get_capacity_bytes() const {
        return std::uint64_t{1} * get_bank_count() * rows * row_bytes;
    }

private:
    void check() const override;
    void check_refresh() const;
};

}  // namespace trilife
