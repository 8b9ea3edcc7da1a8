#include "tests/fuzz/mutator.h"

#include <array>
#include <cstring>
#include <vector>

namespace trilife {
namespace {

constexpr std::array edge_case_values{"0",     "1",     "2",          "3",           "7",    "17",   "-1",
                                      "255",   "0.5",   "16384",      "65536",       "1e9",  "1e38", "1e-38",
                                      ".nan",  "-.inf", "2147483647", "-2147483648", "1e99", "[]",   "{}",
                                      "[[1]]", "null",  "4294967296", "true",        "\"\""};

struct TokenRange {
    std::size_t start = 0, size = 0;
};

/// Returns the ranges of the identifiers and numbers in `text`.
std::vector<TokenRange> tokenize(const std::string& text) {
    std::vector<TokenRange> tokens;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const auto character = static_cast<unsigned char>(text[index]);
        if (!std::isalnum(character) && character != '_' && character != '.') continue;
        if (tokens.empty() || tokens.back().start + tokens.back().size != index) tokens.push_back({index});
        ++tokens.back().size;
    }
    return tokens;
}

}  // namespace

std::string Mutator::mutate_text(std::string text) {
    for (std::size_t mutation_count = 1 + next_index(5) / 2; mutation_count-- > 0;) {
        const std::vector<TokenRange> tokens = tokenize(text);
        if (tokens.empty()) break;
        std::vector<TokenRange> numbers = tokens;
        std::erase_if(numbers, [&](TokenRange token) { return text[token.start] > '9'; });
        const auto [start, size] = tokens[next_index(tokens.size())];
        const TokenRange other_token = tokens[next_index(tokens.size())];
        const TokenRange number = numbers.empty() ? other_token : numbers[next_index(numbers.size())];
        const std::size_t line_start = text.rfind('\n', start) + 1,
                          line_size = text.find('\n', start) - line_start + 1;
        const char* edge_case_value = edge_case_values[next_index(edge_case_values.size())];
        constexpr std::string_view punctuation = "[]{}(),:;-*&$#/|\"'\\ \t\n\xff";
        switch (next_index(12)) {
            case 0: text.resize(start + next_index(size)); break;
            case 1: text.insert(start, 1, punctuation[next_index(punctuation.size())]); break;
            case 2: text.erase(line_start, line_size); break;
            case 3:
                text.insert(text.rfind('\n', other_token.start) + 1, text.substr(line_start, line_size));
                break;
            case 4: text.replace(start, size, edge_case_value); break;
            case 5:
            case 6: text.replace(start, size, text.substr(other_token.start, other_token.size)); break;
            default: text.replace(number.start, number.size, edge_case_value);
        }
    }
    return text;
}

std::string Mutator::mutate_words(std::string bytes) {
    std::vector<std::uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), 4 * words.size());
    for (std::size_t mutation_count = 1 + next_index(5) / 2; mutation_count-- > 0;) {
        const std::size_t index = next_index(words.size());
        std::uint32_t& word = words[index];
        switch (next_index(6)) {
            case 0: word ^= 1U << next_index(32); break;
            case 1: word = static_cast<std::uint32_t>(next_index(5)) - 1; break;
            case 2: word = words[next_index(words.size())]; break;
            case 3: word = words[index - next_index(std::min<std::size_t>(index, 16))]; break;
            default: word += static_cast<std::uint32_t>(next_index(9)) - 4;
        }
    }
    std::memcpy(bytes.data(), words.data(), 4 * words.size());
    return bytes;
}

}  // namespace trilife
