#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <systemc>
#include <typeindex>
#include <vector>

#include "base/clock.h"
#include "model/common/hierarchy.h"

namespace trilife {

class Stepper;
class Unit;

/// The state that the modules of one simulated GPU share: its steppers, scheduled observations, heartbeat,
/// failure, packet pools and decoded programs. Contexts share only the SystemC kernel, and so its time.
///
/// An object belongs to the context of the nearest ContextBinding at or above it in the SystemC hierarchy, or
/// to the default context if there is none. The first Gpu of a program uses the default context, so a user's
/// top-level modules are counted and observed with it. Each further Gpu creates a context of its own.
///
/// Like the kernel, a context is not thread-safe.
class SimulationContext : public std::enable_shared_from_this<SimulationContext> {
public:
    /// Returns the default context, which is never destroyed.
    static SimulationContext& get_default();

    /// Returns the context that `object` belongs to. It walks the hierarchy, so keep the result.
    static SimulationContext& get_enclosing_context(const sc_core::sc_object& object);

    /// Returns the default context if no module is bound to it, and otherwise a new context.
    static std::shared_ptr<SimulationContext> acquire();

    /// Returns every T that belongs to this context, in hierarchy order.
    template <class T>
    std::vector<T*> find_all() const {
        std::vector<T*> matches;
        for (sc_core::sc_object* object : list_objects())
            if (T* match = cast_object<T>(object)) matches.push_back(match);
        return matches;
    }

    /// Returns the units of this context, grouped by stepper. It is faster than `find_all<Unit>`.
    std::vector<Unit*> list_units() const;

    /// Returns this context's only instance of T, such as a `Pool<Draw>`, and default-constructs it at the
    /// first call. The instance lives as long as the context. The call searches a map, so keep the result.
    template <class T>
    T& get_shared() {
        std::shared_ptr<void>& instance = shared_instances_[typeid(T)];
        if (!instance) instance = std::make_shared<T>();
        return *static_cast<T*>(instance.get());
    }

    /// Keeps every stepper within `duration` of the kernel's time, or within one cycle if that is longer.
    /// Call it before the simulation starts. It changes no cycle count.
    void limit_run_ahead(Time duration) { max_run_ahead_ = std::min(max_run_ahead_, duration); }

    /// While `is_enabled`, each stepper activation executes only one cycle. A unit enables this when it may
    /// have to request an observation for the near future. It changes no cycle count.
    void set_lockstep(bool is_enabled) { is_lockstep_enabled_ = is_enabled; }

    /// Calls `callback` once, when every unit has stepped all cycles before `time` and none at or after it.
    ///
    /// A unit that has already passed `time` is observed in its later state. That cannot happen if `time` is
    /// at least `Stepper::max_run_ahead_time` after the caller's time, or after the time at which lockstep
    /// was enabled. The request creates no kernel event: the callback runs when a stepper is next activated
    /// at or after `time`, so it is late, or never runs, if all units sleep. Callbacks for the same time run
    /// in the order in which they were scheduled. They may schedule further callbacks, but must not change
    /// the model.
    void schedule_sample(Time time, std::function<void()> callback);

    /// Like `schedule_sample`, but calls `finalize_counters(time)` first, so that `callback` reads exact
    /// counters. The caller must wake a unit at `time`.
    void schedule_observation(Time time, std::function<void()> callback);

    /// Makes the lazily updated counters of every unit cover all cycles before `time`. A unit that has passed
    /// `time` keeps the later counts. It changes no timing.
    void finalize_counters(Time time) const;

    /// Calls `callback` every few thousand stepper activations, without a kernel event. An exception that it
    /// throws ends the simulation. An empty function removes the previous callback.
    void set_heartbeat(std::function<void()> callback) { heartbeat_ = std::move(callback); }

    /// Stores the exception that is being handled. A SystemC process calls this before it rethrows, because
    /// the kernel propagates only the text of an exception; `simulate` then rethrows the original.
    void record_failure() { failure_ = std::current_exception(); }

    /// Returns the exception that `record_failure` stored, or null.
    const std::exception_ptr& get_failure() const { return failure_; }

private:
    friend class Stepper;

    std::vector<sc_core::sc_object*> list_objects() const;

    /// Runs the heartbeat, and the callbacks that are due at the kernel's `time`.
    void run_due_callbacks(Time time);

    std::multimap<Time, std::function<void()>> observations_;
    unsigned activation_count_ = 0;
    bool is_run_ahead_forbidden_ = false, is_lockstep_enabled_ = false;
    Time max_run_ahead_ = never;
    std::vector<Stepper*> steppers_;
    std::function<void()> heartbeat_;
    std::exception_ptr failure_;
    std::map<std::type_index, std::shared_ptr<void>> shared_instances_;
};

/// Assigns a module and its descendants to a context, and keeps that context alive. Declare it as the first
/// member of the module, so that it is constructed before the children and destroyed after them.
class ContextBinding : public sc_core::sc_attr_base {
public:
    ContextBinding(sc_core::sc_object& module, std::shared_ptr<SimulationContext> context);
    ContextBinding(const ContextBinding&) = delete;
    ContextBinding& operator=(const ContextBinding&) = delete;
    ~ContextBinding() override;

    SimulationContext& get_context() const { return *context_; }

private:
    sc_core::sc_object& module_;
    const std::shared_ptr<SimulationContext> context_;
};

}  // namespace trilife
