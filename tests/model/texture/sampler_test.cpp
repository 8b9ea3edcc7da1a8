#include "model/functional/sampler/sampler.h"

#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <random>

#include "base/errors.h"
#include "model/hw/surface/astc.h"
#include "model/hw/surface/texels.h"
#include "tests/model/texture/sampler_oracle.h"
#include "tests/model/texture/test_warp.h"
#include "tests/support/simd_targets.h"

namespace trilife {
namespace {

using enum TextureOp::Kind;
using enum TextureShape;
using testing::ElementsAre;

class SamplerTest : public testing::Test {
protected:
    int next_int(int min_value, int max_value) {
        return min_value + static_cast<int>(random_() % (max_value - min_value + 1));
    }
    float next_float(double min_value, double max_value) {
        return static_cast<float>(min_value + (max_value - min_value) * std::ldexp(random_(), -32));
    }
    template <class Enum>
    Enum next_enum(Enum last) {
        return static_cast<Enum>(next_int(0, static_cast<int>(last)));
    }

    /// Sets `binding_` to a random image that ends at the end of `memory_`. Floating-point texels are in [0,
    /// 1], so one tolerance suits all formats.
    void bind_random_image(TextureShape shape, Format format, int width, int height, int slice_count = 1,
                           int sample_count = 1) {
        const auto max_dimension =
            static_cast<unsigned>(std::max({width, height, shape == Volume ? slice_count : 1}));
        binding_ = {.image = {.address = 768,
                              .width = static_cast<std::uint16_t>(width),
                              .height = static_cast<std::uint16_t>(height),
                              .slices = static_cast<std::uint16_t>(slice_count),
                              .format = format,
                              .samples = static_cast<std::uint8_t>(sample_count),
                              .levels = static_cast<std::uint8_t>(
                                  sample_count > 1 ? 1 : std::bit_width(max_dimension)),
                              .volume = shape == Volume},
                    .shape = shape};
        std::vector<std::uint8_t> pattern(std::size_t{16} * 1021);
        if (get_format_info(format).codec == BlockCodec::Astc) {
            std::vector<std::uint8_t> rgba(4 * 36 * 24);
            for (std::uint8_t& byte : rgba) byte = static_cast<std::uint8_t>(random_());
            pattern = compress_astc_image(format, 36, 24, rgba);
        } else if (is_floating_point(format) && !is_block_compressed(format)) {
            std::vector<float> values(4 * pattern.size() / get_format_info(format).bytes);
            for (float& value : values) value = next_float(0, 1);
            pattern = floats_to_elements(format, values);
        } else {
            for (std::uint8_t& byte : pattern) byte = static_cast<std::uint8_t>(random_());
        }
        memory_.resize(binding_.image.address + binding_.image.get_size_bytes());
        for (std::size_t i = 0; i < memory_.size(); i += pattern.size())
            std::memcpy(&memory_[i], pattern.data(), std::min(pattern.size(), memory_.size() - i));
    }

    void randomize_binding(TextureShape shape, Format format, int sample_count = 1) {
        const int width = next_int(1, next_int(0, 1) ? 150 : 9),
                  height = shape == Cube ? width : next_int(1, 70);
        bind_random_image(shape, format, width, height,
                          shape == Flat ? 1 : (shape == Cube ? 6 : next_int(1, 7)), sample_count);
        binding_.sampler = {
            .magnify = next_enum(Filter::Linear),
            .minify = next_enum(Filter::Linear),
            .mip = next_enum(MipFilter::Linear),
            .anisotropy = static_cast<std::uint8_t>(next_int(0, 2) ? 1 : next_int(2, 16)),
            .wrap = {next_enum(Wrap::MirrorClamp), next_enum(Wrap::MirrorClamp),
                     next_enum(Wrap::MirrorClamp)},
            .compare = next_enum(Compare::Always),
            .lod_bias = next_int(0, 1) ? 0 : next_float(-1, 1),
            .min_lod = next_int(0, 3) ? -1000 : next_float(0, 1),
            .max_lod = next_int(0, 3) ? 1000 : next_float(1, 3),
            .border = {next_float(0, 1), next_float(0, 1), next_float(-0.2, 1.2), next_float(0, 1)},
            .seamless_cube = next_int(0, 3) != 0};
        binding_.image.is_linear = next_int(0, 3) == 0;
        memory_.resize(binding_.image.address + binding_.image.get_size_bytes());
    }

