#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "formats/text_rows.h"
#include "report/results.h"

namespace keel::cli {

struct Tolerances {
  double time_s = 0.001;
  double position_m = 0.02;
  double angle_deg = 0.2;
  double trust_s = 0.0;  ///< Trust may differ for less than this long at a stretch.
};

/// Pairs a run's rows with those of a golden states.csv, in order. Throws InputError.
class GoldenRows {
 public:
  /// Without tolerances, every field must have the same bits.
  GoldenRows(const std::filesystem::path& states_csv, const std::optional<Tolerances>& tolerances);

  /// Describes the first field in which `row` departs from the next golden row.
  [[nodiscard]] std::optional<std::string> compare(const StateRow& row);

  /// Describes the golden's next row, if the run has ended before it.
  [[nodiscard]] std::optional<std::string> compare_end();

 private:
  [[nodiscard]] std::size_t column(const std::string& name) const;
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> compare_bits(const StateRow& row) const;
  [[nodiscard]] std::optional<std::string> compare_pose(const keel_state& state,
                                                        const Tolerances& tolerances) const;
  [[nodiscard]] std::optional<std::string> compare_trust(const keel_state& state,
                                                         const Tolerances& tolerances);

  TextRows rows_;
  std::optional<Tolerances> tolerances_;
  std::map<std::string, std::size_t> columns_;  ///< By plain_name().
  std::size_t field_count_ = 0;
  std::optional<std::int64_t> trust_differs_since_ns_;
};

}  // namespace keel::cli
