#pragma once

#include <cstdint>

namespace trilife {

/// Divides by a divisor that is fixed at elaboration, using one multiplication. The result is exact if the
/// product of the dividend and the divisor is below 2^63.
class Divider {
public:
    explicit Divider(std::uint64_t divisor)
        : divisor_(divisor), reciprocal_((std::uint64_t{1} << 63) / divisor + 1) {}

    std::uint64_t get_divisor() const { return divisor_; }
    std::uint64_t compute_quotient(std::uint64_t dividend) const {
        return static_cast<std::uint64_t>(__uint128_t{2 * dividend} * reciprocal_ >> 64);
    }
    std::uint64_t compute_remainder(std::uint64_t dividend) const {
        return dividend - compute_quotient(dividend) * divisor_;
    }

private:
    std::uint64_t divisor_, reciprocal_;
};

}  // namespace trilife
