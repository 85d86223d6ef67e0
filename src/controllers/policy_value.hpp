// What a controller earns, found by solving its equations instead of by simulation.
#pragma once

#include "base/fixed_point.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Replaces the values of a discounted controller, which are a first guess, by earned ones, and
/// returns how far below the truth they can be. The first `earned` nodes link only to each other,
/// and keep the earned values that they have.
double evaluate_controller(const Model& model, const Blocks& blocks, Stage& controller,
                           const Precision& precision, Index earned = 0);

/// Sweeps earned values, which keeps them earned and raises them, until `stop` says so. The error
/// that an evaluation leaves anywhere is taken off everywhere; where episodes end, this gives it
/// back.
void raise_earned_values(const Model& model, const Blocks& blocks, Stage& controller, Index earned,
                         const std::function<bool()>& stop);

/// Replaces the values of a discounted controller, which are a first guess and may be missing, by
/// earned ones, and returns how far below the truth they can be. An observation without a link
/// leads to the worst value.
double evaluate_controller(const Model& model, StochasticController& controller,
                           const Precision& precision);

/// Gives each node of a deterministic controller the values that following its links earns, with
/// nothing after the last step of a horizon.
void evaluate_links(const Model& model, Policy& policy);

/// The expected return of a deterministic or stochastic controller that starts in the nodes that
/// its stored values favour. Throws an `InputError` for any other policy.
double exact_return(const Model& model, Policy policy);

}  // namespace pinch
