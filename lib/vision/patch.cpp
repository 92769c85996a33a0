#include "vision/patch.h"

#include <algorithm>

#include "math/symmetric.h"

namespace keel {
namespace {

/// Eight staggered rows of eight, so that straight edges meet the samples at many phases.
constexpr float kPatternStep_px = 1.8F;

constexpr Samples pattern_offsets(bool across) {
  Samples offsets{};
  for (int i = 0; i < kPatchSamples; ++i) {
    const int along = across ? i % kPatchSide : i / kPatchSide;
    const int other = across ? i / kPatchSide : i % kPatchSide;
    offsets[i] = (static_cast<float>(along) - (other % 2 == 0 ? 3.75F : 3.25F));
  }
  return offsets;
}
constexpr Samples kPatternX = pattern_offsets(true);
constexpr Samples kPatternY = pattern_offsets(false);
constexpr float kPatternReach = 3.8F;

bool sample_pattern(const Image& image, const Warp& warp, Samples& samples) {
  const Mat2f A = warp.shape * kPatternStep_px;
  if (!image.holds(warp.pixel, kPatternReach * A.cwiseAbs().rowwise().sum().maxCoeff())) {
    return false;
  }
  for (std::size_t i = 0; i < samples.size(); i += kFloatLanes) {
    const auto u = load<Floats>(&kPatternX[i]);
    const auto v = load<Floats>(&kPatternY[i]);
    const Floats x = warp.pixel.x() + (A(0, 0) * u + A(0, 1) * v);
    const Floats y = warp.pixel.y() + (A(1, 0) * u + A(1, 1) * v);
    const Ints column = __builtin_convertvector(x, Ints);
    const Ints row = __builtin_convertvector(y, Ints);
    const Ints offset = row * static_cast<std::int32_t>(image.stride) + column;
    Ints upper{};
    Ints lower{};
    for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
      upper[lane] = load<std::uint16_t>(image.pixels + offset[lane]);
      lower[lane] = load<std::uint16_t>(image.pixels + offset[lane] + image.stride);
    }
    const Floats right = x - __builtin_convertvector(column, Floats);
    const auto across = [&](Ints pair) {
      const Floats left = __builtin_convertvector(pair & 0xFF, Floats);
      return left + right * (__builtin_convertvector(pair >> 8, Floats) - left);
    };
    const Floats above = across(upper);
    store(above + (y - __builtin_convertvector(row, Floats)) * (across(lower) - above),
          &samples[i]);
  }
  return true;
}

Samples sample_product(const Samples& a, const Samples& b, float factor) {
  Samples product;
  for (int i = 0; i < kPatchSamples; ++i) {
    product[i] = a[i] * b[i] * factor;
  }
  return product;
}

/// (I + weight * D' D) values, where D takes the differences of neighbours in the pattern.
Samples with_differences(const Samples& values, float weight) {
  Samples out = values;
  const auto join = [&](int a, int b) {
    const float difference = weight * (values[a] - values[b]);
    out[a] += difference;
    out[b] -= difference;
  };
  for (int line = 0; line < kPatchSide; ++line) {
    for (int k = 1; k < kPatchSide; ++k) {
      join(line * kPatchSide + k, line * kPatchSide + k - 1);
      join(k * kPatchSide + line, (k - 1) * kPatchSide + line);
    }
  }
  return out;
}

}  // namespace

