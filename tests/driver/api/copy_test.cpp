// Tests uploads, read-backs and GPU memory allocation.
#include "tests/driver/api/driver_testbench.h"

namespace trilife {
namespace {

using testing::ElementsAre;

class CopyTest : public ZeroCpuTimeTest {};

TEST_F(CopyTest, BufferReadBackMatchesUpload) {
    DriverTestbench testbench(config);
    std::vector<std::uint8_t> expected = make_random_bytes(70'001);
    const BufferRef buffer = testbench.device.create_buffer(expected);
    const std::vector<std::uint8_t> patch = make_random_bytes(1000);
    testbench.device.upload(buffer, patch, 123);
    std::ranges::copy(patch, expected.begin() + 123);
    EXPECT_EQ(testbench.device.read(buffer), expected);
    EXPECT_EQ(read_counter("host.upload_bytes"), 71'001);
    EXPECT_EQ(read_counter("host.read_back_bytes"), 70'001);
    EXPECT_TRUE(testbench.device.read(testbench.device.create_buffer(0)).empty());
}

TEST_F(CopyTest, ThroughputMatchesLinkBandwidth) {
    config.host.rate = 2;
    DriverTestbench testbench(config);
    const BufferRef buffer = testbench.device.create_buffer(make_random_bytes(1 << 20));
    testbench.device.wait_idle();
    const double transfer_time = (1 << 20) / 256.0 * (256 + 24) / 2 * 1000;
    EXPECT_NEAR(testbench.device.host_time(), transfer_time, 3e6);
    testbench.device.read(buffer);
    EXPECT_NEAR(testbench.device.host_time(), 2 * transfer_time, 6e6);
}

TEST_F(CopyTest, SmallCopyBufferIsLatencyBound) {
    config.host.copy_bytes = 256;
    DriverTestbench testbench(config);
    testbench.device.create_buffer(make_random_bytes(100 * 256));
    testbench.device.wait_idle();
    EXPECT_NEAR(testbench.device.host_time() / 1000.0, 100 * (2 * 300 + 18 + DriverTestbench::memory_latency),
                2000);
}

class HostBusTest : public CopyTest, public testing::WithParamInterface<HostBus> {};
INSTANTIATE_TEST_SUITE_P(, HostBusTest, testing::Values(HostBus::Pcie, HostBus::Agp));

TEST_P(HostBusTest, OnlyAgpIsHalfDuplex) {
    config.host.bus = GetParam();
    config.host.rate = 0.1;
    DriverTestbench testbench(config);
    CommandBuffer commands;
    const QueryRef query = testbench.device.create_query();
    for (int i = 0; i < 200; ++i) commands.write_timestamp(query);
    testbench.submit_and_wait(commands);
    const double total_time = read_counter("host.link_bytes") * 1e4,
                 to_host_time = read_counter("host.reports") * 32 * 1e4;
    const double expected_time =
        GetParam() == HostBus::Agp ? total_time : std::max(to_host_time, total_time - to_host_time);
    EXPECT_NEAR(testbench.device.host_time(), expected_time, 0.05 * expected_time);
}

TEST_F(CopyTest, ImagesAreStoredTiledAndReadBackLinear) {
    DriverTestbench testbench(config);
    const ImageRef image = testbench.device.create_image({.width = 75,
                                                          .height = 70,
                                                          .slices = 3,
                                                          .shape = TextureShape::Array,
                                                          .levels = ImageInfo::all_levels});
    EXPECT_EQ(image->info.levels, 7);
    const std::vector<std::uint8_t> rows = make_random_bytes(37 * 35 * 4);
    testbench.device.upload({image, 1, 2}, rows);
    EXPECT_EQ(testbench.device.read({image, 1, 2}), rows);
    EXPECT_EQ(testbench.memory.bytes[image->layout.get_surface(1, 2).get_pixel_address(36, 33) + 1],
              rows[(33 * 37 + 36) * 4 + 1]);
}

TEST_F(CopyTest, MipmapsFilterAcrossVolumeSlicesButNotArrayLayers) {
    DriverTestbench testbench(config);
    const std::vector<std::uint8_t> texels{0, 20, 40, 60, 100, 120, 140, 160};
    ImageInfo info{"", Format::R8, 2, 2, 2, TextureShape::Array, ImageInfo::all_levels};
    const ImageRef array = testbench.device.create_image(info);
    info.shape = TextureShape::Volume;
    const ImageRef volume = testbench.device.create_image(info);
    testbench.device.upload_with_mipmaps(array, texels);
    testbench.device.upload_with_mipmaps(volume, texels);
    EXPECT_THAT(testbench.device.read({array, 1, 0}), ElementsAre(30));
    EXPECT_THAT(testbench.device.read({array, 1, 1}), ElementsAre(130));
    EXPECT_THAT(testbench.device.read({volume, 1}), ElementsAre(80));
}

TEST_F(CopyTest, ReadRgba8AveragesSamples) {
    DriverTestbench testbench(config);
    const ImageRef image = testbench.device.create_image({.format = Format::Rg8, .width = 2, .samples = 2});
    testbench.device.upload(image, std::vector<std::uint8_t>{10, 0, 30, 100, 200, 1, 0, 3});
    EXPECT_THAT(testbench.device.read_rgba8(image), ElementsAre(20, 50, 0, 255, 100, 2, 0, 255));
}

TEST_F(CopyTest, FreedMemoryIsCoalescedAndReusedAfterBarrier) {
    DriverTestbench testbench(config);
    BufferRef first = testbench.device.create_buffer(2 << 20),
              second = testbench.device.create_buffer(2 << 20),
              third = testbench.device.create_buffer(2 << 20);
    const Address start = first->address;
    testbench.device.wait_idle();
    EXPECT_EQ(read_counter("front_end.barriers"), 0);
    first.reset();
    third.reset();
    second.reset();
    EXPECT_EQ(testbench.device.create_buffer(6'500'000)->address, start);
    testbench.device.wait_idle();
    EXPECT_EQ(read_counter("front_end.barriers"), 1);
}

}  // namespace
}  // namespace trilife
