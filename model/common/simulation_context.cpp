#include "model/common/simulation_context.h"

#include "model/common/unit.h"

namespace trilife {
namespace {

constexpr const char* binding_attribute = "trilife_context";
constexpr unsigned heartbeat_interval = 4096;

// It is never destroyed, because a program may keep its model in a static variable.
const std::shared_ptr<SimulationContext>& get_default_pointer() {
    static const auto& context = *new std::shared_ptr(std::make_shared<SimulationContext>());
    return context;
}

/// Returns the context that `object` itself is bound to, or null.
SimulationContext* find_bound_context(const sc_core::sc_object& object) {
    if (object.num_attributes() == 0) return nullptr;
    const auto* binding = dynamic_cast<const ContextBinding*>(object.get_attribute(binding_attribute));
    return binding ? &binding->get_context() : nullptr;
}

/// Appends the objects at and below `siblings` that belong to `context`. `parent_context` is the context of
/// their parent.
void append_objects(const std::vector<sc_core::sc_object*>& siblings, const SimulationContext* parent_context,
                    const SimulationContext* context, std::vector<sc_core::sc_object*>& objects) {
    for (sc_core::sc_object* object : siblings) {
        const SimulationContext* bound_context = find_bound_context(*object);
        const SimulationContext* object_context = bound_context ? bound_context : parent_context;
        if (object_context == context) objects.push_back(object);
        append_objects(object->get_child_objects(), object_context, context, objects);
    }
}

}  // namespace

SimulationContext& SimulationContext::get_default() {
    return *get_default_pointer();
}

SimulationContext& SimulationContext::get_enclosing_context(const sc_core::sc_object& object) {
    for (const sc_core::sc_object* ancestor = &object; ancestor; ancestor = ancestor->get_parent_object())
        if (SimulationContext* context = find_bound_context(*ancestor)) return *context;
    return get_default();
}

std::shared_ptr<SimulationContext> SimulationContext::acquire() {
    if (get_default_pointer().use_count() == 1) return get_default_pointer();
    auto context = std::make_shared<SimulationContext>();
    context->is_run_ahead_forbidden_ = get_default().is_run_ahead_forbidden_;
    return context;
}

std::vector<sc_core::sc_object*> SimulationContext::list_objects() const {
    std::vector<sc_core::sc_object*> objects;
    append_objects(sc_core::sc_get_top_level_objects(), &get_default(), this, objects);
    return objects;
}

std::vector<Unit*> SimulationContext::list_units() const {
    std::vector<Unit*> units;
    for (const Stepper* stepper : steppers_)
        units.insert(units.end(), stepper->units_.begin(), stepper->units_.end());
    return units;
}

void SimulationContext::schedule_sample(Time time, std::function<void()> callback) {
    observations_.emplace(time, std::move(callback));
}

void SimulationContext::schedule_observation(Time time, std::function<void()> callback) {
    schedule_sample(time, [this, time, callback = std::move(callback)] {
        finalize_counters(time);
        callback();
    });
}

void SimulationContext::finalize_counters(Time time) const {
    for (Unit* unit : list_units()) {
        const Cycle cycle = std::max(unit->get_clock().time_to_cycles(time), unit->first_uncounted_cycle_);
        unit->count_cycles_until(cycle);
        unit->update_lazy_counters(cycle);
    }
}

void SimulationContext::run_due_callbacks(Time time) {
    if (++activation_count_ % heartbeat_interval == 0 && heartbeat_) heartbeat_();
    while (!observations_.empty() && observations_.begin()->first <= time)
        observations_.extract(observations_.begin()).mapped()();
}

ContextBinding::ContextBinding(sc_core::sc_object& module, std::shared_ptr<SimulationContext> context)
    : sc_attr_base(binding_attribute), module_(module), context_(std::move(context)) {
    module_.add_attribute(*this);
}

ContextBinding::~ContextBinding() {
    module_.remove_attribute(binding_attribute);
}

}  // namespace trilife
