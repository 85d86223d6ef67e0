#include "io/reports/figures.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/opening.hpp"
#include "io/text/json_field.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// A bound holds until the next is found.
Curve stairs(const Curve& curve) {
  Curve corners;
  for (const auto& [seconds, value] : curve) {
    if (!corners.empty()) corners.push_back({seconds, corners.back()[1]});
    corners.push_back({seconds, value});
  }
  return corners;
}

/// First bounds are often so loose that they would flatten the rest, so the range is that of the
/// later half of each curve, on the axis of time. It is empty if that leaves nothing to see.
std::optional<std::array<double, 2>> telling_range(const std::vector<Trace>& traces) {
  double least = kInfinity;
  double most = -kInfinity;
  for (const Trace& trace : traces) {
    for (const Curve* curve : {&trace.lower, &trace.upper}) {
      for (std::size_t index = curve->size(); index-- > 0;) {
        const auto [seconds, value] = (*curve)[index];
        least = std::min(least, value);
        most = std::max(most, value);
        if (seconds * seconds <= curve->front()[0] * curve->back()[0]) break;
      }
    }
  }
  if (!(most - least > 1e-4 * std::abs(most))) return std::nullopt;
  return std::array{least, most};
}

/// From when the first line comes into the range, to the end.
std::optional<std::array<double, 2>> times_within(const Chart& chart, std::array<double, 2> range) {
  std::array times{kInfinity, 0.0};
  for (const Series& series : chart.series) {
    for (const auto& [seconds, value] : series.points) {
      if (seconds <= 0 || value < range[0] || value > range[1]) continue;
      times = {std::min(times[0], seconds), std::max(times[1], seconds)};
    }
  }
  return times[0] < times[1] ? std::optional(times) : std::nullopt;
}

}  // namespace

Chart bounds_chart(std::string title, const std::vector<Trace>& traces) {
  Chart chart{std::move(title), {"seconds", true}, {"value"}};
  chart.y.range = telling_range(traces);
  for (std::size_t run = 0; run < traces.size(); ++run) {
    const Trace& trace = traces[run];
    if (trace.lower.empty() && trace.upper.empty()) continue;
    chart.series.push_back({trace.name, run});
    for (const Curve* curve : {&trace.lower, &trace.upper}) {
      if (curve->empty()) continue;
      chart.series.push_back({"", run, stairs(*curve), curve == &trace.upper});
      chart.series.push_back({"", run, {curve->back()}, curve == &trace.upper});
    }
  }
  if (chart.series.empty()) return chart;
  if (chart.y.range) chart.x.range = times_within(chart, *chart.y.range);
  chart.series.push_back({"lower bound", kGrey});
  chart.series.push_back({"upper bound", kGrey, {}, true});
  return chart;
}

Chart gap_chart(const std::vector<Trace>& traces) {
  Chart chart{"Gap between the bounds", {"seconds", true}, {"upper - lower", true}};
  for (std::size_t run = 0; run < traces.size(); ++run) {
    if (!traces[run].gap.empty())
      chart.series.push_back({traces[run].name, run, stairs(traces[run].gap)});
  }
  return chart;
}

bool is_simulation(const Source& source) {
  const std::string_view head = source.text().substr(0, 4096);
  return head.find('{') != std::string_view::npos &&
         head.find("\"ci95\"") != std::string_view::npos;
}

std::vector<SimulatedReturns> read_returns(const Source& source) {
  const JsonDocument document(source);
  std::vector<SimulatedReturns> players;
  for (const JsonField& result : document.root()["results"].items()) {
    SimulatedReturns returns{result["name"].text(), result["mean"].number()};
    if (!result["ci95"].items(2, "[low, high]")[0].is_null()) {
      returns.interval = result["ci95"].numbers();
    }
    if (result.has("quantiles")) {
      const auto [lowest, highest] = std::ranges::minmax(result["quantiles"].member_numbers());
      returns.quantiles = {lowest, highest};
    }
    players.push_back(std::move(returns));
  }
  return players;
}

Chart returns_chart(const std::vector<SimulatedReturns>& players) {
  Chart chart{
      "Simulated returns: mean, 95% interval (thick), outer quantiles (thin)", {}, {"return"}};
  for (std::size_t player = 0; player < players.size(); ++player) {
    const auto& [name, mean, interval, quantiles] = players[player];
    const auto at = static_cast<double>(player);
    chart.series.push_back({name, player, {{at - 0.3, mean}, {at + 0.3, mean}}});
    for (const auto& [range, width] : {std::pair(&interval, 10.0), {&quantiles, 1.0}}) {
      if (!range->empty()) {
        chart.series.push_back(
            {"", player, {{at, range->front()}, {at, range->back()}}, false, width});
      }
    }
  }
  return chart;
}

Chart value_chart(const Model& model, const std::vector<NamedPolicy>& policies) {
  constexpr int kSamples = 400;
  Chart chart{"Value by belief",
              {"probability of " + model.data().states[0]},
              {model.data().objective == Objective::kCost ? "cost" : "value"}};
  for (std::size_t index = 0; index < policies.size(); ++index) {
    const ActionChooser choose = action_chooser(model, *policies[index].policy);
    if (!choose) throw InputError(policies[index].name + " has no value function to draw");
    if (index > 0) {
      chart.series.push_back({policies[index].name, model.actions() + index - 1, {}, true});
    }
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double first = 1.0 * sample / kSamples;
      const auto [action, worth] = choose(to_sparse({{first, 1 - first}}), 0);
      const std::array point{first, model.in_own_units(worth)};
      if (!chart.series.empty()) chart.series.back().points.push_back(point);
      if (index == 0 && (chart.series.empty() || chart.series.back().colour != action)) {
        const std::string whose = policies.size() > 1 ? policies[0].name + ": " : "";
        chart.series.push_back({whose + model.data().actions[action], action, {point}, false, 4});
      }
    }
  }
  return chart;
}

}  // namespace pinch
