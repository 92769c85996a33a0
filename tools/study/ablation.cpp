// The RDIC-MSCKF paper's ablation, A0 to A4, on simulated stereo.
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "comparison.h"
#include "measures.h"
#include "studies.h"

namespace keel::cli::study {
namespace {

constexpr std::array kAblationScenes = {"room", "blur", "stripes", "crowd"};
constexpr std::uint64_t kAblationSeeds = 4;
constexpr double kAblationDurationS = 10.0;
constexpr std::uint32_t kAblationWidthPx = 320;
constexpr std::uint32_t kAblationHeightPx = 200;
constexpr double kChiSquare95Of3 = 7.815;

/// Every switch is set, so that a change of defaults does not change what a row means.
Variant stage(int number, const std::string& suffix = "", const std::string& extra = "") {
  Variant variant{fmt::format("A{}{}", number, suffix), {"tuning.gradient_residual=0"}};
  for (const auto& [name, first_stage] : {std::pair{"tracking_risk", 1},
                                          {"directional_covariance", 2},
                                          {"full_covariance", 3},
                                          {"batch_inflation", 4},
                                          {"feature_management", 4}}) {
    variant.settings.push_back(fmt::format("tuning.{}={:d}", name, number >= first_stage));
  }
  if (!extra.empty()) {
    variant.settings.push_back(extra);
  }
  return variant;
}

std::vector<Variant> ablation_variants() {
  return {stage(0),
          stage(1),
          stage(2),
          stage(3),
          stage(4),
          stage(4, ", gradient residual", "tuning.gradient_residual=1"),
          stage(0, ", no landmarks", "capacity.landmarks=0"),
          stage(4, ", no landmarks", "capacity.landmarks=0")};
}

/// All that is measured of one variant, over every run.
struct Samples {
  std::array<std::vector<double>, kAblationScenes.size()> scene_ate_m;
  std::vector<double> ate_m;
  std::vector<double> p90_m;
  std::vector<double> nis;
  std::vector<double> pose_nees;
  std::vector<double> position_nees;
  std::vector<double> bits;
  std::vector<double> effective_rank;
  std::vector<double> log10_condition;
};

struct AblationRun {
  ScenarioOutcome outcome;
  std::vector<keel_state> priors;  ///< Of some frames: the state at that time without the frame.
};

/// The state that the IMU alone gives at the stamp of the frame that `readings[first]` begins. With
/// no frame the estimator publishes every 50 ms, which is the cameras' period.
std::optional<keel_state> prior_of(Trial& trial, const std::vector<Reading>& readings,
                                   std::size_t first) {
  constexpr std::size_t kImuReadingsAhead = 40;
  std::vector<keel_imu> ahead;
  for (std::size_t i = first; i < readings.size() && ahead.size() < kImuReadingsAhead; ++i) {
    if (const auto* imu = std::get_if<keel_imu>(&readings[i])) {
      ahead.push_back(*imu);
    }
  }
  for (const ScenarioOutcome::Moment& moment : trial.foresee(ahead)) {
    if (moment.state.time_ns == std::get<Image>(readings[first]).time_ns) {
      return moment.state;
    }
  }
  return std::nullopt;
}

AblationRun replay_with_priors(const Recording& recording, const Variant& variant) {
  constexpr std::size_t kImagesBetweenPriors = 6;  // Even, so that each is the first of a pair.
  constexpr std::size_t kImagesBeforeMotion = 80;
  Trial trial(recording.config_of(variant));
  AblationRun run;
  std::size_t images = 0;
  for (std::size_t i = 0; i < recording.readings.size(); ++i) {
    if (std::holds_alternative<Image>(recording.readings[i]) &&
        images++ % kImagesBetweenPriors == 0 && images > kImagesBeforeMotion) {
      if (const std::optional<keel_state> prior = prior_of(trial, recording.readings, i)) {
        run.priors.push_back(*prior);
      }
    }
    trial.push(recording.readings[i]);
  }
  run.outcome = trial.finish(recording.motion);
  return run;
}

/// One run for each variant.
std::vector<AblationRun> run_variants(const char* scene, std::uint64_t seed) {
  sim::Scenario scenario = sim::make_scenario(scene);
  scenario.seed = seed;
  scenario.duration_s = kAblationDurationS;
  scenario.lidar_count = 0;
  scenario.camera_count = 2;
  scenario.camera.width = kAblationWidthPx;
  scenario.camera.height = kAblationHeightPx;
  const Recording recording(scenario);
  std::vector<AblationRun> runs;
  for (const Variant& variant : ablation_variants()) {
    runs.push_back(replay_with_priors(recording, variant));
  }
  return runs;
}

void add_run(const AblationRun& run, std::size_t scene, Samples& samples) {
  const ScenarioOutcome& outcome = run.outcome;
  samples.scene_ate_m.at(scene).push_back(outcome.metrics.ate_m.rmse);
  samples.ate_m.push_back(outcome.metrics.ate_m.rmse);
  samples.p90_m.push_back(quantile(position_errors_m(outcome.pairs, Alignment::kRigid), 0.9));
  for (const Nees& nees : nees_of(outcome)) {
    samples.pose_nees.push_back(nees.pose);
    samples.position_nees.push_back(nees.position);
  }
  auto prior = run.priors.begin();
  for (const ScenarioOutcome::Moment& moment : outcome.moments) {
    if (moment.camera[0].used > 0 && moment.camera[0].last_fused_ns == moment.state.time_ns) {
      samples.nis.push_back(moment.camera[0].nis);
    }
    if (prior == run.priors.end() || prior->time_ns != moment.state.time_ns) {
      continue;
    }
    if (const std::optional<Spectrum> spectrum = spectrum_of(*prior++, moment.state)) {
      samples.bits.push_back(spectrum->information_bits);
      samples.effective_rank.push_back(spectrum->effective_rank);
      samples.log10_condition.push_back(spectrum->log10_condition);
    }
  }
}

std::string mean_mm(const std::vector<double>& values_m) {
  return fmt::format("{:.2f}", 1e3 * statistics_of(values_m).mean);
}

std::vector<std::string> accuracy_row(const std::string& name, const Samples& samples,
                                      const Samples& baseline) {
  std::vector<std::string> row = {name};
  for (const std::vector<double>& ate_m : samples.scene_ate_m) {
    row.push_back(mean_mm(ate_m));
  }
  const int wins = std::inner_product(samples.ate_m.begin(), samples.ate_m.end(),
                                      baseline.ate_m.begin(), 0, std::plus<>(), std::less<>());
  row.insert(row.end(), {mean_mm(samples.ate_m), mean_mm(samples.p90_m),
                         fmt::format("{} of {}", wins, samples.ate_m.size())});
  return row;
}

std::vector<std::string> consistency_row(const std::string& name, const Samples& samples) {
  const auto cell = [](const std::vector<double>& values, double share, double degrees = 1.0) {
    return fmt::format("{:.2f}", quantile(values, share) / degrees);
  };
  const std::vector<double>& position = samples.position_nees;
  const auto inside = std::count_if(position.begin(), position.end(),
                                    [](double nees) { return nees <= kChiSquare95Of3; });
  return {name,
          cell(samples.nis, 0.5),
          cell(samples.nis, 0.9),
          cell(samples.pose_nees, 0.5, 6.0),
          cell(samples.pose_nees, 0.9, 6.0),
          cell(position, 0.5, 3.0),
          fmt::format("{:.0f}%",
                      100.0 * static_cast<double>(inside) / static_cast<double>(position.size())),
          cell(samples.bits, 0.5),
          cell(samples.effective_rank, 0.5),
          cell(samples.log10_condition, 0.5)};
}

}  // namespace

std::string ablation() {
  const std::vector<Variant> variants = ablation_variants();
  std::vector<Samples> samples(variants.size());
  for (std::size_t scene = 0; scene < kAblationScenes.size(); ++scene) {
    std::vector<std::future<std::vector<AblationRun>>> seeds;
    for (std::uint64_t seed = 1; seed <= kAblationSeeds; ++seed) {
      seeds.push_back(
          std::async(std::launch::async, run_variants, kAblationScenes.at(scene), seed));
    }
    for (auto& seed : seeds) {
      const std::vector<AblationRun> runs = seed.get();
      for (std::size_t row = 0; row < variants.size(); ++row) {
        add_run(runs[row], scene, samples[row]);
      }
    }
  }

  std::vector<std::string> header = {"Errors in mm"};
  header.insert(header.end(), kAblationScenes.begin(), kAblationScenes.end());
  header.insert(header.end(), {"Mean ATE", "Mean P90", "Runs better than A0"});
  std::vector<std::vector<std::string>> accuracy = {header};
  std::vector<std::vector<std::string>> consistency = {
      {"Medians, unless marked", "NIS", "NIS P90", "Pose NEES", "Pose NEES P90", "Position NEES",
       "Inside 95%", "Bits", "Rank", "log10 κ"}};
  for (std::size_t row = 0; row < variants.size(); ++row) {
    accuracy.push_back(accuracy_row(variants[row].name, samples[row], samples.front()));
    consistency.push_back(consistency_row(variants[row].name, samples[row]));
  }
  return markdown_table(accuracy) + markdown_table(consistency);
}

}  // namespace keel::cli::study
