// The values of a stochastic controller where the discount alone does not bound them.
#pragma once

#include <optional>

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Replaces the values by those earned in a horizon or, without one, in total at discount 1.
/// Returns false, and leaves them as they were, if it is stopped before it has a total.
bool evaluate_without_discounting(const Model& model, StochasticController& controller,
                                  const std::optional<RepeatedController>& horizon,
                                  const Precision& precision);

/// The value at the start, unless the rewards may never stop from there.
std::optional<double> finite_start_value(const StochasticController& controller,
                                         const Model& model);

}  // namespace pinch
