#include "commands/run.h"

#include <fmt/format.h>

#include "commands/console.h"
#include "commands/replay.h"
#include "formats/staged_file.h"
#include "formats/tum.h"
#include "report/html.h"
#include "report/state_table.h"
#include "report/summary.h"

namespace keel::cli {

int run_command(const RunOptions& options) {
  const auto output = [&options](const char* name) {
    require_not_input(options.input, options.out / name);
    return StagedFile(options.out / name);
  };
  Replay replay(options.input);
  StagedFile trajectory = output("trajectory.tum");
  StagedFile states = output("states.csv");
  StagedFile report = output("report.html");
  StagedFile summary = output("summary.json");

  Timeline timeline;
  while (const StateRow* row = replay.next()) {
    const std::vector<StateField> fields = state_fields(*row);
    if (timeline.spans().empty()) {
      states.write(csv_line(fields, &StateField::name));
    }
    states.write(csv_line(fields, &StateField::text));
    trajectory.write(tum_line({row->state.time_ns, row->state.T_world_imu}));
    timeline.add(*row);
  }
  const RunTotals& totals = replay.totals();
  report.write(report_html(totals, timeline));
  summary.write(summary_json(totals));

  const auto files = {&trajectory, &states, &report, &summary};
  for (StagedFile* file : files) {
    file->close();
  }
  for (StagedFile* file : files) {
    file->commit();
  }
  print_warnings(warning_lines(totals));
  fmt::print("{}\nreport {}\n", fmt::join(summary_lines(totals), "\n"),
             (options.out / "report.html").string());
  return totals.diverged ? kExitCheckFailed : kExitDone;
}

}  // namespace keel::cli
