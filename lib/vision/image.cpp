#include "vision/image.h"

#include <cstring>

#include "math/simd.h"

namespace keel {
namespace {

/// Sums each pair of neighbouring bytes, in the 16 bits that hold them.
template <typename Pairs>
auto pair_sums(Pairs pairs) {
  return (pairs & 0xFF) + (pairs >> 8);
}

void halve(const Image& from, std::uint8_t* __restrict to) {
  const int width = from.width / 2;
  for (int y = 0; y < from.height / 2; ++y, to += width) {
    const std::uint8_t* upper = from.row(2 * y);
    const std::uint8_t* lower = from.row(2 * y + 1);
    for (int x = 0; x < width; ++x) {
      const auto sum =
          static_cast<std::uint16_t>(pair_sums(load<std::uint16_t>(upper + 2 * x)) +
                                     pair_sums(load<std::uint16_t>(lower + 2 * x)) + 2);
      to[x] = static_cast<std::uint8_t>(sum >> 2U);
    }
  }
}

}  // namespace

void pack(const Image& image, std::uint8_t* to) {
  for (int y = 0; y < image.height; ++y, to += image.width) {
    std::memcpy(to, image.row(y), image.width);
  }
}

Pyramid::Pyramid(Arena& arena, int width, int height) : width_(width), height_(height) {
  for (int level = 0; level < kPyramidLevels; ++level) {
    levels_[level] =
        arena.take<std::uint8_t>(std::size_t{1} * (width >> level) * (height >> level));
  }
}

void Pyramid::build(const Image& image) {
  pack(image, levels_[0].data());
  for (int finer = 0; finer + 1 < kPyramidLevels; ++finer) {
    halve(level(finer), levels_[finer + 1].data());
  }
}

}  // namespace keel
