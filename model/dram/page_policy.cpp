#include "model/dram/page_policy.h"

#include <algorithm>
#include <array>

namespace trilife {
namespace {

class OpenPagePolicy : public PagePolicy {
    Verdict after(int /*bank*/, int /*row*/, Next /*next*/) override { return Verdict::Keep; }
};

class ClosedPagePolicy : public PagePolicy {
    Verdict after(int /*bank*/, int /*row*/, Next /*next*/) override { return Verdict::Close; }
};

/// Decides by the bank's next queued access if there is one. For a bank that becomes idle, it predicts that
/// the row is no longer needed once it has served as many accesses as the bank's rows usually do.
class PredictivePagePolicy : public PagePolicy {
    struct History {
        int row = -1;
        std::int64_t run_length = 0, predicted_run_length = 0;
        int confidence = 0;  // A two-bit saturating counter.
    };

    Verdict after(int bank, int row, Next next) override {
        History& history = bank_histories_[bank];
        if (row != history.row) {
            if (history.confidence == 0) history.predicted_run_length = history.run_length;
            history.confidence = std::min(
                history.confidence + (history.run_length == history.predicted_run_length ? 1 : -1), 3);
            history.row = row;
            history.run_length = 0;
        }
        ++history.run_length;
        if (next != Next::Nothing) return next == Next::SameRow ? Verdict::Keep : Verdict::Close;
        return history.run_length == history.predicted_run_length && history.confidence >= 2
                   ? Verdict::GuessClose
                   : Verdict::GuessKeep;
    }

    std::array<History, DramConfig::max_banks> bank_histories_;
};

}  // namespace

PlugIns<PagePolicy, DramConfig>& page_policies() {
    // The registration order matches PagePolicyKind.
    static auto registry = PlugIns<PagePolicy, DramConfig>()
                               .add<OpenPagePolicy>("open")
                               .add<ClosedPagePolicy>("closed")
                               .add<PredictivePagePolicy>("predictive");
    return registry;
}

const PlugInList& get_page_policy_list() {
    return page_policies();
}

std::unique_ptr<PagePolicy> PagePolicy::make(const DramConfig& config) {
    return page_policies().make(config.page_policy.get_selection(), config);
}

}  // namespace trilife
