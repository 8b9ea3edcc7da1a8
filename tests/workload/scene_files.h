#pragma once

#include <gmock/gmock.h>
#include <stb_image_write.h>

#include <numeric>

#include "tests/support/temporary_directory.h"
#include "workload/scene.h"

namespace trilife {

class SceneFixture : public TemporaryDirectory {
protected:
    Scene load_from_bytes(std::string_view bytes, const std::string& name = "a.yaml") const {
        return load_scene(write_file(name, bytes));
    }

    std::string get_load_error(std::string_view bytes, const std::string& name = "a.yaml") const {
        return get_input_error([&] { load_from_bytes(bytes, name); });
    }
};

template <class Range>
std::string to_byte_string(const Range& range) {
    const Bytes bytes = bytes_of(range);
    return {bytes.begin(), bytes.end()};
}

inline std::vector<Scene::Draw> get_draws(const Scene& scene) {
    std::vector<Scene::Draw> draws;
    for (const Scene::Command& command : scene.commands)
        if (const auto* draw = std::get_if<Scene::Draw>(&command.action)) draws.push_back(*draw);
    return draws;
}

inline std::vector<double> get_uniform(const Scene::Draw& draw, std::string_view name, int frame = 0) {
    const auto it = std::ranges::find(draw.uniforms, name, &Scene::Uniform::name);
    return it == draw.uniforms.end() ? std::vector<double>() : it->value.evaluate(frame);
}

inline auto ElementsNear(const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-5), values);
}

inline void append_to_string(void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
}

/// Returns a DDS file whose header has the given `words` as (index, value) pairs. Words 3 and 4 are the
/// height and width, 7 is the level count, 20 to 26 are the pixel format, and 28 holds the cube map face
/// flags.
inline std::string make_dds_file(std::initializer_list<std::pair<int, std::uint32_t>> words,
                                 std::size_t data_bytes) {
    std::array<std::uint32_t, 32> header{0x20534444, 124};
    for (const auto& [index, word] : words) header[index] = word;
    std::vector<std::uint8_t> data(data_bytes);
    std::iota(data.begin(), data.end(), 0);
    return to_byte_string(header) + to_byte_string(data);
}

/// Encodes RGBA8 rows as a PNG file.
inline std::string make_png_file(int width, int height, const std::vector<std::uint8_t>& rgba) {
    std::string bytes;
    stbi_write_png_to_func(append_to_string, &bytes, width, height, 4, rgba.data(), 0);
    return bytes;
}

}  // namespace trilife
