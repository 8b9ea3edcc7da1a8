#pragma once

#include <memory>

#include "base/plug_ins.h"
#include "model/dram/dram_config.h"

namespace trilife {

/// Decides whether the last burst of an access closes its row, by auto-precharge.
class PagePolicy {
public:
    /// The row of the bank's next queued access, relative to the current row.
    enum class Next : std::uint8_t { Nothing, SameRow, OtherRow };
    /// The decision. `GuessKeep` and `GuessClose` are predictions, which the channel scores against the
    /// bank's next access.
    enum class Verdict : std::uint8_t { Keep, Close, GuessKeep, GuessClose };

    static std::unique_ptr<PagePolicy> make(const DramConfig& config);
    virtual ~PagePolicy() = default;

    /// Returns the decision after an access to `row` of `bank`. It is called once per access, in the order in
    /// which the bank serves them. `bank` is numbered as in DramCommand, and is below
    /// `DramConfig::max_banks`.
    virtual Verdict after(int bank, int row, Next next) = 0;
};

/// Returns the registry of the policies that `dram.page_policy` can select.
PlugIns<PagePolicy, DramConfig>& page_policies();

}  // namespace trilife
