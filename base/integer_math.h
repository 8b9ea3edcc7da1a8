#pragma once

#include <cstdint>

namespace trilife {

template <class A, class B>
constexpr auto divide_round_up(A value, B divisor) {
    return (value + divisor - 1) / divisor;
}

template <class A, class B>
constexpr auto round_up(A value, B divisor) {
    return divide_round_up(value, divisor) * divisor;
}

constexpr std::uint64_t make_low_bit_mask(int bit_count) {
    return bit_count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bit_count) - 1;
}

}  // namespace trilife
