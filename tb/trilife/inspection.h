#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace trilife {

class CommandLine;
class Device;
class Gpu;
class OutputFolder;
class ScenePlayer;
class ShaderListing;
struct CompiledShader;
struct WaveOptions;

namespace vulkan {
class Session;
}

/// Implements `--profile`, `--heat-map` and `--color-by` by observing the shader cores, and writes the shader
/// listing of a run with waves. It does not affect simulation results.
class Inspection {
public:
    /// Adds the options to `command_line`.
    explicit Inspection(CommandLine& command_line);
    ~Inspection();

    /// Returns the name of an option that is in use, or null.
    const char* find_used_option() const;

    /// Starts observing; call it before the first frame. Throws InputError for an invalid option. The
    /// arguments must remain valid until `finish`.
    void start(Gpu& gpu, const Device& device, const ScenePlayer& player, OutputFolder& output_directory);
    /// The same for a Vulkan program. Its maps show the draws of `--map-pass`, or else those whose
    /// framebuffer has the size of the presented image.
    void start(Gpu& gpu, const vulkan::Session& session, OutputFolder& output_directory);
    bool has_maps() const { return !heat_map_options_.empty() || !color_by_options_.empty(); }
    /// Returns the value of `--map-pass`, or 0 without it. Throws InputError if it is invalid.
    int parse_pass_number() const;
    /// Excludes the first `draw_count` draws from the profile. Call it before they are submitted.
    void exclude_warm_up(std::uint64_t draw_count);
    /// Selects the draws after the first `preceding_draw_count` for the maps, before they are submitted.
    void begin_last_frame(std::uint64_t preceding_draw_count);
    /// Replaces the maps that `finish` writes with those of the frame that has just ended. `presented_size`
    /// is its picture's width and height.
    void end_vulkan_frame(std::pair<int, int> presented_size);
    /// Writes the files, reports a warning for each heat map that exceeds its threshold, and returns a
    /// summary for the terminal.
    std::string finish();

private:
    class ShaderObserver;

    void create_observer(Gpu& gpu, OutputFolder& output_directory,
                         std::function<std::shared_ptr<const CompiledShader>(std::uint64_t)> find_shader);

    const WaveOptions& wave_options_;
    bool is_profiling_enabled_ = false;
    std::vector<std::string> heat_map_options_, color_by_options_;
    std::string image_name_, pass_option_;
    std::unique_ptr<ShaderObserver> observer_;
    std::unique_ptr<ShaderListing> listing_;
    OutputFolder* output_directory_ = nullptr;
};

}  // namespace trilife
