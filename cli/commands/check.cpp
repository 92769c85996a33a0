#include "commands/check.h"

#include <fmt/core.h>

#include "commands/console.h"
#include "commands/replay.h"
#include "formats/input_error.h"
#include "report/summary.h"

namespace keel::cli {
namespace {

void require_sound_tolerances(const Tolerances& limits) {
  for (const double limit : {limits.time_s, limits.position_m, limits.angle_deg, limits.trust_s}) {
    if (!(limit >= 0.0)) {
      throw InputError(fmt::format("a tolerance is {}; expected a number from 0 up", limit));
    }
  }
}

std::optional<std::string> first_row_difference(Replay& replay, GoldenRows& golden) {
  while (const StateRow* row = replay.next()) {
    if (std::optional<std::string> difference = golden.compare(*row)) {
      return difference;
    }
  }
  return golden.compare_end();
}

}  // namespace

int check_command(const CheckOptions& options) {
  require_sound_tolerances(options.tolerances);
  const RunIdentity identity = read_run_identity(options.golden / "summary.json");
  const bool exact = options.exact || (!options.tolerant && identity.version == keel_version());
  GoldenRows golden(options.golden / "states.csv",
                    exact ? std::nullopt : std::optional(options.tolerances));
  Replay replay(options.input);

  std::optional<std::string> difference = first_row_difference(replay, golden);
  const RunTotals& totals = replay.totals();
  // The digest also covers what states.csv leaves out: the twists and the whole covariance.
  if (!difference && exact && digest_text(totals.digest) != identity.digest) {
    difference = fmt::format("digest differs: {} here, {} in the golden",
                             digest_text(totals.digest), identity.digest);
  }
  if (!difference && totals.diverged) {
    difference = keel_status_text(KEEL_LOG_DIVERGED);
  }
  print_warnings(warning_lines(totals));
  const std::string verdict = difference.value_or(fmt::format("{} poses match", totals.poses));
  fmt::print("{} {} against {} ({}): {}\n", difference ? "FAIL" : "PASS", totals.input,
             options.golden.string(), exact ? "bit for bit" : "within tolerances", verdict);
  return difference ? kExitCheckFailed : kExitDone;
}

}  // namespace keel::cli
