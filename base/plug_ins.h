#pragma once

#include <memory>
#include <type_traits>
#include <vector>

#include "base/config/plug_in_config.h"

namespace trilife {

/// A registry of named implementations of `Interface`. It is used for both policies and replaceable units.
/// Registration is per program, not per simulation context, because it happens during static initialisation.
///
/// An implementation's constructor takes `Arguments`, or no arguments. If it has a nested `ConfigGroup` named
/// `Config`, the constructor also takes a `const Config&`, as its last argument. A `Counter` member belongs
/// to the module that constructs the implementation.
///
/// `Interface` is a polymorphic base class, or a `std::variant` where virtual calls are too slow. An
/// implementation that is not an alternative of the variant is converted to it from a `std::unique_ptr`.
template <class Interface, class... Arguments>
class PlugIns : public PlugInList {
public:
    using Instance =
        std::conditional_t<std::is_polymorphic_v<Interface>, std::unique_ptr<Interface>, Interface>;

    /// Registers T under `name`, which is referenced, not copied. Call it before constructing a config that
    /// may select T. Throws `std::logic_error` if `name` is already registered.
    template <class T>
    PlugIns& add(std::string_view name) {
        add_entry<T>(name);
        factories_.push_back([]([[maybe_unused]] const ConfigGroup* own_config,
                                [[maybe_unused]] const Arguments&... arguments) {
            if constexpr (HasOwnConfig<T>) {
                const auto& config = dynamic_cast<const typename T::Config&>(*own_config);
                if constexpr (std::is_constructible_v<T, const Arguments&..., decltype(config)>)
                    return construct<T>(arguments..., config);
                else
                    return construct<T>(config);
            } else if constexpr (std::is_constructible_v<T, const Arguments&...>) {
                return construct<T>(arguments...);
            } else {
                return construct<T>();
            }
        });
        return *this;
    }

    /// Constructs the implementation of `selection`, which a PlugInChoice supplies.
    Instance make(const PlugInSelection& selection, const Arguments&... arguments) const {
        return factories_.at(selection.index)(selection.config, arguments...);
    }

private:
    template <class T, class... Values>
    static Instance construct(Values&... values) {
        if constexpr (std::is_polymorphic_v<T>)
            return std::make_unique<T>(values...);
        else
            return T(values...);
    }

    std::vector<Instance (*)(const ConfigGroup*, const Arguments&...)> factories_;
};

}  // namespace trilife
