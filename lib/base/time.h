#pragma once

#include <cstdint>

namespace keel {

/// Stamps lie in [0, kMaxStampNs], which leaves room to add any offset or period to them.
constexpr std::int64_t kMaxStampNs = 5'000'000'000'000'000'000;

/// Earlier than every stamp, yet safe to subtract from one.
constexpr std::int64_t kNeverNs = -4'000'000'000'000'000'000;

constexpr bool is_stamp(std::int64_t time_ns) { return time_ns >= 0 && time_ns <= kMaxStampNs; }

/// A sensor's stamp in the IMU's clock, or kNeverNs if either is out of range.
constexpr std::int64_t shifted_stamp_ns(std::int64_t time_ns, std::int64_t offset_ns) {
  return is_stamp(time_ns) && is_stamp(time_ns + offset_ns) ? time_ns + offset_ns : kNeverNs;
}

constexpr double to_seconds(std::int64_t duration_ns) {
  return static_cast<double>(duration_ns) * 1e-9;
}

/// Rounds to nearest. `duration_s` must be within +-9e9.
constexpr std::int64_t to_nanoseconds(double duration_s) {
  return static_cast<std::int64_t>(duration_s * 1e9 + (duration_s < 0 ? -0.5 : 0.5));
}

}  // namespace keel
