#include "estimator/health_record.h"

#include <algorithm>

#include "estimator/convert.h"

namespace keel {

keel_health to_c(const Tally& tally) {
  keel_health health{};
  health.last_rejection = tally.last_rejection;
  health.accepted = tally.accepted;
  health.rejected = tally.rejected;
  health.busy = tally.busy;
  return health;
}

keel_health to_c(const Tally& tally, const AidHealth& aid, keel_condition condition,
                 const Quat& q_world_filter) {
  const SensorRecord& record = aid.record;
  keel_health health = to_c(tally);
  health.condition = condition;
  health.last_fused_ns = std::max<std::int64_t>(aid.last_fused_ns, 0);
  health.quality = record.quality;
  health.nis = record.nis;
  copy_out(q_world_filter * record.free_direction_world, health.free_direction_world);
  health.free_translations = record.free_translations;
  health.free_rotations = record.free_rotations;
  health.offered = record.offered;
  health.used = record.used;
  health.iterations = record.iterations;
  std::copy(record.tracks_by_depth.begin(), record.tracks_by_depth.end(), health.tracks_by_depth);
  std::copy(record.rejected_by_depth.begin(), record.rejected_by_depth.end(),
            health.rejected_by_depth);
  return health;
}

}  // namespace keel