bool Patch::capture(const Image& image, const Vec2f& pixel, float gradient_weight) {
  constexpr float kLeastPatchEnergy = 4 * kPatchSamples;
  constexpr float kSlopeStep_px = 1;
  if (!image.holds(pixel, kRadius_px) || !sample_pattern(image, {pixel}, grey_)) {
    return false;
  }
  energy_ = remove_mean(grey_);
  if (energy_ < kLeastPatchEnergy) {
    return false;
  }
  std::array<Samples, kWarpParameters> slopes{};
  for (int axis = 0; axis < 2; ++axis) {
    Samples ahead{};
    Samples behind{};
    sample_pattern(image, {pixel + kSlopeStep_px * Vec2f::Unit(axis)}, ahead);
    sample_pattern(image, {pixel - kSlopeStep_px * Vec2f::Unit(axis)}, behind);
    add_scaled(behind, -1, ahead);
    add_scaled(ahead, 0.5F / kSlopeStep_px, slopes[axis]);
    slopes[2 + 2 * axis] = sample_product(slopes[axis], kPatternX, kPatternStep_px);
    slopes[3 + 2 * axis] = sample_product(slopes[axis], kPatternY, kPatternStep_px);
  }

  Mat6 hessian;
  for (int i = 0; i < kWarpParameters; ++i) {
    remove_lighting(grey_, energy_, slopes[i]);
    descent_[i] = slopes[i];
    if (gradient_weight > 0) {
      descent_[i] = with_differences(slopes[i], gradient_weight);
      remove_lighting(grey_, energy_, descent_[i]);
    }
    for (int j = 0; j <= i; ++j) {
      hessian(i, j) = hessian(j, i) = dot(descent_[i], slopes[j]);
    }
  }
  // A corner looks the same at any scale, so the shape needs a prior to stay in place.
  constexpr double kShapePrior_px2 = 1;
  shape_prior_ = static_cast<float>(kShapePrior_px2 * (hessian(0, 0) + hessian(1, 1)));
  hessian.diagonal().tail<4>().array() += shape_prior_;
  hessian.diagonal().array() += 1;
  inverse_hessian_ = inverse_of_definite(hessian).cast<float>();
  return true;
}

std::optional<PatchFit> Patch::align(const Image& image, const Warp& guess) const {
  constexpr int kMaxPatchSteps = 8;
  constexpr float kConverged_px = 0.03F;
  constexpr float kLeastPatchCorrelation = 0.3F;
  PatchFit fit{guess, {}, {}};
  Parameters strain = Parameters::Zero();
  Samples seen;
  for (int step = 0; step < kMaxPatchSteps; ++step) {
    if (!sample_pattern(image, fit.warp, seen)) {
      break;
    }
    fit.likeness = compare(grey_, energy_, seen);
    if (fit.likeness.correlation < kLeastPatchCorrelation) {
      break;
    }
    Parameters slope;
    for (int i = 0; i < kWarpParameters; ++i) {
      slope(i) = dot(descent_[i], seen) * (fit.likeness.correlation / fit.likeness.gain);
    }
    // Central differences understate sharp edges, so whole steps would overshoot and ring.
    constexpr float kStepShare = 0.85F;
    const Parameters move = kStepShare * (inverse_hessian_ * (slope - shape_prior_ * strain));
    strain.tail<4>() += move.tail<4>();
    Mat2f undo;
    undo << 1 + move(2), move(3), move(4), 1 + move(5);
    fit.warp.shape *= undo.inverse();
    fit.warp.pixel -= fit.warp.shape * move.head<2>();
    if (move.head<2>().squaredNorm() < square(kConverged_px)) {
      const Mat2f to_patch = fit.warp.shape.inverse();
      fit.information = to_patch.transpose() * robust_information(seen, fit.likeness) * to_patch;
      return fit;
    }
  }
  return std::nullopt;
}

Mat2f Patch::robust_information(const Samples& seen, const Likeness& likeness) const {
  constexpr float kHuberWidth_grey = 5;  // About two sigmas of a machine-vision camera's noise.
  Samples weights;
  for (int i = 0; i < kPatchSamples; ++i) {
    const float residual = std::fabs(seen[i] - likeness.gain * grey_[i]);
    weights[i] = kHuberWidth_grey / (residual > kHuberWidth_grey ? residual : kHuberWidth_grey);
  }
  const Samples weighted_x = sample_product(weights, descent_[0], square(likeness.gain));
  const Samples weighted_y = sample_product(weights, descent_[1], square(likeness.gain));
  const float xy = dot(weighted_x, descent_[1]);
  Mat2f information;
  information << dot(weighted_x, descent_[0]), xy, xy, dot(weighted_y, descent_[1]);
  return information;
}

}  // namespace keel
