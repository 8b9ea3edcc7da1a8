#include "model/memory/codec.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstring>
#include <random>
#include <set>

#include "model/cache/cache_array.h"
#include "model/functional/rop/byte_mask.h"
#include "model/hw/surface/surface.h"
#include "model/memory/arrival_timing_wheel.h"
#include "model/memory/interleave.h"

namespace trilife {
namespace {

using LineBytes = std::array<std::uint8_t, max_request_bytes>;
using Encoder = decltype(&compress_color_line);

// Encodes `line`, checks that it decodes from only the reported number of bytes, and returns that number.
unsigned check_round_trip(Encoder encode, const LineBytes& line, unsigned element_bytes,
                          LineBytes* encoded_output = nullptr) {
    LineBytes encoded_data{}, decoded{};
    const Encoding encoding = encode(line.data(), element_bytes, encoded_data.data());
    if (!encoding.is_compressed()) return max_request_bytes;
    std::fill(encoded_data.begin() + encoding.encoded_bytes, encoded_data.end(), 0xa5);
    decompress_line(encoding, encoded_data.data(), decoded.data());
    EXPECT_EQ(decoded, line);
    if (encoded_output) *encoded_output = encoded_data;
    return encoding.encoded_bytes;
}

LineBytes make_tile(const std::function<std::uint32_t(int x, int y)>& get_pixel_value) {
    std::array<std::uint32_t, tile_pixels> pixels{};
    for (int pixel_index = 0; pixel_index < tile_pixels; ++pixel_index)
        pixels[pixel_index] = get_pixel_value(tile_index_to_x(pixel_index), tile_index_to_y(pixel_index));
    return std::bit_cast<LineBytes>(pixels);
}

// Returns runs of equal elements on a noisy slope, so that every scheme and every residual width occurs.
LineBytes make_random_line(std::mt19937_64& random, unsigned element_bytes) {
    const unsigned run_length = 1U << random() % 4;
    const std::uint64_t base = random(), step = random() % 2 ? 0 : random() >> random() % 64;
    const std::uint64_t noise =
        random() % 2 ? random() >> (40 + random() % 24) : random() & 0x07030f01'0107030f;
    LineBytes line{};
    std::array<std::uint64_t, 2> value{};
    for (std::size_t i = 0; i < line.size() / element_bytes; ++i) {
        if (i % run_length == 0) value.fill(base + i * step + (random() & noise));
        std::memcpy(&line[i * element_bytes], value.data(), element_bytes);
    }
    if (random() % 8 == 0) line[random() % line.size()] ^= 1U << random() % 8;
    return line;
}

TEST(Codecs, AreLosslessAndIdenticalOnEverySimdTarget) {
    std::vector<LineBytes> first_target_encoded_lines;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        std::mt19937_64 random(1);
        std::vector<LineBytes> encoded_lines;
        std::set<unsigned> color_sizes, depth_sizes;
        for (int i = 0; i < 10'000; ++i) {
            const unsigned element_bytes = 1U << i % 5;
            const LineBytes line = make_random_line(random, element_bytes);
            color_sizes.insert(
                check_round_trip(compress_color_line, line, element_bytes, &encoded_lines.emplace_back()));
            depth_sizes.insert(
                check_round_trip(compress_depth_line, line, element_bytes, &encoded_lines.emplace_back()));
            ASSERT_FALSE(HasFailure());
        }
        EXPECT_EQ(color_sizes, (std::set<unsigned>{32, 64, 128, 256}));
        EXPECT_EQ(*depth_sizes.begin(), 64U);
        EXPECT_GT(depth_sizes.size(), 16U);
        if (first_target_encoded_lines.empty()) first_target_encoded_lines = encoded_lines;
        EXPECT_TRUE(encoded_lines == first_target_encoded_lines) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST(Codecs, ColorCompressionRatioDependsOnUniformBlockSize) {
    const auto get_encoded_bytes = [](const auto& get_pixel_value) {
        return check_round_trip(compress_color_line, make_tile(get_pixel_value), 4);
    };
    const auto hash_pixel = [](int x, int y) {
        return static_cast<std::uint32_t>(compute_hash16(1 + x + 8 * y) * 0x9e3779b1);
    };
    EXPECT_EQ(get_encoded_bytes([&](int x, int y) { return hash_pixel(x / 4, y / 2); }), 32U);
    EXPECT_EQ(get_encoded_bytes([&](int x, int y) { return hash_pixel(x / 2, y / 2); }), 64U);
    EXPECT_EQ(get_encoded_bytes([](int x, int y) { return 0xff102030U + 0x010203 * x + 0x020101 * y; }),
              128U);
    EXPECT_EQ(get_encoded_bytes(hash_pixel), 256U);
}

TEST(Codecs, CompressSingleDepthPlaneFourToOne) {
    std::mt19937 random(2);
    std::uniform_real_distribution<double> slope(-200'000, 200'000);
    for (int i = 0; i < 1000; ++i) {
        const double dx = slope(random), dy = slope(random), origin = 8e6 + slope(random);
        const auto evaluate_plane = [&](int x, int y) {
            return 0x5a000000U + std::lround(origin + dx * x + dy * y);
        };
        ASSERT_EQ(check_round_trip(compress_depth_line, make_tile(evaluate_plane), 4), 64U);
    }
}

TEST(Codecs, CompressDepthCreasesButNotDiscontinuities) {
    const auto get_encoded_bytes = [](const auto& get_pixel_value) {
        return check_round_trip(compress_depth_line, make_tile(get_pixel_value), 4);
    };
    const unsigned crease_bytes =
        get_encoded_bytes([](int x, int y) { return 0x800000 + 500 * x + 100 * std::abs(x + y - 7); });
    EXPECT_GT(crease_bytes, 64U);
    EXPECT_LE(crease_bytes, 128U);
    EXPECT_EQ(get_encoded_bytes([](int x, int y) { return x + y > 7 ? 0xffffff : 0x200000; }), 256U);
}

TEST(ByteMask, MatchesScalarReference) {
    std::mt19937 random(3);
    for (int i = 0; i < 3000; ++i) {
        const unsigned offset = i % 3 ? random() % 256 : 0,
                       length = i % 3 ? 1 + random() % (256 - offset) : 256;
        LineBytes enables{};
        for (std::size_t byte = 0; byte < length; ++byte)
            enables[byte] = i % 2 || (random() % 64 == 0) != (byte > 0 && enables[byte - 1]) ? 0xff : 0;
        const ByteMask mask = ByteMask::from_access(offset, length, i % 2 ? nullptr : enables.data());
        for (unsigned size = 1; size <= 256; size *= 2) {
            std::vector<unsigned> set_byte_counts(256 / size);
            for (unsigned byte = 0; byte < length; ++byte)
                set_byte_counts[(offset + byte) / size] += enables[byte] & 1;
            ASSERT_EQ(mask.count_groups(size),
                      set_byte_counts.size() - std::ranges::count(set_byte_counts, 0));
            for (unsigned sector = 0; size >= 8 && sector < max_sectors; ++sector) {
                const unsigned count = sector < set_byte_counts.size() ? set_byte_counts[sector] : 0;
                ASSERT_EQ(mask.get_touched_sectors(size) >> sector & 1, count > 0);
                ASSERT_EQ(mask.get_covered_sectors(size) >> sector & 1, count == size);
            }
        }
    }
}

TEST(Interleave, IsBijectiveAndBalancedAtAnyStride) {
    for (const int partition_count : {1, 2, 3, 5, 6, 8, 12}) {
        const Interleave interleave(partition_count, 512);
        for (const Address stride : {512, 1024, 3 * 512, 4096, 5 * 4096, 3 << 14, 1 << 16, 1 << 20}) {
            std::vector<int> counts(partition_count);
            for (int i = 0; i < 1000 * partition_count; ++i) {
                const Address address = i * stride + i % 512;
                const int partition = interleave.get_partition_index(address);
                ASSERT_EQ(interleave.to_global_address(partition, interleave.to_local_address(address)),
                          address);
                ASSERT_EQ(interleave.to_local_address(address) / 512, address / 512 / partition_count);
                ++counts.at(partition);
            }
            EXPECT_LT(std::ranges::max(counts), 1150) << partition_count << " partitions, stride " << stride;
        }
    }
}

TEST(ArrivalTimingWheel, VisitsDueEventsInOrder) {
    ArrivalTimingWheel wheel(200);
    for (const unsigned event_id : {130, 5, 64}) wheel.schedule_event(1250, event_id);
    wheel.schedule_event(1300, 7);
    EXPECT_EQ(wheel.get_next_due_cycle(1100), 1250);
    std::vector<int> due_events;
    wheel.process_due_events(1250, [&](int event_id) { due_events.push_back(event_id); });
    EXPECT_EQ(due_events, (std::vector{5, 64, 130}));
    EXPECT_EQ(wheel.get_next_due_cycle(1250), 1300);
    wheel.process_due_events(1300, [](int) {});
    EXPECT_EQ(wheel.get_next_due_cycle(1300), never);
}

}  // namespace
}  // namespace trilife