    /// Returns random operands, with an independent origin and scale for each quad.
    TextureOperands make_random_instruction(TextureOp::Kind kind) {
        const ImageLayout& image = binding_.image;
        for (int first_quad_lane = 0; first_quad_lane < warp_size; first_quad_lane += quad_size) {
            const double x_scale = std::exp2(next_float(-9, 0)),
                         y_scale = x_scale * std::exp2(next_float(-3, 1));
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const float origin =
                    axis == 2 && binding_.shape == Array ? next_float(-1, 8) : next_float(-2.5, 2.5);
                const float dx = next_float(-x_scale, x_scale), dy = next_float(-y_scale, y_scale);
                for (int lane = first_quad_lane; lane < first_quad_lane + quad_size; ++lane) {
                    warp_.coordinate[axis].set_float(lane,
                                                     origin + (lane & 1 ? dx : 0) + (lane & 2 ? dy : 0));
                    warp_.dx[axis].set_float(lane, next_float(-x_scale, x_scale));
                    warp_.dy[axis].set_float(lane, next_float(-y_scale, y_scale));
                }
            }
        }
        for (int lane = 0; lane < warp_size; ++lane) {
            warp_.lod.set_float(lane, next_float(-2, 5));
            warp_.reference.set_float(lane, next_float(-0.1, 1.1));
            warp_.offset.bits[lane] = (kind == Fetch ? random_() & 0x010101 : random_()) &
                                      (binding_.shape == Volume ? 0xffffff : 0xffff);
            if (kind != Fetch) continue;
            const int level = next_int(-1, std::max<int>(std::min<int>(image.levels, 3), image.samples));
            const int size_level = image.samples > 1 ? 0 : std::max(level, 0);
            warp_.lod.bits[lane] = level;
            warp_.coordinate[0].bits[lane] = next_int(-1, image.get_level_width(size_level));
            warp_.coordinate[1].bits[lane] = next_int(-1, image.get_level_height(size_level));
            warp_.coordinate[2].bits[lane] = next_int(-1, image.get_level_slice_count(size_level));
        }
        TextureOperands operands = warp_.make_operands(kind);
        operands.op.is_shadow = is_depth(image.format) && kind != Fetch && next_int(0, 2);
        operands.op.gather_component = static_cast<std::uint8_t>(next_int(0, 3));
        operands.lanes = next_int(0, 1) ? all_lanes : static_cast<LaneMask>(random_());
        if (binding_.shape == Flat) operands.coordinate[2] = operands.dx[2] = operands.dy[2] = nullptr;
        if (binding_.shape != Cube && next_int(0, 2) == 0) operands.offset = &warp_.offset;
        return operands;
    }

    /// Evaluates `operands`, and checks that every SIMD target gives the same bits and footprint and writes
    /// only the active lanes.
    void evaluate_on_all_targets(const TextureOperands& operands) {
        constexpr std::uint32_t sentinel = 0x7fcdcdcd;
        std::optional<std::pair<std::array<Lanes, 4>, Footprint>> first_target_result;
        for_each_simd_target([&] {
            for (Lanes& result : warp_.result) result.bits.fill(sentinel);
            sampler_.execute_instruction(binding_, operands, memory_, footprint_);
            if (!first_target_result) first_target_result = {warp_.result, footprint_};
            for (std::size_t c = 0; c < 4; ++c)
                ASSERT_EQ(warp_.result[c].bits, first_target_result->first[c].bits);
            ASSERT_EQ(footprint_.reads, first_target_result->second.reads);
            ASSERT_EQ(footprint_.tap_count, first_target_result->second.tap_count);
            ASSERT_EQ(footprint_.conflict_count, first_target_result->second.conflict_count);
        });
        for (int lane = 0; lane < warp_size; ++lane)
            ASSERT_EQ(warp_.result[0].bits[lane] == sentinel, !(operands.lanes >> lane & 1));
    }

