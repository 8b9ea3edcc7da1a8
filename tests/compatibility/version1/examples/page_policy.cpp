// A new DRAM page policy:  page_policy run --set dram.page_policy=close_unless_wanted
#include "model/dram/page_policy.h"

namespace {

using namespace trilife;

/// A row stays open only if the bank's next access is already there, and is for that row.
class CloseUnlessWanted : public PagePolicy {
    Verdict after(int /*bank*/, int /*row*/, Next next) override {
        return next == Next::SameRow ? Verdict::Keep : Verdict::Close;
    }
};

const auto& added = page_policies().add<CloseUnlessWanted>("close_unless_wanted");

}  // namespace
