#include "vision/coarse_tracking.h"

namespace keel {
namespace {

constexpr float kHalfSquare_px = (kPatchSide - 1) / 2.0F;

/// Samples `Rows` rows of 8 from `corner` on. All share one set of bilinear weights.
template <int Rows>
void sample_rows(const Image& image, const Vec2f& corner, float* samples) {
  const int x = static_cast<int>(corner.x());
  const int y = static_cast<int>(corner.y());
  const float right = corner.x() - static_cast<float>(x);
  const float down = corner.y() - static_cast<float>(y);
  for (std::size_t column = 0; column < kPatchSide; column += kFloatLanes) {
    const auto across = [&](int row) {
      const std::uint8_t* pixels = image.row(y + row) + x + column;
      const Floats left = widen(pixels);
      return left + right * (widen(pixels + 1) - left);
    };
    Floats above = across(0);
    for (int row = 0; row < Rows; ++row) {
      const Floats below = across(row + 1);
      store(above + down * (below - above), samples + row * kPatchSide + column);
      above = below;
    }
  }
}

/// Inverse-compositional steps at one level. Moves `pixel`, and returns whether it could.
bool align_square(const Image& from, const Vec2f& from_px, const Image& to, Vec2f& pixel) {
  constexpr int kMaxSquareSteps = 6;
  constexpr float kCloseEnough_px = 0.15F;
  constexpr float kLeastSquareEnergy = kPatchSamples;

  if (!from.holds(from_px, kHalfSquare_px + 1)) {
    return false;
  }
  const Vec2f corner = from_px.array() - kHalfSquare_px;
  std::array<float, kPatchSamples + 2 * kPatchSide> tall;
  Samples grey;
  Samples slope_x;
  Samples slope_y;
  sample_rows<kPatchSide + 2>(from, corner - Vec2f::UnitY(), tall.data());
  sample_rows<kPatchSide>(from, corner + Vec2f::UnitX(), slope_x.data());
  sample_rows<kPatchSide>(from, corner - Vec2f::UnitX(), grey.data());
  for (int i = 0; i < kPatchSamples; ++i) {
    slope_x[i] = (slope_x[i] - grey[i]) / 2;
    slope_y[i] = (tall[i + 2 * kPatchSide] - tall[i]) / 2;
    grey[i] = tall[i + kPatchSide];
  }
  const float energy = remove_mean(grey);
  if (energy < kLeastSquareEnergy) {
    return false;
  }
  remove_lighting(grey, energy, slope_x);
  remove_lighting(grey, energy, slope_y);

  // The damping keeps an edge from sliding along itself.
  constexpr float kEdgeDamping = 0.02F;
  const float xy = dot(slope_x, slope_y);
  Mat2f hessian;
  hessian << dot(slope_x, slope_x), xy, xy, dot(slope_y, slope_y);
  hessian.diagonal().array() += kEdgeDamping * hessian.trace() + 1;
  const Mat2f inverse = hessian.inverse();

  Samples seen;
  for (int step = 0; step < kMaxSquareSteps; ++step) {
    if (!sample_square(to, pixel, seen)) {
      return false;
    }
    // Far from the answer a fitted gain is too low; the ratio of contrasts is not.
    const float seen_energy = remove_mean(seen);
    if (seen_energy < kLeastSquareEnergy) {
      return false;
    }
    const Vec2f move =
        inverse * Vec2f(dot(slope_x, seen), dot(slope_y, seen)) * std::sqrt(energy / seen_energy);
    pixel -= move;
    if (move.squaredNorm() < square(kCloseEnough_px)) {
      break;
    }
  }
  return true;
}

}  // namespace

bool sample_square(const Image& image, const Vec2f& pixel, Samples& samples) {
  if (!image.holds(pixel, kHalfSquare_px)) {
    return false;
  }
  sample_rows<kPatchSide>(image, pixel.array() - kHalfSquare_px, samples.data());
  return true;
}

std::optional<Vec2f> track_coarsely(const Pyramid& from, const Vec2f& from_px, const Pyramid& to,
                                    const Vec2f& guess_px, int top_level, int bottom_level) {
  if (!from.level(0).holds(from_px, 0)) {
    return std::nullopt;
  }
  std::optional<Vec2f> found_px;
  for (int level = top_level; level >= bottom_level; --level) {
    // Near the border, a square a little further in moves much as the feature does.
    const Image source = from.level(level);
    const Vec2f source_px = Pyramid::to_level(from_px, level);
    const Vec2f margin_px = Vec2f::Constant(kHalfSquare_px + 2);
    const Vec2f last_px(source.width - 1, source.height - 1);
    const Vec2f inward_px = source_px.cwiseMax(margin_px).cwiseMin(last_px - margin_px) - source_px;
    Vec2f pixel = Pyramid::to_level(found_px.value_or(guess_px), level) + inward_px;
    if (align_square(source, source_px + inward_px, to.level(level), pixel)) {
      found_px = Pyramid::from_level(pixel - inward_px, level);
    }
  }
  return found_px;
}

}  // namespace keel
