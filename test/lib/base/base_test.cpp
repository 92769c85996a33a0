#include <gmock/gmock.h>

#include <vector>

#include "base/bits.h"
#include "base/bounded_vector.h"
#include "base/ring.h"
#include "base/time.h"
#include "support/carved.h"

namespace keel::test {
namespace {

TEST(Arena, PadsEachBlockToTheAlignmentAndNoFurther) {
  const Memory memory(256);
  Arena arena(memory.data());
  EXPECT_TRUE(arena.take<char>(0).empty());
  EXPECT_EQ(arena.take<std::uint8_t>(64).data(), memory.data());
  EXPECT_EQ(arena.take<std::uint8_t>(65).data(), memory.data() + 64);
  EXPECT_EQ(arena.take<std::uint8_t>(1).data(), memory.data() + 192);
  EXPECT_EQ(arena.used_bytes(), 256U);
}

TEST(Arena, WithoutMemoryOnlyMeasures) {
  Arena ruler;
  ruler.take<double>(9);
  EXPECT_EQ(ruler.take<double>(1).data(), nullptr);
  EXPECT_EQ(ruler.used_bytes(), 192U);
}

TEST(Span, APartWritesOnlyItsOwnElements) {
  std::vector<int> values(5);
  Span<int>(values.data(), values.size()).part(1, 3).first(2).fill(7);
  EXPECT_THAT(values, testing::ElementsAre(0, 7, 7, 0, 0));
}

TEST(BoundedVector, TakesItsCapacityAndNotOneMore) {
  Carved<BoundedVector<int>> vector(2U);
  EXPECT_TRUE(vector->push_back(1));
  EXPECT_FALSE(vector->full());
  EXPECT_TRUE(vector->push_back(2));
  EXPECT_FALSE(vector->push_back(3));
  EXPECT_THAT(std::vector<int>(vector->begin(), vector->end()), testing::ElementsAre(1, 2));
  vector->clear();
  EXPECT_TRUE(vector->empty());
  EXPECT_EQ(vector->capacity(), 2U);
}

TEST(Ring, KeepsItsOrderThroughEveryWrap) {
  Carved<Ring<int>> ring(3U);
  ring->push_back(0);
  ring->push_back(1);
  for (int next = 2; next < 12; ++next) {
    EXPECT_FALSE(ring->full());
    ring->push_back(next);
    EXPECT_TRUE(ring->full());
    EXPECT_THAT((std::vector{ring->front(), (*ring)[1], ring->back()}),
                testing::ElementsAre(next - 2, next - 1, next));
    ring->pop_front();
  }
  ring->clear();
  EXPECT_TRUE(ring->empty());
}

TEST(Time, StampsIncludeBothLimits) {
  EXPECT_FALSE(is_stamp(-1));
  EXPECT_TRUE(is_stamp(0));
  EXPECT_TRUE(is_stamp(kMaxStampNs));
  EXPECT_FALSE(is_stamp(kMaxStampNs + 1));
}

TEST(Time, RoundsToTheNearestNanosecondOnBothSidesOfZero) {
  EXPECT_EQ(to_nanoseconds(1.4e-9), 1);
  EXPECT_EQ(to_nanoseconds(1.6e-9), 2);
  EXPECT_EQ(to_nanoseconds(-1.4e-9), -1);
  EXPECT_EQ(to_nanoseconds(-1.6e-9), -2);
  EXPECT_DOUBLE_EQ(to_seconds(-2'500'000'000), -2.5);
}

TEST(Digest, ShowsAnyChangedBitAndAChangedOrder) {
  const auto digest_of = [](auto first, auto second) {
    Digest digest;
    digest.add(first);
    digest.add(second);
    return digest.value();
  };
  for (unsigned bit = 0; bit < 64; ++bit) {
    EXPECT_NE(digest_of(std::uint64_t{1} << bit, 1.0), digest_of(std::uint64_t{0}, 1.0));
  }
  EXPECT_NE(digest_of(1.0, 2.0), digest_of(2.0, 1.0));
  EXPECT_NE(digest_of(0.0, 1.0), digest_of(-0.0, 1.0));
}

}  // namespace
}  // namespace keel::test
