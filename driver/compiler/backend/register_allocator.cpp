#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/integer_math.h"
#include "driver/compiler/backend/backend.h"
#include "driver/compiler/backend/liveness.h"
#include "driver/compiler/compiler_config.h"

namespace trilife::compiler {
namespace {

/// A phi web with more bank neighbors than this keeps a running count of their banks.
constexpr std::size_t max_scanned_neighbors = 64;

/// Colours SSA values in definition order, which needs no more registers than are simultaneously live. A phi
/// and its operands form a phi web, whose members prefer the same register so that no copy is needed.
class RegisterAllocator {
public:
    /// Allocates the values that `liveness` tracks. A value gets a register beyond `register_budget` only if
    /// no other is free, and gets `no_register` if none of the `register_limit` registers is free.
    RegisterAllocator(const Function& function, const Liveness& liveness, int bank_count, int register_budget,
                      int register_limit)
        : function_(function),
          liveness_(liveness),
          bank_count_(bank_count),
          register_budget_(register_budget),
          register_limit_(register_limit),
          registers_(function.size(), no_register),
          parent_(function.size()),
          webs_(function.size()),
          bank_neighbors_(function.size()),
          last_reader_(function.size()),
          live_(function.size()) {}

    bool has_overflowed() const { return has_overflowed_; }

    std::vector<Register> run() {
        build_phi_webs();
        find_bank_neighbors();
        find_large_webs();
        for (int b = 0; b < std::ssize(function_.blocks); ++b) allocate_block(b);
        return std::move(registers_);
    }

private:
    struct PhiWeb {
        Register preferred_register = no_register;
        int unassigned_count = 1;
    };

    using BankCounts = std::array<int, 16>;

    /// Caches bank counts, because scanning a large web's neighbors for each of its members would take
    /// quadratic time.
    struct LargeWeb {
        /// The bank counts of the small neighbors, updated whenever one gets a register.
        BankCounts small_neighbor_banks{};
        /// The number of instructions shared with each large neighbor, keyed by its root.
        std::map<Value, int> large_neighbors;
    };

    Value find_root(Value value) {
        while (parent_[value] != value) value = parent_[value] = parent_[parent_[value]];
        return value;
    }

    /// Joins each phi with its operands. An operand that is live-in at the phi's block cannot share its
    /// register, and is excluded.
    void build_phi_webs() {
        std::iota(parent_.begin(), parent_.end(), 0);
        for (int b = 0; b < std::ssize(function_.blocks); ++b) {
            const Block& block = function_.blocks[b];
            if (block.phis.empty()) continue;
            live_.assign(liveness_.get_live_in(b));
            for (const Value phi : block.phis) live_.insert(phi);
            for (const Value phi : block.phis) {
                if (!liveness_.is_tracked(phi)) continue;
                for (const Operand& operand : function_[phi].operands) {
                    if (!liveness_.is_tracked(operand) || !live_.insert(operand.value) ||
                        find_root(operand.value) == find_root(phi))
                        continue;
                    webs_[find_root(phi)].unassigned_count +=
                        webs_[find_root(operand.value)].unassigned_count;
                    parent_[find_root(operand.value)] = find_root(phi);
                }
            }
        }
    }

    /// Records as neighbors the values that one instruction reads together, which should be in different
    /// banks.
    void find_bank_neighbors() {
        for (const Block& block : function_.blocks) {
            for (const Value value : block.code) {
                const Node& node = function_[value];
                if (node.is_wide() || node.has_side_effect()) continue;
                for (const Operand& a : node.operands)
                    for (const Operand& b : node.operands)
                        if (a.value != b.value && liveness_.is_tracked(a) && liveness_.is_tracked(b))
                            bank_neighbors_[find_root(a.value)].push_back(find_root(b.value));
            }
        }
    }

    bool is_large(Value web) const { return bank_neighbors_[web].size() > max_scanned_neighbors; }

    void find_large_webs() {
        for (Value web = 0; web < bank_neighbors_.size(); ++web) {
            if (!is_large(web)) continue;
            LargeWeb& large_web = large_webs_[web];
            for (const Value neighbor : bank_neighbors_[web])
                if (is_large(neighbor)) ++large_web.large_neighbors[neighbor];
        }
    }

