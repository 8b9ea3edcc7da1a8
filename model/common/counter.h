#pragma once

#include <cstdint>

#include "model/common/hierarchy.h"

namespace trilife {

struct CounterDetails {
    const char *unit, *description;
    bool is_headline;
};

/// A statistic of the module that declares it. It increases monotonically; a frame's value is the difference
/// between the values at its end and its start.
class Counter : public HierarchyMember<Counter, CounterDetails> {
public:
    /// Headline counters with the same name are also summed over the chip and reported at the top of a
    /// frame's statistics.
    enum class Rank : std::uint8_t { Detail, Headline };

    /// `unit` and `description` are referenced, not copied.
    Counter(const char* name, const char* unit, const char* description, Rank rank = Rank::Detail);

    void operator++() { ++value_; }
    void operator+=(std::uint64_t amount) { value_ += amount; }

    std::uint64_t value() const { return value_; }
    const char* get_unit() const { return entry_->details.unit; }
    const char* get_description() const { return entry_->details.description; }
    bool is_headline() const { return entry_->details.is_headline; }

private:
    std::uint64_t value_ = 0;
};

}  // namespace trilife
