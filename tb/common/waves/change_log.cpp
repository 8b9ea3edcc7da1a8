#include "tb/common/waves/change_log.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace trilife {

std::span<const ChangeLog::Change> ChangeLog::extract_before(Time end_time) {
    extracted_.clear();
    int kept_count = 0;
    for (Change change : changes_) {
        if (change.track == no_index) continue;
        Track& track = tracks_[change.track];
        if (change.time < end_time) {
            track = {no_index, change.value};
            extracted_.push_back(change);
            continue;
        }
        if (change.previous_index == no_index) track.last_change_index = no_index;
        if (!change.is_relative()) change.previous_index = std::exchange(track.last_change_index, kept_count);
        changes_[kept_count++] = change;
    }
    changes_.resize(kept_count);
    if (!extracted_.empty()) sort_extracted();
    return extracted_;
}

// Uses a radix sort, because a comparison sort would take longer than all the rest of the recording.
void ChangeLog::sort_extracted() {
    constexpr int digit_bits = 11;
    const auto [first, last] = std::ranges::minmax(extracted_, {}, &Change::time);
    const Time start = first.time;
    scratch_.resize(extracted_.size());
    for (int shift = 0; shift < 64 && (last.time - start) >> shift != 0; shift += digit_bits) {
        const auto get_digit = [&](const Change& change) {
            return (change.time - start) >> shift & ((1 << digit_bits) - 1);
        };
        std::array<unsigned, 1 << digit_bits> bucket_offsets{};
        for (const Change& change : extracted_) ++bucket_offsets[get_digit(change)];
        std::exclusive_scan(bucket_offsets.begin(), bucket_offsets.end(), bucket_offsets.begin(), 0U);
        for (const Change& change : extracted_) scratch_[bucket_offsets[get_digit(change)]++] = change;
        extracted_.swap(scratch_);
    }
}

}  // namespace trilife
