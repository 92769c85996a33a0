// Translation-only KLT on dense 8 x 8 patches. It brings a feature within reach of its own Patch.
#pragma once

#include <optional>

#include "vision/image.h"
#include "vision/samples.h"

namespace keel {

/// The patch centred on `pixel`. False if it leaves the image.
bool sample_square(const Image& image, const Vec2f& pixel, Samples& samples);

/// Follows the patch at `from_px` into `to`, starting from `guess_px`, through the levels from
/// `top_level` down to `bottom_level`. A level where the patch leaves the image or is blank is
/// passed over; the answer is nothing if all were.
std::optional<Vec2f> track_coarsely(const Pyramid& from, const Vec2f& from_px, const Pyramid& to,
                                    const Vec2f& guess_px, int top_level, int bottom_level);

}  // namespace keel
