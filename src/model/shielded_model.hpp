// A model without forbidden actions, whose states remember the situation of a `Shield`.
#pragma once

#include <vector>

#include "model/shield.hpp"

namespace pinch {

/// An action that is not safe in a situation does there just what `Shield::safe_action` does. So
/// every policy for this model is a safe one for the original, with the same value.
struct ShieldedModel {
  ModelData data;
  std::vector<Index> origins;               ///< The original of each state.
  std::vector<std::vector<Index>> members;  ///< The states of each situation.
};

/// Whether the model is such a model as it stands.
bool needs_no_shield(const Model& model, const Shield& shield);

/// The result's visible part is the model's, modulo `visible_values`. Throws an `InputError` if it
/// would not fit in memory.
ShieldedModel shielded_model(const Model& model, const Shield& shield, Index visible_values);

}  // namespace pinch
