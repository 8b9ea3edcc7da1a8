#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace trilife {

/// Seeded pseudo-random values for stimuli and tests. Each call consumes one output of `Engine`. It uses none
/// of the standard distributions, because their results differ between standard libraries.
template <class Engine>
class BasicRandomGenerator {
public:
    explicit BasicRandomGenerator(std::uint64_t seed) : engine_(seed) {}

    /// Returns `Engine::word_size` random bits.
    std::uint64_t next_bits() { return engine_(); }

    /// Returns an integer in [0, `bound`). `bound` must be positive.
    template <class Integer>
    Integer next_int(Integer bound) {
        return static_cast<Integer>(next_bits() % bound);
    }

    /// Returns an integer in [`min`, `max`].
    int next_int(int min, int max) { return min + next_int(max - min + 1); }

    /// Returns a number in [0, 1).
    double next_double() {
        return static_cast<double>(next_bits() << (64 - Engine::word_size) >> 11) * 0x1p-53;
    }

    /// Returns true with the given probability.
    bool next_bool(double probability) { return next_double() < probability; }

    /// Returns one of `choices`, each with the same probability.
    template <class T>
    T next_choice(std::initializer_list<T> choices) {
        return choices.begin()[next_int(choices.size())];
    }

private:
    Engine engine_;
};

using RandomGenerator = BasicRandomGenerator<std::mt19937_64>;
using RandomGenerator32 = BasicRandomGenerator<std::mt19937>;

}  // namespace trilife
