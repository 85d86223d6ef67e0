#include "pinch/models/fit_report.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/json_text.hpp"
#include "io/text/words.hpp"

namespace pinch::app {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kShownRows = 8;

std::string size_text(std::size_t episodes, std::size_t steps) {
  return fmt::format("{} in {}", counted(steps, "step"), counted(episodes, "episode"));
}

std::string likelihood_text(double total, std::size_t steps) {
  return fmt::format("{:.3f} ({:.6f} a step)", total, total / static_cast<double>(steps));
}

std::string part_text(std::string_view title, const LogLikelihoods& part) {
  return fmt::format("{:<12}{}\n  before    log-likelihood {}\n  after     log-likelihood {}\n",
                     title, size_text(part.episodes, part.steps),
                     likelihood_text(part.before, part.steps),
                     likelihood_text(part.after, part.steps));
}

std::string thin_text(const FitResult& result) {
  if (result.thin_rows.empty()) return "";
  std::string text = fmt::format("thin rows   {} with evidence from under {} steps\n",
                                 result.thin_rows.size(), ThinRow::kEnoughVisits);
  const ModelData& data = result.model.data();
  for (const ThinRow& row :
       std::span(result.thin_rows).first(std::min(result.thin_rows.size(), kShownRows))) {
    text += fmt::format("  {:<10.1f}{}", row.visits, to_string(row.table));
    if (row.table != ModelTable::kStart) {
      text += fmt::format(" of action {} in state {}", quote(data.actions[row.action]),
                          quote(data.states[row.state]));
    }
    text += '\n';
  }
  if (result.thin_rows.size() > kShownRows) text += "  ...       --json lists them all\n";
  return text;
}

Json to_object(const LogLikelihoods& part) {
  return {{"episodes", part.episodes},
          {"steps", part.steps},
          {"before", part.before},
          {"after", part.after}};
}

Json to_object(const ThinRow& row, const ModelData& data) {
  const bool start = row.table == ModelTable::kStart;
  return {{"table", to_string(row.table)},
          {"action", start ? Json() : Json(data.actions[row.action])},
          {"state", start ? Json() : Json(data.states[row.state])},
          {"visits", row.visits}};
}

}  // namespace

std::string as_text(const FitReport& report) {
  if (report.result == nullptr) {
    const std::size_t steps = report.log.steps.size();
    return fmt::format("scored      {}\n            log-likelihood {}\n",
                       size_text(report.log.ends.size(), steps),
                       likelihood_text(report.log_likelihood, steps));
  }
  const FitResult& result = *report.result;
  const Model& model = result.model;
  return fmt::format(
      "model       {}, {}, {}; {} at discount {}\n{}{}stopped     {} after {}, {:.2f} s\n{}"
      "wrote       {}\n",
      counted(model.states(), "state"), counted(model.actions(), "action"),
      counted(model.observations(), "observation"),
      model.data().objective == Objective::kCost ? "costs" : "rewards", model.discount(),
      part_text("fitted", result.fitted),
      result.held_out ? part_text("held out", *result.held_out) : "", to_string(result.stop_reason),
      counted(result.trace.size() - 1, "iteration"), report.seconds, thin_text(result),
      report.file);
}

std::string as_json(const FitReport& report) {
  Json object{{"episodes", report.log.ends.size()},
              {"steps", report.log.steps.size()},
              {"log_likelihood", report.log_likelihood},
              {"load_seconds", report.load_seconds},
              {"fit_seconds", report.seconds}};
  if (const FitResult* result = report.result) {
    Json thin = Json::array();
    for (const ThinRow& row : result->thin_rows) {
      thin.push_back(to_object(row, result->model.data()));
    }
    object.update(Json{{"stop_reason", to_string(result->stop_reason)},
                       {"iterations", result->trace.size() - 1},
                       {"fitted", to_object(result->fitted)},
                       {"held_out", result->held_out ? to_object(*result->held_out) : Json()},
                       {"files", Json::array({report.file})},
                       {"thin_rows", thin},
                       {"trace", result->trace}});
  }
  return json_text(object);
}

}  // namespace pinch::app
