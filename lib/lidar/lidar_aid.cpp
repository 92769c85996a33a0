#include "lidar/lidar_aid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "filter/slip.h"
#include "lidar/deskew.h"
#include "lidar/shift_search.h"
#include "math/symmetric.h"

namespace keel {
namespace {

constexpr int kMinInliers = 40;

/// Below this share of mapped points on their planes, the pose is not the map's.
constexpr double kMinAgreement = 0.5;
constexpr double kDoubtfulAgreement = 0.7;

/// The widest slack that the coarse planes can resolve.
constexpr double kMaxSlack_m = 0.3;
constexpr double kMaxSearchRadius_m = 3.5;

/// After this many failed scans in a row the map is what is wrong, or out of reach.
constexpr int kFailuresBeforeNewMap = 5;

constexpr double kJump_m = 0.1;

/// Each time the planes in view are wholly renewed, the map drifts by this share of the range
/// noise.
constexpr double kDriftPerRenewal = 0.1;

/// A live LiDAR's noise never repeats it. A driver that repeats its last cloud would pin the pose.
std::uint64_t fingerprint_of(const Scan& scan) {
  constexpr std::size_t kSampledPoints = 64;
  Digest digest;
  for (std::size_t i = 0; i < scan.points.size(); i += scan.points.size() / kSampledPoints + 1) {
    digest.add(static_cast<double>(scan.points[i].x_m));
  }
  return digest.value();
}

double sigma_at_reach_m(const Mat6& covariance, const Cloud& cloud) {
  return largest_sigma(covariance.bottomRightCorner<3, 3>()) +
         largest_sigma(covariance.topLeftCorner<3, 3>()) * cloud.reach_m;
}

/// A scan that fits poorly or surprised the filter is used, but must not teach the map.
bool admissible(const Registration& match, const SensorRecord& record) {
  constexpr double kAdmissibleAgreement = 0.6;
  return match.agreement() >= kAdmissibleAgreement && !record.surprised;
}

/// The least eigenvalue of the information, with each error in units of its prior sigma.
double least_normalised_information(const Registration& match, const PosePrior& prior) {
  const Vec6 sigmas = prior.covariance.diagonal().cwiseMax(0).cwiseSqrt();
  return spectrum_of<6>(sigmas.asDiagonal() * match.icp_information * sigmas.asDiagonal())
      .values(0);
}

bool registered(const Registration& match) {
  return match.inliers >= kMinInliers && match.agreement() >= kMinAgreement;
}

/// The NIS of three of the pose's six errors, for each degree of freedom.
double block_nis(const PosePrior& prior, const Registration& match, int first) {
  // The prior's spread less the posterior's is what a sound correction is drawn from.
  const Mat6 cross = prior.covariance * match.measurement.jacobian.transpose();
  const Mat6 S = match.measurement.jacobian * cross + Mat6::Identity();
  double nis = 0;
  for (int i = first; i < first + 3; ++i) {
    const Vec6 row = cross.row(i);
    const double expected = row.dot(solve_definite(S, row));
    nis += expected > 0 ? square(match.solution.offset(i)) / expected / 3 : 0;
  }
  return nis;
}

}  // namespace

LidarAid::LidarAid(Arena& arena, const LidarOptions& options)
    : options_(options),
      points_imu_m_(arena.take<Vec3f>(options.scan_points)),
      map_(arena, options.voxels, options.scan_points, options.voxel_m),
      registrar_(arena, options.scan_points),
      frame_(options.anchor_slot) {}

void LidarAid::start(Filter& filter) {
  frame_.start(filter);
  map_.clear();
  score_ = {};
  last_scan_ = {};
  noise_ratio_ = 1;
  point_count_ = 0;
  failures_in_a_row_ = 0;
}

SensorRecord LidarAid::fuse(const Scan& scan, const LidarModel& model, const ImuHistory& imu,
                            const SensorPolicy& policy, Filter& filter) {
  Cloud cloud = deskewed(scan, model, imu, filter);
  cloud.levels = policy.settling ? kMapLevels : cloud.levels;
  last_scan_ = {};
  const std::uint64_t fingerprint = fingerprint_of(scan);
  if (std::exchange(last_fingerprint_, fingerprint) == fingerprint && !policy.settling) {
    return {Outcome::kBlind};
  }
  if (map_.empty()) {
    begin_map(cloud, filter);
    return {map_.empty() ? Outcome::kBlind : Outcome::kPrimed};
  }
  const PosePrior prior = frame_.prior(filter);
  const Registration match = locate(cloud, prior, policy);
  SensorRecord record = update(cloud, match, prior, filter);
  record.score = score_.score();
  const bool fused = record.outcome == Outcome::kFused;
  failures_in_a_row_ = fused ? 0 : failures_in_a_row_ + 1;

  if (fused && match.head_on_rms_m > 0) {
    follow_noise(match, model);
  }

  if (fused) {
    last_scan_ = {filter.state().time_ns, frame_.T_frame_imu(filter), cloud.range_sigma_m};
  }

  // While velocity is rough, a scan agrees only with one that was deskewed with the same guess.
  // A covered LiDAR, which sees too few points to judge, must not cost the map.
  const bool map_is_useless = failures_in_a_row_ >= kFailuresBeforeNewMap &&
                              cloud.points_m.size() >= std::size_t{5} * kMinInliers;
  if (policy.settling || map_is_useless) {
    begin_map(deskewed(scan, model, imu, filter), filter);
  } else if (fused && (!options_.guard_map || admissible(match, record))) {
    extend_map(deskewed(scan, model, imu, filter), match, filter);
  }
  return record;
}

Cloud LidarAid::deskewed(const Scan& scan, const LidarModel& model, const ImuHistory& imu,
                         const Filter& filter) {
  deskew(scan, model.T_imu_lidar, imu, filter.state(), filter.gravity_m_s2(), points_imu_m_);
  point_count_ = scan.points.size();
  double sum_m2 = 0;
  for (const Vec3f& point_m : points_imu_m()) {
    sum_m2 += point_m.squaredNorm();
  }
  constexpr double kLeastReach_m = 0.1;
  const double reach_m = std::sqrt(sum_m2 / static_cast<double>(point_count_)) + kLeastReach_m;
  return {points_imu_m(), model.T_imu_lidar.p.cast<float>(),
          static_cast<float>(noise_ratio_ * model.range_sigma_m), static_cast<float>(reach_m)};
}

Registration LidarAid::locate(const Cloud& cloud, const PosePrior& prior,
                              const SensorPolicy& policy) {
  const RegistrationOptions options{options_.max_iterations, options_.attenuate, policy.kernel,
                                    policy.variance_scale, options_.ndt ? score_.ndt_weight() : 0};
  const double position_sigma_m = largest_sigma(prior.covariance.bottomRightCorner<3, 3>());
  const double slack_m = sigma_at_reach_m(prior.covariance, cloud);
  Vec6 offset = Vec6::Zero();
  if (policy.settling && position_sigma_m > kMaxSlack_m) {
    offset.tail<3>() = search_level_shift(cloud, map_, prior.pose,
                                          std::min(4 * position_sigma_m, kMaxSearchRadius_m));
  }
  Registration match =
      registrar_.align(cloud, map_, prior, offset, std::min(slack_m, kMaxSlack_m), options);

  // The way back in after the gates have shut on a prior that was too sure of itself.
  if (match.agreement() < kDoubtfulAgreement) {
    PosePrior doubted = prior;
    doubted.covariance.diagonal().head<3>().array() += square(kMaxSlack_m / cloud.reach_m);
    doubted.covariance.diagonal().tail<3>().array() += square(kMaxSlack_m);
    const Registration retry = registrar_.align(cloud, map_, doubted, offset, kMaxSlack_m, options);
    constexpr double kClearGain = 1.1;
    if (retry.inliers > kClearGain * match.inliers) {
      match = retry;
      match.solution = solve_pose(prior.covariance, match.measurement);
    }
  }

  // From further off than the slack, floor and ceiling alone can make a false match look fair.
  constexpr double kCertainAgreement = 0.9;
  const Mat6 held = Mat6::Identity() - match.observability.weak_projector();
  if (!policy.settling && match.agreement() < kCertainAgreement &&
      sigma_at_reach_m(held * prior.covariance * held.transpose(), cloud) > kMaxSlack_m) {
    match.inliers = 0;
  }

  ndt_scans_ += options.ndt_weight > 0 ? 1 : 0;
  if (registered(match)) {
    score_.observe(match.icp_information, match.ndt_information, cloud.reach_m);
  } else {
    score_.observe_failure();
  }
  return match;
}

SensorRecord LidarAid::update(const Cloud& cloud, const Registration& match, const PosePrior& prior,
                              Filter& filter) {
  SensorRecord record;
  record.offered = static_cast<int>(point_count_);
  record.used = match.inliers;
  record.iterations = match.iterations;
  record.free_translations = record.free_rotations = 3;
  if (!registered(match) || match.measurement.rank == 0) {
    record.outcome =
        match.mapped < 2 * kMinInliers || registered(match) ? Outcome::kBlind : Outcome::kDisagrees;
    return record;
  }
  const Observability& seen = match.observability;
  const Mat6 to_world = frame_.to_world_axes(filter);
  record.free_translations = seen.free_translations();
  record.free_rotations = seen.free_rotations();
  if (record.free_translations > 0) {
    record.free_direction_world = (to_world * seen.direction[0]).tail<3>();
  }
  record.quality = match.agreement() * seen.strength.mean();
  record.nis = match.solution.nis / match.measurement.rank;
  record.normalised_information = least_normalised_information(match, prior);
  record.rotation_nis = block_nis(prior, match, kAttitude);
  record.translation_nis = block_nis(prior, match, kPosition);

  // A scan that fits the map outweighs a prediction that does not.
  if (is_surprise(match.solution, match.measurement)) {
    const Vec6 slip = to_world * slip_of(prior.covariance, match.solution, match.measurement);
    filter.widen(slip_covariance(slip));
    // Beyond the noise, either of the two may be wrong, so the slip stays in the bound.
    constexpr double kSlipSigmas = 3;
    record.surprised = displacement_m(slip, cloud.reach_m) > kSlipSigmas * cloud.range_sigma_m;
    record.slip = record.surprised ? slip : Vec6::Zero();
    record.jumped = slip.tail<3>().norm() > kJump_m;
  }
  record.outcome = frame_.fuse(match.measurement, filter) ? Outcome::kFused : Outcome::kUnsound;
  return record;
}

/// Datasheets overstate range noise, and corners then pass for planes.
void LidarAid::follow_noise(const Registration& match, const LidarModel& model) {
  constexpr double kSigmaPerResidual = 1.15;  // Incidence and the gate shrink residuals.
  constexpr double kLeastRatio = 0.25;
  constexpr double kMostRatio = 1.5;
  constexpr double kNoiseGain = 0.2;
  const double ratio = std::clamp(kSigmaPerResidual * match.head_on_rms_m / model.range_sigma_m,
                                  kLeastRatio, kMostRatio);
  noise_ratio_ += kNoiseGain * (ratio - noise_ratio_);
}

void LidarAid::begin_map(Cloud cloud, Filter& filter) {
  cloud.levels = kMapLevels;
  map_.clear();
  frame_.renew(Mat6::Identity(), Mat6::Zero(), filter);
  T_map_novel_ = frame_.T_frame_imu(filter);
  map_.insert(cloud, T_map_novel_);
  scans_from_here_ = 1;
  failures_in_a_row_ = 0;
}

void LidarAid::extend_map(const Cloud& cloud, const Registration& match, Filter& filter) {
  // A parked robot that kept mapping would drag the map along with its own error.
  constexpr double kNovelDisplacement_m = 0.05;
  constexpr int kScansFromOnePlace = 20;
  const Pose T_map_imu = frame_.T_frame_imu(filter);
  if (displacement_m(T_map_imu.minus(T_map_novel_), cloud.reach_m) > kNovelDisplacement_m) {
    T_map_novel_ = T_map_imu;
    scans_from_here_ = 0;
  }
  if (options_.guard_map && scans_from_here_ >= kScansFromOnePlace) {
    return;
  }
  scans_from_here_ = std::min(scans_from_here_ + 1, kScansFromOnePlace);
  const Mat6 weak = match.observability.weak_projector();
  if (match.observability.strength(0) < 1) {
    const Mat3 free = weak.bottomRightCorner<3, 3>();
    map_.smear().add(
        free / (1 - match.observability.strength(0)),
        largest_sigma(free * frame_.prior(filter).covariance.bottomRightCorner<3, 3>() * free));
  }
  const double renewed = map_.insert(cloud, T_map_imu, scans_from_here_ == 1);

  // Along a free direction the map holds nothing, so whatever appears there next is placed with
  // the whole error of the pose.
  const Mat6 share = weak + renewed * (Mat6::Identity() - weak);
  const double drift_m2 = renewed * square(kDriftPerRenewal * cloud.range_sigma_m);
  Vec6 drift;
  drift << Vec3::Constant(drift_m2 / square(cloud.reach_m)), Vec3::Constant(drift_m2);
  frame_.renew(share, drift.asDiagonal(), filter);
}

}  // namespace keel
