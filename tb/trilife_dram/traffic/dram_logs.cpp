#include "tb/trilife_dram/traffic/dram_logs.h"

#include <fmt/format.h>

#include <bit>

namespace trilife {
namespace {

constexpr std::string_view bank_column_names = "pseudo_channel,rank,stack_id,bank_group,bank";
constexpr std::array<std::string_view, 3> row_outcome_names{"hit", "miss", "conflict"};

}  // namespace

std::string DramLog::format_bank(int bank_index) const {
    const int stack = bank_index / (config_.bank_groups * config_.banks_per_group),
              rank = stack / config_.stack_ids;
    return fmt::format("{},{},{},{},{}", rank / config_.ranks, rank % config_.ranks,
                       stack % config_.stack_ids, bank_index % config_.bank_groups,
                       bank_index / config_.bank_groups % config_.banks_per_group);
}

DramCommandLog::DramCommandLog(const std::filesystem::path& path, const DramConfig& config,
                               DramController& dram)
    : DramLog(path, config) {
    file_ << fmt::format("cycle,command,{},row,block\n", bank_column_names);
    dram.command_issued.add_listener([this](const DramCommand& command, Address block) {
        const bool has_row = command.kind != DramCommand::Ref && command.kind != DramCommand::RefPb;
        file_ << fmt::format("{},{},{},{},{}\n", command.cycle, DramCommand::names[command.kind],
                             format_bank(command.bank), has_row ? fmt::to_string(command.row) : "",
                             block != no_block ? fmt::format("{:#x}", block) : "");
    });
}

DramRequestLog::DramRequestLog(const std::filesystem::path& path, const DramConfig& config,
                               DramController& dram)
    : DramLog(path, config) {
    file_ << fmt::format("address,type,bytes,{},row,row_outcome,enqueue_cycle,end_cycle,latency\n",
                         bank_column_names);
    dram.get_access_tap().add_listener([this](const DramAccess& access, Cycle data_end_cycle) {
        const unsigned burst_bytes = config_.get_access_bytes();
        file_ << fmt::format("{:#x},{},{},{},{},{},{},{},{}\n",
                             access.block + std::countr_zero(access.bursts) * burst_bytes,
                             access.is_write ? "write" : "read", std::popcount(access.bursts) * burst_bytes,
                             format_bank(access.bank), access.row % config_.rows,
                             row_outcome_names[static_cast<std::size_t>(access.row_outcome)],
                             access.enqueue_cycle, data_end_cycle, data_end_cycle - access.enqueue_cycle);
    });
}

}  // namespace trilife
