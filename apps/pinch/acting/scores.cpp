#include "pinch/acting/scores.hpp"

#include <cmath>

#include <fmt/format.h>

#include "common/json_text.hpp"
#include "io/text/words.hpp"

namespace pinch::app {
namespace {

using Json = nlohmann::ordered_json;

std::string describe(const Estimate& estimate) {
  if (estimate.exact) return fmt::format("{:.9g}  (exact)", estimate.mean);
  if (std::isnan(estimate.standard_error)) return fmt::format("{:.6g}", estimate.mean);
  const auto [low, high] = estimate.interval;
  return fmt::format("{:.6g} +- {:.3g}  (95%: {:.6g} to {:.6g})", estimate.mean, (high - low) / 2,
                     low, high);
}

std::string describe(const Bounds& optimum) {
  if (!optimum.lower || !optimum.upper) return "";
  return fmt::format("optimum     {:.6g} to {:.6g}, by the solver, which knows the model\n",
                     *optimum.lower, *optimum.upper);
}

Json to_object(const Estimate& estimate) {
  return {{"mean", estimate.mean},
          {"stderr", estimate.standard_error},
          {"ci95", estimate.interval},
          {"exact", estimate.exact}};
}

Json to_object(const PlayerScore& score) {
  Json object{{"name", score.name}};
  object.update(to_object(score.value));
  for (const auto& [share, value] : score.quantiles) {
    object["quantiles"][fmt::format("{}", share)] = value;
  }
  if (score.difference) object["difference"] = to_object(*score.difference);
  if (!score.actions.empty()) {
    // Names are distinct, and adding them one by one would search the object each time.
    object["actions"] = Json::object_t(score.actions.begin(), score.actions.end());
    object["endings"] = Json::object_t(score.endings.begin(), score.endings.end());
  }
  return object;
}

}  // namespace

PlayerScore player_score(std::string name, const Simulation& simulation, std::size_t player,
                         const Names& actions) {
  PlayerScore score{std::move(name), simulation.means[player].estimate()};
  if (player > 0) score.difference = simulation.differences[player - 1].estimate();
  const auto episodes = static_cast<double>(simulation.returns[player].count());
  for (Index action = 0; action < actions.size(); ++action) {
    score.actions.emplace_back(actions[action],
                               simulation.counts[player].actions[action] / episodes);
  }
  return score;
}

PlayerScore player_score(std::string name, const Simulation& simulation, std::size_t player,
                         const Model& model) {
  PlayerScore score = player_score(std::move(name), simulation, player, model.data().actions);
  const auto episodes = static_cast<double>(simulation.returns[player].count());
  for (const auto& [state, count] : simulation.counts[player].endings) {
    score.endings.emplace_back(model.data().states[state], count / episodes);
  }
  return score;
}

std::string as_text(const Scores& scores) {
  const bool exact = scores.episodes == 0;
  std::string text;
  if (scores.training) {
    text += fmt::format("learned     {} from {}\n",
                        counted(scores.training->rows, scores.training->noun),
                        counted(scores.training->episodes, "episode"));
    for (const std::string& file : scores.training->files) {
      text += fmt::format("wrote       {}\n", file);
    }
  }
  if (scores.setup) {
    text += fmt::format("set-up      {:.2f} s, for leaf values worth {:.6g} at the start\n",
                        scores.setup->seconds, scores.setup->value);
  }
  text += exact ? "evaluated   exactly, as a controller\n"
                : fmt::format("episodes    {} of at most {}{}\n", scores.episodes,
                              counted(scores.steps.value_or(0), "step"),
                              scores.interrupted ? " (interrupted)" : "");
  const char* unit = scores.objective == Objective::kCost ? "mean cost" : "mean";
  for (const PlayerScore& score : scores.scores) {
    if (scores.scores.size() > 1) text += fmt::format("\n{}\n", printable(score.name));
    text += fmt::format("{:<12}{}\n", unit, describe(score.value));
    if (score.difference) {
      text += fmt::format("less first  {}\n", describe(*score.difference));
    }
    if (!score.quantiles.empty()) text += "quantiles ";
    for (const auto& [share, value] : score.quantiles) {
      text += fmt::format("  {:g}%: {:.6g}", 100 * share, value);
    }
    if (!score.quantiles.empty()) text += '\n';
  }
  if (scores.training) text += describe(scores.training->optimum);
  return text;
}

std::string as_json(const Scores& scores) {
  Json object = to_object(scores.scores[0]);
  object.update(Json{{"episodes", scores.episodes},
                     {"steps", or_null(scores.steps)},
                     {"objective", scores.objective == Objective::kCost ? "cost" : "reward"},
                     {"interrupted", scores.interrupted},
                     {"load_seconds", scores.load_seconds},
                     {scores.training ? "learn_seconds" : "simulate_seconds", scores.seconds}});
  if (scores.setup) {
    object.update(
        Json{{"setup_seconds", scores.setup->seconds}, {"setup_value", scores.setup->value}});
  }
  if (scores.training) {
    object.update(Json{{"training_episodes", scores.training->episodes},
                       {"rows", scores.training->rows},
                       {"files", scores.training->files},
                       {"lower", or_null(scores.training->optimum.lower)},
                       {"upper", or_null(scores.training->optimum.upper)}});
  }
  for (const PlayerScore& score : scores.scores) object["results"].push_back(to_object(score));
  return json_text(object);
}

}  // namespace pinch::app
