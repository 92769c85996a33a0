#include "sim/simulator.h"

#include <utility>

#include "sim/kinematics.h"

namespace keel::cli::sim {

Simulator::Simulator(Scenario scenario) : scenario_(std::move(scenario)) {
  const auto add = [&](std::unique_ptr<Sensor> sensor) {
    Delivery first = sensor->measure();
    channels_.push_back({std::move(sensor), std::move(first)});
  };
  add(make_imu(scenario_));
  if (scenario_.lidar_count > 0) {
    add(make_lidar(scenario_));
  }
  for (std::uint32_t index = 0; index < scenario_.camera_count; ++index) {
    add(make_camera(scenario_, index));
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
