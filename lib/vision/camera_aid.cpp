#include "vision/camera_aid.h"

#include <algorithm>

namespace keel {
namespace {

/// The way back in: when the gates keep shutting, the state may be what is wrong.
void doubt_the_motion(int disagreements, Filter& filter) {
  constexpr double kDoubtedTilt_rad = 0.005;
  constexpr double kDoubtedSpeed_m_s = 0.1;
  constexpr double kDoubtedGyroBias_rad_s = 0.002;
  NavVector sigma = NavVector::Zero();
  sigma.segment<3>(kAttitude).setConstant(kDoubtedTilt_rad);
  sigma.segment<3>(kVelocity).setConstant(kDoubtedSpeed_m_s);
  sigma.segment<3>(kGyroBias).setConstant(kDoubtedGyroBias_rad_s);
  constexpr int kLargestDoubt = 20;
  filter.widen((sigma * std::min(disagreements, kLargestDoubt)).cwiseAbs2().asDiagonal());
}

}  // namespace

void CameraAid::start() {
  tracker_.clear();
  update_.clear();
  disagreements_in_a_row_ = 0;
}

std::array<SensorRecord, kMaxCameras> CameraAid::fuse(const Frame& frame, const ImuHistory& imu,
                                                      const SensorPolicy& policy, Filter& filter) {
  constexpr int kDisagreementsBeforeDoubt = 3;
  const Vec3 rate_rad_s = imu.rate_rad_s(filter.state().time_ns) - filter.state().bias.gyro_rad_s;
  const TrackingReport report = tracker_.track(
      frame, (filter.pose_at_camera_time(rate_rad_s) * T_imu_left_).inverse() * T_world_left_);
  SensorRecord left = update_.fuse(tracker_.features(), rate_rad_s, policy, filter);
  T_world_left_ = filter.pose_at_camera_time(rate_rad_s) * T_imu_left_;
  for (int track = 0; track < static_cast<int>(update_.rejected().size()); ++track) {
    if (update_.rejected()[track]) {
      tracker_.end_track(track);
    }
  }
  disagreements_in_a_row_ =
      left.outcome == Outcome::kDisagrees && !policy.outranked ? disagreements_in_a_row_ + 1 : 0;
  if (disagreements_in_a_row_ >= kDisagreementsBeforeDoubt) {
    doubt_the_motion(disagreements_in_a_row_ - kDisagreementsBeforeDoubt + 1, filter);
    update_.relax_gates();
  }

  // A right camera that sees well and matches nothing is out of calibration, or out of step.
  constexpr int kLeastStereoOneIn = 10;
  left.quality = report.quality[0];
  left.score = 1 - left.quality;
  SensorRecord right = left;
  right.quality = report.quality[1];
  right.offered = report.tracks;
  right.used = report.stereo;
  if (right.quality == 0) {
    right.outcome = Outcome::kBlind;
  } else if (kLeastStereoOneIn * report.stereo < report.tracks) {
    right.outcome = Outcome::kDisagrees;
  }
  return {left, right};
}

}  // namespace keel
