// What a controller earns in episodes of a given length, without sampling.
#pragma once

#include <optional>

#include "agents/world.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Pushes the distribution over nodes and states forward, step by step, and returns the maximised
/// return. Gives up if a link is missing, or after a fixed amount of work.
std::optional<double> controller_return(const World& world, const Policy& controller, Index steps);

}  // namespace pinch
