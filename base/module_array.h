#pragma once

#include <boost/iterator/indirect_iterator.hpp>
#include <memory>
#include <string>
#include <vector>

namespace trilife {

/// An array of sockets or modules with indexed names: `name0`, `name1` and so on.
template <class T>
class ModuleArray {
public:
    ModuleArray() = default;

    template <class... Arguments>
    ModuleArray(const std::string& name, int count, Arguments&&... arguments) {
        for (int i = 0; i < count; ++i) add(name, arguments...);
    }

    template <class... Arguments>
    T& add(const std::string& name, Arguments&&... arguments) {
        const std::string indexed_name = name + std::to_string(items_.size());
        return *items_.emplace_back(
            std::make_unique<T>(indexed_name.c_str(), std::forward<Arguments>(arguments)...));
    }

    T& operator[](std::size_t index) const { return *items_[index]; }
    int size() const { return static_cast<int>(items_.size()); }
    auto begin() const { return boost::make_indirect_iterator(items_.begin()); }
    auto end() const { return boost::make_indirect_iterator(items_.end()); }

private:
    std::vector<std::unique_ptr<T>> items_;
};

}  // namespace trilife
