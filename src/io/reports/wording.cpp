#include "io/reports/wording.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "io/reports/page.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

/// Of endings, and of actions that are never taken.
constexpr std::size_t kMostWordedRows = 20;

/// Exact outcomes may lack this much, from episodes too rare to follow.
constexpr double kRounding = 1e-7;

std::string value_text(double value) { return fmt::format("{:.6g}", value); }

const char* unit_of(const Model& model) {
  return model.data().objective == Objective::kCost ? "cost" : "reward";
}

SparseVector largest_first(SparseView entries) {
  SparseVector sorted(entries.begin(), entries.end());
  std::ranges::stable_sort(sorted, std::greater(), &Entry::value);
  return sorted;
}

std::string estimate_words(const Estimate& estimate) {
  const auto [low, high] = estimate.interval;
  if (estimate.exact || !(low < high)) return value_text(estimate.mean);
  return fmt::format("{} (95% interval: {} to {})", value_text(estimate.mean), value_text(low),
                     value_text(high));
}

Section overview(const Model& model, const Explanation& explanation) {
  Section section{"Model and policy", {describe_model(model)}};
  std::string policy = "acts on the exact belief";
  if (explanation.play == Play::kController) {
    policy = fmt::format("is a controller of {}", counted(explanation.nodes, "node"));
  } else if (explanation.play == Play::kLookahead) {
    policy = "looks one step ahead from the exact belief";
  } else if (explanation.nodes == 0) {
    policy = "is a learned table";
  }
  section.sentences.push_back(fmt::format(
      "The policy {}{}.", policy,
      explanation.horizon ? fmt::format(", for {}", counted(*explanation.horizon, "step")) : ""));
  const std::optional<Estimate>& value = explanation.outcomes.value;
  section.sentences.push_back(
      value
          ? fmt::format("Its expected {} {} is {}.", model.discount() < 1 ? "discounted" : "total",
                        unit_of(model), estimate_words(*value))
          : fmt::format("Its {} may never stop, so it has no total.", unit_of(model)));
  if (explanation.other_terminal_values) {
    section.sentences.emplace_back("That leaves out the terminal values that it was solved for.");
  }
  return section;
}

/// Such as "0-3, 7, 9, ..., 21".
std::string steps_words(const std::vector<Index>& steps) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < steps.size(); first = ++last) {
    const Index stride = first + 1 < steps.size() ? steps[first + 1] - steps[first] : 0;
    while (last + 1 < steps.size() && steps[last + 1] == steps[last] + stride) ++last;
    if (stride == 1) {
      runs.push_back(fmt::format("{}-{}", steps[first], steps[last]));
    } else if (last - first >= 4) {
      runs.push_back(fmt::format("{}, {}, ..., {}", steps[first], steps[first + 1], steps[last]));
    } else {
      runs.push_back(std::to_string(steps[last = first]));
    }
  }
  return joined(runs);
}

Section course_section(const Model& model, const Explanation& explanation) {
  const std::vector<Branch>& course = explanation.course;
  std::vector<Index> order;
  std::map<Index, std::vector<Index>> steps;
  for (const Branch& branch : course) {
    if (branch.action == kNone) continue;
    if (!steps.contains(branch.action)) order.push_back(branch.action);
    steps[branch.action].push_back(branch.step);
  }
  Table table{.alignment = "ll", .rows = {{"action", "at steps"}}};
  for (const Index action : order) {
    table.rows.push_back({model.data().actions[action], steps_words(steps[action])});
  }
  std::string end = "It goes on after them.";
  if (explanation.course_repeats_from) {
    end = fmt::format("It then repeats itself from step {}.", *explanation.course_repeats_from);
  } else if (course.back().action == kNone || course.back().step + 1 == explanation.horizon) {
    end = "The episode then ends.";
  }
  Section section{"Likeliest course"};
  section.sentences = {
      "If the likeliest observation always comes, the policy takes these actions, from step 0.",
      end};
  section.tables.push_back(std::move(table));
  return section;
}

Section tree_section(const Model& model, const std::vector<Branch>& tree) {
  Table table{.alignment = "llrrl",
              .rows = {{"observed", "action", "chance", "from the start", "belief"}}};
  double omitted = 1;
  for (const Branch& branch : tree) {
    std::string seen = joined(observation_words(model, branch.observations, 3), " or ");
    if (branch.observations.size() == model.observations()) seen = "anything";
    if (branch.step == 0) {
      seen = "start";
      omitted -= branch.probability;
    }
    omitted += branch.omitted * branch.probability;
    table.rows.push_back({std::string(2 * std::size_t{branch.step}, ' ') + seen,
                          branch.action == kNone ? "(ends)" : model.data().actions[branch.action],
                          chance_text(branch.chance), chance_text(branch.probability),
                          joined(belief_words(model, branch.belief))});
  }
  Section section{"Decision tree"};
  section.sentences.emplace_back("Each row follows the nearest one above that is indented less.");
  if (omitted > 1e-9) {
    section.sentences.push_back(fmt::format(
        "Histories too unlikely to list have a probability of {} in all.", chance_text(omitted)));
  }
  if (!tree.empty()) section.tables.push_back(std::move(table));
  return section;
}

