#include "io/models/drn/rewards.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "io/models/drn/paths.hpp"

namespace pinch::drn {
namespace {

template <typename Test>
ChoiceSet choices_where(const Process& process, const Test& test) {
  ChoiceSet choices(process.choices.size());
  for (Index choice = 0; choice < choices.size(); ++choice) choices[choice] = test(choice);
  return choices;
}

std::optional<Index> first_of(const ChoiceSet& choices) {
  const auto found = std::find(choices.begin(), choices.end(), true);
  if (found == choices.end()) return std::nullopt;
  return static_cast<Index>(found - choices.begin());
}

/// The choices whose action leaves every state with the same observation as it is, for free. They
/// tell the agent nothing and take it nowhere.
ChoiceSet idle_choices(const Process& process, const StateSet& undecided, const Actions& actions,
                       const ChoiceSet& free) {
  const auto seen_as = [&](Index choice) {
    return std::pair(process.states[process.choices[choice].state].observation,
                     actions.of_choice[choice]);
  };
  std::set<std::pair<Index, Index>> useful;
  for (Index choice = 0; choice < free.size(); ++choice) {
    const Index state = process.choices[choice].state;
    const SparseView next = process.successors.row(choice);
    const bool stays = next.size() == 1 && next[0].index == state;
    if (undecided[state] && !(stays && free[choice])) useful.insert(seen_as(choice));
  }
  return choices_where(process, [&](Index choice) { return !useful.contains(seen_as(choice)); });
}

}  // namespace

std::vector<double> step_rewards(const Process& process, Index reward_model) {
  std::vector<double> rewards(process.choices.size());
  for (Index choice = 0; choice < rewards.size(); ++choice) {
    rewards[choice] =
        value_at(process.state_rewards.row(process.choices[choice].state), reward_model) +
        value_at(process.choice_rewards.row(choice), reward_model);
  }
  return rewards;
}

void make_total_exact(std::vector<double>& rewards, const Process& process,
                      const Property& property, const StateSet& undecided, const Actions& actions,
                      Diagnostics& diagnostics) {
  const auto offset_of = [&](Index choice) {
    return process.states[process.choices[choice].state].offset;
  };
  const auto refuse_any = [&](const ChoiceSet& choices, std::string_view cause) {
    const std::optional<Index> choice = first_of(choices);
    if (!choice) return;
    diagnostics.fail(
        offset_of(*choice),
        fmt::format(
            "from this state, starting with action {}, a path can avoid the target for ever{}",
            quote(process.action_names.list()[process.choices[*choice].name]), cause));
  };
  const Paths paths(process, undecided);
  const ChoiceSet endless = paths.endless(ChoiceSet(rewards.size(), true));
  if (!property.minimize) {
    return refuse_any(endless,
                      ", which counts as an infinite reward; Pinch solves Rmax only where the "
                      "target cannot be missed, or with a `discount` below 1");
  }
  const StateSet hopeful = paths.leading_to(property.target);
  if (undecided[process.initial] && !hopeful[process.initial]) {
    diagnostics.fail(
        process.states[process.initial].offset,
        "no path leads from this initial state to the target, so the expected reward is infinite");
  }
  refuse_any(
      choices_where(process, [&](Index choice) { return endless[choice] && rewards[choice] < 0; }),
      ", and that step's reward is negative; Pinch solves such a model only with a `discount` "
      "below "
      "1");

  ChoiceSet free =
      paths.endless(choices_where(process, [&](Index choice) { return rewards[choice] == 0; }));
  const std::optional<Index> first_free = first_of(free);
  if (!first_free) return;
  const ChoiceSet idle = idle_choices(process, undecided, actions, free);
  const double dearest = std::ranges::max(rewards);
  const double charge = dearest > 0 ? dearest : 1;
  std::optional<Index> charged;
  for (Index choice = 0; choice < free.size(); ++choice) {
    if (!free[choice] || (hopeful[process.choices[choice].state] && !idle[choice])) continue;
    free[choice] = false;
    rewards[choice] = charge;
    if (!charged) charged = choice;
  }
  refuse_any(paths.endless(free),
             " at no cost, which would pass for cheap although it counts as infinite; give those "
             "steps a cost, or solve with a `discount` below 1");
  diagnostics.warn(
      offset_of(charged.value_or(*first_free)),
      fmt::format(
          "missing the target counts as infinite, so free steps that only wait or stay in "
          "a dead end, as here, now cost {}; that changes the optimum only with a `horizon`",
          charge));
}

}  // namespace pinch::drn
