// `Player` as Python has it: a way to act, together with its model.
#pragma once

#include <atomic>

#include "conversions.hpp"
#include "pinch/agent.hpp"

namespace pinch::python {

struct BoundPlayer {
  SharedModel model;
  Player player;
  std::string name;
  /// A function and its arguments, which make it again.
  nb::object recipe;
  /// Whether it goes by what has happened, and not by the belief and the step alone.
  bool remembers = false;
  /// Cuts a planner's search short.
  std::shared_ptr<std::atomic<bool>> interrupted = std::make_shared<std::atomic<bool>>(false);
};

/// Throws an `InputError` that lists the words.
Play to_play(std::string_view word);

using PolicyOrPlayer = Typed<"pinch_pomdp._core.Policy | pinch_pomdp._core.Player">;

/// A policy is played in its usual way. Throws an `InputError` if either is of no use in the given
/// model, which is by default its own.
BoundPlayer to_player(nb::handle policy_or_player, const SharedModel& model = nullptr);

}  // namespace pinch::python
