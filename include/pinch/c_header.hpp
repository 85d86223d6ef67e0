// A controller as C99, for a device that has neither Pinch nor the model.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "pinch/errors.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// One header with `NAME_start()`, `NAME_action(node)` and `NAME_next(node, observation)`, which
/// allocate nothing. It holds the nodes that the start can reach, and states what they earn. What C
/// does not allow in `name` becomes an underscore. Throws an `InputError` unless the policy is a
/// deterministic controller that fits the model.
std::string c_header(const Model& model, const std::shared_ptr<const Policy>& policy,
                     std::string_view name);

}  // namespace pinch
