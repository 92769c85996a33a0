#include <gmock/gmock.h>
#include <keel/log.h>

#include <array>
#include <string>
#include <vector>

namespace keel::test {
namespace {

constexpr std::array<std::uint8_t, 8> kStridedPixels{1, 2, 3, 99, 99, 4, 5, 6};

class LoggedImage : public testing::Test {
 protected:
  keel_image round_trip(std::uint32_t kind, const keel_image& image) {
    keel_record record{kind, {}};
    record.as.image = image;
    EXPECT_EQ(keel_log_write_record(&record, bytes.data(), bytes.size(), &written), KEEL_OK);
    keel_record read{};
    std::size_t used = 0;
    EXPECT_EQ(keel_log_read_record(bytes.data(), written, &read, &used), KEEL_OK);
    EXPECT_EQ(used, written);
    EXPECT_EQ(read.kind, kind);
    return read.as.image;
  }

  alignas(KEEL_LOG_ALIGNMENT) std::array<std::uint8_t, KEEL_LOG_MAX_IMAGE_BYTES(3, 2)> bytes{};
  std::size_t written = 0;
};

TEST_F(LoggedImage, LosesItsRowGapsAndIsUsedInPlace) {
  for (const keel_record_kind kind : {KEEL_RECORD_IMAGE, KEEL_RECORD_MASK}) {
    bytes.fill(0xFFU);
    const keel_image read = round_trip(kind, {7, 1U, 3U, 2U, 5U, kStridedPixels.data()});
    EXPECT_EQ(read.time_ns, 7);
    EXPECT_THAT((std::array{read.sensor, read.width, read.height, read.stride_bytes}),
                testing::ElementsAre(1, 3, 2, 3));
    ASSERT_EQ(read.pixels, &bytes[40]);
    EXPECT_THAT(std::vector(&bytes[40], &bytes[written]),
                testing::ElementsAre(1, 2, 3, 4, 5, 6, 0, 0));
  }
}

TEST_F(LoggedImage, AnImpossibleOneKeepsItsFaultAndNoPixels) {
  for (const keel_image& image :
       {keel_image{7, 0U, 3U, 2U, 2U, kStridedPixels.data()},
        {7, 0U, 3U, 2U, 65537U, kStridedPixels.data()},
        {7, 0U, 3U, KEEL_MAX_IMAGE_SIDE + 1U, 3U, kStridedPixels.data()}}) {
    const keel_image read = round_trip(KEEL_RECORD_IMAGE, image);
    EXPECT_EQ(written, 40U);
    EXPECT_EQ(read.stride_bytes, image.stride_bytes);
    EXPECT_EQ(read.height, image.height);
  }
}

TEST_F(LoggedImage, NeedsPixelsAndRoom) {
  keel_record record{KEEL_RECORD_IMAGE, {}};
  record.as.image = {7, 0U, 3U, 2U, 5U, nullptr};
  EXPECT_EQ(keel_log_write_record(&record, bytes.data(), 48, &written), KEEL_ERROR_NULL);
  record.as.image.pixels = kStridedPixels.data();
  EXPECT_EQ(keel_log_write_record(&record, bytes.data(), 47, &written), KEEL_ERROR_BUFFER_SHORT);
}

}  // namespace
}  // namespace keel::test
