// Where a model's rewards come to an end, and whether that makes their total finite.
#pragma once

#include <vector>

#include "pinch/model.hpp"

namespace pinch {

/// The states from which no action leads, however indirectly, to any reward or cost.
std::vector<bool> goal_states(const Model& model);

/// Throws a `DiscountError` that names a cycle if, without a discount, rewards can mount up for
/// ever or have no limit, or if no policy is sure to stop paying. Goes by the model's graph.
void require_finite_total(const Model& model);

Model with_discount(const Model& model, double discount);

}  // namespace pinch