/// Stacked bars, which fall short of 1 by the episodes that have ended.
Chart schedule_chart(const Model& model, const Outcomes& outcomes) {
  constexpr std::size_t kStepsWithoutEnd = 30;
  const bool ends =
      outcomes.steps < 0.9 * outcomes.most_steps || outcomes.most_steps == outcomes.schedule.size();
  Chart chart{"Action by step", {.label = "step", .whole = true}, {"share of all episodes"}};
  for (std::size_t step = 0; step < outcomes.schedule.size(); ++step) {
    if (sum(outcomes.schedule[step]) < 0.002 || (!ends && step == kStepsWithoutEnd)) break;
    const auto middle = static_cast<double>(step);
    double top = 0;
    for (const auto& [action, chance] : outcomes.schedule[step]) {
      chart.series.push_back({.label = model.data().actions[action],
                              .colour = action,
                              .points = {{middle - 0.42, top}, {middle + 0.42, top + chance}},
                              .filled = true});
      top += chance;
    }
  }
  return chart;
}

Table endings_table(const Model& model, SparseView endings) {
  Table table{.alignment = "lr", .rows = {{"ends in", "chance"}}};
  const SparseVector sorted = largest_first(endings);
  const SparseView shown = SparseView(sorted).first(std::min(sorted.size(), kMostWordedRows));
  for (const auto& [state, chance] : shown) {
    table.rows.push_back({model.data().states[state], chance_text(chance)});
  }
  if (const SparseView rest = SparseView(sorted).subspan(shown.size()); !rest.empty()) {
    table.rows.push_back({fmt::format("({} others)", rest.size()), chance_text(sum(rest))});
  }
  if (const double rest = 1 - sum(endings); rest > kRounding) {
    table.rows.push_back({"(no absorbing state)", chance_text(rest)});
  }
  return table;
}

std::string length_words(const Outcomes& outcomes, std::optional<Index> horizon) {
  const std::string most = counted(outcomes.most_steps, "step");
  if (outcomes.steps > outcomes.most_steps * (1 - kRounding)) {
    return horizon == outcomes.most_steps
               ? fmt::format("Every episode takes {}.", most)
               : fmt::format("Episodes do not end by themselves; their first {} are counted.",
                             most);
  }
  return fmt::format("An episode takes {} steps on average{}.", significant(outcomes.steps, 4),
                     sum(outcomes.endings) > 1 - kRounding
                         ? ""
                         : fmt::format(", if it is cut off after {}", outcomes.most_steps));
}

Section outcomes_section(const Model& model, const Outcomes& outcomes,
                         std::optional<Index> horizon) {
  Section section{"Outcomes"};
  section.sentences.push_back(length_words(outcomes, horizon));
  section.sentences.push_back(
      outcomes.episodes == 0
          ? "These figures are exact."
          : fmt::format("These figures are means of {}.", counted(outcomes.episodes, "episode")));
  Table actions{.alignment = "lrr", .rows = {{"action", "times in an episode", "share"}}};
  for (Index action = 0; action < model.actions(); ++action) {
    const double count = outcomes.actions[action];
    if (count == 0 && model.actions() > kMostWordedRows) continue;
    actions.rows.push_back({model.data().actions[action], significant(count, 4),
                            fmt::format("{:.1f}%", 100 * count / outcomes.steps)});
  }
  section.tables.push_back(std::move(actions));
  if (!outcomes.endings.empty()) section.tables.push_back(endings_table(model, outcomes.endings));
  if (outcomes.schedule.size() > 1) {
    section.figures.push_back({"actions", schedule_chart(model, outcomes)});
  }
  return section;
}

