#pragma once

#include "base/output_file.h"
#include "model/dram/dram_controller.h"

namespace trilife {

/// A CSV file with one line per event of a DramController. It must be constructed before the simulation
/// starts, and outlive it.
class DramLog {
public:
    DramLog(const DramLog&) = delete;
    DramLog& operator=(const DramLog&) = delete;

    /// Closes the file. Throws if a write has failed.
    void finish() { file_.finish(); }

protected:
    DramLog(const std::filesystem::path& path, const DramConfig& config) : config_(config), file_(path) {}
    ~DramLog() = default;

    /// Returns the pseudo channel, rank, stack ID, bank group and bank of `bank_index`, separated by commas.
    std::string format_bank(int bank_index) const;

    const DramConfig& config_;
    OutputFile file_;
};

/// Logs the commands in time order.
class DramCommandLog : public DramLog {
public:
    DramCommandLog(const std::filesystem::path& path, const DramConfig& config, DramController& dram);
};

/// Logs the accesses in the order in which their last bursts issue.
class DramRequestLog : public DramLog {
public:
    DramRequestLog(const std::filesystem::path& path, const DramConfig& config, DramController& dram);
};

}  // namespace trilife
