// The question asked of a DRN model, in the property language of PRISM and Storm.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/models/drn/process.hpp"

namespace pinch::drn {

using StateSet = std::vector<bool>;

/// The least or greatest probability of reaching a target through safe states, or expected reward
/// on the way to one.
struct Property {
  std::string text;
  bool minimize = false;
  std::optional<Index> reward_model;  ///< Without one, it asks for a probability.
  StateSet safe;
  StateSet target;
};

/// Reads the first property of the text. Throws a `LocatedError` that names what is not supported.
Property parse_property(Diagnostics& diagnostics, const Process& process);

/// Such as `labels: "init", "goal"; reward models: "steps"`.
std::string labels_and_reward_models(const Process& process);

}  // namespace pinch::drn
