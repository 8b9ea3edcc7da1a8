#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <systemc>
#include <type_traits>
#include <vector>

namespace trilife {

/// The base class of a small member, such as a counter, that has a name in the SystemC hierarchy. An
/// `sc_object` fills two host cache lines, so it is allocated separately with the `Details`, which keeps a
/// unit's frequently accessed data contiguous.
template <class T, class Details>
class HierarchyMember {
public:
    struct Entry : sc_core::sc_object {
        Entry(const char* name, T& owner, const Details& initial_details)
            : sc_object(name), member(owner), details(initial_details), short_name(basename()) {}

        T& member;
        Details details;
        const std::string_view short_name;
    };

    const char* name() const { return entry_->name(); }
    std::string_view basename() const { return entry_->short_name; }
    sc_core::sc_object* get_parent_object() const { return entry_->get_parent_object(); }

protected:
    HierarchyMember(const char* name, T& self, const Details& details)
        : entry_(std::make_unique<Entry>(name, self, details)) {}

    const std::unique_ptr<Entry> entry_;
};

/// Returns the T that `object` is, or whose `Entry` it is. Returns null otherwise.
template <class T>
T* cast_object(sc_core::sc_object* object) {
    if constexpr (std::is_polymorphic_v<T>)
        return dynamic_cast<T*>(object);
    else
        return object && typeid(*object) == typeid(typename T::Entry)
                   ? &static_cast<typename T::Entry*>(object)->member
                   : nullptr;
}

/// Returns the T with the hierarchical `name`. Throws `std::logic_error` if there is none.
template <class T>
T& get_object_by_name(const std::string& name) {
    if (T* match = cast_object<T>(sc_core::sc_find_object(name.c_str()))) return *match;
    throw std::logic_error("no object of the requested type is named " + name);
}

/// Appends every T at or below `objects` to `matches`, in construction order, and returns the result.
template <class T>
std::vector<T*> find_all(
    const std::vector<sc_core::sc_object*>& objects = sc_core::sc_get_top_level_objects(),
    std::vector<T*> matches = {}) {
    for (sc_core::sc_object* object : objects) {
        if (T* match = cast_object<T>(object)) matches.push_back(match);
        matches = find_all<T>(object->get_child_objects(), std::move(matches));
    }
    return matches;
}

}  // namespace trilife
