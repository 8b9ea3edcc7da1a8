#include <fmt/format.h>
#include <gmock/gmock.h>
#include <stb_image.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/text.h"

namespace trilife {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Color = std::array<int, 3>;
using CsvRow = std::vector<std::string>;

constexpr Color yellow{255, 240, 0}, black{0, 0, 0};

// Draw 1 covers 64 x 32 pixels and samples x % 4 texels per pixel. Its output is infinite in column 5. Draw 2
// covers the bottom left 16 x 8 pixels and discards column 0. Draw 3 renders to another image.
constexpr std::string_view counting_scene = R"(target: {width: 64, height: 48}
meshes:
  wedge: {attributes: {position: [[-1, -1], [3, -1], [-1, 3]]}}
textures:
  noise: {width: 1, height: 1, texels: [0.5]}
images: {aside: {width: 8, height: 8}}
programs:
  counted:
    vertex: &vertex |
      #version 330 core
      in vec2 position;
      void main() { gl_Position = vec4(position, 0, 1); }
    fragment: |
      #version 330 core
      uniform sampler2D noise;
      out vec4 color;
      void main() {
          vec4 sum = vec4(0);
          for (int i = 0; i < (int(gl_FragCoord.x) & 3); ++i)
              sum += textureLod(noise, sum.xy, 0.0);
          color = vec4(sum.xyz, 1.0 / (gl_FragCoord.x - 5.5));
      }
  plain:
    vertex: *vertex
    fragment: |
      #version 330 core
      out vec4 color;
      void main() { if (gl_FragCoord.x < 1.0) discard; color = vec4(1); }
commands:
  - clear: {color: [0, 0, 0, 1]}
  - draw: {program: counted, mesh: wedge, textures: {noise: noise}, scissor: [0, 0, 64, 32]}
  - draw: {program: plain, mesh: wedge, scissor: [0, 0, 16, 8]}
  - pass: {color: [aside]}
  - draw: {program: plain, mesh: wedge}
)";

class Inspection : public testing::Test {
protected:
    Inspection() { std::filesystem::create_directories(output_directory_); }
    ~Inspection() override { std::filesystem::remove_all(output_directory_); }

    /// Runs `trilife run` on `scene` and returns the exit status. Redirects stdout and stderr to the file
    /// `log`.
    int run_scene(std::string_view options, std::string_view scene = counting_scene) const {
        std::ofstream(output_directory_ / "scene.yaml") << scene;
        return WEXITSTATUS(std::system(fmt::format("cd '{}' && '{}' run scene.yaml --out . {} >log 2>&1",
                                                   output_directory_.string(), TRILIFE_PROGRAM, options)
                                           .c_str()));
    }

    std::string read_output_file(const char* name) const { return read_file(output_directory_ / name); }

    /// Returns the rows of the CSV file `name` that start with `prefix`.
    std::vector<CsvRow> read_csv_rows(const char* name, std::string_view prefix) const {
        CsvRow lines;
        boost::split(lines, read_output_file(name), boost::is_any_of("\n"));
        std::vector<CsvRow> result;
        for (const std::string& line : lines)
            if (line.starts_with(prefix)) boost::split(result.emplace_back(), line, boost::is_any_of(","));
        return result;
    }

    /// Returns a function that maps (x, y) to a pixel's color. y increases upwards from the bottom of the
    /// render target.
    auto load_image(const char* name) const {
        int width = 0, height = 0;
        const std::shared_ptr<stbi_uc> bytes(
            stbi_load((output_directory_ / name).c_str(), &width, &height, nullptr, 3), stbi_image_free);
        if (!bytes || height <= 48) throw std::runtime_error("the image is missing or has no legend");
        return [bytes, width](std::ptrdiff_t x, std::ptrdiff_t y) {
            const stbi_uc* pixel = bytes.get() + 3 * ((47 - y) * width + x);
            return Color{pixel[0], pixel[1], pixel[2]};
        };
    }

private:
    const std::filesystem::path output_directory_ =
        std::filesystem::temp_directory_path() / fmt::format("trilife-inspection-{}", getpid());
};

TEST_F(Inspection, HeatMapsCountPerPixelEventsOfLastFrame) {
    ASSERT_EQ(run_scene("--frames 3 --heat-map Samples=2,overdraw=1 --heat-map all"), 0)
        << read_output_file("log");
    const auto read_summary_row = [&](const char* kind) {
        return read_csv_rows("heat-maps.csv", fmt::format("{},", kind)).at(0);
    };
    EXPECT_THAT(read_summary_row("samples"), ElementsAre("samples", "2", "2048", "3072", "3", "512"));
    EXPECT_THAT(read_summary_row("overdraw"), ElementsAre("overdraw", "1", "2048", "2176", "2", "128"));
    EXPECT_THAT(read_summary_row("nan"), ElementsAre("nan", "0", "2048", "32", "1", "32"));
    EXPECT_EQ(read_summary_row("nan-results")[5], "32");
    // Lanes exit the loop after 0, 1, 2 or 3 iterations. Each exit except the last makes the warp diverge.
    EXPECT_THAT(read_summary_row("divergence"), ElementsAre("divergence", "4", "2048", "4608", "3", "0"));
    EXPECT_THAT(read_output_file("log"), HasSubstr("512 pixels exceed the threshold of 2"));
    EXPECT_THAT(read_output_file("stats.json"), HasSubstr("512 pixels exceed the threshold of 2"));

    const auto get_samples_color = load_image("heat-samples.png"), get_nan_color = load_image("heat-nan.png");
    for (int x = 0; x < 64; ++x) {
        EXPECT_EQ(get_samples_color(x, 31) == yellow, x % 4 == 3);
        EXPECT_EQ(get_nan_color(x, 0) == yellow, x == 5);
        EXPECT_EQ(get_samples_color(x, 32), black);
    }
    for (const char* name : {"heat-samples.png", "heat-branches.png"}) {
        const auto get_heat_map_color = load_image(name);
        EXPECT_EQ(get_heat_map_color(20, 20), get_heat_map_color(24, 21));
        EXPECT_NE(get_heat_map_color(20, 20), get_heat_map_color(23, 20));
    }
}

