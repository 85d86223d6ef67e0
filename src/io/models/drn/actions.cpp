#include "io/models/drn/actions.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

namespace pinch::drn {
namespace {

/// A name, or its second or later use within a state.
struct Option {
  std::string name;
  std::vector<Index> offered_in;  ///< One state for each observation.
  Index action = kNone;
};

class Assignment {
 public:
  explicit Assignment(const Process& process)
      : process_(process),
        option_of_(process.choices.size()),
        options_by_name_(process.action_names.list().size()),
        uses_(options_by_name_.size()) {}

  void add(Index state, Diagnostics& diagnostics) {
    find_options(process_.states[state]);
    const auto [first, is_new] =
        first_states_.try_emplace(process_.states[state].observation, state);
    if (is_new) {
      for (const Index option : offered(state)) options_[option].offered_in.push_back(state);
    } else if (!std::ranges::is_permutation(offered(state), offered(first->second))) {
      diagnostics.fail(
          process_.states[state].offset,
          fmt::format(
              "this state offers {}, but state {}, which has the same observation, offers {}",
              listed(state), first->second, listed(first->second)));
    }
  }

  /// Gives each option the first action that none of its companions has.
  Actions finish(const StateSet& states) && {
    std::vector<std::string> names;
    std::vector<bool> taken;
    for (Option& option : options_) {
      taken.assign(names.size() + 1, false);
      for (const Index state : option.offered_in) {
        for (const Index other : offered(state)) {
          if (options_[other].action != kNone) taken[options_[other].action] = true;
        }
      }
      option.action =
          static_cast<Index>(std::find(taken.begin(), taken.end(), false) - taken.begin());
      if (option.action == names.size()) {
        names.push_back(option.name);
      } else {
        names[option.action] += '/' + option.name;
      }
    }
    if (names.empty()) names.emplace_back("stay");
    std::unordered_set<std::string> seen;
    for (std::string& name : names) {
      while (!seen.insert(name).second) name += '\'';
    }
    for (Index choice = 0; choice < option_of_.size(); ++choice) {
      if (states[process_.choices[choice].state])
        option_of_[choice] = options_[option_of_[choice]].action;
    }
    return {Names(std::move(names)), std::move(option_of_)};
  }

 private:
  std::span<const Index> offered(Index state) const {
    return {option_of_.data() + process_.states[state].first_choice,
            option_of_.data() + process_.states[state].end_choice};
  }

  std::string listed(Index state) const {
    return joined(offered(state), ", ", [&](Index option) { return quote(options_[option].name); });
  }

  void find_options(const State& state) {
    for (Index choice = state.first_choice; choice < state.end_choice; ++choice) {
      const Index name = process_.choices[choice].name;
      const Index use = uses_[name]++;
      if (use == options_by_name_[name].size()) {
        options_by_name_[name].push_back(static_cast<Index>(options_.size()));
        const std::string_view word = process_.action_names.list()[name];
        options_.push_back({use == 0 ? std::string(word) : fmt::format("{}.{}", word, use + 1)});
      }
      option_of_[choice] = options_by_name_[name][use];
    }
    for (Index choice = state.first_choice; choice < state.end_choice; ++choice) {
      uses_[process_.choices[choice].name] = 0;
    }
  }

  const Process& process_;
  std::vector<Option> options_;
  std::vector<Index> option_of_;  ///< By choice.
  std::vector<std::vector<Index>> options_by_name_;
  std::vector<Index> uses_;                        ///< By name, within the state at hand.
  std::unordered_map<Index, Index> first_states_;  ///< By observation.
};

}  // namespace

Actions assign_actions(const Process& process, const StateSet& states, Diagnostics& diagnostics) {
  Assignment assignment(process);
  for (Index state = 0; state < states.size(); ++state) {
    if (states[state]) assignment.add(state, diagnostics);
  }
  return std::move(assignment).finish(states);
}

}  // namespace pinch::drn
