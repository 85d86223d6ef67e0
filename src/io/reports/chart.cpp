#include "io/reports/chart.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "io/text/escape.hpp"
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

std::string text_at(double x, double y, const char* anchor, const std::string& text,
                    const char* more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     more, markup_text(text)) +
         '\n';
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#e4e4e4"/>)", x1, y1, x2,
                     y2);
}

std::string axes(const Chart& chart, const AxisScale& x, const AxisScale& y) {
  std::string svg;
  for (const double tick : chart.x.label.empty() ? std::vector<double>() : x.ticks()) {
    svg += grid_line(x(tick), kTop, x(tick), kBottom) +
           text_at(x(tick), kBottom + 18, "middle", fmt::format("{:.10g}", tick));
  }
  for (const double tick : y.ticks()) {
    svg += grid_line(kLeft, y(tick), kRight, y(tick)) +
           text_at(kLeft - 6, y(tick) + 4, "end", fmt::format("{:.10g}", tick));
  }
  svg += fmt::format(R"(<path d="M{} {}V{}H{}" fill="none" stroke="#666"/>)", kLeft, kTop, kBottom,
                     kRight);
  svg += text_at(kLeft, 24, "start", chart.title, R"( font-size="16" font-weight="bold")");
  svg += text_at((kLeft + kRight) / 2, kBottom + 38, "middle", chart.x.label);
  return svg + text_at(-(kTop + kBottom) / 2, 16, "middle", chart.y.label,
                       R"svg( transform="rotate(-90)")svg");
}

std::string stroke(const Series& series, const std::vector<std::array<double, 2>>& pixels) {
  const char* colour = kColours[series.colour % kColours.size()];
  if (pixels.size() == 1) {
    return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="5" fill="{}" stroke="white"/>)",
                       pixels[0][0], pixels[0][1], colour);
  }
  std::string points;
  for (const auto& [x, y] : pixels) points += fmt::format("{:.1f},{:.1f} ", x, y);
  return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"{}/>)",
                     points, colour, series.width,
                     series.dashed ? R"( stroke-dasharray="6 4")" : "") +
         '\n';
}

}  // namespace

std::string to_svg(const Chart& chart) {
  const AxisScale x(chart, 0, kLeft, kRight);
  const AxisScale y(chart, 1, kBottom, kTop);
  std::string body = axes(chart, x, y);
  std::set<std::string> listed{""};
  double legend_x = kLeft;
  double legend_y = kBottom + 62;
  for (const Series& series : chart.series) {
    std::vector<std::array<double, 2>> pixels;
    for (const auto& [across, up] : series.points) {
      if (std::isfinite(x(across)) && std::isfinite(y(up))) pixels.push_back({x(across), y(up)});
    }
    body += stroke(series, pixels);
    if (!listed.insert(series.label).second) continue;

    const double width = 52 + 7.2 * static_cast<double>(series.label.size());
    if (legend_x > kLeft && legend_x + width > kWidth) {
      legend_x = kLeft;
      legend_y += kLegendRow;
    }
    body += stroke(series, {{legend_x, legend_y - 4}, {legend_x + 26, legend_y - 4}});
    body += text_at(legend_x + 32, legend_y, "start", series.label);
    legend_x += width;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="13" fill="#222">
<title>{2}</title><rect width="100%" height="100%" fill="white"/>
{3}</svg>
)",
      kWidth, legend_y + 14, markup_text(chart.title), body);
}

}  // namespace pinch
