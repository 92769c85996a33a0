#include "vision/visual_update.h"

#include <algorithm>
#include <cmath>
#include <new>

#include "base/time.h"
#include "math/symmetric.h"

namespace keel {
namespace {

/// Frames closer than this add little parallax, and their errors are much alike.
constexpr double kKeyframePeriod_s = 0.09;

constexpr int kMaxTracksInUpdate = 64;

/// A landmark's depth must be known to this share, or its Cartesian errors are not Gaussian.
constexpr double kLandmarkDepthShare = 0.05;
/// A start among far things needs some landmarks all the same.
constexpr double kSettlingDepthShare = 0.15;

/// With fewer landmarks than this, new ones are taken from their first sighting.
constexpr int kFewLandmarks = 10;
constexpr int kFramesBeforeLandmark = 3;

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
      information_(arena, 6 * options.clones, padded_columns(6 * options.clones) + 1),
      point_rows_(arena, 3 * kMaxTracksInUpdate + kTileRows, 6 * options.clones) {}

void VisualUpdate::clear() {
  window_.clear();
  landmarks_.clear();
  batch_.forget_typical();
  new (block_.data()) FeatureBlock;
  kept_ns_ = kNeverNs;
}

SensorRecord VisualUpdate::fuse(Span<const Feature> features, const Vec3& rate_imu_rad_s,
                                const SensorPolicy& policy, Filter& filter) {
  filter.clone_pose_at_camera_time(window_.present_slot(), rate_imu_rad_s);
  landmarks_.drop_ended(features, filter);
  bool sees = false;
  for (int track = 0; track < options_.features; ++track) {
    const Feature& feature = features[track];
    if (feature.cameras > 0) {
      window_.record(track, options_.full_covariance ? feature : without_shape(feature));
      sees = true;
    }
  }
  rejected_.fill(false);
  batch_.totals = {};

  window_.refresh(filter);
  const Outcome by_landmarks =
      landmarks_.update(policy, window_, block_[0], batch_, rejected_, filter);

  const double rotation_nis = filter.correction_nis(kGyroBias);
  const double translation_nis = filter.correction_nis(kVelocity);

  const std::int64_t now_ns = filter.state().time_ns;
  const bool keep = policy.settling || to_seconds(now_ns - kept_ns_) >= kKeyframePeriod_s;
  window_.refresh(filter);
  const Outcome by_tracks = update_from_tracks(features, keep, policy, filter);
  window_.advance(keep);
  kept_ns_ = keep ? now_ns : kept_ns_;

  constexpr int kLeastFeatures = 4;
  constexpr int kFeaturesToJudge = 8;
  const Batch::Totals& totals = batch_.totals;
  SensorRecord record;
  record.offered = totals.offered;
  record.used = totals.used;
  record.iterations = 1;
  record.nis = totals.degrees > 0 ? totals.chi_square / totals.degrees : 0;
  record.rotation_nis = by_landmarks != Outcome::kPrimed ? rotation_nis : 1;
  record.translation_nis = by_landmarks != Outcome::kPrimed ? translation_nis : 1;
  if (by_landmarks == Outcome::kUnsound || by_tracks == Outcome::kUnsound) {
    record.outcome = Outcome::kUnsound;
  } else if ((by_landmarks == Outcome::kPrimed ? by_tracks : by_landmarks) == Outcome::kDisagrees ||
             (totals.offered >= kFeaturesToJudge && 3 * totals.used < totals.offered)) {
    record.outcome = Outcome::kDisagrees;
  } else if (totals.used >= kLeastFeatures) {
    record.outcome = Outcome::kFused;
  } else {
    record.outcome = sees ? Outcome::kPrimed : Outcome::kBlind;
  }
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

Outcome VisualUpdate::update_from_tracks(Span<const Feature> features, bool keep,
                                         const SensorPolicy& policy, Filter& filter) {
  const bool hurry = landmarks_.count() < kFewLandmarks;
  const int size = 6 * options_.clones;
  const int vector_column = padded_columns(size);
  FeatureBlock& block = block_[0];
  rank_tracks(features, keep, hurry);
  batch_.clear();
  information_.zero(size, vector_column + 1);
  const double speed_share = largest_sigma(filter.covariance<3>(kVelocity, kVelocity)) /
                             (filter.state().velocity_world_m_s.norm() + 1e-6);
  int rows = 0;
  int point_rows = 0;

  for (const Ranked& entry : best_of(ranked_.span(), kMaxTracksInUpdate)) {
    const int track = entry.index;
    const bool alive = features[track].cameras > 0;
    const bool must = due(track, features[track], keep);
    const Span<const PosedSighting> sightings = window_.sightings_of(track);
    if (sightings.size() < 2 || !(must || landmarks_.room() > 0) || rows >= options_.row_budget) {
      continue;
    }

    std::optional<Triangulation> found = triangulate(sightings);
    // One camera's baseline is known only as well as the speed.
    if (found && static_cast<int>(sightings.size()) == window_.frames_of(track)) {
      found->inverse_depth_sigma += std::fabs(found->point.coordinates.z()) * speed_share;
    }
    const double share = policy.settling ? kSettlingDepthShare : kLandmarkDepthShare;
    const bool promote = found && alive && landmarks_.room() > 0 &&
                         found->inverse_depth_sigma < share * found->point.coordinates.z();
    if (!promote && !must) {
      continue;
    }
    rows += 2 * static_cast<int>(sightings.size());
    window_.forget(track);
    if (found) {
      // A depth that is mostly noise would make up knowledge of the translation.
      constexpr double kLeastDepthSigmas = 2;
      double& inverse_depth = found->point.coordinates.z();
      inverse_depth =
          inverse_depth > kLeastDepthSigmas * found->inverse_depth_sigma ? inverse_depth : 0;
    }
    const double weight = found && block.linearise(sightings, found->point)
                              ? batch_.admit(block.nullspace_innovation(
                                                 filter, window_.first_column(), options_.clones),
                                             policy)
                              : 0;
    rejected_[track] = weight == 0;
    if (weight > 0) {
      if (promote) {
        landmarks_.add(track, block, found->point, 1 / weight, window_, filter);
      }
      block.add_information(weight, information_, vector_column);
      point_rows_.from(point_rows, 0).zero(3, size);
      block.write_point_rows(std::sqrt(weight) * Mat3::Identity(), point_rows_.from(point_rows, 0));
      point_rows += 3;
    }
  }
  for (int track = 0; track < options_.features; ++track) {
    if (features[track].cameras == 0) {
      window_.forget(track);
    }
  }
  if (point_rows == 0) {
    return Outcome::kPrimed;
  }

  // However many rows there were, the Cholesky factor of their information has no more than the
  // window has errors. Pivots this small are rounding along the directions that no camera sees.
  constexpr double kLeastInformation = 1e-2;
  add_gram(point_rows_, point_rows, size, -1, information_);
  eliminate(information_, size, vector_column + 1, kLeastInformation);
  const Rows compressed = filter.begin_update(size);
  int used = 0;
  for (int r = 0; r < size; ++r) {
    if (information_(r, r) > 0) {
      std::copy_n(information_.row(r), size,
                  compressed.jacobian.row(used) + window_.first_column());
      compressed.residual[used++] = information_(r, vector_column);
    }
  }
  return batch_.update(used, policy, filter);
}

}  // namespace keel