Section information_section(const Model& model, const Explanation& explanation,
                            const Information& information) {
  Section section{"Value of information"};
  Table table{.alignment = "lrl"};
  table.rows.push_back({"the agent sees", fmt::format("expected {}", unit_of(model)), "by"});
  const auto add = [&](const char* sees, const AlteredOptimum& optimum) {
    if (!optimum.why_not.empty()) {
      section.sentences.push_back(
          fmt::format("There is no value for seeing {}: {}.", sees, optimum.why_not));
    } else if (optimum.converged && optimum.value) {
      table.rows.push_back({sees, value_text(*optimum.value), "the optimal policy"});
    } else {
      table.rows.push_back(
          {sees, optimum.value ? value_text(*optimum.value) : "unknown",
           "the best policy found; the optimum is " + describe_bounds(optimum.bounds)});
    }
  };
  add("the state", information.perfect);
  const std::optional<Estimate>& value = explanation.outcomes.value;
  if (value) table.rows.push_back({"its observations", value_text(value->mean), "this policy"});
  add("nothing", information.none);

  const auto gain = [&](double better, double worse) {
    const double difference = model.in_own_units(better - worse);
    const bool shows = std::abs(difference) > 1e-6 * std::abs(better);
    return fmt::format("{:.4g}", shows ? difference : 0);
  };
  if (value && information.perfect.converged && information.perfect.value) {
    section.sentences.push_back(fmt::format("Seeing the state would gain {} over this policy.",
                                            gain(*information.perfect.value, value->mean)));
  }
  if (value && information.none.converged && information.none.value) {
    section.sentences.push_back(fmt::format("This policy gains {} over the best that sees nothing.",
                                            gain(value->mean, *information.none.value)));
  }
  section.tables.push_back(std::move(table));
  return section;
}

}  // namespace

std::vector<std::string> belief_words(const Model& model, SparseView belief) {
  constexpr std::size_t kMostStates = 3;
  const SparseVector sorted = largest_first(belief);
  std::vector<std::string> words;
  for (const auto& [state, mass] : SparseView(sorted).first(std::min(sorted.size(), kMostStates))) {
    words.push_back(fmt::format("{}: {}", model.data().states[state], chance_text(mass)));
  }
  if (sorted.size() > kMostStates) {
    words.push_back(fmt::format("and {} more", sorted.size() - kMostStates));
  }
  return words;
}

std::vector<std::string> observation_words(const Model& model, std::span<const Index> observations,
                                           std::size_t most) {
  const std::size_t shown = observations.size() > most ? most - 1 : observations.size();
  std::vector<std::string> words;
  for (const Index each : observations.first(shown))
    words.push_back(model.data().observations[each]);
  if (shown < observations.size())
    words.push_back(fmt::format("{} more", observations.size() - shown));
  return words;
}

std::string describe_model(const Model& model) {
  return fmt::format("The model has {}, {} and {}, and its {}s are {}.",
                     counted(model.states(), "state"), counted(model.actions(), "action"),
                     counted(model.observations(), "observation"), unit_of(model),
                     model.discount() < 1 ? fmt::format("discounted by {} a step", model.discount())
                                          : "not discounted");
}

std::string describe_bounds(const Bounds& bounds) {
  const auto text = [](double bound) { return fmt::format("{:.7g}", bound); };
  if (bounds.lower && bounds.upper) {
    if (text(*bounds.lower) == text(*bounds.upper)) return text(*bounds.lower);
    return fmt::format("between {} and {}", text(*bounds.lower), text(*bounds.upper));
  }
  if (bounds.lower) return fmt::format("at least {}", text(*bounds.lower));
  return bounds.upper ? fmt::format("at most {}", text(*bounds.upper)) : "unknown";
}

std::vector<Section> explanation_sections(const Model& model, const Explanation& explanation) {
  std::vector<Section> sections{overview(model, explanation)};
  if (!explanation.thresholds.empty()) {
    sections.push_back(thresholds_section(model, explanation.thresholds));
  }
  sections.push_back(course_section(model, explanation));
  sections.push_back(tree_section(model, explanation.tree));
  sections.push_back(outcomes_section(model, explanation.outcomes, explanation.horizon));
  if (explanation.information) {
    sections.push_back(information_section(model, explanation, *explanation.information));
  }
  return sections;
}

std::string explanation_text(const Model& model, const Explanation& explanation) {
  return joined(explanation_sections(model, explanation), "\n", [](const Section& section) {
    std::string body;
    for (const std::string& sentence : section.sentences) body += printable(sentence) + '\n';
    for (const Table& table : section.tables) {
      body += fmt::format("{}{}", body.empty() ? "" : "\n", table_text(table));
      if (!table.caption.empty()) body += table.caption + '\n';
    }
    return fmt::format("{}\n{}\n{}", section.heading, std::string(section.heading.size(), '-'),
                       body);
  });
}

std::string explanation_html(const Model& model, const Explanation& explanation) {
  HtmlPage page("What the policy does");
  for (const Section& section : explanation_sections(model, explanation)) page.section(section);
  return page.html();
}

}  // namespace pinch
