#include "commands/golden.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/text.h"
#include "report/state_table.h"

namespace keel::cli {
namespace {

std::string difference_at(std::int64_t time_ns, std::string_view field, std::string_view detail) {
  return fmt::format("at time {}, {} differs: {}", seconds_text(time_ns), field, detail);
}

std::string run_against_golden(std::string_view run, std::string_view golden) {
  return fmt::format("{} here, {} in the golden", run, golden);
}

/// A number may be spelt another way, and a word may be in another case.
bool same_field_value(const std::string& run, const std::string& golden) {
  if (run == golden) {
    return true;
  }
  const std::optional<long double> number = parse_table_number(run);
  return number ? number == parse_table_number(golden) : run == plain_name(golden);
}

/// From the chord between unit quaternions, which stays exact for small angles.
double angle_between_deg(const double (&a)[4], const double (&b)[4]) {
  constexpr double kDegreesInRadian = 57.29577951308232;
  double difference = 0.0;
  double sum = 0.0;
  for (std::size_t i = 0; i < 4; ++i) {
    difference = std::hypot(difference, a[i] - b[i]);
    sum = std::hypot(sum, a[i] + b[i]);
  }
  return 4.0 * std::atan2(std::min(difference, sum), std::max(difference, sum)) * kDegreesInRadian;
}

}  // namespace

GoldenRows::GoldenRows(const std::filesystem::path& states_csv,
                       const std::optional<Tolerances>& tolerances)
    : rows_(states_csv), tolerances_(tolerances) {
  while (columns_.count("time") == 0 || columns_.count("trust") == 0) {
    if (!rows_.next()) {
      rows_.fail("the file ends without a header that names time and trust");
    }
    columns_.clear();
    field_count_ = rows_.fields().size();
    for (std::size_t i = 0; i < field_count_; ++i) {
      columns_.emplace(plain_name(rows_.fields()[i]), i);
    }
  }
}

std::optional<std::string> GoldenRows::compare(const StateRow& row) {
  if (!rows_.next()) {
    return difference_at(row.state.time_ns, "time", "the golden has ended");
  }
  if (rows_.fields().size() != field_count_) {
    rows_.fail(
        fmt::format("has {} fields under a header of {}", rows_.fields().size(), field_count_));
  }
  if (!tolerances_) {
    return compare_bits(row);
  }
  const std::optional<std::string> difference = compare_pose(row.state, *tolerances_);
  return difference ? difference : compare_trust(row.state, *tolerances_);
}

std::optional<std::string> GoldenRows::compare_end() {
  if (!rows_.next()) {
    return std::nullopt;
  }
  return fmt::format("at time {}, time differs: the run has ended, and the golden goes on",
                     text("time"));
}

std::size_t GoldenRows::column(const std::string& name) const {
  const auto found = columns_.find(plain_name(name));
  if (found == columns_.end() || found->second >= rows_.fields().size()) {
    rows_.fail(fmt::format("has no field {}", name));
  }
  return found->second;
}

const std::string& GoldenRows::text(const std::string& name) const {
  return rows_.fields()[column(name)];
}

double GoldenRows::number(const std::string& name) const {
  return static_cast<double>(rows_.number(column(name)));
}

std::optional<std::string> GoldenRows::compare_bits(const StateRow& row) const {
  for (const StateField& field : state_fields(row)) {
    const bool has_column = columns_.count(plain_name(field.name)) != 0;
    const std::string golden = has_column ? text(field.name) : "no such column";
    if (!same_field_value(field.text, golden)) {
      return difference_at(row.state.time_ns, field.name, run_against_golden(field.text, golden));
    }
  }
  return std::nullopt;
}

std::optional<std::string> GoldenRows::compare_pose(const keel_state& state,
                                                    const Tolerances& tolerances) const {
  const long double golden_ns = std::round(rows_.number(column("time")) * 1e9L);
  if (std::abs(golden_ns - state.time_ns) > tolerances.time_s * 1e9) {
    return difference_at(state.time_ns, "time", fmt::format("the golden has {}", text("time")));
  }
  const auto& position_m = state.T_world_imu.position_m;
  const double distance_m = std::hypot(position_m[0] - number("x"), position_m[1] - number("y"),
                                       position_m[2] - number("z"));
  if (!(distance_m <= tolerances.position_m)) {
    return difference_at(state.time_ns, "position",
                         fmt::format("by {:.4g} m, over {} m", distance_m, tolerances.position_m));
  }
  const double quaternion[4] = {number("qx"), number("qy"), number("qz"), number("qw")};
  const double angle_deg = angle_between_deg(state.T_world_imu.quaternion, quaternion);
  if (!(angle_deg <= tolerances.angle_deg)) {
    return difference_at(
        state.time_ns, "attitude",
        fmt::format("by {:.4g} deg, over {} deg", angle_deg, tolerances.angle_deg));
  }
  return std::nullopt;
}

std::optional<std::string> GoldenRows::compare_trust(const keel_state& state,
                                                     const Tolerances& tolerances) {
  const std::string trust = keel_trust_text(static_cast<keel_trust>(state.trust));
  if (same_field_value(trust, text("trust"))) {
    trust_differs_since_ns_.reset();
    return std::nullopt;
  }
  const std::int64_t since_ns = trust_differs_since_ns_.value_or(state.time_ns);
  trust_differs_since_ns_ = since_ns;
  if (static_cast<double>(state.time_ns - since_ns) < tolerances.trust_s * 1e9) {
    return std::nullopt;
  }
  return difference_at(since_ns, "trust", run_against_golden(trust, text("trust")));
}

}  // namespace keel::cli
