// A state of a DRN file offers only some actions, while a model has all of its actions everywhere.
// Names that are never offered together share one action, which keeps the model narrow.
#pragma once

#include <vector>

#include "io/models/drn/property.hpp"

namespace pinch::drn {

struct Actions {
  Names names;
  /// By choice, within the states asked for. The choices of one state have different actions.
  std::vector<Index> of_choice;
};

/// Throws a `LocatedError` if two of these states look alike but offer different actions.
Actions assign_actions(const Process& process, const StateSet& states, Diagnostics& diagnostics);

}  // namespace pinch::drn
