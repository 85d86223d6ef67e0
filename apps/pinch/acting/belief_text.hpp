// Beliefs as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pinch/session.hpp"

namespace pinch::app {

struct BeliefAtStep {
  Belief belief;
  std::optional<Index> step;  ///< The number of actions taken before it.
};

/// Reads `P,P,...`, `STATE=P,...` or `STATE`, perhaps followed by `@STEP`. Throws an `InputError`
/// that calls the text by this name.
BeliefAtStep parse_belief(std::string_view text, const Model& model, std::string_view name);

/// One line that `parse_belief` reads back as the session's belief and step.
std::string belief_text(const Session& session, const Model& model);

}  // namespace pinch::app
