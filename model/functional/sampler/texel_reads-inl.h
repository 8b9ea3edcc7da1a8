// Coalesces the texels that an instruction reads from one mip level into cache lines and sectors.
#if defined(TRILIFE_SAMPLER_TEXEL_READS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILIFE_SAMPLER_TEXEL_READS_INL_H
#undef TRILIFE_SAMPLER_TEXEL_READS_INL_H
#else
#define TRILIFE_SAMPLER_TEXEL_READS_INL_H
#endif

#include "model/functional/sampler/warp_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trilife::sampling::HWY_NAMESPACE {

class TexelReads {
public:
    HWY_INLINE void add_offsets(Mask lanes, Uints offset) {
        offsets_[vector_count_++] = select(lanes, offset, splat(no_texel));
    }

    /// Appends the collected reads to `job.footprint` and clears them.
    HWY_INLINE void flush_to_footprint(const SampleJob& job, Address level_address) {
        if (job.granularity.is_cached)
            merge_into_lines(job, level_address);
        else
            add_uncached_reads(job.footprint, level_address);
        vector_count_ = 0;
    }

private:
    static constexpr std::uint32_t no_texel = ~0U;

    // Each pass over the texels finds the sectors in one 32-sector window, and the start of the next window.
    // A warp's texels typically span two or three windows, so this is much faster than a table with one entry
    // per line.
    HWY_INLINE void merge_into_lines(const SampleJob& job, Address level_address) const {
        const unsigned sector_shift = std::countr_zero(job.granularity.sector_bytes);
        const unsigned window_bytes = max_sectors << sector_shift;
        const unsigned element_sectors =
            std::max(unsigned{get_format_info(job.footprint.format).bytes} >> sector_shift, 1U);
        const Uints element_mask = splat(make_low_lane_mask(static_cast<int>(element_sectors)));

        Uints min_offset = splat(no_texel);
        for (std::size_t i = 0; i < vector_count_; ++i) min_offset = hn::Min(min_offset, offsets_[i]);
        for (std::uint64_t next_offset = reduce_min(min_offset); next_offset < no_texel;) {
            const std::uint32_t window = static_cast<std::uint32_t>(next_offset) & -window_bytes;
            Uints sectors = splat(0U);
            min_offset = splat(no_texel);
            for (std::size_t i = 0; i < vector_count_; ++i) {
                const Uints offset_in_window = offsets_[i] - splat(window);
                const Uints bits = element_mask
                                   << extract_bit_field<0, 5>(offset_in_window >> splat(sector_shift));
                sectors = hn::IfThenElse(offset_in_window < splat(window_bytes), sectors | bits, sectors);
                // Processed offsets wrap around, so that `next_offset` is at least `no_texel`.
                min_offset = hn::Min(min_offset, offset_in_window - splat(window_bytes));
            }
            next_offset = std::uint64_t{reduce_min(min_offset)} + window + window_bytes;
            add_lines(job, level_address + window, reduce_or(sectors), sector_shift);
        }
    }

    static HWY_INLINE void add_lines(const SampleJob& job, Address window, SectorMask sectors,
                                     unsigned sector_shift) {
        const unsigned sectors_per_line = job.granularity.line_bytes >> sector_shift;
        const SectorMask line_mask = make_low_lane_mask(static_cast<int>(sectors_per_line));
        job.footprint.sector_count += std::popcount(sectors);
        while (sectors) {
            const unsigned first_sector = std::countr_zero(sectors) & -sectors_per_line;
            job.footprint.reads.push_back(
                {window + (first_sector << sector_shift), sectors >> first_sector & line_mask});
            sectors &= ~(line_mask << first_sector);
        }
    }

    HWY_NOINLINE void add_uncached_reads(Footprint& footprint, Address level_address) const {
        const auto previous_count = std::ssize(footprint.reads);
        for (std::size_t i = 0; i < vector_count_; ++i) {
            HWY_ALIGN std::array<std::uint32_t, vector_lanes> offsets;
            hn::Store(offsets_[i], du, offsets.data());
            for (const std::uint32_t offset : offsets)
                if (offset != no_texel) footprint.reads.push_back({level_address + offset, 1});
        }
        // Sort the reads, because their order would otherwise depend on the host's vector length.
        std::ranges::sort(footprint.reads.begin() + previous_count, footprint.reads.end(), {},
                          &Footprint::Read::address);
        footprint.sector_count = static_cast<int>(footprint.reads.size());
    }

    std::array<Uints, max_anisotropy * 4 * warp_size / vector_lanes> offsets_;
    std::size_t vector_count_ = 0;
};

}  // namespace trilife::sampling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
