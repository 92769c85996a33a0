#include "vision/landmarks.h"

#include <algorithm>
#include <cmath>

#include "base/select.h"

namespace keel {
namespace {

/// Of squared residuals, in units of the stated noise. Keeps noise-free features from failing.
constexpr double kLeastSpread = 3e-3;

}  // namespace

void Landmarks::clear() {
  entries_.fill({});
  slot_of_.fill(kNone);
  count_ = 0;
}

void Landmarks::drop_ended(Span<const Feature> features, Filter& filter) {
  for (int slot = 0; slot < static_cast<int>(entries_.size()); ++slot) {
    const int track = entries_[slot].track;
    if (track != kNone && features[track].cameras == 0) {
      filter.clear_landmark(slot);
      slot_of_[track] = kNone;
      entries_[slot] = {};
      --count_;
    }
  }
}

void Landmarks::add(int track, const FeatureBlock& block, const AnchoredPoint& point,
                    double variance_scale, const Window& window, Filter& filter) {
  int slot = 0;
  while (entries_[slot].track != kNone) {
    ++slot;
  }
  // Solves Q' residual = Q' H_x * clone errors + R * point error + noise for the landmark's error.
  const Mat3 inverse = (block.point_factor() * point.by_world()).inverse();
  block.write_point_rows(-inverse, filter.begin_update(3).jacobian.from(0, window.first_column()));
  filter.set_landmark(slot, point.world_m() + inverse * block.point_residual(),
                      variance_scale * inverse * inverse.transpose());
  entries_[slot] = {track};
  slot_of_[track] = slot;
  ++count_;
}

void Landmarks::linearise(const Filter& filter, Window& window, FeatureBlock& block,
                          bool with_innovation) {
  constexpr double kNearestLandmark_m = 0.05;
  for (int slot = 0; slot < static_cast<int>(entries_.size()); ++slot) {
    Entry& entry = entries_[slot];
    entry.rank = 0;
    if (entry.track == kNone) {
      continue;
    }
    const Span<const PosedSighting> sightings = window.sightings_of(entry.track);
    const AnchoredPoint point = AnchoredPoint::from_world(filter.landmark(slot), sightings[0]);
    if (point.coordinates.z() > 0 && point.coordinates.z() < 1 / kNearestLandmark_m &&
        block.linearise(sightings, point)) {
      entry.rank = block.rank();
      entry.by_clone = block.point_rows_of_one_clone();
      entry.by_landmark = block.point_factor() * point.by_world();
      entry.residual = block.point_residual();
      if (with_innovation) {
        entry.innovation =
            block.landmark_innovation(filter, Filter::clone_column(window.present_slot()),
                                      filter.landmark_column(slot), point.by_world());
      }
    }
  }
}

template <typename Value>
double Landmarks::median_over_visible(Value&& value_of) {
  constexpr std::size_t kLeastForMedian = 5;
  std::size_t count = 0;
  for (const Entry& entry : entries_) {
    if (entry.rank > 0) {
      scratch_[count++] = value_of(entry);
    }
  }
  return count >= kLeastForMedian ? quantile(scratch_.first(count), 0.5) : 1;
}

/// Iterates on the present clone alone, with the landmarks held still, and leaves the window there.
/// The kernel narrows with the median residual, so the pose settles on the largest group of
/// landmarks that agree, not between it and something that moves.
Vec6 Landmarks::locate(const SensorPolicy& policy, const Filter& filter, Window& window,
                       FeatureBlock& block) {
  constexpr int kRelinearisations = 3;  // While the speed is unknown the prediction can be far off.
  constexpr int kReweightings = 4;
  constexpr double kHeldStillVariance = 3;  // For the landmarks' own errors, in units of the noise.

  const int column = Filter::clone_column(window.present_slot());
  Vec6 offset = Vec6::Zero();
  for (int pass = 0; pass < (policy.settling ? kRelinearisations : 1); ++pass) {
    const Vec6 at = offset;
    linearise(filter, window, block, false);
    for (int step = 0; step < kReweightings; ++step) {
      const Vec6 moved = offset - at;
      const auto misfit = [&](const Entry& entry) {
        return (entry.residual - entry.by_clone * moved).squaredNorm();
      };
      const double spread = median_over_visible(misfit) + kLeastSpread;
      PoseInformation information;
      for (const Entry& entry : entries_) {
        if (entry.rank > 0) {
          const Kernel kernel = policy.kernel == Kernel::kNone ? Kernel::kNone : Kernel::kCauchy;
          const double weight =
              robust_weight(kernel, static_cast<float>(2 * std::sqrt(misfit(entry) / spread))) /
              (kHeldStillVariance * policy.variance_scale);
          information.matrix += weight * entry.by_clone.transpose() * entry.by_clone;
          information.vector += weight * entry.by_clone.transpose() * entry.residual;
        }
      }
      offset =
          solve_pose(filter.covariance<6>(column, column), measure_from(at, information)).offset;
    }
    window.place_present(filter.clone(window.present_slot()).plus(offset));
  }
  return offset;
}

Outcome Landmarks::update(const SensorPolicy& policy, Window& window, FeatureBlock& block,
                          Batch& batch, Span<bool> rejected, Filter& filter) {
  constexpr int kStrikesToReject = 2;
  if (count_ == 0) {
    return Outcome::kPrimed;
  }
  const Vec6 offset = locate(policy, filter, window, block);
  linearise(filter, window, block, true);
  batch.clear();
  batch.observe_typical(policy.variance_scale * median_over_visible([&](const Entry& entry) {
                          return entry.innovation.statistic(policy.variance_scale) /
                                 entry.innovation.degrees();
                        }));

  // While the pose is vague its own gate passes anything, so a landmark must also fit as well as
  // the others do at the pose that they agree on.
  constexpr double kLargestMisfit = 20;
  const double spread =
      median_over_visible([](const Entry& entry) { return entry.residual.squaredNorm(); }) +
      kLeastSpread;
  const Rows rows = filter.begin_update(3 * count_);
  int used = 0;
  for (int slot = 0; slot < static_cast<int>(entries_.size()); ++slot) {
    Entry& entry = entries_[slot];
    if (entry.track == kNone) {
      continue;
    }
    const bool fits =
        policy.kernel == Kernel::kNone || entry.residual.squaredNorm() < kLargestMisfit * spread;
    const double scale =
        std::sqrt(entry.rank > 0 ? batch.admit(entry.innovation, policy, fits) : 0);
    entry.strikes = scale > 0 ? 0 : entry.strikes + 1;
    rejected[entry.track] = entry.strikes >= kStrikesToReject;
    window.forget(entry.track);
    if (scale > 0) {
      rows.jacobian.set(used, Filter::clone_column(window.present_slot()),
                        Mat<3, 6>(scale * entry.by_clone));
      rows.jacobian.set(used, filter.landmark_column(slot), Mat3(scale * entry.by_landmark));
      Eigen::Map<Vec3>(rows.residual.data() + used) =
          scale * (entry.residual + entry.by_clone * offset);
      used += entry.rank;
    }
  }
  return batch.update(used, policy, filter);
}

}  // namespace keel