    BankCounts count_neighbor_banks(Value web) const {
        BankCounts counts{};
        const auto add_neighbor = [&](Value neighbor, int count) {
            if (const Register preferred_register = webs_[neighbor].preferred_register;
                preferred_register != no_register)
                counts[preferred_register % bank_count_] += count;
        };
        if (is_large(web)) {
            const LargeWeb& large_web = large_webs_.at(web);
            counts = large_web.small_neighbor_banks;
            for (const auto& [neighbor, count] : large_web.large_neighbors) add_neighbor(neighbor, count);
        } else {
            for (const Value neighbor : bank_neighbors_[web]) add_neighbor(neighbor, 1);
        }
        return counts;
    }

    void set_preferred_register(Value web, Register preferred_register) {
        const Register previous = std::exchange(webs_[web].preferred_register, preferred_register);
        if (is_large(web)) return;
        for (const Value neighbor : bank_neighbors_[web]) {
            if (!is_large(neighbor)) continue;
            BankCounts& counts = large_webs_.at(neighbor).small_neighbor_banks;
            if (previous != no_register) --counts[previous % bank_count_];
            ++counts[preferred_register % bank_count_];
        }
    }

    Register choose_register(Value value) {
        const Register preferred_register = webs_[find_root(value)].preferred_register;
        if (preferred_register != no_register && !used_registers_[preferred_register])
            return preferred_register;
        // Guarded arithmetic needs no copy if its register already holds the result of the disabled lanes.
        if (const Node& node = function_[value]; node.is_guarded_arithmetic())
            if (const Register previous = registers_[node.operands.back().value];
                previous != no_register && !used_registers_[previous])
                return previous;
        const BankCounts conflicts = count_neighbor_banks(find_root(value));
        const auto get_cost = [&](int index) {
            return std::pair(reservation_counts_[index] > 0, conflicts[index % bank_count_]);
        };
        int best = -1;
        for (int index = 0; index < (best < 0 ? register_limit_ : register_budget_); ++index)
            if (!used_registers_[index] && (best < 0 || get_cost(index) < get_cost(best))) best = index;
        return best < 0 ? no_register : static_cast<Register>(best);
    }

    void assign_register(Value value) {
        if (!liveness_.is_tracked(value)) return;
        const Register index = registers_[value] = choose_register(value);
        has_overflowed_ = has_overflowed_ || index == no_register;
        if (index == no_register) return;
        used_registers_[index] = true;
        PhiWeb& web = webs_[find_root(value)];
        if (web.preferred_register != no_register) --reservation_counts_[web.preferred_register];
        if (web.preferred_register == no_register || function_[value].kind == Node::Kind::Phi)
            set_preferred_register(find_root(value), index);
        if (--web.unassigned_count > 0) ++reservation_counts_[web.preferred_register];
    }

    void allocate_block(int b) {
        const Block& block = function_.blocks[b];
        live_.assign(liveness_.get_live_out(b));
        for (const Value value : block.code)
            for (const Operand& operand : function_[value].operands)
                if (liveness_.is_tracked(operand)) last_reader_[operand.value] = value + 1;
        used_registers_.reset();
        for (const Value value : liveness_.get_live_in(b)) used_registers_[registers_[value]] = true;
        // Phis whose preferred register is free are assigned first, so that no other phi takes that register.
        for (const Value phi : block.phis)
            if (const Register preferred_register = webs_[find_root(phi)].preferred_register;
                preferred_register != no_register && !used_registers_[preferred_register])
                assign_register(phi);
        for (const Value phi : block.phis)
            if (registers_[phi] == no_register) assign_register(phi);
        for (const Value value : block.code) {
            const auto release_if_dead = [&](const Operand& operand) {
                if (liveness_.is_tracked(operand) && last_reader_[operand.value] == value + 1 &&
                    !live_.contains(operand.value))
                    used_registers_[registers_[operand.value]] = false;
            };
            // The copy that completes guarded arithmetic reads the guard after the result is written.
            const Node& node = function_[value];
            const Operand guard = node.is_guarded_arithmetic() ? node.get_condition() : Operand();
            for (const Operand& operand : node.operands)
                if (operand.value != guard.value) release_if_dead(operand);
            function_.for_each_result(value, [&](Value result) {
                if (last_reader_[result] != 0 || live_.contains(result)) assign_register(result);
            });
            release_if_dead(guard);
        }
    }

