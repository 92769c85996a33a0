// Usage: keel_study [--into PAGE.md] [NAME...]
// Prints the tables of the named studies, or of all but `long`. With --into, each study's tables
// also replace what lies between <!-- NAME --> and <!-- /NAME --> in the page.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

#include "formats/input_error.h"
#include "sim/tables.h"
#include "studies.h"

namespace keel::cli::study {
namespace {

struct Study {
  const char* name;
  std::string (*run)();
  bool by_default;
};

constexpr std::array kStudies = {
    Study{"ablation", ablation, true},  Study{"depth", lidar_depth, true},
    Study{"loop", dark_loop, true},     Study{"board", board_crossing, true},
    Study{"parked", parked_hour, true}, Study{"long", long_drive, false}};

Study study_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Study& study : kStudies) {
    if (name == study.name) {
      return study;
    }
    names.emplace_back(study.name);
  }
  throw InputError(
      fmt::format("no study is named \"{}\"; choose from {}", name, fmt::join(names, ", ")));
}

void run_studies(std::vector<std::string> arguments) {
  std::string page;
  if (arguments.size() >= 2 && arguments[0] == "--into") {
    page = arguments[1];
    arguments.erase(arguments.begin(), arguments.begin() + 2);
  }
  std::vector<Study> chosen(arguments.size());
  std::transform(arguments.begin(), arguments.end(), chosen.begin(), study_named);
  if (chosen.empty()) {
    std::copy_if(kStudies.begin(), kStudies.end(), std::back_inserter(chosen),
                 [](const Study& study) { return study.by_default; });
  }
  for (const Study& study : chosen) {
    const std::string tables = study.run();
    fmt::print("## {}\n\n{}", study.name, tables);
    if (!page.empty()) {
      replace_tables(page, study.name, tables);
    }
  }
}

}  // namespace
}  // namespace keel::cli::study

int main(int argc, char** argv) {
  try {
    keel::cli::study::run_studies({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputc('\n', stderr);
    return 2;
  }
}
