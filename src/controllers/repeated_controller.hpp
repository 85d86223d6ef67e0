// One controller that serves every step of a horizon.
#pragma once

#include <optional>

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// The discount, below 1, at which a policy that runs for ever looks about as far ahead as so many
/// steps of the model do.
double discount_for_horizon(const Model& model, double steps);

/// Gives a controller without horizon this form, and values that following its links earns in it.
/// They are loose if it is stopped early.
Policy repeated(const Model& model, Policy controller, RepeatedController form,
                const Precision& precision);

/// The same policy with a stage for each step, which holds the nodes that the start can reach then.
Policy in_stages(const Model& model, const Policy& repeated);

/// The most values that this could hold.
double values_in_stages(const Policy& repeated);

/// The other way: all stages as one controller, which starts again after the last. Its values are
/// only a guess.
Policy in_one_stage(const Model& model, const Policy& staged);

}  // namespace pinch
