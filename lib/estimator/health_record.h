#pragma once

#include <keel/keel.h>

#include "estimator/inbox.h"
#include "health/monitor.h"

namespace keel {

/// The counts alone.
keel_health to_c(const Tally& tally);

keel_health to_c(const Tally& tally, const AidHealth& aid, keel_condition condition,
                 const Quat& q_world_filter);

}  // namespace keel
