#include "sim/kinematics.h"
#include "sim/random.h"
#include "sim/sensor.h"

namespace keel::cli::sim {
namespace {

class Imu final : public Sensor {
 public:
  explicit Imu(const Scenario& scenario)
      : spec_(scenario.imu),
        motion_(scenario.motion),
        random_(scenario.seed, Stream::kImu),
        gyroscope_bias_(noise(spec_.gyroscope_bias_sigma_rad_s)),
        accelerometer_bias_(noise(spec_.accelerometer_bias_sigma_m_s2)) {}

  void describe(keel_config& config) const override {
    describe_setting(config, "imu.update_rate_hz", {spec_.rate_hz});
    describe_setting(config, "imu.gravity_m_s2", {kSimulatedGravityMS2});
    describe_setting(config, "imu.gyroscope_noise_density", {spec_.gyroscope_noise_density});
    describe_setting(config, "imu.gyroscope_random_walk", {spec_.gyroscope_random_walk});
    describe_setting(config, "imu.accelerometer_noise_density",
                     {spec_.accelerometer_noise_density});
    describe_setting(config, "imu.accelerometer_random_walk", {spec_.accelerometer_random_walk});
  }

  Delivery measure() override {
    const double time_s = static_cast<double>(count_++) / spec_.rate_hz;
    const double root_hz = std::sqrt(spec_.rate_hz);
    const Kinematics truth = kinematics_at(motion_, time_s);
    const Eigen::Vector3d force_world =
        truth.acceleration_world_m_s2 + kSimulatedGravityMS2 * Eigen::Vector3d::UnitZ();

    keel_imu reading{stamp_at(time_s), {}, {}};
    Eigen::Vector3d::Map(reading.angular_rate_rad_s) =
        truth.angular_rate_imu_rad_s + gyroscope_bias_ +
        noise(spec_.gyroscope_noise_density * root_hz);
    Eigen::Vector3d::Map(reading.specific_force_m_s2) =
        truth.T_world_imu.linear().transpose() * force_world + accelerometer_bias_ +
        noise(spec_.accelerometer_noise_density * root_hz);
    gyroscope_bias_ += noise(spec_.gyroscope_random_walk / root_hz);
    accelerometer_bias_ += noise(spec_.accelerometer_random_walk / root_hz);
    return {reading, time_s,
            time_s + spec_.delay.least_s + spec_.delay.jitter_s * random_.uniform()};
  }

 private:
  Eigen::Vector3d noise(double sigma) {
    // Braces fix the order of the draws.
    return {random_.normal(sigma), random_.normal(sigma), random_.normal(sigma)};
  }

  const ImuSpec& spec_;
  const Motion& motion_;
  Random random_;
  Eigen::Vector3d gyroscope_bias_;
  Eigen::Vector3d accelerometer_bias_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Sensor> make_imu(const Scenario& scenario) {
  return std::make_unique<Imu>(scenario);
}

}  // namespace keel::cli::sim
