#include "model/common/module.h"

#include <boost/core/demangle.hpp>
#include <utility>

#include "model/common/unit.h"

namespace trilife {

const char* Module::kind() const {
    if (std::exchange(kind_type_, &typeid(*this)) != &typeid(*this))
        kind_ = boost::core::demangle(kind_type_->name());
    return kind_.c_str();
}

void Module::report_message(fmt::string_view format, fmt::format_args arguments) const {
    const Unit* unit = nullptr;
    for (const sc_object* object = this; object && !unit; object = object->get_parent_object())
        unit = dynamic_cast<const Unit*>(object);
    const std::string prefix =
        unit ? fmt::format("{} ps: {}: cycle {}: ", unit->get_current_time(), name(), unit->now())
             : fmt::format("{} ps: {}: ", get_kernel_time(), name());
    SC_REPORT_INFO(debug_message_type, (prefix + fmt::vformat(format, arguments)).c_str());
}

}  // namespace trilife
