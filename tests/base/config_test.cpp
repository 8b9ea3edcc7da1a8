// Tests of config files and `--set` options, with formatting variants and invalid input.
#include <fmt/format.h>

#include "base/config/config_file.h"
#include "tests/support/temporary_directory.h"

namespace trilife {
namespace {

enum class Policy : std::uint8_t { Oldest, RoundRobin };

struct TestConfig : ConfigGroup {
    Parameter<double> clock{this, "clock", 500, {1, 5000}, "MHz", "Clock frequency"};
    Parameter<int> units{this, "units", 1, {1, 1000}, "units", "Number of units"};
    ConfigGroup cache{this, "cache"};
    Parameter<int> size{&cache, "size", 64, {1, 1 << 30}, "bytes", "Cache size"};
    Flag enabled{&cache, "enabled", true, "Cache enable"};
    Choice<Policy> policy{&cache, "policy", Policy::Oldest, {"oldest", "round_robin"}, "Replacement policy"};

    auto get_values() const { return std::tuple(clock(), units(), size(), enabled(), policy()); }

private:
    void check() const override {
        require(size >= units, {&size, &units}, "size must be at least the number of units");
    }
};

const std::string canonical_text = R"(clock: 1100
units: 701
cache:
  size: 2097152
  enabled: false
  policy: round_robin
)";
const std::tuple expected_values(1100.0, 701, 2097152, false, Policy::RoundRobin);

class ConfigFileTest : public TemporaryDirectory {
protected:
    auto load_values(const std::string& text, const std::string& setting = "") const {
        TestConfig config;
        load_config(config, write_file("a.yaml", text));
        if (!setting.empty()) apply_setting(config, setting);
        config.check_all();
        return config.get_values();
    }
};

TEST_F(ConfigFileTest, FormattingVariantsGiveSameValues) {
    for (const std::string& text :
         {canonical_text, "\xef\xbb\xbf" + canonical_text, "---\n" + canonical_text + "...\n"})
        EXPECT_EQ(load_values(text), expected_values) << text;
    for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
             {"\n", "\r\n"},
             {"\n", "\r"},
             {"\n", "  \n\n"},
             {"\n", " # é\n"},
             {"701", "0701"},
             {"701", "0x2BD"},
             {"701", "+7.01e2"},
             {"701", "'701'"},
             {"1100", "1.1GHz"},
             {"2097152", "2 MiB"},
             {"2097152", "2\u00a0MiB"},
             {"2097152", "2_097_152"},
             {"false", "OFF"},
             {"policy: round_robin", "Policy: Round-Robin"},
             {"cache:\n  size: 2097152", "cache.size: 2097152\ncache:"},
             {"size: 2097152", "<<: &small {size: 2097152, enabled: true}"}})
        EXPECT_EQ(load_values(replace_substring(canonical_text, from, to)), expected_values) << to;
}

TEST_F(ConfigFileTest, LaterLayersOverrideAndResolvedConfigRoundTrips) {
    write_file("base é/b.yaml", "include: c.yaml\nunits: 5");
    write_file("base é/c.yaml", replace_substring(canonical_text, "1100", "7"));
    EXPECT_EQ(load_values("include: [base é/b.yaml]\nunits: 701\nclock: 9", "clock=1.1 GHz"),
              expected_values);
    TestConfig config;
    load_config(config, write_file("a.yaml", canonical_text));
    EXPECT_EQ(load_values(format_resolved_config(config)), expected_values);
}

TEST_F(ConfigFileTest, RejectsInvalidFilesWithLineAndReason) {
    std::string exponential_aliases = "a0: &a0 [1, 1, 1, 1]\n";
    for (int i = 1; i < 40; ++i)
        exponential_aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
    write_file("b.yaml", "\ninclude: a.yaml");
    for (const auto& [text, expected_location, expected_reason] : std::vector<std::array<std::string, 3>>{
             {"", "a.yaml: ", "empty"},
             {canonical_text.substr(0, 34), "a.yaml:3:", "a group of keys"},
             {replace_substring(canonical_text, " 701", ""), "a.yaml:2:", "found nothing, for units"},
             {replace_substring(canonical_text, "701", "-1"), "a.yaml:2:", "from 1 to 1000"},
             {replace_substring(canonical_text, "701", "1.5"), "a.yaml:2:", "an integer"},
             {replace_substring(canonical_text, "1100", ".nan"), "a.yaml:1:", "from 1 to 5000"},
             {replace_substring(canonical_text, "1100", "1,100"), "a.yaml:1:", "ambiguous"},
             {replace_substring(canonical_text, "2097152", "2 MB"), "a.yaml:4:", "MiB"},
             {replace_substring(canonical_text, "2097152", "700"),
              "a.yaml:4:", "size must be at least the number of units"},
             {replace_substring(canonical_text, "policy", "polcy"),
              "a.yaml:6:", "nearest valid key is 'cache.policy'"},
             {replace_substring(canonical_text, "  enabled", "enabled"), "a.yaml:", "not valid YAML"},
             {replace_substring(canonical_text, "  size", "\tsize"), "a.yaml:4:", "indented with a tab"},
             {replace_substring(canonical_text, "units: ", "units:\u00a0"),
              "a.yaml:", "line 2 has a no-break space"},
             {canonical_text + "units: 2", "a.yaml:7:", "duplicate key 'units', first given on line 2"},
             {canonical_text + "Cache.Size: 2", "a.yaml:7:", "duplicate key"},
             {canonical_text + "---\nunits: 2", "a.yaml:8:", "a second YAML document"},
             {canonical_text + "format_version: 99", "a.yaml:7:", "a later version"},
             {"include: missing.yaml", "a.yaml:1:", "neither a file nor a preset"},
             {"include: b.yaml", "b.yaml:2:", "includes itself"},
             {"cache: &loop {size: *loop}", "a.yaml:1:", "inside the value that it refers to"},
             {",", "a.yaml:1:", "not valid YAML"},
             {"{units: 2}, 3", "a.yaml:1:", "not valid YAML"},
             {std::string(100, '['), "a.yaml:1:", "limit of 64"},
             // NOLINTNEXTLINE(bugprone-string-constructor)
             {std::string(20'000'000, '['), "a.yaml:1:", "limit of 64"},
             {exponential_aliases, "a.yaml:", "aliases expand"}})
        EXPECT_THAT(
            get_input_error([&, &text = text] { load_values(text); }),
            testing::AllOf(testing::StartsWith(expected_location), testing::HasSubstr(expected_reason)));
    EXPECT_EQ(get_input_error([&] { load_values(canonical_text, "units"); }),
              "--set units: expected KEY=VALUE");
}

}  // namespace
}  // namespace trilife
