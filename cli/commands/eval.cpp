#include "commands/eval.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <ostream>

namespace keel::cli {
namespace {

constexpr std::size_t kHighErrorRunsShown = 10;

nlohmann::ordered_json statistics_json(const ErrorStatistics& s) {
  return {{"rmse", s.rmse}, {"mean", s.mean}, {"median", s.median}, {"max", s.max}};
}

nlohmann::ordered_json evaluation_json(const Evaluation& evaluation) {
  const TrajectoryMetrics& metrics = evaluation.trajectory;
  nlohmann::ordered_json json = {{"poses", evaluation.estimated_poses},
                                 {"pairs", metrics.pairs},
                                 {"duration_s", metrics.duration_s},
                                 {"path_m", metrics.path_m},
                                 {"ate_m", statistics_json(metrics.ate_m)},
                                 {"attitude_deg", statistics_json(metrics.attitude_deg)},
                                 {"height_m", statistics_json(metrics.height_m)},
                                 {"rpe_m", statistics_json(metrics.rpe_m)},
                                 {"rpe_deg", statistics_json(metrics.rpe_deg)},
                                 {"end_drift_m", metrics.end_drift_m},
                                 {"high_error_runs", nlohmann::ordered_json::array()}};
  for (const HighErrorRun& run : metrics.high_error_runs) {
    json["high_error_runs"].push_back(
        {{"from_s", seconds_between(evaluation.origin_ns, run.first_ns)},
         {"to_s", seconds_between(evaluation.origin_ns, run.last_ns)},
         {"peak_m", run.peak_m}});
  }
  if (const auto& bounds = evaluation.bounds) {
    json["bound"] = {{"lost", bounds->lost},
                     {"judged", bounds->judged},
                     {"exceeded", bounds->exceeded},
                     {"exceeded_share", bounds->exceeded_share},
                     {"median_m", bounds->median_bound_m}};
  }
  return json;
}

std::string statistics_row(const char* name, const ErrorStatistics& s) {
  return fmt::format("{:<15}{:>12.6f}{:>12.6f}{:>12.6f}{:>12.6f}\n", name, s.rmse, s.mean, s.median,
                     s.max);
}

void print_evaluation(const Evaluation& evaluation, double high_error_m, std::ostream& out) {
  const TrajectoryMetrics& metrics = evaluation.trajectory;
  out << fmt::format("{} pairs from {} poses, over {:.2f} s and {:.2f} m\n", metrics.pairs,
                     evaluation.estimated_poses, metrics.duration_s, metrics.path_m)
      << fmt::format("{:<15}{:>12}{:>12}{:>12}{:>12}\n", "", "rmse", "mean", "median", "max")
      << statistics_row("ATE (m)", metrics.ate_m) << statistics_row("height (m)", metrics.height_m)
      << statistics_row("attitude (deg)", metrics.attitude_deg)
      << statistics_row("RPE (m)", metrics.rpe_m) << statistics_row("RPE (deg)", metrics.rpe_deg)
      << fmt::format("end drift: {:.6f} m\n", metrics.end_drift_m);
  const std::vector<HighErrorRun>& runs = metrics.high_error_runs;
  out << fmt::format("runs of error above {:g} m: {}\n", high_error_m, runs.size());
  for (std::size_t i = 0; i < std::min(runs.size(), kHighErrorRunsShown); ++i) {
    out << fmt::format("  {:.2f} to {:.2f} s, peak {:.3f} m\n",
                       seconds_between(evaluation.origin_ns, runs[i].first_ns),
                       seconds_between(evaluation.origin_ns, runs[i].last_ns), runs[i].peak_m);
  }
  if (runs.size() > kHighErrorRunsShown) {
    out << "  (--json lists the rest)\n";
  }
  if (const auto& bounds = evaluation.bounds) {
    out << fmt::format(
        "error bound: exceeded by {} of {} poses ({:.2f}%), median {:.4f} m; {} poses lost\n",
        bounds->exceeded, bounds->judged, 100.0 * bounds->exceeded_share, bounds->median_bound_m,
        bounds->lost);
  }
}

}  // namespace

void eval_command(const EvalOptions& options, std::ostream& out) {
  const Evaluation evaluation = evaluate(options.evaluation);
  if (options.json) {
    out << evaluation_json(evaluation).dump(2) << '\n';
  } else {
    print_evaluation(evaluation, options.evaluation.metrics.high_error_m, out);
  }
}

}  // namespace keel::cli
