// Turns any solved policy into a controller, by following it from the start.
#pragma once

#include <functional>

#include "pinch/policy.hpp"

namespace pinch {

/// Gives a node to each of the likeliest beliefs that the policy meets, or to the likeliest nodes
/// of a deterministic controller. Every other successor becomes the node with the nearest belief.
/// The nodes have no values yet. There is at least one, however soon `stop` says so.
///
/// `depth`, from 0 to 1, favours long paths: at 1, the likeliest observation counts as certain.
StochasticController unroll(const Model& model, const Policy& policy, Index most_nodes,
                            double depth, const std::function<bool()>& stop);

}  // namespace pinch
