#include "io/reports/chart.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "io/text/words.hpp"
#include "pinch/sparse.hpp"

namespace pinch {
namespace {

constexpr double kWidth = 760;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 24;
constexpr double kTop = 40;
constexpr double kBottom = 360;
constexpr double kLegendRow = 20;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                              "#e69f00", "#56b4e9", "#000000"};

/// Maps one coordinate of the data onto the page.
class AxisScale {
 public:
  AxisScale(const Chart& chart, std::size_t coordinate, double from, double to)
      : logarithmic_((coordinate == 0 ? chart.x : chart.y).logarithmic), from_(from), to_(to) {
    for (const Series& series : chart.series) {
      for (const auto& point : series.points) {
        const double value = warp(point[coordinate]);
        if (!std::isfinite(value)) continue;
        least_ = std::min(least_, value);
        most_ = std::max(most_, value);
      }
    }
    if (least_ > most_) least_ = most_ = 0;
    const double size = std::max(std::abs(least_), std::abs(most_));
    const double margin =
        most_ - least_ > 1e-9 * size ? 0.04 * (most_ - least_) : 0.1 * (size > 0 ? size : 1);
    least_ -= margin;
    most_ += margin;
  }

  /// Not finite for a value that the axis cannot show.
  double operator()(double value) const {
    return from_ + (warp(value) - least_) / (most_ - least_) * (to_ - from_);
  }

  std::vector<double> ticks() const {
    const bool decades = logarithmic_ && most_ - least_ > 1.5;
    const double least = logarithmic_ && !decades ? std::pow(10, least_) : least_;
    const double most = logarithmic_ && !decades ? std::pow(10, most_) : most_;
    double step = std::pow(10, std::floor(std::log10((most - least) / 7)));
    for (const double factor : {2.0, 2.5, 2.0}) {
      if ((most - least) / step > 7) step *= factor;
    }
    if (decades) step = std::ceil(step);
    std::vector<double> ticks;
    for (auto count = static_cast<long>(std::ceil(least / step));
         static_cast<double>(count) * step <= most; ++count) {
      const double tick = static_cast<double>(count) * step;
      ticks.push_back(decades ? std::pow(10, tick) : tick);
    }
    return ticks;
  }

 private:
  double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double from_;
  double to_;
  double least_ = kInfinity;
  double most_ = -kInfinity;
};

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

void set(pugi::xml_node element, Attributes attributes) {
  for (const auto& [name, value] : attributes) element.append_attribute(name) = value.c_str();
}

pugi::xml_node add(pugi::xml_node svg, const char* name, Attributes attributes) {
  const pugi::xml_node element = svg.append_child(name);
  set(element, attributes);
  return element;
}

std::string pixels(double length) { return fmt::format("{:.1f}", length); }

pugi::xml_node add_text(pugi::xml_node svg, double x, double y, const char* anchor,
                        const std::string& text) {
  const pugi::xml_node element =
      add(svg, "text", {{"x", pixels(x)}, {"y", pixels(y)}, {"text-anchor", anchor}});
  element.text() = printable(text).c_str();
  return element;
}

pugi::xml_node add_line(pugi::xml_node svg, const std::vector<std::array<double, 2>>& corners,
                        const char* colour) {
  std::string points;
  for (const auto& [x, y] : corners) points += pixels(x) + ',' + pixels(y) + ' ';
  return add(svg, "polyline", {{"points", points}, {"fill", "none"}, {"stroke", colour}});
}

void add_axes(pugi::xml_node svg, const Chart& chart, const AxisScale& x, const AxisScale& y) {
  constexpr const char* kGridColour = "#e4e4e4";
  for (const double tick : chart.x.label.empty() ? std::vector<double>() : x.ticks()) {
    add_line(svg, {{x(tick), kTop}, {x(tick), kBottom}}, kGridColour);
    add_text(svg, x(tick), kBottom + 18, "middle", fmt::format("{:.10g}", tick));
  }
  for (const double tick : y.ticks()) {
    add_line(svg, {{kLeft, y(tick)}, {kRight, y(tick)}}, kGridColour);
    add_text(svg, kLeft - 6, y(tick) + 4, "end", fmt::format("{:.10g}", tick));
  }
  add_line(svg, {{kLeft, kTop}, {kLeft, kBottom}, {kRight, kBottom}}, "#666");
  set(add_text(svg, kLeft, 24, "start", chart.title),
      {{"font-size", "16"}, {"font-weight", "bold"}});
  add_text(svg, (kLeft + kRight) / 2, kBottom + 38, "middle", chart.x.label);
  set(add_text(svg, -(kTop + kBottom) / 2, 16, "middle", chart.y.label),
      {{"transform", "rotate(-90)"}});
}

void add_series(pugi::xml_node svg, const Series& series,
                const std::vector<std::array<double, 2>>& places) {
  const char* colour = kColours[series.colour % kColours.size()];
  if (places.size() == 1) {
    const auto [x, y] = places[0];
    add(svg, "circle",
        {{"cx", pixels(x)}, {"cy", pixels(y)}, {"r", "5"}, {"fill", colour}, {"stroke", "white"}});
    return;
  }
  set(add_line(svg, places, colour), {{"stroke-width", pixels(series.width)},
                                      {"stroke-dasharray", series.dashed ? "6 4" : "none"}});
}

}  // namespace

std::string to_svg(const Chart& chart) {
  pugi::xml_document document;
  pugi::xml_node svg = add(document, "svg",
                           {{"xmlns", "http://www.w3.org/2000/svg"},
                            {"role", "img"},
                            {"font-family", "sans-serif"},
                            {"font-size", "13"},
                            {"fill", "#222"}});
  svg.append_child("title").text() = printable(chart.title).c_str();
  add(svg, "rect", {{"width", "100%"}, {"height", "100%"}, {"fill", "white"}});
  const AxisScale x(chart, 0, kLeft, kRight);
  const AxisScale y(chart, 1, kBottom, kTop);
  add_axes(svg, chart, x, y);

  std::set<std::string> listed{""};
  double legend_x = kLeft;
  double legend_y = kBottom + 62;
  for (const Series& series : chart.series) {
    std::vector<std::array<double, 2>> places;
    for (const auto& [across, up] : series.points) {
      if (std::isfinite(x(across)) && std::isfinite(y(up))) places.push_back({x(across), y(up)});
    }
    add_series(svg, series, places);
    if (!listed.insert(series.label).second) continue;

    const double width = 52 + 7.2 * static_cast<double>(series.label.size());
    if (legend_x > kLeft && legend_x + width > kWidth) {
      legend_x = kLeft;
      legend_y += kLegendRow;
    }
    add_series(svg, series, {{legend_x, legend_y - 4}, {legend_x + 26, legend_y - 4}});
    add_text(svg, legend_x + 32, legend_y, "start", series.label);
    legend_x += width;
  }
  const double height = legend_y + 14;
  set(svg, {{"width", pixels(kWidth)},
            {"height", pixels(height)},
            {"viewBox", fmt::format("0 0 {} {}", kWidth, height)}});
  std::ostringstream text;
  svg.print(text, "");
  return text.str();
}

}  // namespace pinch
