#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "base/clock.h"
#include "model/hw/pushbuffer/methods.h"

namespace trilife {

/// Returns the encoded size of a method with payload type T and `data_bytes` of trailing data.
template <class T>
constexpr std::size_t get_method_size(std::size_t data_bytes = 0) {
    return sizeof(MethodHeader) + round_up((std::is_empty_v<T> ? 0 : sizeof(T)) + data_bytes, 4u);
}

/// Appends a method to `pushbuffer`. `data` follows the payload.
template <class T>
void encode_method(std::vector<std::uint8_t>& pushbuffer, const T& payload, int slot = 0,
                   std::span<const std::uint8_t> data = {}) {
    const std::size_t bytes = get_method_size<T>(data.size());
    const MethodHeader header{Methods::number<T>, static_cast<std::uint8_t>(slot),
                              static_cast<std::uint16_t>(bytes - sizeof(MethodHeader))};
    pushbuffer.resize(pushbuffer.size() + bytes);
    std::uint8_t* start = pushbuffer.data() + pushbuffer.size() - bytes;
    std::memcpy(start, &header, sizeof header);
    if constexpr (!std::is_empty_v<T>) {
        std::memcpy(start + sizeof header, &payload, sizeof payload);
        std::ranges::copy(data, start + sizeof header + sizeof payload);
    }
}

/// A view of one encoded method.
struct Method {
    MethodHeader header;
    std::span<const std::uint8_t> body;

    std::size_t size() const { return sizeof header + body.size(); }

    template <class T>
    T get_payload() const {
        T value;
        if constexpr (!std::is_empty_v<T>) std::memcpy(&value, body.data(), sizeof value);
        return value;
    }
};

/// Reassembles methods from a byte stream that arrives in chunks of any size.
class MethodDecoder {
public:
    void append(std::span<const std::uint8_t> bytes);

    /// Returns the next method if it is complete. The view is valid until the next `append`. Throws
    /// SimulationError if the method is malformed.
    std::optional<Method> peek() const;
    void pop(const Method& method) { read_offset_ += method.size(); }

private:
    std::vector<std::uint8_t> buffer_;
    std::size_t read_offset_ = 0;
};

}  // namespace trilife
