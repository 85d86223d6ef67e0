// What a policy does in its first steps, in a form that outlasts a renumbering of the model.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "pinch/policy.hpp"

namespace pinch {

/// The action that a policy takes at a belief, and the value that it claims there.
struct ValuedAction {
  Index action;
  double value;
};
using ActionChooser = std::function<ValuedAction(SparseView belief, Index step)>;

/// For a few beliefs only. It is empty for a policy with no value function, and must not outlive
/// the model or the policy.
ActionChooser action_chooser(const Model& model, const Policy& policy);

/// Names of actions, by the names of the observations before them, joined by spaces. So the first
/// action stands under the empty string.
using Opening = std::map<std::string, std::string>;

/// Each action that is soon taken from the likeliest start, under its shortest history.
Opening opening_of(const Model& model, const Policy& policy);

}  // namespace pinch
