#include "model/common/stepper.h"

#include <exception>

#include "base/errors.h"
#include "model/common/unit.h"

namespace trilife {

Stepper::Stepper(const sc_core::sc_module_name& name, const Clock& clock)
    : Module(name), clock_(clock), context_(SimulationContext::get_enclosing_context(*this)) {
    if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_PS))
        throw InputError("trilife needs SystemC's default time resolution, 1 ps");
    SC_HAS_PROCESS(Stepper);
    SC_METHOD(run_activation);
    sensitive << activation_event_;
    context_.steppers_.push_back(this);
}

Stepper::~Stepper() {
    std::erase(context_.steppers_, this);
}

void Stepper::limit_run_ahead(Cycle cycles) {
    run_ahead_cycles_ = std::clamp<Cycle>(cycles, 1, run_ahead_cycles_);
}

void Stepper::forbid_run_ahead(bool is_forbidden) {
    SimulationContext::get_default().is_run_ahead_forbidden_ = is_forbidden;
    for (const Stepper* stepper : find_all<Stepper>())
        stepper->context_.is_run_ahead_forbidden_ = is_forbidden;
}

bool Stepper::has_other_work(const Unit& unit) const {
    const auto is_other_unit_awake = [&](const Unit* other) { return other != &unit && !other->is_asleep(); };
    return sc_core::sc_pending_activity() || std::ranges::any_of(units_, is_other_unit_awake);
}

void Stepper::start_of_simulation() {
    limit_run_ahead(clock_.time_to_cycles(std::min(max_run_ahead_time, context_.max_run_ahead_)) - 1);
}

void Stepper::run_activation() try {
    const Time time = get_kernel_time();
    context_.run_due_callbacks(time);
    const bool is_lockstep = context_.is_run_ahead_forbidden_ || context_.is_lockstep_enabled_;
    horizon_cycle_ = clock_.time_to_cycles(time) + (is_lockstep ? 1 : run_ahead_cycles_);
    const auto& observations = context_.observations_;
    if (!observations.empty()) limit_horizon(clock_.time_to_cycles(observations.begin()->first));
    step_until_horizon();
    if (is_first_activation_) [[unlikely]]
        park_sleeping_units();
} catch (...) {
    context_.record_failure();
    throw;
}

void Stepper::step_until_horizon() {
    scheduled_cycle_ = -1;
    while (true) {
        std::size_t index = 0;
        Cycle cycle = never;
        for (std::size_t i = 0; i < active_units_.size(); ++i) {
            const bool is_earlier = active_units_[i]->wake_up_cycle_ < cycle;
            index = is_earlier ? i : index;
            cycle = is_earlier ? active_units_[i]->wake_up_cycle_ : cycle;
        }
        if (cycle >= horizon_cycle_) {
            scheduled_cycle_ = never;
            if (cycle < never) schedule_activation(cycle);
            return;
        }
        current_cycle_ = std::max(current_cycle_, cycle);
        // A large group steps all of a cycle's units in one pass, which saves a search for each. A unit that
        // is woken for this cycle behind the pass is stepped in the next pass.
        constexpr std::size_t max_small_group_size = 16;
        const std::size_t end_index = units_.size() > max_small_group_size ? active_units_.size() : index + 1;
        for (; index < end_index && current_cycle_ < horizon_cycle_; ++index) {
            Unit* unit = active_units_[index];
            if (unit->wake_up_cycle_ > current_cycle_) continue;
            unit->count_cycles_until(current_cycle_);
            unit->wake_up_cycle_ = never;
            unit->is_blocked_ = false;
            ++unit->step_count_;
            unit->step();
            if (unit->state_probe_.is_enabled()) [[unlikely]]
                unit->update_state_probe();
        }
    }
}

void Stepper::schedule_activation(Cycle cycle) {
    scheduled_cycle_ = cycle;
    activation_event_.notify(time_to_delay(clock_.cycles_to_time(cycle)));
}

void Stepper::park_sleeping_units() {
    is_first_activation_ = false;
    for (Unit* unit : units_) unit->is_parked_ = unit->is_asleep();
    list_active_units();
}

void Stepper::unpark_unit(Unit& unit) {
    unit.is_parked_ = false;
    list_active_units();
}

void Stepper::list_active_units() {
    active_units_ = units_;
    std::erase_if(active_units_, [](const Unit* unit) { return unit->is_parked_; });
}

void simulate() {
    simulate(never);
}

Time get_next_event_time() {
    return sc_core::sc_pending_activity() ? delay_to_time(sc_core::sc_time_to_pending_activity()) : never;
}

void simulate(Time end_time) {
    // Return early, because the kernel would warn that `sc_start` had no activity.
    if (sc_core::sc_start_of_simulation_invoked() &&
        get_next_event_time() >= std::max(end_time, get_kernel_time() + 1))
        return;
    try {
        sc_core::sc_start(time_to_delay(end_time), sc_core::SC_EXIT_ON_STARVATION);
    } catch (const sc_core::sc_report&) {
        for (const Stepper* stepper : find_all<Stepper>())
            if (const std::exception_ptr& failure = stepper->get_context().get_failure())
                std::rethrow_exception(failure);
        throw;
    }
}

}  // namespace trilife
