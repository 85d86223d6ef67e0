// End components (de Alfaro 1997): sets of states within which an agent that sees the state can
// stay for ever, and get from each to each.
#pragma once

#include <vector>

#include "pinch/model.hpp"

namespace pinch {

struct EndComponents {
  /// By state. One that lies in no end component has a number to itself.
  std::vector<Index> component;
  /// At `action * states + state`: whether that move belongs to the state's end component.
  std::vector<bool> stays;
};

/// The maximal ones that use only the moves whose reward is `allowed`.
EndComponents end_components(const Model& model, bool (*allowed)(double reward));

}  // namespace pinch
