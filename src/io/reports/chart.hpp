// Line charts as SVG. Debian's plotting libraries would add their load time to every run of Pinch.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace pinch {

struct Series {
  std::string label;  ///< For the legend; may be empty, or repeat another's.
  std::size_t colour = 0;
  std::vector<std::array<double, 2>> points;  ///< A single one is drawn as a dot.
  bool dashed = false;
  double width = 2;
};

struct ChartAxis {
  std::string label;         ///< Without one, the axis has no ticks either.
  bool logarithmic = false;  ///< Points that are not positive are then left out.
};

struct Chart {
  std::string title;
  ChartAxis x;
  ChartAxis y;
  std::vector<Series> series;
};

std::string to_svg(const Chart& chart);

}  // namespace pinch
