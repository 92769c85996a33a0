#include "lidar/geometric_score.h"

#include <algorithm>

#include "math/elementary.h"
#include "math/symmetric.h"

namespace keel {
namespace {

constexpr double kDecades = 12;
constexpr double kLeastEigenvalue = 1e-12;

double decades_of(double ratio) { return logarithm(ratio) / logarithm(10); }

/// Information with angles as displacements at `reach_m`, and a trace of 1.
Mat6 information_shape(const Mat6& information, double reach_m) {
  Vec6 scale;
  scale << Vec3::Constant(1 / reach_m), Vec3::Ones();
  const Mat6 scaled = scale.asDiagonal() * information * scale.asDiagonal();
  return scaled.trace() > 0 ? Mat6(scaled / scaled.trace()) : Mat6::Zero();
}

}  // namespace

double PercentileScale::place(double value) {
  constexpr int kHistoryNeeded = 10;
  constexpr int kHistoryLimit = 30000;
  // In uniform surroundings the percentiles close up, and noise would fill the whole scale.
  constexpr double kLeastSpan = 1;
  ++counts_[static_cast<std::size_t>(std::clamp(value / kDecades * kBins, 0.0, kBins - 1.0))];
  if (++total_ == kHistoryLimit) {
    total_ = 0;
    for (std::uint16_t& count : counts_) {
      count /= 2;
      total_ += count;
    }
  }
  if (total_ >= kHistoryNeeded) {
    low_ = percentile(0.20);
    high_ = std::max(percentile(0.95), low_ + kLeastSpan);
  }
  return std::clamp((value - low_) / (high_ - low_), 0.0, 1.0);
}

double PercentileScale::percentile(double share) const {
  int bin = 0;
  for (int below = counts_[0]; bin + 1 < kBins && below < share * total_; below += counts_[bin]) {
    ++bin;
  }
  return (bin + 0.5) * kDecades / kBins;
}

void GeometricScore::observe(const Mat6& icp, const Mat6& ndt, double reach_m) {
  constexpr double kNdtShape = 0.35;
  constexpr double kConditionWeight = 0.7;
  const Vec6 values =
      spectrum_of<6>(information_shape(icp, reach_m) + kNdtShape * information_shape(ndt, reach_m))
          .values.cwiseMax(kLeastEigenvalue);
  record(kConditionWeight * condition_.place(decades_of(values(5) / values(0))) +
         (1 - kConditionWeight) * weakness_.place(-decades_of(values(0))));
}

void GeometricScore::record(double raw) {
  constexpr double kNdtOn = 0.42;
  constexpr double kNdtOff = 0.28;
  constexpr int kNdtHoldScans = 3;
  std::copy_backward(recent_.begin(), recent_.end() - 1, recent_.end());
  recent_[0] = raw;
  observed_ = std::min(observed_ + 1, kWindow);
  score_ = 0;
  for (const double value : recent_) {
    score_ += value / observed_;
  }
  if (score_ >= kNdtOn) {
    ndt_scans_left_ = kNdtHoldScans;
  } else if (ndt_scans_left_ > 1 || (ndt_scans_left_ == 1 && score_ <= kNdtOff)) {
    --ndt_scans_left_;
  }
}

double GeometricScore::ndt_weight() const {
  constexpr double kSlope = 10;
  constexpr double kMidpoint = 0.55;
  return ndt_scans_left_ > 0 ? 1 / (1 + exponential(-kSlope * (score_ - kMidpoint))) : 0;
}

}  // namespace keel
