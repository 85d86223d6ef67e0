#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/reports/wording.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr std::size_t kMostRows = 100;

/// Such as "above 0.96".
std::string range_words(const ActionRange& range) {
  const std::string from = chance_text(range.from, 3);
  const std::string to = chance_text(range.to, 3);
  if (range.from == range.to) return fmt::format("exactly {}", from);
  if (range.from == 0) return range.to == 1 ? "anything" : fmt::format("below {}", to);
  return range.to == 1 ? fmt::format("above {}", from) : fmt::format("from {} to {}", from, to);
}

std::string rule_words(const Model& model, const Thresholds& thresholds) {
  const Names& actions = model.data().actions;
  const std::vector<ActionRange>& ranges = thresholds.ranges;
  if (ranges.size() == 1) return fmt::format("always {}", actions[ranges[0].action]);
  // A corner of its own leaves its neighbour all but that point.
  return joined(ranges, "; ", [&](const ActionRange& range) {
    const bool all_else = range.from == 0 && range.to == 1;
    return fmt::format("{} {}", actions[range.action], all_else ? "otherwise" : range_words(range));
  });
}

/// Steps that follow each other with the same rule share a row.
Table thresholds_table(const Model& model, const std::vector<Thresholds>& all) {
  const Names& states = model.data().states;
  const bool by_step = all[0].step.has_value();
  Table table{.alignment = by_step ? "llll" : "lll"};
  table.rows.push_back({"probability of", "against", "action"});
  if (by_step) table.rows[0].insert(table.rows[0].begin(), "step");
  const auto cells = [&](const Thresholds& each) {
    return std::vector{states[each.state], states[each.other], rule_words(model, each)};
  };
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    if (table.rows.size() > kMostRows) {
      table.caption = fmt::format("The first {} of {}; the JSON has them all.", first, all.size());
      break;
    }
    std::vector<std::string> row = cells(all[first]);
    const Index step = all[first].step.value_or(0);
    for (end = first + 1; end < all.size() && all[end].step == step + (end - first);) {
      if (cells(all[end]) != row) break;
      ++end;
    }
    const std::size_t last = step + end - first - 1;
    if (by_step) {
      row.insert(row.begin(),
                 last == step ? std::to_string(step) : fmt::format("{}-{}", step, last));
    }
    table.rows.push_back(std::move(row));
  }
  return table;
}

/// Only where each step has one pair of states, and it is always the same by name.
std::optional<Chart> thresholds_chart(const Model& model, const std::vector<Thresholds>& all) {
  constexpr std::size_t kMostSteps = 400;
  const ModelData& data = model.data();
  const std::string state = data.states[all[0].state];
  Chart chart{
      "Action by step and belief", {.label = "step", .whole = true}, {"probability of " + state}};
  for (std::size_t index = 0; index < std::min(all.size(), kMostSteps); ++index) {
    if (all[index].step != index || data.states[all[index].state] != state) return std::nullopt;
    const auto step = static_cast<double>(index);
    for (const auto& [from, to, action] : all[index].ranges) {
      chart.series.push_back({.label = data.actions[action],
                              .colour = action,
                              .points = {{step - 0.5, from}, {step + 0.5, to}},
                              .filled = true});
    }
  }
  return chart;
}

}  // namespace

Section thresholds_section(const Model& model, const std::vector<Thresholds>& thresholds) {
  Section section{kThresholdsHeading};
  const ModelData& data = model.data();
  if (thresholds.size() > 1) {
    section.sentences.emplace_back(
        "Where two states are in doubt, the action goes by the probability of the first.");
    section.tables.push_back(thresholds_table(model, thresholds));
    if (std::optional<Chart> chart = thresholds_chart(model, thresholds)) {
      section.figures.push_back({"thresholds", std::move(*chart)});
    }
    return section;
  }
  const Thresholds& only = thresholds[0];
  const std::string state = data.states[only.state];
  if (model.states() > 2) {
    section.sentences.push_back(
        fmt::format("This is for when the state is {} or {}.", state, data.states[only.other]));
  }
  for (const ActionRange& range : only.ranges) {
    const std::string action = data.actions[range.action];
    if (range.from == 0 && range.to == 1) {
      section.sentences.push_back(fmt::format(
          "Take {} {}.", action, only.ranges.size() == 1 ? "at every belief" : "otherwise"));
    } else {
      section.sentences.push_back(fmt::format("Take {} when the probability of {} is {}.", action,
                                              state, range_words(range)));
    }
  }
  return section;
}

}  // namespace pinch