    void expect_matches_oracle(const TextureOperands& operands) {
        ASSERT_NO_FATAL_FAILURE(evaluate_on_all_targets(operands));
        const TextureOp::Kind kind = operands.op.kind;
        // Each of up to four weights is rounded to 8 bits.
        const double tolerance =
            (kind == Fetch || kind == Gather ? 1e-6 : 4.0 / 512) *
                (get_format_info(binding_.image.format).type == NumericType::Snorm ? 2 : 1) +
            oracle::get_decoding_tolerance(binding_.image.format);
        for (int lane = 0; lane < warp_size; ++lane) {
            if (!(operands.lanes >> lane & 1)) continue;
            const std::optional<oracle::Rgba> expected =
                oracle::sample_texture(binding_, operands, lane, memory_);
            ++(expected ? compared_count_ : ambiguous_count_);
            for (int c = 0; expected && c < (kind == QueryLod ? 2 : 4); ++c)
                ASSERT_NEAR(warp_.result[c].get_float(lane), (*expected)[c], tolerance)
                    << "lane " << lane << ", component " << c;
        }
    }

    void expect_random_cases_match_oracle(TextureShape shape, std::initializer_list<TextureOp::Kind> kinds,
                                          int sample_count = 1) {
        // Random BC6H blocks exceed the range that the tolerance assumes. Each ASTC format needs a slow
        // set-up.
        const std::vector<Format> formats = oracle::select_formats([&](Format format) {
            const BlockCodec codec = get_format_info(format).codec;
            return get_capabilities(format).is_filterable &&
                   (sample_count == 1 || !is_block_compressed(format)) && codec != BlockCodec::Bc6h &&
                   (codec != BlockCodec::Astc || format == Format::Astc5x4 ||
                    format == Format::Astc10x6Srgb || format == Format::Astc12x12);
        });
        for (std::size_t iteration = 0; iteration < 2 * formats.size(); ++iteration) {
            const Format format = formats[iteration % formats.size()];
            randomize_binding(shape, format, sample_count);
            for (const TextureOp::Kind kind : kinds) {
                SCOPED_TRACE(testing::Message()
                             << "iteration " << iteration << ", " << get_format_info(format).name << ", kind "
                             << static_cast<int>(kind));
                ASSERT_NO_FATAL_FAILURE(expect_matches_oracle(make_random_instruction(kind)));
            }
        }
        EXPECT_GT(compared_count_, 20 * ambiguous_count_);
    }

    int count_taps(double x_step, double y_step, LaneMask lanes = all_lanes) {
        warp_.set_grid_coordinates(binding_.image, 40.25, 40.25, x_step, y_step);
        TextureOperands operands = warp_.make_operands();
        operands.lanes = lanes;
        evaluate_on_all_targets(operands);
        return footprint_.tap_count;
    }

    std::array<std::uint32_t, 4> get_result_bits(int lane) const {
        const auto& [r, g, b, a] = warp_.result;
        return {r.bits[lane], g.bits[lane], b.bits[lane], a.bits[lane]};
    }

