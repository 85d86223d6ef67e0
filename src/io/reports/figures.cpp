#include "io/reports/figures.hpp"

#include <algorithm>
#include <utility>

#include "agents/opening.hpp"
#include "io/text/json_field.hpp"
#include "pinch/errors.hpp"

namespace pinch {

Chart bounds_chart(const std::vector<Trace>& traces) {
  Chart chart{"Bounds at the start (upper dashed)", {"seconds", true}, {"value"}};
  for (std::size_t run = 0; run < traces.size(); ++run) {
    chart.series.push_back({traces[run].name, run, traces[run].lower});
    chart.series.push_back({"", run, traces[run].upper, true});
  }
  return chart;
}

Chart gap_chart(const std::vector<Trace>& traces) {
  Chart chart{"Gap between the bounds", {"seconds", true}, {"upper - lower", true}};
  for (std::size_t run = 0; run < traces.size(); ++run) {
    if (!traces[run].gap.empty()) chart.series.push_back({traces[run].name, run, traces[run].gap});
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
              {"probability of " + model.data().states[1]},
              {model.data().objective == Objective::kCost ? "cost" : "value"}};
  for (std::size_t index = 0; index < policies.size(); ++index) {
    const ActionChooser choose = action_chooser(model, policies[index].policy);
    if (!choose) throw InputError(policies[index].name + " has no value function to draw");
    if (index > 0) {
      chart.series.push_back({policies[index].name, model.actions() + index - 1, {}, true});
    }
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double second = 1.0 * sample / kSamples;
      const auto [action, worth] = choose(to_sparse({{1 - second, second}}), 0);
      const std::array point{second, model.in_own_units(worth)};
      if (!chart.series.empty()) chart.series.back().points.push_back(point);
      if (index == 0 && (chart.series.empty() || chart.series.back().colour != action)) {
        chart.series.push_back(
            {policies[0].name + ": " + model.data().actions[action], action, {point}, false, 4});
      }
    }
  }
  return chart;
}

}  // namespace pinch
