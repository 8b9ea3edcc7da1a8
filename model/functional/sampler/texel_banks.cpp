#include "model/functional/sampler/texel_banks.h"

#include <algorithm>
#include <utility>

namespace trilife {
namespace {

/// The distinct words that a group of lanes reads, and their assignment to passes.
class BankSchedule {
public:
    explicit BankSchedule(unsigned bank_count) : bank_mask_(bank_count - 1) {}

    void add_word(std::uint32_t column, std::uint32_t row) {
        const std::uint32_t position = row << 16 | column, line = position & 0xFFFC'FFFC;
        const std::uint32_t tag_bank = (row / 4 + 2 * (column / 4)) & bank_mask_ / 4;
        int pass = -1, next_pass = 0;
        for (int i = 0; i < word_count_; ++i) {
            const Word& word = words_[i];
            if (word.position == position) return;
            if (word.tag_bank != tag_bank) continue;
            if ((word.position & 0xFFFC'FFFC) == line) pass = word.pass;
            next_pass = std::max(next_pass, word.pass + 1);
        }
        if (pass < 0) pass = next_pass;
        // Every other line of a column is skewed by half its width.
        const std::uint32_t data_bank = (row % 4 | (column ^ (row >> 1 & 2)) << 2) & bank_mask_;
        std::uint8_t cycle_count = 1;
        for (int i = 0; i < word_count_; ++i)
            cycle_count += words_[i].pass == pass && words_[i].data_bank == data_bank;
        words_[word_count_++] = {position, static_cast<std::uint8_t>(tag_bank),
                                 static_cast<std::uint8_t>(data_bank), static_cast<std::uint8_t>(pass)};
        if (cycle_count <= pass_cycles_[pass]) return;
        pass_cycles_[pass] = cycle_count;
        ++cycle_count_;
    }

    int get_cycle_count() const { return cycle_count_; }

private:
    static constexpr int max_word_count = 32;

    struct Word {
        std::uint32_t position;
        std::uint8_t tag_bank, data_bank, pass;
    };

    const std::uint32_t bank_mask_;
    std::array<Word, max_word_count> words_;
    std::array<std::uint8_t, max_word_count> pass_cycles_{};
    int word_count_ = 0, cycle_count_ = 0;
};

/// Returns the smallest and the largest value that the `count` lanes from `first_lane` on have in `values`.
std::pair<std::uint32_t, std::uint32_t> find_extent(const std::array<Lanes, 2>& values, int first_lane,
                                                    int count) {
    std::uint32_t min = ~0U, max = 0;
    for (int lane = first_lane; lane < first_lane + count; ++lane) {
        min = std::min({min, values[0].bits[lane], values[1].bits[lane]});
        max = std::max({max, values[0].bits[lane], values[1].bits[lane]});
    }
    return {min, max};
}

}  // namespace

int count_texel_bank_conflicts(const TapElements& elements, LaneMask lanes, int group_size, int element_shift,
                               unsigned bank_count) {
    const auto to_word = [&](std::uint32_t column) { return column << element_shift >> 3; };
    int conflict_count = 0;
    for (int first_lane = 0; first_lane < warp_size; first_lane += group_size) {
        const LaneMask group_lanes = lanes & make_low_lane_mask(group_size) << first_lane;
        if (!group_lanes) continue;
        // No rectangle of 4x4 words has a conflict. Most groups of a mipmapped texture lie within one.
        const auto [min_column, max_column] = find_extent(elements.columns, first_lane, group_size);
        const auto [min_row, max_row] = find_extent(elements.rows, first_lane, group_size);
        if (to_word(max_column) - to_word(min_column) < 4 && max_row - min_row < 4) continue;

        BankSchedule schedule(bank_count);
        for (int i = 0; i < group_size; ++i) {
            // The left column of a quad has priority for the tag banks.
            const int lane = first_lane + i - i % quad_size + i % 2 * 2 + i / 2 % 2;
            if (!(group_lanes >> lane & 1)) continue;
            const std::uint32_t left = to_word(elements.columns[0].bits[lane]),
                                right = to_word(elements.columns[1].bits[lane]);
            const std::uint32_t bottom = elements.rows[0].bits[lane], top = elements.rows[1].bits[lane];
            schedule.add_word(left, bottom);
            if (right != left) schedule.add_word(right, bottom);
            if (top == bottom) continue;
            schedule.add_word(left, top);
            if (right != left) schedule.add_word(right, top);
        }
        conflict_count += schedule.get_cycle_count() - 1;
    }
    return conflict_count;
}

}  // namespace trilife
