#include <array>

#include <nlohmann/json.hpp>

#include "pinch/explanation.hpp"

namespace pinch {
namespace {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json by_name(const Names& names, SparseView entries) {
  std::vector<std::pair<std::string, double>> members;
  for (const auto& [index, value] : entries) members.emplace_back(names[index], value);
  // Adding them one by one would search the object each time.
  return Json::object_t(members.begin(), members.end());
}

Json thresholds_json(const ModelData& data, const std::vector<Thresholds>& all) {
  Json list = Json::array();
  for (const Thresholds& thresholds : all) {
    for (const auto& [from, to, action] : thresholds.ranges) {
      Json& range = list.emplace_back(Json{{"from", from},
                                           {"to", to},
                                           {"action", data.actions[action]},
                                           {"state", data.states[thresholds.state]},
                                           {"other", data.states[thresholds.other]}});
      if (thresholds.step) range["step"] = *thresholds.step;
    }
  }
  return list;
}

Json branch_json(const ModelData& data, const Branch& branch) {
  Json observations = Json::array();
  for (const Index each : branch.observations) observations.push_back(data.observations[each]);
  return {{"step", branch.step},
          {"observations", std::move(observations)},
          {"chance", branch.chance},
          {"probability", branch.probability},
          {"belief", by_name(data.states, branch.belief)},
          {"action", branch.action == kNone ? Json() : Json(data.actions[branch.action])}};
}

/// Takes the branches at this step, with all that grows from them, off the front.
Json tree_json(const ModelData& data, std::span<const Branch>& branches, Index step) {
  Json list = Json::array();
  while (!branches.empty() && branches.front().step == step) {
    Json branch = branch_json(data, branches.front());
    branch["omitted"] = branches.front().omitted;
    branches = branches.subspan(1);
    branch["branches"] = tree_json(data, branches, step + 1);
    list.push_back(std::move(branch));
  }
  return list;
}

Json outcomes_json(const ModelData& data, const Outcomes& outcomes) {
  SparseVector counts;
  for (const double count : outcomes.actions)
    counts.push_back({static_cast<Index>(counts.size()), count});
  Json schedule = Json::array();
  for (const SparseVector& chances : outcomes.schedule) {
    schedule.push_back(by_name(data.actions, chances));
  }
  return {{"exact", outcomes.episodes == 0},
          {"episodes", outcomes.episodes},
          {"most_steps", outcomes.most_steps},
          {"mean", outcomes.value ? Json(outcomes.value->mean) : Json()},
          {"ci95", outcomes.value ? Json(outcomes.value->interval) : Json()},
          {"steps", outcomes.steps},
          {"actions", by_name(data.actions, counts)},
          {"endings", by_name(data.states, outcomes.endings)},
          {"schedule", std::move(schedule)}};
}

Json information_json(const Information& information) {
  Json object;
  for (const auto& [name, optimum] :
       {std::pair<std::string, const AlteredOptimum*>{"perfect", &information.perfect},
        {"none", &information.none}}) {
    object[name] = or_null(optimum->value);
    object[name + "_bounds"] =
        Json::array({or_null(optimum->bounds.lower), or_null(optimum->bounds.upper)});
    object[name + "_converged"] = optimum->converged;
    if (!optimum->why_not.empty()) object[name + "_why_not"] = optimum->why_not;
  }
  return object;
}

}  // namespace

std::string explanation_json(const Model& model, const Explanation& explanation) {
  constexpr std::array kPlays{"vector", "lookahead", "controller"};
  const ModelData& data = model.data();
  std::span<const Branch> tree = explanation.tree;
  Json course = Json::array();
  for (const Branch& branch : explanation.course) course.push_back(branch_json(data, branch));
  const Json object{
      {"objective", data.objective == Objective::kCost ? "cost" : "reward"},
      {"play", kPlays[static_cast<std::size_t>(explanation.play)]},
      {"horizon", or_null(explanation.horizon)},
      {"other_terminal_values", explanation.other_terminal_values},
      {"thresholds", thresholds_json(data, explanation.thresholds)},
      {"tree", tree_json(data, tree, 0)},
      {"course", std::move(course)},
      {"course_repeats_from", or_null(explanation.course_repeats_from)},
      {"outcomes", outcomes_json(data, explanation.outcomes)},
      {"information",
       explanation.information ? information_json(*explanation.information) : Json()}};
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace pinch
