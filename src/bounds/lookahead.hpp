// Values each action at a belief by looking one step ahead.
#pragma once

#include <functional>

#include "model/belief.hpp"
#include "pinch/blocks.hpp"
#include "pinch/lookahead_values.hpp"

namespace pinch {

/// The action's reward plus the discounted mean of `value(successor)`.
template <typename Value>
double look_ahead(const Model& model, BeliefUpdater& updater, SparseView belief, Index action,
                  const Value& value) {
  double later = 0;
  for (const Successor& next : updater.successors(belief, action)) {
    later += next.probability * value(next.belief);
  }
  return dot(belief, model.rewards(action)) + model.discount() * later;
}

/// Holds scratch space, so each thread needs its own.
using ActionValuer = std::function<double(SparseView belief, Index action)>;

/// The first of the best actions.
Index best_action(const ActionValuer& value, SparseView belief, Index actions);

/// Lays the values out once, and returns a maker of valuers. The arguments must outlive them all.
/// `stop` cuts the laying out short, which leaves the bound looser.
std::function<ActionValuer()> action_valuers(const Model& model, const Blocks& blocks,
                                             const LookaheadValues& values,
                                             const std::function<bool()>& stop = {});

}  // namespace pinch
