#include "model/sm/bank_conflicts.h"

#include <algorithm>
#include <utility>

#include "base/divider.h"
#include "model/functional/packets/global_access.h"

namespace trilife {
namespace {

/// The words that one group of lanes requests from each bank.
class BankRequests {
public:
    explicit BankRequests(const Divider& bank_count) : bank_count_(bank_count) {}

    /// If `can_broadcast` is true, a word that is already requested is not counted again.
    void add_word(std::uint32_t word, bool can_broadcast) {
        const auto bank = static_cast<std::size_t>(bank_count_.compute_remainder(word));
        for (int entry = last_entries_[bank]; entry && can_broadcast; entry = previous_entries_[entry])
            if (words_[entry] == word) return;
        words_[++word_count_] = word;
        previous_entries_[word_count_] = std::exchange(last_entries_[bank], word_count_);
        max_bank_word_count_ = std::max<int>(max_bank_word_count_, ++bank_word_counts_[bank]);
    }

    int get_word_count() const { return word_count_; }
    int get_max_bank_word_count() const { return max_bank_word_count_; }

private:
    static constexpr int max_word_count = 4 * warp_size;

    const Divider& bank_count_;
    int word_count_ = 0, max_bank_word_count_ = 0;
    // Each bank has a linked list of entries. Entry 0 ends a list.
    std::array<std::uint8_t, SharedMemoryConfig::max_banks> last_entries_{}, bank_word_counts_{};
    std::array<std::uint8_t, max_word_count + 1> previous_entries_;
    std::array<std::uint32_t, max_word_count + 1> words_;
};

}  // namespace

BankPasses count_merged_passes(const GlobalAccess& atomic, const SharedMemoryConfig& config) {
    const Divider bank_count(config.banks());
    BankRequests requests(bank_count);
    const int word_shift = std::countr_zero(static_cast<unsigned>(config.bank_bytes()));
    for (LaneMask lanes = atomic.lanes; lanes; lanes &= lanes - 1)
        requests.add_word(static_cast<std::uint32_t>(atomic.addresses[std::countr_zero(lanes)] >> word_shift),
                          true);
    const int pass_count = requests.get_max_bank_word_count();
    return {
        static_cast<std::uint8_t>(pass_count),
        static_cast<std::uint8_t>(pass_count - divide_round_up(requests.get_word_count(), config.banks()))};
}

bool BankConflictCounter::do_lane_pairs_share_addresses(int lane_distance) const {
    for (int lane = 0; lane < warp_size; ++lane)
        if ((lanes_ >> lane & lanes_ >> (lane ^ lane_distance) & 1) &&
            offsets_.bits[lane] != offsets_.bits[lane ^ lane_distance])
            return false;
    return true;
}

/// A wide access is served in groups of lanes, half or quarter warps for banks of 4 bytes. A group is twice
/// as large if its lanes form pairs with equal addresses.
BankPasses BankConflictCounter::compute_passes(const Instruction& instruction,
                                               const SharedMemoryConfig& config) const {
    const unsigned word_mask = instruction.get_word_mask();
    const auto lane_bytes =
        static_cast<int>(4 * std::bit_ceil(static_cast<unsigned>(std::bit_width(word_mask))));
    int group_size = std::min(warp_size, warp_size * config.bank_bytes / lane_bytes);
    if (group_size < warp_size && (do_lane_pairs_share_addresses(1) || do_lane_pairs_share_addresses(2)))
        group_size *= 2;

    const Divider bank_count(config.banks());
    const int word_shift = std::countr_zero(static_cast<unsigned>(config.bank_bytes()));
    const bool can_broadcast = !is_atomic(instruction.opcode);
    int pass_count = 0, min_pass_count = 0;
    for (int first_lane = 0; first_lane < warp_size; first_lane += group_size) {
        BankRequests requests(bank_count);
        for (LaneMask lanes = lanes_ & make_low_lane_mask(group_size) << first_lane; lanes;
             lanes &= lanes - 1)
            for (unsigned words = word_mask; words; words &= words - 1)
                requests.add_word(
                    (offsets_.bits[std::countr_zero(lanes)] + 4 * std::countr_zero(words)) >> word_shift,
                    can_broadcast);
        pass_count += requests.get_max_bank_word_count();
        min_pass_count += divide_round_up(requests.get_word_count(), config.banks());
    }
    return {static_cast<std::uint8_t>(pass_count), static_cast<std::uint8_t>(pass_count - min_pass_count)};
}

}  // namespace trilife
