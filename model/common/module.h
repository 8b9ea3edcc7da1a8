#pragma once

#include <fmt/format.h>

#include <string>
#include <systemc>
#include <typeinfo>

namespace trilife {

/// The message type under which debug messages are passed to `sc_report_handler`, with severity SC_INFO.
inline constexpr const char* debug_message_type = "trilife/debug";

/// The base class of every module of the model. It adds a type name and a debug log to `sc_module`.
class Module : public sc_core::sc_module {
public:
    explicit Module(const sc_core::sc_module_name& name) : sc_module(name) {}

    /// Returns the qualified name of the most derived class, such as "trilife::RasterEngine".
    const char* kind() const override;

    /// Enables or disables the debug log of this module, but not those of its children. Logging does not
    /// affect results.
    void enable_debug_log(bool is_enabled = true) { is_debug_log_enabled_ = is_enabled; }

    /// Reports "TIME ps: NAME: cycle CYCLE: MESSAGE" if the log is enabled, and costs one branch if it is
    /// not. The time and cycle are those of the nearest Unit at or above this module, so messages from
    /// different steppers may be out of order. Without such a Unit, the time is the kernel's and the cycle is
    /// omitted.
    template <class... Arguments>
    [[gnu::always_inline]] void log_debug(fmt::format_string<Arguments...> format,
                                          Arguments... arguments) const {
        if (is_debug_log_enabled_) [[unlikely]]
            format_message(format, arguments...);
    }

private:
    // The arguments are passed by value, so that the caller can keep them in registers.
    template <class... Arguments>
    [[gnu::cold, gnu::noinline]] void format_message(fmt::string_view format, Arguments... arguments) const {
        report_message(format, fmt::make_format_args(arguments...));
    }
    void report_message(fmt::string_view format, fmt::format_args arguments) const;

    mutable std::string kind_;
    mutable const std::type_info* kind_type_ = nullptr;  // The dynamic type changes during construction.
    bool is_debug_log_enabled_ = false;
};

}  // namespace trilife