    const Function& function_;
    const Liveness& liveness_;
    const int bank_count_, register_budget_, register_limit_;
    std::vector<Register> registers_;
    std::vector<Value> parent_;
    std::vector<PhiWeb> webs_;                        ///< The webs, indexed by root.
    std::vector<std::vector<Value>> bank_neighbors_;  ///< The roots of each web's neighbors, indexed by root.
    std::vector<Value> last_reader_;  ///< The last instruction that reads each value, plus one; 0 means none.
    std::unordered_map<Value, LargeWeb> large_webs_;  ///< The large webs, keyed by root.
    ValueSet live_;
    bool has_overflowed_ = false;
    std::bitset<no_register + 1> used_registers_;
    /// For each register, the number of webs that prefer it and still have unassigned members.
    std::array<int, max_registers> reservation_counts_{};
};

/// Allocates up to `register_count` registers to the `candidates` that are in `remaining_values`, and removes
/// those that get one from `remaining_values`.
std::vector<Register> allocate_special_file(const Function& function, ValueMask candidates,
                                            int register_count, ValueMask& remaining_values) {
    for (Value value = 0; value < function.size(); ++value)
        candidates[value] = candidates[value] && remaining_values[value];
    if (std::find(candidates.begin(), candidates.end(), true) == candidates.end()) return {};
    const Liveness liveness(function, std::move(candidates));
    std::vector<Register> registers =
        RegisterAllocator(function, liveness, 1, register_count, register_count).run();
    for (Value value = 0; value < function.size(); ++value)
        if (registers[value] != no_register) remaining_values[value] = false;
    return registers;
}

}  // namespace

RegisterAssignment allocate_registers(const Function& function, const CompilerConfig& config) {
    const int register_limit = get_register_limit(function, config);
    const int reserved_count = std::min(config.reserved_registers(), config.register_limit - register_limit);
    const auto get_budget = [&](int pressure) {
        return std::min(round_up(pressure + reserved_count, register_granule) - reserved_count,
                        register_limit);
    };
    // The three files share the register indices, and the general registers have priority.
    const int spare_count =
        max_registers - reserved_count - get_budget(Liveness(function).compute_peak_pressure() + 1);
    const int predicate_limit = std::min<int>(config.predicate_registers, spare_count),
              uniform_limit = std::min<int>(config.uniform_registers, spare_count - predicate_limit);
    ValueMask general_values(function.size(), true);
    std::vector<Register> predicates, uniforms;
    if (predicate_limit > 0)
        predicates =
            allocate_special_file(function, find_predicate_values(function), predicate_limit, general_values);
    if (uniform_limit > 0)
        uniforms =
            allocate_special_file(function, find_uniform_values(function), uniform_limit, general_values);

    const Liveness liveness(function, std::move(general_values));
    RegisterAllocator allocator(function, liveness, config.register_banks,
                                get_budget(liveness.compute_peak_pressure()), register_limit);
    const std::vector<Register> general = allocator.run();
    if (allocator.has_overflowed())
        throw SimulationError(
            "register allocation failed: the shader has no free register within register_limit");

    RegisterAssignment assignment{std::vector(function.size(), no_register)};
    int first_index = 0;
    const auto append_file = [&](const std::vector<Register>& registers) {
        int count = 0;
        for (Value value = 0; value < registers.size(); ++value) {
            if (registers[value] == no_register) continue;
            assignment.registers[value] = static_cast<Register>(first_index + registers[value]);
            count = std::max(count, registers[value] + 1);
        }
        first_index += count;
        return count;
    };
    assignment.general_count = append_file(general) + reserved_count;
    first_index += reserved_count;
    assignment.predicate_count = append_file(predicates);
    assignment.uniform_count = append_file(uniforms);
    return assignment;
}

}  // namespace trilife::compiler
