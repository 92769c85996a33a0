// Takes a recording's transport delays out of the order of its readings.
#pragma once

#include <cstdint>
#include <memory>

#include "formats/source.h"

namespace keel::cli {

/// The longest that the readings of one stream wait for those of another.
inline constexpr std::int64_t kReorderWindow_ns = 2'000'000'000;

/// Seconds from the scan's stamp to its last point. Times beyond the library's limit do not count.
float last_point_time_s(const Scan& scan);

/// Merges the streams of `source` by the time at which each reading was complete: for a scan, that
/// of its last point, with the LiDAR's time offset. Each stream keeps its own order, and no reading
/// is dropped. Memory is bounded whatever the stamps are.
std::unique_ptr<Source> reordered(std::unique_ptr<Source> source);

}  // namespace keel::cli
