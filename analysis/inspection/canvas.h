#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace trilife {

using Rgb = std::array<std::uint8_t, 3>;

/// An RGB image with a legend below it.
class Canvas {
public:
    struct LegendEntry {
        Rgb color;
        std::string label;
    };

    /// The legend consists of the lines of `caption`, then `legend_entries`, all in ASCII. An image narrower
    /// than the legend is padded.
    Canvas(int width, int height, const std::vector<std::string>& caption,
           const std::vector<LegendEntry>& legend_entries);

    /// Sets a pixel in window coordinates, where y increases upwards.
    void set_pixel(int x, int y, Rgb color) { pixels_[get_pixel_index(x, image_height_ - 1 - y)] = color; }

    std::string to_png() const;

private:
    std::size_t get_pixel_index(int x, int row) const { return static_cast<std::size_t>(row) * width_ + x; }
    void fill_rectangle(int x, int row, int width, int height, Rgb color);
    void draw_text(int x, int row, std::string text);

    int width_, image_height_;
    int legend_scale_;  // Keeps the legend legible next to a large image.
    std::vector<Rgb> pixels_;
};

}  // namespace trilife
