#include "model/common/probe.h"

#include "model/common/unit.h"

namespace trilife {

Probe::Probe(const char* name, int bit_width) : HierarchyMember(name, *this, {.bit_width = bit_width}) {
    entry_->details.clock = &Unit::get_enclosing_unit(*entry_).get_clock();
}

Probe::Probe(const char* name, std::span<const std::string_view> value_names) : Probe(name, 0) {
    entry_->details.value_names = value_names;
}

void Probe::notify_value(Cycle cycle, std::int64_t value) const {
    listener_->set_value(entry_->details.track_index, entry_->details.clock->cycles_to_time(cycle), value);
}

void Probe::notify_delta(Cycle cycle, std::int64_t delta) const {
    listener_->add_delta(entry_->details.track_index, entry_->details.clock->cycles_to_time(cycle), delta);
}

}  // namespace trilife
