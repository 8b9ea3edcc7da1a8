// trilife-replay: replays a capture on the host's own Vulkan device, and prints the GPU time of each frame.
#include <fmt/format.h>
#include <png.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "base/errors.h"
#include "tb/common/version.h"
#include "tb/trilife_replay/capture_player.h"
#include "workload/capture/capture_reader.h"

namespace trilife {
namespace {

namespace options = boost::program_options;

void write_picture(const std::string& path, CapturePlayer::PresentedImage picture) {
    for (std::size_t alpha = 3; alpha < picture.bgra.size(); alpha += 4) picture.bgra[alpha] = 255;
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = picture.extent.width,
                    .height = picture.extent.height,
                    .format = PNG_FORMAT_BGRA};
    if (!png_image_write_to_file(&image, path.c_str(), 0, picture.bgra.data(), 0, nullptr))
        throw InputError({path}, image.message);
}

void replay_on_host(const std::string& path, const std::string& picture_path) {
    if (!is_capture_file(path)) throw InputError({path}, "this is not a capture");
    if (!picture_path.empty() && std::filesystem::path(picture_path).extension() != ".png")
        throw InputError({picture_path}, "the name of the picture must end in .png");
    CaptureReader reader(path);
    const NativeDevice device;
    CapturePlayer player(device);
    fmt::print(stderr, "Replaying on {}\n", device.get_name());
    while (std::ssize(player.get_frames()) < reader.get_frame_count()) {
        const std::optional<vulkan::EncodedCall> call = reader.read_call();
        if (!call) {
            player.end_frame();
            break;
        }
        try {
            player.play_call(*call);
        } catch (const InputError& error) {
            throw InputError({path},
                             fmt::format("frame {}: {}", player.get_frames().size() + 1, error.what()));
        }
    }
    fmt::print("frame,submissions,nanoseconds\n");
    for (int number = 0; const CapturePlayer::Frame& frame : player.get_frames())
        fmt::print("{},{},{:.0f}\n", ++number, frame.submission_count, frame.nanoseconds);
    if (!picture_path.empty()) write_picture(picture_path, player.read_presented_image());
}

void run_program(int argc, char** argv) {
    std::string path, picture_path;
    options::options_description description(
        "Usage: trilife-replay CAPTURE [--picture FILE.png]\n\n"
        "Replays a capture on the host's first Vulkan device, and prints each frame's GPU time as CSV");
    description.add_options()("help,h", "print this help")("version", "print the version")(
        "capture", options::value(&path), "the capture")("picture", options::value(&picture_path),
                                                         "write the last presented image to this file");
    options::variables_map values;
    try {
        options::store(options::command_line_parser(argc, argv)
                           .options(description)
                           .positional(options::positional_options_description().add("capture", 1))
                           .run(),
                       values);
        options::notify(values);
    } catch (const options::error& error) {
        throw InputError(error.what());
    }
    if (values.count("help"))
        std::cout << description;
    else if (values.count("version"))
        print_version();
    else if (path.empty())
        throw InputError("expected a capture; see --help");
    else
        replay_on_host(path, picture_path);
}

}  // namespace
}  // namespace trilife

int main(int argc, char** argv) try {
    trilife::run_program(argc, argv);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "trilife-replay: {}\n", error.what());
    return dynamic_cast<const trilife::InputError*>(&error) ? 2 : 1;
}
