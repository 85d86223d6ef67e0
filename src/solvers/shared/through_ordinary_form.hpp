// Runs a method that knows nothing of forbidden actions or changes on a model that has them.
#pragma once

#include "pinch/solve.hpp"

namespace pinch {

/// Starts a `Run`, and gives the method the model as it stands.
Result run_method(const Model& model, const Method& method, Request request);

/// Runs it on the model's `OrdinaryForm`, and puts the result in the model's own states and steps.
Result run_on_ordinary_form(const Model& model, const Method& method, Request request);

}  // namespace pinch
