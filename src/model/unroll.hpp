// A model with a horizon, as one without: its state counts the steps.
#pragma once

#include <span>

#include "pinch/model.hpp"

namespace pinch {

/// State `step * states + state` is that state at that step, which the agent sees. The last step
/// earns the terminal values too, and leads to states that are absorbing and free.
///
/// The result has the given discount, and its rewards are scaled so that every policy keeps its
/// value. Its states have no names. Throws an `InputError` if it would not fit in memory.
ModelData unroll(const Model& model, Index horizon, std::span<const double> terminal_values,
                 double discount);

/// What that multiplies the rewards and values of a step by.
double unrolled_scale(const Model& model, double discount, Index step);

/// Throws an `InputError`, which starts with the cause, if a model of this size would not fit.
void require_room_for_model(double rows, double entries, std::string_view cause);

}  // namespace pinch
