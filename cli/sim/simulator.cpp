#include "sim/simulator.h"

#include <utility>

#include "sim/kinematics.h"

namespace keel::cli::sim {

Simulator::Simulator(Scenario scenario) : scenario_(std::move(scenario)) {
  for (const auto make_sensor : {make_imu, make_lidar}) {
    std::unique_ptr<Sensor> sensor = make_sensor(scenario_);
    Delivery first = sensor->measure();
    channels_.push_back({std::move(sensor), std::move(first)});
  }
}

keel_config Simulator::config() const {
  keel_config config{};
  keel_config_init(&config);
  for (const Channel& channel : channels_) {
    channel.sensor->describe(config);
  }
  return config;
}

std::optional<Reading> Simulator::next() {
  Channel* first = nullptr;
  for (Channel& channel : channels_) {
    if (channel.pending.complete_s <= scenario_.duration_s &&
        (first == nullptr || channel.pending.arrival_s < first->pending.arrival_s)) {
      first = &channel;
    }
  }
  if (first == nullptr) {
    return std::nullopt;
  }
  return std::exchange(first->pending, first->sensor->measure()).reading;
}

StampedPose Simulator::truth_at(std::int64_t time_ns) const {
  return {time_ns, pose_of(kinematics_at(scenario_.motion, time_at(time_ns)).T_world_imu)};
}

}  // namespace keel::cli::sim
