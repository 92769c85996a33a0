#include "commands/check.h"

#include <fmt/format.h>

#include "cli/commands/command_fixture.h"

namespace keel::test {
namespace {

class CheckCommand : public CommandFixture {
 protected:
  static constexpr std::size_t kRow = 5;

  void SetUp() override {
    CommandFixture::SetUp();
    ASSERT_EQ(run(), 0);
    options.input = input;
    options.golden = out();
    for (cli::TextRows rows(out() / "states.csv"); rows.next();) {
      table.push_back(rows.fields());
    }
  }

  std::string& cell(std::size_t row, const std::string& name) {
    return table.at(row).at(std::find(table[0].begin(), table[0].end(), name) - table[0].begin());
  }

  void shift(const std::string& name, long double by) {
    cell(kRow, name) = fmt::format("{:.12f}", std::stold(cell(kRow, name)) + by);
  }

  void replace_in_summary(const std::string& from, const std::string& to) {
    std::string summary = load(out() / "summary.json");
    save(out() / "summary.json", summary.replace(summary.find(from), from.size(), to));
  }

  /// What the check prints against `table`.
  std::string verdict(std::string text = "", const char* separator = ",", const char* end = "\n") {
    for (const std::vector<std::string>& row : table) {
      text += fmt::format("{}{}", fmt::join(row, separator), end);
    }
    save(out() / "states.csv", text);
    testing::internal::CaptureStdout();
    const int status = cli::check_command(options);
    std::string printed = testing::internal::GetCapturedStdout();
    EXPECT_EQ(printed.substr(0, 4), status == 0 ? "PASS" : "FAIL");
    return printed;
  }

  std::string at_row(const std::string& field) {
    return fmt::format("at time {}, {} differs", cell(kRow, "time"), field);
  }

  cli::CheckOptions options;
  std::vector<std::vector<std::string>> table;
};

TEST_F(CheckCommand, PassesARunsOwnResultHoweverItsTableIsSaved) {
  EXPECT_THAT(verdict(), testing::AllOf(HasSubstr("PASS"), HasSubstr("bit for bit")));
  EXPECT_THAT(verdict("\xEF\xBB\xBFTitle\r\n\r\n", ";", "\r\n"), HasSubstr("PASS"));
}

TEST_F(CheckCommand, NamesTheFirstTimeAndFieldThatDifferByOneBit) {
  cell(kRow, "vy") = fmt::to_string(std::nextafter(std::stod(cell(kRow, "vy")), 1.0));
  cell(kRow + 1, "x") = "7";
  EXPECT_THAT(verdict(), HasSubstr(at_row("vy")));
}

TEST_F(CheckCommand, FailsOnTheDigestAloneUnlessTolerant) {
  replace_in_summary(cli::read_run_identity(out() / "summary.json").digest, "0");
  EXPECT_THAT(verdict(), HasSubstr("digest differs"));
  options.tolerant = true;
  EXPECT_THAT(verdict(), HasSubstr("PASS"));
}

TEST_F(CheckCommand, IsTolerantOfAnotherVersionUnlessExact) {
  replace_in_summary(KEEL_VERSION, "0.0.0");
  shift("x", 0.019L);
  EXPECT_THAT(verdict(), HasSubstr("PASS"));
  shift("x", 0.002L);
  EXPECT_THAT(verdict(), HasSubstr(at_row("position")));
  options.exact = true;
  EXPECT_THAT(verdict(), HasSubstr(at_row("x")));
}

TEST_F(CheckCommand, HoldsAttitudeAndTimeToTheirTolerances) {
  options.tolerant = true;
  shift("qz", 0.0016L);  // 0.18 degrees.
  EXPECT_THAT(verdict(), HasSubstr("PASS"));
  shift("qz", 0.0003L);
  EXPECT_THAT(verdict(), HasSubstr(at_row("attitude")));
  const std::string expected = at_row("time");
  shift("time", 0.002L);
  EXPECT_THAT(verdict(), HasSubstr(expected));
}

TEST_F(CheckCommand, LetsTrustDifferOnlyForLessThanItsTolerance) {
  options.tolerant = true;
  cell(kRow, "trust") = "lost";
  EXPECT_THAT(verdict(), HasSubstr(at_row("trust")));
  options.tolerances.trust_s = 0.15;
  EXPECT_THAT(verdict(), HasSubstr("PASS"));
  for (std::size_t row = kRow; row < table.size(); ++row) {
    cell(row, "trust") = "lost";
  }
  EXPECT_THAT(verdict(), HasSubstr(at_row("trust")));
}

TEST_F(CheckCommand, FailsWhenEitherSideHasMoreRows) {
  table.push_back(table.back());
  EXPECT_THAT(verdict(), HasSubstr("the run has ended"));
  table.resize(table.size() - 2);
  EXPECT_THAT(verdict(), HasSubstr("the golden has ended"));
}

TEST_F(CheckCommand, RefusesABrokenGoldenByName) {
  const auto refusal = [this] { return refusal_of([this] { cli::check_command(options); }); };
  save(out() / "states.csv", "time,x,trust\n1,2\n");
  EXPECT_THAT(refusal(), HasSubstr("states.csv: line 2"));
  save(out() / "summary.json", "{");
  EXPECT_THAT(refusal(), HasSubstr("summary.json"));
  options.golden = folder / "absent";
  EXPECT_THAT(refusal(), HasSubstr("a golden is a folder that `keel run` wrote"));
}

}  // namespace
}  // namespace keel::test
