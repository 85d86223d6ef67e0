#pragma once

#include <string>

#include "pinch/policy.hpp"

namespace pinch {

/// The nodes of a controller that are nearest to its start, in Graphviz's language.
std::string controller_dot(const Model& model, const Policy& policy);

}  // namespace pinch
