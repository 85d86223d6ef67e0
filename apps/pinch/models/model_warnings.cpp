#include "pinch/models/model_warnings.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "io/text/words.hpp"
#include "model/ordinary_form.hpp"

namespace pinch::app {

std::string first_names(const Names& names, const std::vector<Index>& items) {
  constexpr std::size_t kShown = 4;
  const std::string text = joined(std::span(items).first(std::min(items.size(), kShown)), ", ",
                                  [&](Index item) { return printable(names[item]); });
  return items.size() > kShown ? fmt::format("{} and {} more", text, items.size() - kShown) : text;
}

std::optional<std::string> reward_warning(const Model& model) {
  // The tables of one step say little of such a model.
  if (model.changes() || !model.data().terminal_values.empty()) return std::nullopt;
  if (model.min_reward() == 0 && model.max_reward() == 0) {
    return "all rewards are zero, so every policy is optimal";
  }
  const RewardSurvey facts = survey_rewards(model);
  if (!facts.rewards_vary) {
    return "all rewards that can be reached are equal, so every policy is optimal";
  }
  if (facts.paying_for_ever.empty()) return std::nullopt;
  return fmt::format(
      "an absorbing state keeps paying at every step: {}; if the episode "
      "ends there, put the reward on the step that enters it",
      first_names(model.data().states, facts.paying_for_ever));
}

std::vector<std::string> model_warnings(const Model& model, const Survey& facts) {
  const ModelData& data = model.data();
  std::vector<std::string> warnings;
  if (auto warning = reward_warning(model)) warnings.push_back(std::move(*warning));
  if (auto warning = dead_end_warning(model, data.horizon)) warnings.push_back(std::move(*warning));
  if (!data.horizon && (model.changes() || !data.terminal_values.empty())) {
    warnings.emplace_back(
        "with 'from-step:' or 'terminal-values:', solving needs 'horizon:' or --horizon");
  }
  if (data.visible_values == 1 && !facts.impossible_observations.empty()) {
    warnings.push_back("an observation is never made: " +
                       first_names(data.observations, facts.impossible_observations));
  }
  if (!facts.observations_inform && model.observations() > 1 && model.states() > 1) {
    warnings.emplace_back("the observations say nothing about the state");
  }
  if (facts.identical_actions) {
    warnings.push_back(fmt::format("actions {} and {} are identical",
                                   quote(data.actions[facts.identical_actions->first]),
                                   quote(data.actions[facts.identical_actions->second])));
  }
  if (model.discount() == 0) warnings.emplace_back("with discount 0, only the first reward counts");
  if (model.discount() == 1 && !data.horizon) {
    warnings.emplace_back(
        "with discount 1, solving needs --horizon unless the episode comes to an end");
  }
  return warnings;
}

}  // namespace pinch::app