    std::mt19937 random_{1};
    TextureBinding binding_;
    std::vector<std::uint8_t> memory_;
    TestWarp warp_;
    TextureSampler sampler_{{.bank_count = 16, .fetch_quad_count = 2}};
    Footprint footprint_;
    int compared_count_ = 0, ambiguous_count_ = 0;
};

TEST_F(SamplerTest, FlatTexturesFollowTheSpecification) {
    expect_random_cases_match_oracle(Flat, {Sample, Bias, Lod, Gradient, Fetch, Gather, QueryLod});
}

TEST_F(SamplerTest, ArraysFollowTheSpecification) {
    expect_random_cases_match_oracle(Array, {Sample, Bias, Lod, Gradient, Fetch, Gather, QueryLod});
}

TEST_F(SamplerTest, CubeMapsFollowTheSpecification) {
    expect_random_cases_match_oracle(Cube, {Sample, Bias, Lod, Gradient, Gather, QueryLod});
}

TEST_F(SamplerTest, VolumesFollowTheSpecification) {
    expect_random_cases_match_oracle(Volume, {Sample, Bias, Lod, Gradient, Fetch, QueryLod});
}

TEST_F(SamplerTest, FetchesSampleFromMultisampledImage) {
    expect_random_cases_match_oracle(Flat, {Fetch}, 4);
    expect_random_cases_match_oracle(Array, {Fetch}, 2);
}

TEST_F(SamplerTest, AddressesAstcImageOfMaximumWidth) {
    bind_random_image(Flat, Format::Astc12x10, max_surface_size, 11);
    for (int iteration = 0; iteration < 10; ++iteration)
        ASSERT_NO_FATAL_FAILURE(expect_matches_oracle(make_random_instruction(Fetch)));
}

TEST_F(SamplerTest, DecodedBlocksFollowWritesToMemory) {
    for (const Format format : {Format::Etc2Rgb8, Format::Bc6h, Format::Bc7, Format::Astc5x4}) {
        for (int iteration = 0; iteration < 4; ++iteration) {
            bind_random_image(Flat, format, 8, 8);
            if (iteration % 2 == 0) std::ranges::fill(memory_, 0);
            ASSERT_NO_FATAL_FAILURE(expect_matches_oracle(make_random_instruction(Fetch)));
        }
    }
}

TEST_F(SamplerTest, AddressesImageOfMaximumWidth) {
    bind_random_image(Flat, Format::R8, max_surface_size, 40);
    for (int iteration = 0; iteration < 20; ++iteration) {
        TextureOperands operands = make_random_instruction(iteration % 2 ? Lod : Fetch);
        ASSERT_NO_FATAL_FAILURE(expect_matches_oracle(operands));
    }
}

TEST_F(SamplerTest, WeightsHaveEightBits) {
    bind_random_image(Flat, Format::R8, 2, 1);
    memory_[binding_.image.address] = 0;
    memory_[binding_.image.address + 1] = 255;
    warp_.set_grid_coordinates(binding_.image, 0.5 + 10.2 / 256, 0.5, 0.2 / 256, 0);
    evaluate_on_all_targets(warp_.make_operands());
    EXPECT_EQ(warp_.result[0].get_float(1), 10.0F / 256);
    EXPECT_EQ(warp_.result[0].get_float(4), 11.0F / 256);
}

TEST_F(SamplerTest, WhiteStaysExactlyOne) {
    for (int iteration = 0; iteration < 20; ++iteration) {
        bind_random_image(Flat, Format::Rgba8, 37, 50);
        std::ranges::fill(memory_, 255);
        binding_.sampler.anisotropy = static_cast<std::uint8_t>(1 + iteration % 16);
        TextureOperands operands = make_random_instruction(Sample);
        operands.lanes = all_lanes;
        evaluate_on_all_targets(operands);
        EXPECT_THAT(warp_.result[3].bits, testing::Each(std::bit_cast<std::uint32_t>(1.0F)));
    }
}

TEST_F(SamplerTest, IgnoresInfiniteTexelWithZeroWeight) {
    bind_random_image(Flat, Format::R32F, 2, 1);
    const std::array texels{-0.0F, INFINITY};
    std::memcpy(&memory_[binding_.image.address], texels.data(), sizeof texels);
    warp_.set_grid_coordinates(binding_.image, 0.5, 0.5, 1, 0);
    evaluate_on_all_targets(warp_.make_operands());
    EXPECT_EQ(warp_.result[0].bits[0], 0x80000000);
    EXPECT_EQ(warp_.result[0].get_float(1), INFINITY);
}

TEST_F(SamplerTest, ResultsMayAliasOperands) {
    bind_random_image(Flat, Format::Rgba8, 64, 64);
    for (const TextureOp::Kind kind : {Sample, QueryLod}) {
        warp_.set_grid_coordinates(binding_.image, 3, 4, 1.7, 1.2);
        evaluate_on_all_targets(warp_.make_operands(kind));
        for_each_simd_target([&] {
            TestWarp warp_copy = warp_;
            TextureOperands operands = warp_copy.make_operands(kind);
            operands.result = {warp_copy.coordinate.data(), &warp_copy.coordinate[1]};
            sampler_.execute_instruction(binding_, operands, memory_, footprint_);
            for (std::size_t c = 0; c < 2; ++c) EXPECT_EQ(warp_copy.coordinate[c].bits, warp_.result[c].bits);
        });
    }
}

TEST_F(SamplerTest, ExtremeOperandsReadWithinImage) {
    constexpr std::array extreme_values{NAN,  -NAN,  INFINITY, -INFINITY, 3e38F, -3e38F,
                                        3e9F, -0.0F, 1e-42F,   -1e-20F,   1.0F,  -1.0F};
    for (int iteration = 0; iteration < 400; ++iteration) {
        SCOPED_TRACE(iteration);
        randomize_binding(static_cast<TextureShape>(iteration % 4),
                          next_int(0, 1) ? Format::Rg8 : Format::Bc1);
        const TextureOperands operands = make_random_instruction(next_enum(Gather));
        for (auto* operand_rows : {&warp_.coordinate, &warp_.dx, &warp_.dy})
            for (int i = 0; i < 60; ++i)
                (*operand_rows)[next_int(0, 2)].set_float(
                    next_int(0, 31), extreme_values[next_int(0, extreme_values.size() - 1)]);
        for (int i = 0; i < 8; ++i)
            warp_.lod.set_float(next_int(0, 31), extreme_values[next_int(0, extreme_values.size() - 1)]);
        ASSERT_NO_FATAL_FAILURE(evaluate_on_all_targets(operands));
        for (const Footprint::Read& read : footprint_.reads)
            ASSERT_TRUE(read.address >= binding_.image.address && read.address < memory_.size());
        for (int lane = 0; lane < warp_size; ++lane)
            if (operands.lanes >> lane & 1) {
                ASSERT_NEAR(warp_.result[0].get_float(lane), 0.5, 0.5001);
            }
    }
}

TEST_F(SamplerTest, QuerySizeReturnsLevelDimensions) {
    bind_random_image(Volume, Format::Bc1, 40, 9, 6);
    warp_.lod.bits = {0, 2, 5, 6};
    evaluate_on_all_targets(warp_.make_operands(QuerySize));
    EXPECT_THAT(get_result_bits(0), ElementsAre(40, 9, 6, 6));
    EXPECT_THAT(get_result_bits(1), ElementsAre(10, 2, 1, 6));
    EXPECT_THAT(get_result_bits(2), ElementsAre(1, 1, 1, 6));
    EXPECT_THAT(get_result_bits(3), ElementsAre(0, 0, 0, 6));
    bind_random_image(Array, Format::R8, 5, 4, 3, 8);
    evaluate_on_all_targets(warp_.make_operands(QuerySize));
    EXPECT_THAT(get_result_bits(1), ElementsAre(5, 4, 3, 8));
    EXPECT_THAT(footprint_.reads, testing::IsEmpty());
}

TEST_F(SamplerTest, UnboundSlotReturnsOpaqueBlack) {
    evaluate_on_all_targets(warp_.make_operands());
    EXPECT_THAT(get_result_bits(7), ElementsAre(0, 0, 0, std::bit_cast<std::uint32_t>(1.0F)));
}

TEST_F(SamplerTest, RejectsImagePastEndOfMemory) {
    bind_random_image(Flat, Format::Rgba8, 64, 64);
    memory_.pop_back();
    EXPECT_THROW(sampler_.execute_instruction(binding_, warp_.make_operands(), memory_, footprint_),
                 SimulationError);
}

TEST_F(SamplerTest, TapCountDependsOnLevelsProbesAndQuads) {
    bind_random_image(Flat, Format::Rgba8, 256, 256);
    EXPECT_EQ(count_taps(0.5, 0.5), 32);  // The texture is magnified.
    EXPECT_EQ(count_taps(2, 2), 32);      // The level of detail is exactly 1.
    EXPECT_EQ(count_taps(3, 3), 64);
    EXPECT_EQ(count_taps(3, 3, 0x00010003), 16);
    binding_.sampler.anisotropy = 16;
    EXPECT_EQ(count_taps(3, 3), 64);
    EXPECT_EQ(count_taps(1, 4), 4 * 32);
    EXPECT_EQ(count_taps(24, 3), (8 + 6) * 32);
    EXPECT_EQ(count_taps(96, 1), (16 + 12) * 32);
    EXPECT_EQ(count_taps(1, 0.01), 32);
    bind_random_image(Volume, Format::R8, 64, 64, 4);
    EXPECT_EQ(count_taps(1, 1), 64);
    EXPECT_EQ(count_taps(3, 3), 128);
}

// The expected counts are the cycles that an H100 takes for a quad whose threads are `x_step` and `y_step`
// texels apart.
TEST_F(SamplerTest, BankConflictsMatchAnH100) {
    constexpr std::array steps{1, 3, 4, 6, 8, 12, 16};
    const auto tabulate_cycles = [&](Format format, Filter filter) {
        bind_random_image(Flat, format, 256, 256);
        binding_.sampler = {.magnify = filter, .minify = filter, .mip = MipFilter::None};
        TextureOperands operands = warp_.make_operands();
        operands.lanes = 0xF;
        std::string table;
        for (const int y_step : steps) {
            for (const int x_step : steps) {
                warp_.set_grid_coordinates(binding_.image, 0.75, 0.75, x_step, y_step);
                evaluate_on_all_targets(operands);
                table += std::to_string(1 + footprint_.conflict_count);
            }
            table += ' ';
        }
        return table;
    };
    EXPECT_EQ(tabulate_cycles(Format::Rgba8, Filter::Nearest),
              "1111212 1111212 1121222 1111212 2222444 1121222 2222424 ");
    EXPECT_EQ(tabulate_cycles(Format::Rgba8, Filter::Linear),
              "1111212 1221222 1221222 1111212 2222444 1221222 2222424 ");
    EXPECT_EQ(tabulate_cycles(Format::Rgba16F, Filter::Linear),
              "1221222 2222222 2222222 1221222 2444444 2222222 2442444 ");
}

TEST_F(SamplerTest, AnisotropicProbesHaveNoBankConflicts) {
    bind_random_image(Flat, Format::Rgba8, 256, 256);
    binding_.sampler.mip = MipFilter::None;
    EXPECT_EQ(count_taps(1, 8), 32);
    EXPECT_EQ(footprint_.conflict_count, quads_per_warp);
    binding_.sampler.anisotropy = 8;
    EXPECT_EQ(count_taps(1, 8), 8 * 32);
    EXPECT_EQ(footprint_.conflict_count, 0);
}

TEST_F(SamplerTest, AnisotropyKeepsStripesThatTrilinearBlurs) {
    bind_random_image(Flat, Format::R8, 64, 64);
    std::ranges::fill(memory_, 128);
    for (unsigned i = 0; i < 64 * 64; ++i)
        memory_[binding_.image.get_surface(0).get_pixel_address(i % 64, i / 64)] = i % 2 ? 255 : 0;
    warp_.set_grid_coordinates(binding_.image, 0.5, 0.5, 1, 8);
    evaluate_on_all_targets(warp_.make_operands());
    EXPECT_NEAR(warp_.result[0].get_float(1) - warp_.result[0].get_float(0), 0, 1e-6);
    binding_.sampler.anisotropy = 8;
    evaluate_on_all_targets(warp_.make_operands());
    EXPECT_NEAR(warp_.result[0].get_float(1) - warp_.result[0].get_float(0), 1, 1e-6);
}

TEST_F(SamplerTest, FootprintMatchesTexelSectors) {
    for (int iteration = 0; iteration < 60; ++iteration) {
        const unsigned line_bytes = 16U << next_int(0, 4),
                       sector_bytes = std::max(line_bytes >> next_int(0, 5), 4U);
        sampler_ = TextureSampler({line_bytes, sector_bytes});
        bind_random_image(Flat, static_cast<Format>(next_int(1, static_cast<int>(Format::Bc5))), 128, 64);
        const FormatInfo& format = get_format_info(binding_.image.format);
        const int texels_per_side = format.block_width;
        const int u = next_int(0, 127), v = next_int(0, 63), step = next_int(0, 12);
        warp_.set_grid_coordinates(binding_.image, u + 0.75, v + 0.75, step, step);
        TextureOperands operands = warp_.make_operands(Lod);
        operands.lanes = random_();
        evaluate_on_all_targets(operands);

        std::map<Address, SectorMask> lines;
        for (int lane = 0; lane < warp_size; ++lane)
            for (int corner = 0; corner < (operands.lanes >> lane & 1 ? 4 : 0); ++corner) {
                const Address element_address = binding_.image.get_surface(0).get_pixel_address(
                    (u + step * tile_index_to_x(lane) + corner % 2) % 128 / texels_per_side,
                    (v + step * tile_index_to_y(lane) + corner / 2) % 64 / texels_per_side);
                for (Address byte = element_address; byte < element_address + format.bytes; ++byte)
                    lines[byte - byte % line_bytes] |= 1U << byte % line_bytes / sector_bytes;
            }
        std::vector<Footprint::Read> expected;
        int sector_count = 0;
        for (const auto& [address, mask] : lines) {
            expected.push_back({address, mask});
            sector_count += std::popcount(mask);
        }
        ASSERT_EQ(footprint_.reads, expected) << "iteration " << iteration;
        ASSERT_EQ(footprint_.sector_count, sector_count);
    }
}

}  // namespace
}  // namespace trilife
