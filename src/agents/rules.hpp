// Holds players to a model's forbidden actions and changes.
#pragma once

#include <memory>

#include "pinch/agent.hpp"

namespace pinch {

class OrdinaryForm;

/// What becomes of a choice that the belief forbids.
enum class IfForbidden {
  kRefuse,       ///< An `InputError`, for an agent that could not go on after another action.
  kTakeFirst,    ///< The first action that is allowed takes its place.
  kChooseAgain,  ///< For an agent that draws from all actions.
};

/// The player as it is, unless the model forbids actions. Its agents then follow the belief, and
/// throw an `InputError` with the history if that leaves them no action.
Player keeping_to_allowed(const Model& model, Player player, IfForbidden remedy);

/// Makes a player for the ordinary form, which it keeps alive, into one for the form's source.
Player playing_source(std::shared_ptr<const OrdinaryForm> form, Player player);

}  // namespace pinch
