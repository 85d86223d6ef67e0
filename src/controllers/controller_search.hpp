// Tools for methods that search among small controllers, whose nodes each value every state.
#pragma once

#include <functional>
#include <vector>

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// What improving a controller takes for each node and state: some copies of the values, and the
/// history of the evaluation's acceleration.
inline constexpr std::size_t kSearchBytesPerValue = 200;

/// The vectors of the first decision, or the nodes of a stochastic controller.
std::size_t node_count(const Policy& policy);

StochasticNode as_stochastic(const Node& node);
/// Takes the likeliest action and successors.
Node as_deterministic(const StochasticNode& node);

/// The mean, over the model's roots, of the best node's value.
double start_value(const StochasticController& controller, const Model& model);

/// The nodes that the start can reach, in the order of a breadth-first search.
StochasticController reachable_part(const StochasticController& controller, const Model& model);

}  // namespace pinch
