// DESPOT's scenarios: each is a state and a number, which fixes its luck at every depth.
#pragma once

#include <span>
#include <vector>

#include "agents/planning/search.hpp"

namespace pinch {

/// The scenarios that reach one node.
struct ScenarioGroup {
  Index first = 0;
  Index count = 0;
  Index observation = 0;  ///< Where the one that led there is stored.
};

/// Stores the groups of one tree, one after another. Views last until the next `step`.
class Scenarios {
 public:
  /// With `only_live`, a scenario is dropped once its state is over.
  Scenarios(const GenerativeModel& model, bool only_live);

  /// Forgets all groups, and spreads this many new states evenly over the belief.
  ScenarioGroup draw(const DrawState& draw_state, Index count, Random& random);

  /// Sorts what follows into a new group for each observation, and returns the sum of the rewards.
  double step(const ScenarioGroup& group, Index action, Index depth);
  /// Those of the last step; the second looks one up by its observation's key, or gives null.
  std::span<const ScenarioGroup> groups() const { return groups_; }
  const ScenarioGroup* find(Word key) const;

  bool allow(const ScenarioGroup& group, Index action) const;

  WordsView states(const ScenarioGroup& group) const {
    return WordsView(states_).subspan(group.first * words_, group.count * words_);
  }
  std::span<const Index> numbers(const ScenarioGroup& group) const {
    return std::span(numbers_).subspan(group.first, group.count);
  }
  WordsView observation(const ScenarioGroup& group) const {
    return WordsView(observations_).subspan(group.observation, seen_.size());
  }
  Word seed() const { return seed_; }
  std::size_t bytes() const {
    return numbers_.size() * sizeof(Index) + (states_.size() + observations_.size()) * sizeof(Word);
  }

 private:
  struct KeyedGroup {
    Word key;
    Index group;
  };

  Index group_for_seen();

  const GenerativeModel* model_;
  bool only_live_;
  std::size_t words_;
  Word seed_ = 0;
  std::vector<Index> numbers_;
  std::vector<Word> states_;
  std::vector<Word> observations_;

  // Of the last step.
  std::vector<ScenarioGroup> groups_;
  std::vector<KeyedGroup> keys_;  ///< Ascending.
  std::vector<Word> moved_;
  std::vector<Index> destinations_;
  std::vector<Word> seen_;
};

}  // namespace pinch
