#include "io/models/drn/paths.hpp"

#include <numeric>

namespace pinch::drn {

StateSet undecided_states(const Process& process, const Property& property) {
  StateSet undecided(process.states.size());
  std::vector<Index> open;
  const auto reach = [&](Index state) {
    if (undecided[state] || property.target[state] || !property.safe[state]) return;
    undecided[state] = true;
    open.push_back(state);
  };
  for (reach(process.initial); !open.empty();) {
    const State& state = process.states[open.back()];
    open.pop_back();
    for (Index choice = state.first_choice; choice < state.end_choice; ++choice) {
      for (const Entry& next : process.successors.row(choice)) reach(next.index);
    }
  }
  return undecided;
}

Paths::Paths(const Process& process, const StateSet& within)
    : process_(process), within_(within), ends_(process.states.size() + 1) {
  const auto for_each_step = [&](const auto& visit) {
    for (Index choice = 0; choice < process.choices.size(); ++choice) {
      if (!within[process.choices[choice].state]) continue;
      for (const Entry& next : process.successors.row(choice)) visit(choice, next.index);
    }
  };
  for_each_step([&](Index, Index next) { ++ends_[next]; });
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
  choices_.resize(ends_.back());
  for_each_step([&](Index choice, Index next) { choices_[--ends_[next]] = choice; });
}

StateSet Paths::leading_to(const StateSet& target) const {
  StateSet leading(target.size());
  std::vector<Index> open;
  for (Index state = 0; state < target.size(); ++state) {
    if (target[state]) open.push_back(state);
  }
  for (std::size_t done = 0; done < open.size(); ++done) {
    for (const Index choice : choices_into(open[done])) {
      const Index state = process_.choices[choice].state;
      if (!leading[state]) open.push_back(state);
      leading[state] = true;
    }
  }
  return leading;
}

ChoiceSet Paths::endless(ChoiceSet allowed) const {
  std::vector<Index> choices_left(within_.size());
  for (Index choice = 0; choice < allowed.size(); ++choice) {
    const Index state = process_.choices[choice].state;
    allowed[choice] = allowed[choice] && within_[state];
    if (allowed[choice]) ++choices_left[state];
  }
  std::vector<Index> exits;
  for (Index state = 0; state < within_.size(); ++state) {
    if (choices_left[state] == 0) exits.push_back(state);
  }
  for (std::size_t done = 0; done < exits.size(); ++done) {
    for (const Index choice : choices_into(exits[done])) {
      if (!allowed[choice]) continue;
      allowed[choice] = false;
      const Index state = process_.choices[choice].state;
      if (--choices_left[state] == 0) exits.push_back(state);
    }
  }
  return allowed;
}

}  // namespace pinch::drn
