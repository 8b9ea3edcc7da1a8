#pragma once

#include <vector>

#include "driver/compiler/ir/function.h"

namespace trilife::compiler {

/// A sparse set of values, with constant-time updates and fast iteration.
class ValueSet {
public:
    explicit ValueSet(std::size_t value_count) : member_indices_(value_count) {}

    bool contains(Value value) const {
        return member_indices_[value] < members_.size() && members_[member_indices_[value]] == value;
    }
    /// Returns true if `value` was not already in the set.
    bool insert(Value value);
    void erase(Value value);
    void assign(const std::vector<Value>& values);
    int size() const { return static_cast<int>(members_.size()); }
    const std::vector<Value>& get_members() const { return members_; }

private:
    std::vector<Value> members_;
    std::vector<std::uint32_t> member_indices_;
};

/// The live-in and live-out register values of each block.
class Liveness {
public:
    /// Tracks the values in `tracked_values`, or all values if it is empty. Throws std::length_error if the
    /// live sets are too large.
    explicit Liveness(const Function& function, ValueMask tracked_values = {});

    /// Returns true if `operand` is in a register, and is one of the tracked values.
    bool is_tracked(const Operand& operand) const {
        return function_.is_in_register(operand) &&
               (tracked_values_.empty() || tracked_values_[operand.value]);
    }

    /// Returns the values that are live at the start of `block`, excluding its phis.
    const std::vector<Value>& get_live_in(int block) const { return live_in_[block]; }
    /// Returns the values that are live after the last instruction of `block`, including its branch condition
    /// and the operands that it supplies to phis.
    const std::vector<Value>& get_live_out(int block) const { return live_out_[block]; }

    /// Returns the maximum number of simultaneously live values.
    int compute_peak_pressure() const;

    /// Updates `live` from the set after `instruction` to the set before it.
    void step_backward(Value instruction, ValueSet& live) const;

private:
    const Function& function_;
    const ValueMask tracked_values_;
    std::vector<std::vector<Value>> live_in_, live_out_;
};

}  // namespace trilife::compiler
