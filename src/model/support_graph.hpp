// Whether a goal is reached for sure depends only on which states each belief allows (Baier,
// Bertrand and Groesser 2008), so it can be decided on the finite graph of those supports.
#pragma once

#include <vector>

#include "pinch/model.hpp"

namespace pinch {

/// False only if no policy is sure to reach one of these states from the start. Supports beyond a
/// fixed amount of search count as won.
bool may_surely_reach(const Model& model, const std::vector<bool>& goals);

}  // namespace pinch
