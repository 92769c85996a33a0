#include "lidar/thinner.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "base/bits.h"
#include "math/simd.h"

namespace keel {
namespace {

constexpr std::size_t kThinningBatch = 64;
constexpr std::int32_t kRanks = 1024;
constexpr float kMaxPointTime_s = 1;

/// Beyond this range points are too sparse to form planes, so they gain no more preference.
constexpr float kFarRange_m = 15;

/// A rank is the exponent and five mantissa bits of a float: steps of about 2% over 32 octaves.
constexpr int kRankShift = 18;
constexpr std::int32_t kRankOfOne = (127 << 5);

struct PointLanes {
  Floats x, y, z, time;
};

PointLanes point_lanes(const TimedPoint* points) {
  PointLanes lanes{};
  for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
    lanes.x[lane] = points[lane].x_m;
    lanes.y[lane] = points[lane].y_m;
    lanes.z[lane] = points[lane].z_m;
    lanes.time[lane] = points[lane].time_s;
  }
  return lanes;
}

Ints in_body(const PointLanes& p, const LidarModel& model) {
  const Vec3f& low = model.body_min_m;
  const Vec3f& high = model.body_max_m;
  return (p.x > low.x()) & (p.x < high.x()) & (p.y > low.y()) & (p.y < high.y()) & (p.z > low.z()) &
         (p.z < high.z());
}

Ints draw_ranks(const PointLanes& p, Floats range2_m2) {
  Words hash = bit_cast<Words>(p.x) * 0x9E3779B1U + bit_cast<Words>(p.y) * 0x85EBCA77U +
               bit_cast<Words>(p.z) * 0xC2B2AE3DU;
  hash = (hash ^ (hash >> 15U)) * 0x2C1B3C6DU;
  const Floats draw = __builtin_convertvector(bit_cast<Ints>(hash >> 8U), Floats);
  const Floats preference = lane_min(range2_m2, Floats{} + square(kFarRange_m)) + 1.0F;

  const Ints rank = (bit_cast<Ints>(draw / preference) >> kRankShift) - kRankOfOne + kRanks / 4;
  return lane_min(lane_max(rank, Ints{}), Ints{} + (kRanks - 1));
}

}  // namespace

Thinner::Thinner(Arena& arena, std::size_t budget)
    : budget_(budget),
      points_(arena.take<TimedPoint>(2 * budget + kThinningBatch)),
      ranks_(arena.take<std::uint16_t>(points_.size())),
      histogram_(arena.take<std::uint32_t>(kRanks)) {}

void Thinner::clear() {
  size_ = offered_ = usable_ = 0;
  rank_limit_ = kRanks;
  begin_s_ = kMaxPointTime_s;
  end_s_ = -kMaxPointTime_s;
  bad_time_ = false;
}

void Thinner::add(const void* xyzt, std::size_t count, const LidarModel& model) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const float min_range2_m2 = square(model.min_range_m);
  const float max_range2_m2 = square(model.max_range_m);
  Floats begin_s = Floats{} + begin_s_;
  Floats end_s = Floats{} + end_s_;
  Ints usable_count{};
  Ints bad_time{};
  std::array<TimedPoint, kThinningBatch> batch;
  std::array<std::int32_t, kThinningBatch> ranks;

  for (std::size_t first = 0; first < count; first += kThinningBatch) {
    const std::size_t present = std::min(kThinningBatch, count - first);
    std::memcpy(batch.data(), static_cast<const char*>(xyzt) + first * sizeof(TimedPoint),
                present * sizeof(TimedPoint));
    std::fill(batch.begin() + present, batch.end(), TimedPoint{kNan, kNan, kNan, kNan});
    for (std::size_t i = 0; i < kThinningBatch; i += kFloatLanes) {
      const PointLanes p = point_lanes(&batch[i]);
      const Floats range2_m2 = p.x * p.x + p.y * p.y + p.z * p.z;
      const Ints timed = lane_abs(p.time) <= kMaxPointTime_s;
      const Ints usable =
          (range2_m2 > min_range2_m2) & (range2_m2 <= max_range2_m2) & ~in_body(p, model);
      begin_s = timed ? lane_min(p.time, begin_s) : begin_s;
      end_s = timed ? lane_max(p.time, end_s) : end_s;
      usable_count -= usable;
      bad_time |= usable & ~timed;
      store(usable ? draw_ranks(p, range2_m2) : Ints{} + kRanks, &ranks[i]);
    }
    std::size_t size = size_;
    const std::int32_t limit = rank_limit_;
    for (std::size_t i = 0; i < present; ++i) {
      points_[size] = batch[i];
      ranks_[size] = static_cast<std::uint16_t>(ranks[i]);
      size += ranks[i] < limit ? 1 : 0;
    }
    size_ = size;
    if (size_ > 2 * budget_) {
      tighten();
    }
  }

  offered_ += count;
  for (std::size_t lane = 0; lane < kFloatLanes; ++lane) {
    begin_s_ = std::min(begin_s_, begin_s[lane]);
    end_s_ = std::max(end_s_, end_s[lane]);
    usable_ += usable_count[lane];
    bad_time_ = bad_time_ || bad_time[lane] != 0;
  }
}

Span<const TimedPoint> Thinner::finish() {
  if (size_ > budget_) {
    tighten();
  }
  return points_.first(size_);
}

/// Lowers the limit to the highest that fits the budget. Later points can only lower it further,
/// so when this runs does not change the final choice.
void Thinner::tighten() {
  histogram_.fill(0);
  for (const std::uint16_t rank : ranks_.first(size_)) {
    ++histogram_[rank];
  }
  std::size_t kept = 0;
  std::int32_t limit = 0;
  for (; limit < rank_limit_ && kept + histogram_[limit] <= budget_; ++limit) {
    kept += histogram_[limit];
  }
  rank_limit_ = limit;
  kept = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    const std::uint16_t rank = ranks_[i];
    points_[kept] = points_[i];
    ranks_[kept] = rank;
    kept += rank < limit ? 1 : 0;
  }
  size_ = kept;
}

}  // namespace keel
