#pragma once

#include <fmt/format.h>

#include "base/errors.h"

namespace trilife {

/// Throws InputError with the formatted `message` if `condition` is false.
template <class... Arguments>
void require(bool condition, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    if (!condition) throw InputError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace trilife
