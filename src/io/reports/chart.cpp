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

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then some of Tol's.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
                              "#000000", "#882255", "#999933", "#332288", "#44aa99", "#aa4499"};

using Places = std::vector<std::array<double, 2>>;

/// Maps one coordinate of the data onto the page.
class AxisScale {
 public:
  AxisScale(const Chart& chart, std::size_t coordinate, double from, double to)
      : axis_(coordinate == 0 ? chart.x : chart.y), from_(from), to_(to) {
    if (axis_.range) {
      for (const double end : *axis_.range) include(end);
    } else {
      for (const Series& series : chart.series) {
        for (const auto& point : series.points) include(point[coordinate]);
      }
    }
    if (least_ > most_) least_ = most_ = 0;
    const double size = std::max(std::abs(least_), std::abs(most_));
    const double room = std::ranges::any_of(chart.series, &Series::filled) ? 1e-6 : 0.04;
    const double margin =
        most_ - least_ > 1e-9 * size ? room * (most_ - least_) : 0.1 * (size > 0 ? size : 1);
    least_ -= margin;
    most_ += margin;
  }

  /// Not finite for a value that the axis cannot show.
  double operator()(double value) const {
    return from_ + (warp(value) - least_) / (most_ - least_) * (to_ - from_);
  }

  std::vector<double> ticks() const {
    const bool decades = axis_.logarithmic && most_ - least_ > 2.5;
    if (axis_.logarithmic && !decades && most_ - least_ > 0.8) return ones_twos_and_fives();
    const double least = axis_.logarithmic && !decades ? std::pow(10, least_) : least_;
    const double most = axis_.logarithmic && !decades ? std::pow(10, most_) : most_;
    double step = std::pow(10, std::floor(std::log10((most - least) / 7)));
    for (const double factor : {2.0, 2.5, 2.0}) {
      if ((most - least) / step > 7) step *= factor;
    }
    if (decades || axis_.whole) step = std::ceil(step);
    std::vector<double> ticks;
    for (auto count = static_cast<long>(std::ceil(least / step));
         static_cast<double>(count) * step <= most; ++count) {
      const double tick = static_cast<double>(count) * step;
      ticks.push_back(decades ? std::pow(10, tick) : tick);
    }
    return ticks;
  }

 private:
  double warp(double value) const { return axis_.logarithmic ? std::log10(value) : value; }

  std::vector<double> ones_twos_and_fives() const {
    std::vector<double> ticks;
    for (auto power = static_cast<int>(std::floor(least_)); power <= most_; ++power) {
      for (const double digit : {1, 2, 5}) {
        const double tick = digit * std::pow(10, power);
        if (warp(tick) >= least_ && warp(tick) <= most_) ticks.push_back(tick);
      }
    }
    return ticks;
  }

  void include(double value) {
    if (!std::isfinite(warp(value))) return;
    least_ = std::min(least_, warp(value));
    most_ = std::max(most_, warp(value));
  }

  const ChartAxis& axis_;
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

pugi::xml_node add_line(pugi::xml_node svg, const Places& corners, const char* colour) {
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

void add_series(pugi::xml_node svg, const Series& series, const Places& places) {
  const char* colour = colour_code(series.colour);
  if (places.empty()) return;
  const auto [x, y] = places[0];
  if (places.size() == 1) {
    add(svg, "circle",
        {{"cx", pixels(x)},
         {"cy", pixels(y)},
         {"r", "3.5"},
         {"fill", series.dashed ? "white" : colour},
         {"stroke", colour},
         {"stroke-width", "1.5"}});
  } else if (series.filled) {
    const auto [right, top] = places[1];
    add(svg, "rect",
        {{"x", pixels(x)},
         {"y", pixels(top)},
         {"width", pixels(right - x)},
         {"height", pixels(y - top)},
         {"fill", colour},
         {"shape-rendering", "crispEdges"}});
  } else {
    set(add_line(svg, places, colour), {{"stroke-width", pixels(series.width)},
                                        {"stroke-dasharray", series.dashed ? "6 4" : "none"}});
  }
}

/// Leaves out what the axes cannot show, and the points of a long line that the eye cannot.
Places placed(const Series& series, const AxisScale& x, const AxisScale& y) {
  constexpr double kFarOff = 1e4;
  Places places;
  for (const auto& [across, up] : series.points) {
    if (!std::isfinite(x(across)) || !std::isfinite(y(up))) continue;
    const std::array place{x(across), std::clamp(y(up), -kFarOff, kFarOff)};
    if (places.size() > 1) {
      const auto [before_x, before_y] = places[places.size() - 2];
      if (std::hypot(places.back()[0] - before_x, places.back()[1] - before_y) < 0.5)
        places.pop_back();
    }
    places.push_back(place);
  }
  return places;
}

/// Returns where it ends.
double add_legend(pugi::xml_node svg, const Chart& chart) {
  std::set<std::string> listed{""};
  double x = kLeft;
  double y = kBottom + 62;
  for (const Series& series : chart.series) {
    if (!listed.insert(series.label).second) continue;
    const double width = 52 + 7.2 * static_cast<double>(series.label.size());
    const bool starts_key = series.colour == kGrey && !series.dashed;
    if (x > kLeft && (x + width > kWidth || starts_key)) {
      x = kLeft;
      y += kLegendRow;
    }
    const double half = series.filled ? 6 : 0;
    add_series(svg, series, {{x, y - 4 + half}, {x + 26, y - 4 - half}});
    add_text(svg, x + 32, y, "start", series.label);
    x += width;
  }
  return y;
}

}  // namespace

const char* colour_code(std::size_t colour) {
  return colour == kGrey ? "#777777" : kColours[colour % kColours.size()];
}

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

  // An inner picture with the same coordinates cuts off what is out of range.
  const pugi::xml_node plot =
      add(svg, "svg",
          {{"x", pixels(kLeft)},
           {"y", pixels(kTop)},
           {"width", pixels(kRight - kLeft)},
           {"height", pixels(kBottom - kTop)},
           {"viewBox", fmt::format("{} {} {} {}", kLeft, kTop, kRight - kLeft, kBottom - kTop)}});
  for (const Series& series : chart.series) add_series(plot, series, placed(series, x, y));

  const double height = add_legend(svg, chart) + 14;
  set(svg, {{"width", pixels(kWidth)},
            {"height", pixels(height)},
            {"viewBox", fmt::format("0 0 {} {}", kWidth, height)}});
  std::ostringstream text;
  svg.print(text, "");
  return text.str();
}

}  // namespace pinch
