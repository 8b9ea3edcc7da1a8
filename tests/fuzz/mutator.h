#pragma once

#include <string>

#include "base/random_generator.h"

namespace trilife {

/// Applies one to three random mutations to a valid file. The seed determines the mutations.
class Mutator {
public:
    explicit Mutator(unsigned seed) : random_(seed) {}

    /// Imitates typing errors: a wrong token or number, a deleted or duplicated line, extra punctuation, or a
    /// truncated file.
    std::string mutate_text(std::string text);
    /// Mutates the 32-bit words of a binary file, mostly to plausible values.
    std::string mutate_words(std::string bytes);

    std::size_t next_index(std::size_t bound) { return bound == 0 ? 0 : random_.next_int(bound); }

private:
    RandomGenerator32 random_;
};

}  // namespace trilife
