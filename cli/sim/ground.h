// A robot that rolls without sliding: it always heads the way that it goes.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "sim/scenario.h"

namespace keel::cli::sim {

/// The base's origin is the middle of the rear axle. The IMU is off it, and rolled a little.
constexpr Placement kImuInBase{{0.3, 0.1, 0.35}, {0.04, 0.0, 0.0}};
constexpr double kWheelRadiusM = 0.1;

using Profile = std::function<Jet(const Jet&)>;

/// A path on the floor from the origin, lap after lap.
class Route {
 public:
  /// `heading_rad` takes the distance into a lap, and ends as it began, give or take whole turns.
  Route(double lap_m, Profile heading_rad);

  struct Place {
    Jet x_m;
    Jet y_m;
    Jet heading_rad;
  };

  [[nodiscard]] Place at(const Jet& distance_m) const;

 private:
  using Step = std::array<double, 2>;

  [[nodiscard]] Step step_m(double from_m, double to_m) const;

  double lap_m_;
  Profile heading_rad_;
  std::vector<Step> knots_m_;
};

/// `distance_m` takes the time. `floor_m` takes the distance, and lifts each axle in turn.
[[nodiscard]] Motion rolling(
    Route route, Profile distance_m,
    Profile floor_m = [](const Jet& /*distance_m*/) { return Jet{}; });

}  // namespace keel::cli::sim
