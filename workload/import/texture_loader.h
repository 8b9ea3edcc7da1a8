#pragma once

#include <map>
#include <optional>

#include "workload/import/model.h"

namespace trilife {

/// Specifies how a material slot interprets integer texels, regardless of what the image file declares.
enum class ColorSpace : std::uint8_t { Linear, Srgb };

/// Returns the file that `name` denotes in the file `referrer`. Models from Windows use backslashes, any
/// letter case, and absolute paths of files that are distributed beside the model.
std::optional<std::filesystem::path> find_referenced_file(const std::filesystem::path& referrer,
                                                          std::string name);

/// Adds the images of a model's materials to `Model::images`. All functions throw InputError with the origin
/// `referrer`.
class TextureLoader {
public:
    TextureLoader(const ImportOptions& options, Model& model) : options_(options), model_(model) {}

    /// Returns the index of the image file `name`, which is relative to `referrer.file` and is loaded once.
    /// If the file is missing, calls `report_missing_file` and returns nullopt.
    std::optional<int> load_file(const std::string& name, ColorSpace color_space, const Origin& referrer);

    /// Decodes the bytes of an image file, and returns the index of the new image.
    int add_image(const std::string& name, std::string_view bytes, ColorSpace color_space,
                  const Origin& referrer);

    /// Throws InputError, or with `allow_missing_textures` adds a warning.
    void report_missing_file(const Origin& referrer, const std::string& description);

private:
    const ImportOptions options_;
    Model& model_;
    std::map<std::pair<std::filesystem::path, ColorSpace>, int> image_indices_;
};

}  // namespace trilife
