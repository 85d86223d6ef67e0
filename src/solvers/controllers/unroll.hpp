// Turns a policy without links into a controller, by following it from the start.
#pragma once

#include <functional>

#include "pinch/policy.hpp"

namespace pinch {

/// Gives a node to each of the likeliest beliefs that the policy meets. Every other successor
/// becomes the node with the nearest belief. The nodes have no values yet. There is at least one,
/// however soon `stop` says so.
Policy unroll(const Model& model, const Policy& policy, Index most_nodes,
              const std::function<bool()>& stop);

}  // namespace pinch
