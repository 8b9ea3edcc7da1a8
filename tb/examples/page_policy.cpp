// Example of a custom DRAM page policy. Usage:
//   page_policy run --set dram.page_policy=close_unless_wanted
#include "model/dram/page_policy.h"

namespace {

using namespace trilife;

/// Keeps a row open only if the bank's next access is already queued and is a row hit.
class CloseUnlessWanted : public PagePolicy {
    Verdict after(int /*bank*/, int /*row*/, Next next) override {
        return next == Next::SameRow ? Verdict::Keep : Verdict::Close;
    }
};

const auto& registration = page_policies().add<CloseUnlessWanted>("close_unless_wanted");

}  // namespace
