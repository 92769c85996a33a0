// Plots as inline SVG. Colours come from the page's style sheet, by class.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace keel::cli {

/// Safe as HTML text and as a quoted attribute.
[[nodiscard]] std::string html_escaped(std::string_view text);

struct PlotPoint {
  double x = 0.0;
  double y = 0.0;
};

enum class PlotScale {
  kLinear,
  kFromZero,
  kEqual  ///< A map: a metre is as long on both axes, and a dot marks the start.
};

/// Points that are not finite are left out.
[[nodiscard]] std::string line_plot(const std::vector<PlotPoint>& points, PlotScale scale,
                                    std::string_view x_label, std::string_view y_label);

/// A named state over time. Each interval begins where the one before it ends, the first at 0.
struct PlotBand {
  struct Interval {
    double end_s = 0.0;
    std::string state;
  };

  std::string name;
  std::vector<Interval> intervals;
};

/// The bands above one another, on the time axis of line_plot(), with a legend.
[[nodiscard]] std::string band_plot(const std::vector<PlotBand>& bands, double duration_s);

}  // namespace keel::cli
