#pragma once

#include <gmock/gmock.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <filesystem>
#include <fstream>

#include "base/errors.h"

namespace trilife {

/// A fixture that gives each test a temporary directory, whose name contains a space and a non-ASCII
/// character.
class TemporaryDirectory : public testing::Test {
protected:
    TemporaryDirectory() {
        std::string name = testing::TempDir() + "scène files XXXXXX";
        directory = mkdtemp(name.data());
    }
    ~TemporaryDirectory() override { std::filesystem::remove_all(directory); }

    std::filesystem::path write_file(const std::string& name, std::string_view bytes) const {
        create_directories((directory / name).parent_path());
        std::ofstream(directory / name, std::ios::binary) << bytes;
        return directory / name;
    }

    /// Returns the message of the InputError that `call` throws, without the directory's path, or "accepted"
    /// if it throws none.
    std::string get_input_error(const std::function<void()>& call) const {
        try {
            call();
        } catch (const InputError& error) {
            return boost::erase_all_copy(std::string(error.what()), (directory / "").string());
        }
        return "accepted";
    }

    std::filesystem::path directory;
};

inline std::string replace_substring(std::string text, std::string_view from, std::string_view to) {
    EXPECT_THAT(text, testing::HasSubstr(std::string(from)));
    boost::replace_all(text, from, to);
    return text;
}

}  // namespace trilife
