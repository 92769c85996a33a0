#include "wheel/slip_detector.h"

#include <algorithm>
#include <cmath>

namespace keel {
namespace {

constexpr double kSlipSmoothing_s = 0.1;
constexpr double kPullMemory_s = 1.5;
constexpr double kSlipSigmas = 4.5;
constexpr double kPullSigmas = 4;
constexpr double kGripSigmas = 3;

/// Differences this small are the calibration's, and no slip worth losing the wheels for.
constexpr double kHarmless_m_s = 0.01;

/// As the IMU's speed grows vague, a slip would come to pass the gate. So it must also have shrunk
/// to this share of its peak, unless it has gone on for so long that the wheels are the better bet.
constexpr double kEndedShare = 0.35;
constexpr double kLongestSlip_s = 30;
constexpr double kGripToRejoin_s = 0.4;

}  // namespace

bool SlipDetector::observe(const SpeedInnovation& now, double interval_s) {
  const double gain = interval_s / (interval_s + kSlipSmoothing_s);
  smooth_m_s_ += gain * (now.innovation_m_s - smooth_m_s_);
  const double gap_m_s = smooth_m_s_.norm();
  const double sigma_m_s = std::sqrt(now.state_variance + now.noise_variance * gain / (2 - gain));
  dragged_m_s_.setZero();

  if (slipping_) {
    peak_m_s_ = std::max(peak_m_s_, gap_m_s);
    slipping_s_ += interval_s;
    const bool shrunk =
        gap_m_s < std::max(kEndedShare * peak_m_s_, std::sqrt(now.noise_variance)) ||
        slipping_s_ > kLongestSlip_s;
    gripping_s_ =
        shrunk && gap_m_s < kGripSigmas * sigma_m_s + kHarmless_m_s ? gripping_s_ + interval_s : 0;
    if (gripping_s_ >= kGripToRejoin_s) {
      *this = {};
    }
    return slipping_;
  }

  // A sound filter's corrections are independent, each with the variance that it explains.
  const double kalman_gain = now.state_variance / (now.state_variance + now.noise_variance);
  const double keep = kPullMemory_s / (interval_s + kPullMemory_s);
  const Vec2 pull_m_s = keep * pull_m_s_ + kalman_gain * now.innovation_m_s;
  pull_variance_ = square(keep) * pull_variance_ + kalman_gain * now.state_variance;
  slipping_ = gap_m_s > kSlipSigmas * sigma_m_s + kHarmless_m_s ||
              pull_m_s.norm() > kPullSigmas * std::sqrt(pull_variance_) + kHarmless_m_s;
  if (slipping_) {
    dragged_m_s_ = pull_m_s_;
  }
  pull_m_s_ = pull_m_s;
  // Once the filter has taken a large correction, the innovations before it say nothing more.
  smooth_m_s_ -= slipping_ ? Vec2::Zero() : Vec2(kalman_gain * now.innovation_m_s);
  return slipping_;
}

}  // namespace keel
