#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

namespace trilife {

/// The data array of fast-clear writes. Consecutive writes of the same value share one array.
class ClearData {
public:
    /// Returns an array in which `value` repeats over at least `byte_count` bytes, a multiple of its size.
    /// Arrays that were returned earlier stay unchanged.
    std::shared_ptr<std::uint8_t[]> repeat_value(std::span<const std::uint8_t> value, unsigned byte_count) {
        if (byte_count <= byte_count_ && std::ranges::equal(value, std::span(bytes_.get(), value_bytes_)))
            return bytes_;
        bytes_ = std::make_shared<std::uint8_t[]>(byte_count);
        byte_count_ = byte_count;
        value_bytes_ = value.size();
        for (std::size_t offset = 0; offset < byte_count; offset += value.size())
            std::ranges::copy(value, bytes_.get() + offset);
        return bytes_;
    }

private:
    std::shared_ptr<std::uint8_t[]> bytes_;
    std::size_t byte_count_ = 0, value_bytes_ = 0;
};

}  // namespace trilife
