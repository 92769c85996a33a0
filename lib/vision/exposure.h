#pragma once

#include <cstdint>

#include "vision/image.h"

namespace keel {

/// What a whole frame is worth, before any feature is looked for.
struct Exposure {
  double quality = 0;  ///< From 0 to 1: one less the image score of the pose-fusion paper (eq. 5).
  bool blank = true;   ///< Dark, washed out or covered: nothing stands out from the noise.
  std::uint64_t fingerprint = 0;  ///< A live sensor's noise never repeats it.
};

Exposure judge_exposure(const Pyramid& pyramid);

}  // namespace keel