TEST_F(Inspection, ColorByUsesLastNonDiscardedFragment) {
    ASSERT_EQ(run_scene("--frames 2 --color-by all"), 0) << read_output_file("log");
    const auto get_draw_color = load_image("by-draw.png"), get_gpc_color = load_image("by-gpc.png"),
               get_sm_color = load_image("by-sm.png"), get_warp_color = load_image("by-warp.png");
    std::map<Color, std::set<Color>> gpcs_by_sm;
    std::set<Color> gpcs;
    for (int y = 0; y < 32; ++y)
        for (int x = 0; x < 64; ++x) {
            EXPECT_EQ(get_draw_color(x, y) == get_draw_color(1, 0), x > 0 && x < 16 && y < 8);
            EXPECT_TRUE(x < 16 || get_warp_color(x, y) == get_warp_color(x ^ 1, y ^ 1));
            gpcs_by_sm[get_sm_color(x, y)].insert(get_gpc_color(x, y));
            gpcs.insert(get_gpc_color(x, y));
        }
    EXPECT_NE(get_warp_color(16, 0), get_warp_color(23, 7));  // A tile contains two warps.
    EXPECT_EQ(get_draw_color(0, 40), black);
    EXPECT_GT(gpcs.size(), 1U);
    EXPECT_GT(gpcs_by_sm.size(), gpcs.size());
    for (const auto& [color, sm_gpcs] : gpcs_by_sm) EXPECT_EQ(sm_gpcs.size(), 1U);
}

TEST_F(Inspection, MapImageSelectsAnotherImage) {
    ASSERT_EQ(run_scene("--heat-map overdraw --map-image aside"), 0) << read_output_file("log");
    EXPECT_THAT(read_csv_rows("heat-maps.csv", "overdraw").at(0),
                ElementsAre("overdraw", "4", "64", "64", "1", "0"));
}

TEST_F(Inspection, ProfileAttributesInstructionsToLinesWithoutChangingResults) {
    ASSERT_EQ(run_scene(""), 0) << read_output_file("log");
    const std::string statistics = read_output_file("stats.json"), frame = read_output_file("frame.png");
    ASSERT_EQ(run_scene("--profile --heat-map all=1e9"), 0) << read_output_file("log");
    EXPECT_TRUE(read_output_file("stats.json") == statistics);
    EXPECT_TRUE(read_output_file("frame.png") == frame);

    const CsvRow header_row = read_csv_rows("profile.csv", "file").at(0);
    const auto texture_column = std::ranges::find(header_row, "texture") - header_row.begin();
    std::int64_t instruction_count = 0, texture_stall_cycles = 0;
    for (const CsvRow& row : read_csv_rows("profile.csv", "\"scene.yaml\"")) {
        instruction_count += std::stoll(row[4]);
        (row[1] == "20" ? texture_stall_cycles : instruction_count) +=
            std::stoll(row[texture_column]);  // Only line 20 may have texture stalls.
    }
    EXPECT_GT(texture_stall_cycles, 0);
    EXPECT_THAT(statistics,
                testing::ContainsRegex(fmt::format("\"warp_instructions\": ?{},", instruction_count)));
    EXPECT_THAT(read_output_file("profile.txt"), testing::ContainsRegex("texture +20 +sum \\+= textureLod"));
}

TEST_F(Inspection, RejectsInvalidOptions) {
    for (const auto& [options, expected_message] :
         std::map<std::string, std::string>{{"--heat-map heat", "not one of branches"},
                                            {"--heat-map nan=-1", "an integer"},
                                            {"--heat-map nan=", "--heat-map"},
                                            {"--color-by rop", "not one of gpc"},
                                            {"--color-by sm --map-image x", "no image 'x'"},
                                            {"--map-image aside", "needs --heat-map"}}) {
        EXPECT_EQ(run_scene(options), 2) << options;
        EXPECT_THAT(read_output_file("log"), HasSubstr(expected_message));
    }
}

TEST_F(Inspection, InfiniteLoopErrorNamesDrawAndLine) {
    const std::string scene = boost::replace_first_copy(
        std::string(counting_scene), "discard;", "discard; while (gl_FragCoord.y > color.x) color.x *= 0.5;");
    EXPECT_EQ(run_scene("", scene), 1);
    EXPECT_THAT(read_output_file("log"),
                testing::ContainsRegex("scene.yaml:28: draw 2: the pixel shader .* warp [0-9]+ of SM"));
}

TEST_F(Inspection, WatchdogCountsTextureTaps) {
    // All quads run 100 iterations and half of them 200 more, which gives 6,400 taps in addition to 600 to
    // 2,600 instructions.
    const std::string scene = boost::replace_first_copy(std::string(counting_scene), "& 3);", "& 3) * 100;");
    EXPECT_EQ(run_scene("--set sm.watchdog=7000", scene), 1);
    EXPECT_THAT(read_output_file("log"),
                testing::ContainsRegex("scene.yaml:[0-9]+: draw 1: .* sm.watchdog = 7000"));
    EXPECT_EQ(run_scene("--set sm.watchdog=9000", scene), 0) << read_output_file("log");
}

}  // namespace
}  // namespace trilife
