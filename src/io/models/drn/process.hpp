// What a DRN file describes: a decision process with labels and reward models, but no objective.
#pragma once

#include <string>
#include <vector>

#include "io/text/source.hpp"
#include "io/text/words.hpp"

namespace pinch::drn {

struct State {
  std::size_t offset;  ///< Of its line.
  Index observation;   ///< In an MDP, the state's own number.
  Index first_choice;
  Index end_choice;
};

/// One action in one state.
struct Choice {
  Index state;
  Index name;
};

/// It holds views into the file's text.
struct Process {
  bool fully_observed = false;
  Index initial = 0;
  std::vector<State> states;
  std::vector<Choice> choices;
  SparseMatrix successors;      ///< By choice.
  SparseMatrix state_rewards;   ///< By state, over the reward models.
  SparseMatrix choice_rewards;  ///< Likewise by choice.
  NameIndex action_names;
  NameIndex labels;
  std::vector<std::vector<Index>> labelled;  ///< The states of each label.
  std::vector<std::string> reward_models;
};

/// Throws a `LocatedError` at the first fault.
Process parse_process(Diagnostics& diagnostics);

}  // namespace pinch::drn
