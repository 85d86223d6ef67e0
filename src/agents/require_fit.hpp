#pragma once

#include "pinch/policy.hpp"

namespace pinch {

/// Throws an `InputError` unless the policy is for a model with these states and actions.
void require_fit(const Policy& policy, const Model& model);

}  // namespace pinch
