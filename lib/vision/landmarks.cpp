#include "vision/landmarks.h"

#include <cmath>

namespace keel {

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
  entries_[slot] = {track, 0};
  slot_of_[track] = slot;
  ++count_;
}

std::optional<Mat3> Landmarks::linearise(int slot, const Filter& filter, Window& window,
                                         FeatureBlock& block) const {
  constexpr double kNearestLandmark_m = 0.05;
  const Span<const PosedSighting> sightings = window.sightings_of(entries_[slot].track);
  const AnchoredPoint point = AnchoredPoint::from_world(filter.landmark(slot), sightings[0]);
  if (!(point.coordinates.z() > 0 && point.coordinates.z() < 1 / kNearestLandmark_m) ||
      !block.linearise(sightings, point)) {
    return std::nullopt;
  }
  return point.by_world();
}

/// Iterates on the present clone alone, with the landmarks held still, and leaves the window there.
Vec6 Landmarks::locate(const Filter& filter, Window& window, FeatureBlock& block) const {
  constexpr int kLocatingSteps = 5;
  constexpr double kHeldStillVariance = 9;  // The landmarks' own errors, in units of the noise.
  const int column = Filter::clone_column(window.present_slot());
  Vec6 offset = Vec6::Zero();
  for (int step = 0; step < kLocatingSteps; ++step) {
    PoseInformation information;
    for (int slot = 0; slot < static_cast<int>(entries_.size()); ++slot) {
      if (entries_[slot].track != kNone && linearise(slot, filter, window, block)) {
        const Mat<3, 6> H = block.point_rows_of_one_clone();
        const auto sigmas =
            static_cast<float>(block.point_residual().norm() / std::sqrt(3 * kHeldStillVariance));
        const double weight = robust_weight(step == 0 ? Kernel::kHuber : Kernel::kCauchy, sigmas) /
                              kHeldStillVariance;
        information.matrix += weight * H.transpose() * H;
        information.vector += weight * H.transpose() * block.point_residual();
      }
    }
    offset =
        solve_pose(filter.covariance<6>(column, column), measure_from(offset, information)).offset;
    window.place_present(filter.clone(window.present_slot()).plus(offset));
  }
  return offset;
}

bool Landmarks::update(const SensorPolicy& policy, Window& window, FeatureBlock& block,
                       Batch& batch, Span<bool> rejected, Filter& filter) {
  constexpr int kStrikesToReject = 3;
  constexpr double kLargestLocatedResidual = 20;
  if (count_ == 0) {
    return true;
  }
  // While the speed is unknown the prediction can be far off, and too vague to gate anything.
  const Vec6 offset = policy.settling ? locate(filter, window, block) : Vec6::Zero();
  const int clone_column = Filter::clone_column(window.present_slot());
  const Rows rows = filter.begin_update(3 * count_);
  int used = 0;
  batch.clear();
  for (int slot = 0; slot < static_cast<int>(entries_.size()); ++slot) {
    Entry& entry = entries_[slot];
    if (entry.track == kNone) {
      continue;
    }
    const int column = filter.landmark_column(slot);
    const std::optional<Mat3> by_world = linearise(slot, filter, window, block);
    const bool located =
        by_world && (!policy.settling || block.point_residual().norm() < kLargestLocatedResidual);
    const double weight =
        located ? batch.admit(block.landmark_innovation(filter, clone_column, column, *by_world),
                              policy)
                : 0;
    entry.strikes = weight > 0 ? 0 : entry.strikes + 1;
    rejected[entry.track] = entry.strikes >= kStrikesToReject;
    window.forget(entry.track);
    if (weight > 0) {
      const Mat<3, 6> by_clone = block.point_rows_of_one_clone();
      const double scale = std::sqrt(weight);
      rows.jacobian.set(used, clone_column, Mat<3, 6>(scale * by_clone));
      rows.jacobian.set(used, column, Mat3(scale * block.point_factor() * *by_world));
      Eigen::Map<Vec3>(rows.residual.data() + used) =
          scale * (block.point_residual() + by_clone * offset);
      used += block.rank();
    }
  }
  return used == 0 || filter.update(used, batch.inflation());
}

}  // namespace keel
