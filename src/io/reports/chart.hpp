// Line charts as SVG. Debian's plotting libraries would add their load time to every run of Pinch.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace pinch {

/// The colour of a key in the legend that stands for no one series.
inline constexpr std::size_t kGrey = -1;

struct Series {
  std::string label;  ///< For the legend; may be empty, or repeat another's.
  std::size_t colour = 0;
  std::vector<std::array<double, 2>> points;  ///< A single one is drawn as a dot.
  bool dashed = false;                        ///< A dot is then hollow.
  double width = 2;
  bool filled = false;  ///< The two points are the corners of a box.
};

struct ChartAxis {
  std::string label;                           ///< Without one, the axis has no ticks either.
  bool logarithmic = false;                    ///< Points that are not positive are then left out.
  bool whole = false;                          ///< Only whole numbers get ticks.
  std::optional<std::array<double, 2>> range;  ///< By default, that of the points.
};

struct Chart {
  std::string title;
  ChartAxis x;
  ChartAxis y;
  std::vector<Series> series;
};

/// Such as "#0072b2".
const char* colour_code(std::size_t colour);

std::string to_svg(const Chart& chart);

}  // namespace pinch
