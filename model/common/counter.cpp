#include "model/common/counter.h"

namespace trilife {

Counter::Counter(const char* name, const char* unit, const char* description, Rank rank)
    : HierarchyMember(name, *this, {unit, description, rank == Rank::Headline}) {}

}  // namespace trilife
