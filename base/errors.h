#pragma once

#include <stdexcept>
#include <string>

namespace trilife {

/// The source location of user input: a file and line, or a command-line option such as `--set`.
struct Origin {
    std::string file;
    int line = 0;  ///< The 1-based line number, or 0 if there is none.

    std::string to_string() const { return line > 0 ? file + ":" + std::to_string(line) : file; }
};

/// An error in the user's input, config or API call. Programs exit with status 2.
class InputError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
    InputError(const Origin& origin, const std::string& reason)
        : runtime_error(origin.to_string() + ": " + reason) {}
};

/// A fatal simulation error, such as a checker violation or a deadlock. Programs exit with status 1.
class SimulationError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

}  // namespace trilife
