#include "vision/tracker.h"

#include <algorithm>
#include <cmath>
#include <new>

#include "math/elementary.h"

namespace keel {
namespace {

/// W with W' W = inverse(covariance).
Mat2 whitening_of(const Mat2& covariance) {
  const double a = std::sqrt(covariance(0, 0));
  const double b = covariance(1, 0) / a;
  const double c = std::sqrt(covariance(1, 1) - b * b);
  Mat2 W;
  W << 1 / a, 0, -b / (a * c), 1 / c;
  return W;
}

}  // namespace

Tracker::Tracker(Arena& arena, const CameraRig& rig, const TrackerOptions& options)
    : rig_(rig),
      stereo_(rig[0], rig[1]),
      options_(options),
      masks_{Mask(arena, rig[0].width, rig[0].height), Mask(arena, rig[1].width, rig[1].height)},
      left_{Pyramid(arena, rig[0].width, rig[0].height),
            Pyramid(arena, rig[0].width, rig[0].height)},
      right_(arena, rig[1].width, rig[1].height),
      grid_(arena, rig[0].width, rig[0].height, options.features),
      tracks_(arena.take<Track>(options.features)),
      features_(arena.take<Feature>(options.features)),
      rays_(arena, options.features),
      symptoms_(arena, options.features),
      ranked_(arena, options.features),
      errors_(arena.take<double>(options.features)),
      values_(arena.take<double>(options.features)) {}

void Tracker::clear() {
  // Constructed, not assigned: assigning an optional reads what the arena held before.
  for (Track& track : tracks_) {
    new (&track) Track{};
  }
  features_.fill({});
  fingerprints_ = {};
}

TrackingReport Tracker::track(const Frame& frame, const Pose& T_now_before) {
  TrackingReport report;
  newest_ = 1 - newest_;
  left_[newest_].build(frame.left);
  if (!usable(0, left_[newest_], report)) {
    for (Track& track : tracks_) {
      track.alive = false;
    }
    describe();
    return report;
  }
  if (frame.right) {
    right_.build(*frame.right);
  }
  const TrackingFrame now{
      rig_[0],        rig_[1],
      stereo_,        masks_[0],
      masks_[1],      left_[1 - newest_],
      left_[newest_], frame.right && usable(1, right_, report) ? &right_ : nullptr,
      T_now_before,   options_.gradient_residual ? 1.0F : 0.0F};
  for (Track& track : tracks_) {
    track.alive = track.alive && track.follow(now);
  }
  reject_outliers(T_now_before);
  assess(now);
  thin_out(now);
  replenish(now);
  count(report);
  // A right camera that sees well and matches next to nothing is out of calibration or out of step,
  // and its few matches are false.
  constexpr int kLeastStereoOneIn = 10;
  report.stereo_refused = kLeastStereoOneIn * report.stereo < report.tracks;
  for (Track& track : tracks_) {
    track.right = report.stereo_refused ? std::nullopt : track.right;
  }
  describe();
  return report;
}

void Tracker::count(TrackingReport& report) {
  constexpr std::size_t kLeastForFlow = 10;
  std::size_t followed = 0;
  for (const Track& track : tracks_) {
    if (track.alive && track.age_frames > 0) {
      values_[followed++] = (track.left.plane - track.before.plane).norm();
    }
    report.tracks += track.alive ? 1 : 0;
    report.stereo += track.alive && track.right ? 1 : 0;
  }
  report.flow_rad =
      followed >= kLeastForFlow ? quantile(values_.first(followed), 0.5) : report.flow_rad;
}

bool Tracker::usable(int camera, const Pyramid& image, TrackingReport& report) {
  const Exposure exposure = judge_exposure(image);
  const bool frozen = exposure.fingerprint == fingerprints_[camera];
  fingerprints_[camera] = exposure.fingerprint;
  report.quality[camera] = frozen || exposure.blank ? 0 : exposure.quality;
  return !frozen && !exposure.blank;
}

void Tracker::reject_outliers(const Pose& T_now_before) {
  constexpr std::size_t kLeastForConsensus = 8;
  constexpr double kInlier_px = 1;
  constexpr double kMedianMultiple = 5;  // An error in the gyroscope's bias moves all features.
  rays_.clear();
  for (const Track& track : tracks_) {
    if (track.alive) {
      rays_.push_back({T_now_before.q * to_ray(track.before.plane).normalized(),
                       to_ray(track.left.plane).normalized()});
    }
  }
  if (rays_.size() < kLeastForConsensus) {
    return;
  }
  const double inlier_rad = kInlier_px / rig_[0].focal_px.x();
  epipolar_consensus(rays_.span(), T_now_before.p, inlier_rad, errors_);
  std::copy_n(errors_.begin(), rays_.size(), values_.begin());
  const double limit_rad =
      inlier_rad + kMedianMultiple * quantile(values_.first(rays_.size()), 0.5);
  std::size_t i = 0;
  for (Track& track : tracks_) {
    track.alive = track.alive && errors_[i++] < limit_rad;
  }
}

/// Sets each track's quality. The few that look worst are also tracked backwards.
void Tracker::assess(const TrackingFrame& frame) {
  constexpr double kSuspectQuality = 0.6;
  symptoms_.clear();
  for (const Track& track : tracks_) {
    if (track.alive) {
      symptoms_.push_back(track.symptoms);
    }
  }
  const RiskScale scale(symptoms_.span(), values_);
  ranked_.clear();
  for (int slot = 0; slot < options_.features; ++slot) {
    Track& track = tracks_[slot];
    if (track.alive) {
      track.quality = scale.quality(track.symptoms, track.age_frames);
      if (track.quality < kSuspectQuality) {
        ranked_.push_back({static_cast<float>(-track.quality), slot});
      }
    }
  }
  const std::size_t budget = std::clamp<std::size_t>(ranked_.size() / 10, 3, 8);
  for (const Ranked& suspect : best_of(ranked_.span(), budget)) {
    Track& track = tracks_[suspect.index];
    track.check_backwards(frame);
    track.quality = scale.quality(track.symptoms, track.age_frames);
  }
}

float Tracker::merit(const Track& track) const {
  const double seniority = logarithm(2 + track.age_frames);
  return static_cast<float>(options_.management ? seniority * (1 + track.quality) : seniority);
}

/// Drops the worst tracks, and all but the best of a crowded cell.
void Tracker::thin_out(const TrackingFrame& frame) {
  constexpr double kLeastQuality = 0.001;
  constexpr int kMostInCell = 2;
  ranked_.clear();
  for (int slot = 0; slot < options_.features; ++slot) {
    Track& track = tracks_[slot];
    track.alive = track.alive && (!options_.management || track.quality > kLeastQuality);
    if (track.alive) {
      ranked_.push_back({merit(track), slot});
    }
  }
  grid_.clear();
  for (const Ranked& entry : best_of(ranked_.span(), ranked_.size())) {
    Track& track = tracks_[entry.index];
    track.alive = grid_.occupy(track.left.warp.pixel) < kMostInCell && track.renew_if_worn(frame);
  }
}

void Tracker::replenish(const TrackingFrame& frame) {
  // A search of the grid costs the same for one feature as for many, and new ones cost the most.
  const int least_batch = options_.features / 12;
  const int most_batch = options_.features / 2;
  std::size_t depths = 0;
  ranked_.clear();
  for (int slot = 0; slot < options_.features; ++slot) {
    if (tracks_[slot].alive) {
      values_[depths++] = tracks_[slot].inverse_depth;
    } else if (features_[slot].cameras == 0) {
      ranked_.push_back({0, slot});
    }
  }
  const int free_slots = static_cast<int>(ranked_.size());
  if (free_slots < least_batch) {
    return;
  }
  const double typical_inverse_depth = depths > 0 ? quantile(values_.first(depths), 0.5) : 0;
  std::size_t next = 0;
  for (const Vec2f& corner_px :
       grid_.detect(frame.left, masks_[0], std::min(free_slots, most_batch))) {
    Track& track = tracks_[ranked_[next++].index];
    track.alive = track.begin(corner_px, typical_inverse_depth, frame);
    track.quality = 1;
  }
}

/// Fills features_ (eq. 17), with each covariance mapped through the lens.
void Tracker::describe() {
  std::size_t count = 0;
  for (const Track& track : tracks_) {
    if (track.alive) {
      values_[count++] = weakest_information(track.information[0].cast<double>());
    }
  }
  const double reference = count > 0 ? std::max(quantile(values_.first(count), 0.5), 0.0) : 0;
  for (int slot = 0; slot < options_.features; ++slot) {
    const Track& track = tracks_[slot];
    Feature& feature = features_[slot];
    feature.cameras = 0;
    feature.depth = {};
    if (!track.alive) {
      continue;
    }
    feature.cameras = track.right ? 2 : 1;
    feature.merit = merit(track);
    for (int camera = 0; camera < feature.cameras; ++camera) {
      const View& view = camera == 0 ? track.left : *track.right;
      Mat2 covariance =
          square(options_.risk ? risk_multiplier(track.quality) : 1) * Mat2::Identity();
      if (options_.directional) {
        covariance += directional_penalty(track.information[camera].cast<double>(), reference);
      }
      feature.sightings[camera] = {
          view.plane,
          whitening_of(square(options_.pixel_sigma_px) * covariance) * view.pixel_by_plane};
    }
  }
}

}  // namespace keel
