#include "pinch/acting/query_session.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "common/json_text.hpp"
#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch::app {

QuerySession::QuerySession(const Model& model, const Player& player, bool plans, Belief first,
                           std::uint64_t seed)
    : model_(&model),
      agent_(player.make_agent()),
      horizon_(player.horizon),
      plans_(plans),
      first_(std::move(first)),
      seed_(seed),
      filter_(model) {
  restart();
}

void QuerySession::restart() {
  agent_->begin(first_, Random(seed_, episode_++));
  filter_.reset(first_);
  steps_ = 0;
  action_.reset();
}

void QuerySession::advance(Index action, Index observation) {
  if (horizon_ && steps_ + 1 >= *horizon_) {
    throw InputError(fmt::format("the policy ends after {}", counted(*horizon_, "action")));
  }
  if (!filter_.possible(action, observation)) {
    throw InputError(fmt::format("observation {} is impossible after action {} at this belief",
                                 quote(model_->data().observations[observation]),
                                 quote(model_->data().actions[action])));
  }
  if (!plans_) this->action();
  agent_->observe(action, observation);
  filter_.update(action, observation);
  ++steps_;
  action_.reset();
}

Index QuerySession::action() {
  if (!action_) action_ = agent_->act();
  return *action_;
}

std::vector<std::optional<double>> QuerySession::action_values() {
  action();
  std::vector<std::optional<double>> values = agent_->action_values();
  values.resize(model_->actions());
  for (std::optional<double>& value : values) {
    if (value) value = model_->in_own_units(*value);
  }
  return values;
}

std::string QuerySession::as_text() {
  constexpr std::size_t kStatesShown = 8;
  const ModelData& data = model_->data();
  Belief likeliest(filter_.belief().begin(), filter_.belief().end());
  std::ranges::stable_sort(likeliest, std::greater(), &Entry::value);
  std::string text = "belief ";
  for (const auto& [state, mass] :
       std::span(likeliest).first(std::min(kStatesShown, likeliest.size()))) {
    text += fmt::format(" {}={:.6g}", printable(data.states[state]), mass);
  }
  if (likeliest.size() > kStatesShown) {
    text += fmt::format(" and {} more", likeliest.size() - kStatesShown);
  }
  text += fmt::format("\naction  {}\n", printable(data.actions[action()]));

  std::size_t width = 0;
  for (Index each = 0; each < data.actions.size(); ++each) {
    width = std::max(width, data.actions[each].size());
  }
  const char* label = data.objective == Objective::kCost ? "costs" : "values";
  Index each = 0;
  for (const std::optional<double> value : action_values()) {
    text +=
        fmt::format("{:<8}{:<{}}  {}\n", std::exchange(label, ""), printable(data.actions[each++]),
                    width, value ? fmt::format("{:.7g}", *value) : "unknown");
  }
  return text;
}

std::string QuerySession::as_json() {
  using Json = nlohmann::json;
  const ModelData& data = model_->data();
  Json object{{"action", data.actions[action()]}, {"action_index", action()}};
  Index each = 0;
  for (const std::optional<double> value : action_values()) {
    object["values"][data.actions[each++]] = value ? Json(*value) : Json();
  }
  for (const auto& [state, mass] : filter_.belief()) object["belief"][data.states[state]] = mass;
  return json_text(object);
}

}  // namespace pinch::app
