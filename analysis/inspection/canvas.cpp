#include "analysis/inspection/canvas.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <span>

#include "analysis/inspection/png.h"

namespace trilife {
namespace {

// Legend dimensions in pixels, before scaling.
constexpr int margin = 5, line_height = 13, swatch_size = 9, min_legend_width = 256;
constexpr Rgb background_color{255, 255, 255}, text_color{0, 0, 0};

int get_text_width(std::string text) {
    return stb_easy_font_width(text.data());
}

}  // namespace

Canvas::Canvas(int width, int height, const std::vector<std::string>& caption,
               const std::vector<LegendEntry>& legend_entries)
    : width_(width), image_height_(height), legend_scale_(std::max(2, width / 640)) {
    int legend_width = std::max(width / legend_scale_, min_legend_width);
    for (const std::string& line : caption)
        legend_width = std::max(legend_width, get_text_width(line) + 2 * margin);
    width_ = std::max(width, legend_width * legend_scale_);
    pixels_.assign(get_pixel_index(0, height), background_color);

    int row = margin - line_height;
    const auto start_line = [&] {
        row += line_height;
        pixels_.resize(get_pixel_index(0, height + (row + line_height) * legend_scale_), background_color);
    };
    for (const std::string& line : caption) {
        start_line();
        draw_text(margin, row, line);
    }
    int x = legend_width;
    for (const auto& [color, label] : legend_entries) {
        const int entry_width = swatch_size + 3 + get_text_width(label) + margin;
        if (x + entry_width > legend_width) {
            start_line();
            x = margin;
        }
        fill_rectangle(x, row - 1, swatch_size, swatch_size, color);
        draw_text(x + swatch_size + 3, row, label);
        x += entry_width + 2;
    }
}

/// Fills a rectangle that is given in unscaled legend coordinates.
void Canvas::fill_rectangle(int x, int row, int width, int height, Rgb color) {
    for (int y = row * legend_scale_; y < (row + height) * legend_scale_; ++y)
        std::fill_n(&pixels_[get_pixel_index(x * legend_scale_, image_height_ + y)], width * legend_scale_,
                    color);
}

void Canvas::draw_text(int x, int row, std::string text) {
    struct FontVertex {
        float x, y, z;
        std::uint32_t color;
    };
    using FontQuad = std::array<FontVertex, 4>;
    constexpr std::size_t max_quads_per_character = 16;
    std::vector<FontQuad> quads(text.size() * max_quads_per_character);
    quads.resize(stb_easy_font_print(static_cast<float>(x), static_cast<float>(row), text.data(), nullptr,
                                     quads.data(), static_cast<int>(std::span(quads).size_bytes())));
    for (const auto& [top_left, top_right, bottom_right, bottom_left] : quads)
        fill_rectangle(static_cast<int>(top_left.x), static_cast<int>(top_left.y),
                       static_cast<int>(bottom_right.x - top_left.x),
                       static_cast<int>(bottom_right.y - top_left.y), text_color);
}

std::string Canvas::to_png() const {
    Picture picture{width_, static_cast<int>(pixels_.size() / width_)};
    picture.rgba.reserve(4 * pixels_.size());
    for (const auto& [red, green, blue] : pixels_)
        picture.rgba.insert(picture.rgba.end(), {red, green, blue, 255});
    return encode_png(picture);
}

}  // namespace trilife
