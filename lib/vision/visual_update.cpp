#include "vision/visual_update.h"

#include <algorithm>
#include <cmath>
#include <new>

#include "base/time.h"
#include "math/symmetric.h"
#include "vision/lone_camera.h"

namespace keel {
namespace {

/// Frames closer than this add little parallax, and their errors are much alike.
constexpr double kKeyframePeriod_s = 0.09;

/// A landmark's depth must be known to this share, or its Cartesian errors are not Gaussian.
constexpr double kLandmarkDepthShare = 0.05;
/// A start among far things needs some landmarks all the same.
constexpr double kSettlingDepthShare = 0.15;
constexpr double kSettlingSpeedShare = 0.2;

/// With fewer landmarks than this, new ones are taken from their first sighting.
constexpr int kFewLandmarks = 10;
constexpr int kFramesBeforeLandmark = 3;

Outcome judge_frame(Outcome by_landmarks, Outcome by_tracks, const Batch::Totals& totals) {
  constexpr int kLeastFeatures = 4;
  constexpr int kFeaturesToJudge = 8;
  if (by_landmarks == Outcome::kUnsound || by_tracks == Outcome::kUnsound) {
    return Outcome::kUnsound;
  }
  if ((by_landmarks == Outcome::kPrimed ? by_tracks : by_landmarks) == Outcome::kDisagrees ||
      (totals.offered >= kFeaturesToJudge && 3 * totals.used < totals.offered)) {
    return Outcome::kDisagrees;
  }
  return totals.used >= kLeastFeatures ? Outcome::kFused : Outcome::kPrimed;
}

/// Indexes the counts by type.
int type_of(Span<const PosedSighting> sightings) {
  const DepthKind kind =
      sightings[0].depth == nullptr ? DepthKind::kNone : sightings[0].depth->kind;
  return static_cast<int>(kind);
}

/// For the ablation: keeps only the mean variance of a feature's sightings.
Feature without_shape(Feature feature) {
  for (int camera = 0; camera < feature.cameras; ++camera) {
    Mat2& whitening = feature.sightings[camera].whitening;
    whitening = Mat2::Identity() * std::sqrt(2 / whitening.inverse().squaredNorm());
  }
  return feature;
}

}  // namespace

VisualUpdate::VisualUpdate(Arena& arena, const CameraRig& rig, const VisualOptions& options)
    : options_(options),
      window_(arena, rig, options.first_clone_slot, options.clones, options.features),
      landmarks_(arena, options.landmarks, options.features),
      batch_(arena, std::max(options.landmarks, kMaxTracksInUpdate), options.inflation),
      block_(arena.take<FeatureBlock>(1)),
      ranked_(arena, options.features),
      rejected_(arena.take<bool>(options.features)),
      system_(arena, options.clones) {}

void VisualUpdate::clear() {
  window_.clear();
  landmarks_.clear();
  batch_.forget_typical();
  new (block_.data()) FeatureBlock;
  kept_ns_ = kNeverNs;
}

bool VisualUpdate::keeps(const Filter& filter) const {
  return to_seconds(filter.state().time_ns - kept_ns_) >= kKeyframePeriod_s;
}

void VisualUpdate::end_frame(Span<const Feature> features, bool keep, const Filter& filter) {
  for (int track = 0; track < options_.features; ++track) {
    if (features[track].cameras == 0) {
      window_.forget(track);
    }
  }
  window_.advance(keep);
  kept_ns_ = keep ? filter.state().time_ns : kept_ns_;
}

/// Fills the window, and at each keyframe tries to learn the speed from it.
SensorRecord VisualUpdate::start_alone(Span<const Feature> features, Filter& filter) {
  const bool keep = keeps(filter);
  const bool started = keep && bootstrap(features, window_, block_[0], system_, filter);
  if (started) {
    for (int track = 0; track < options_.features; ++track) {
      window_.forget(track);
    }
  }
  end_frame(features, keep, filter);
  return {started ? Outcome::kFused : Outcome::kPrimed};
}

SensorRecord VisualUpdate::fuse(Span<const Feature> features, const Vec3& rate_imu_rad_s,
                                const SensorPolicy& policy, Filter& filter) {
  filter.clone_pose_at_camera_time(window_.present_slot(), rate_imu_rad_s);
  landmarks_.drop_ended(features, filter);
  const auto any = [&](auto&& holds) {
    return std::any_of(features.begin(), features.end(), holds);
  };
  const bool sees = any([](const Feature& feature) { return feature.cameras > 0; });
  const bool has_stereo = any([](const Feature& feature) { return feature.cameras > 1; });
  const bool has_depths =
      any([](const Feature& feature) { return feature.depth.kind != DepthKind::kNone; });
  const bool unknown_speed = landmarks_.count() == 0 && speed_is_unknown(filter);
  for (int track = 0; track < options_.features; ++track) {
    // Without a speed the earlier clones are far from where they were. One frame's depths need
    // none.
    if (unknown_speed && landmarks_.room() > 0 && (has_stereo || has_depths)) {
      window_.forget(track);
    }
    if (features[track].cameras > 0) {
      window_.record(track,
                     options_.full_covariance ? features[track] : without_shape(features[track]));
    }
  }
  rejected_.fill(false);
  if (sees && !has_stereo && !has_depths && unknown_speed) {
    return start_alone(features, filter);
  }
  batch_.totals = {};
  tracks_by_depth_ = rejected_by_depth_ = {};

  window_.refresh(filter);
  const Outcome by_landmarks =
      landmarks_.update(policy, window_, block_[0], batch_, rejected_, filter);

  const double rotation_nis = filter.correction_nis(kGyroBias);
  const double translation_nis = filter.correction_nis(kVelocity);

  const bool keep = policy.settling || has_depths || keeps(filter);
  window_.refresh(filter);
  const Outcome by_tracks = update_from_tracks(features, keep, policy, filter);
  end_frame(features, keep, filter);

  const Batch::Totals& totals = batch_.totals;
  SensorRecord record;
  record.offered = totals.offered;
  record.used = totals.used;
  record.iterations = 1;
  record.misfit = batch_.typical();
  record.tracks_by_depth = tracks_by_depth_;
  record.rejected_by_depth = rejected_by_depth_;
  record.nis = totals.degrees > 0 ? totals.chi_square / totals.degrees : 0;
  record.rotation_nis = by_landmarks != Outcome::kPrimed ? rotation_nis : 1;
  record.translation_nis = by_landmarks != Outcome::kPrimed ? translation_nis : 1;
  record.outcome = sees ? judge_frame(by_landmarks, by_tracks, totals) : Outcome::kBlind;
  return record;
}

/// Whether a track must be used now or never: it has ended, or is about to lose a sighting.
bool VisualUpdate::due(int track, const Feature& feature, bool keep) const {
  return window_.frames_of(track) >= 2 &&
         (feature.cameras == 0 || (keep && window_.expires(track)));
}

/// Lists the tracks to try now: the best few that could become landmarks, then those that are due,
/// the longest first, then the other hopefuls.
void VisualUpdate::rank_tracks(Span<const Feature> features, bool keep, bool hurry) {
  constexpr float kAheadOfTheRest = 1e3F;
  ranked_.clear();
  for (int track = 0; track < options_.features && landmarks_.room() > 0; ++track) {
    if (features[track].cameras > 0 &&
        window_.frames_of(track) >= (hurry ? 1 : kFramesBeforeLandmark) &&
        !due(track, features[track], keep)) {
      ranked_.push_back({features[track].merit, track});
    }
  }
  for (Ranked& best : best_of(ranked_.span(), landmarks_.room() / 2)) {
    best.priority += 2 * kAheadOfTheRest;
  }
  for (int track = 0; track < options_.features; ++track) {
    if (due(track, features[track], keep)) {
      const float merit = features[track].cameras > 0 ? features[track].merit : 0;
      ranked_.push_back(
          {kAheadOfTheRest + static_cast<float>(window_.frames_of(track)) + merit, track});
    }
  }
}

/// Triangulates a track. A depth that the sightings contradict is left out of `sightings`.
std::optional<Triangulation> VisualUpdate::locate_track(int track, double speed_share,
                                                        Span<const PosedSighting>& sightings) {
  constexpr double kDepthGate = 9;
  sightings = window_.sightings_of(track, true);
  const Depth* depth = sightings.empty() ? nullptr : sightings[0].depth;
  const Span<const PosedSighting> directions =
      depth == nullptr ? sightings : sightings.part(1, sightings.size() - 1);
  std::optional<Triangulation> found =
      directions.size() >= 2 ? triangulate(directions) : std::nullopt;
  // One camera's baseline is known only as well as the speed.
  if (found && static_cast<int>(directions.size()) == window_.frames_of(track)) {
    found->scale_sigma = std::fabs(found->point.coordinates.z()) * speed_share;
  }
  if (depth == nullptr) {
    return found;
  }
  std::optional<Triangulation> with_depth = triangulate(sightings);
  if (options_.reject_depths && found && with_depth &&
      square(with_depth->point.coordinates.z() - found->point.coordinates.z()) >
          kDepthGate * (square(found->inverse_depth_sigma) + square(found->scale_sigma))) {
    rejected_by_depth_[type_of(sightings)] += 1;
    tracks_by_depth_[type_of(sightings)] += 1;
    sightings = directions;
    return found;
  }
  return with_depth;
}

/// Linearises a track into block_. Returns its weight, or 0 if it fails the gate.
double VisualUpdate::weigh_track(Span<const PosedSighting> sightings, Triangulation& found,
                                 const SensorPolicy& policy, const Filter& filter) {
  // A depth that is mostly noise would make up knowledge of the translation. The track is then a
  // bearing: it constrains rotation, and its parallax goes out with the point's three errors.
  constexpr double kLeastDepthSigmas = 2;
  double& inverse_depth = found.point.coordinates.z();
  const bool bearing =
      sightings[0].depth == nullptr &&
      inverse_depth < kLeastDepthSigmas * (found.inverse_depth_sigma + found.scale_sigma);
  inverse_depth = bearing ? 0 : inverse_depth;
  FeatureBlock& block = block_[0];
  if (!block.linearise(sightings, found.point)) {
    return 0;
  }
  if (block.degrees() == 0) {
    return 1 / policy.variance_scale;
  }
  const double weight = batch_.admit(
      block.nullspace_innovation(filter, window_.first_column(), options_.clones), policy);
  return weight == 0 && sightings[0].depth != nullptr && !options_.reject_depths
             ? 1 / policy.variance_scale
             : weight;
}

Outcome VisualUpdate::update_from_tracks(Span<const Feature> features, bool keep,
                                         const SensorPolicy& policy, Filter& filter) {
  const double depth_share = policy.settling ? kSettlingDepthShare : kLandmarkDepthShare;
  // A speed that is still settling must not be the judge of the depths that would settle it.
  const double speed_share = largest_sigma(filter.covariance<3>(kVelocity, kVelocity)) /
                                 (filter.state().velocity_world_m_s.norm() + 1e-6) +
                             (policy.settling ? kSettlingSpeedShare : 0);
  rank_tracks(features, keep, landmarks_.count() < kFewLandmarks);
  batch_.clear();
  system_.clear();
  int rows = 0;

  for (const Ranked& entry : best_of(ranked_.span(), kMaxTracksInUpdate)) {
    const int track = entry.index;
    const bool hopeful = features[track].cameras > 0 && landmarks_.room() > 0;
    const bool must = due(track, features[track], keep);
    if (!(must || hopeful) || rows >= options_.row_budget) {
      continue;
    }
    Span<const PosedSighting> sightings;
    std::optional<Triangulation> found = locate_track(track, speed_share, sightings);
    const bool promote = hopeful && found &&
                         found->inverse_depth_sigma + found->scale_sigma <
                             depth_share * found->point.coordinates.z();
    if (!promote && !must) {
      continue;
    }
    rows += 2 * static_cast<int>(sightings.size());
    window_.forget(track);
    const double weight = found ? weigh_track(sightings, *found, policy, filter) : 0;
    rejected_[track] = weight == 0;
    tracks_by_depth_[type_of(sightings)] += 1;
    rejected_by_depth_[type_of(sightings)] += weight == 0 ? 1 : 0;
    if (weight > 0) {
      system_.add(block_[0], weight);
    }
    if (weight > 0 && promote && block_[0].rank() == 3) {
      landmarks_.add(track, block_[0], found->point, 1 / weight, window_, filter);
    }
  }
  return batch_.update(system_.write_rows(window_, nullptr, filter), policy, filter);
}

}  // namespace keel
