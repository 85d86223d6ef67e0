// AEMS2 (Ross and Chaib-draa 2007): best-first search in the tree of exact beliefs. It expands the
// leaf that adds most to the gap at the root, following the actions with the highest upper bound,
// and takes the action with the highest lower bound. The subtree of the step really taken is kept.
//
// Unless the leaf values or the root's belief are replaced by approximations, its bounds are valid
// at all times, and it earns at least its lower bound. Its action values are those lower bounds.
// Several threads share out the actions at the root.
#pragma once

#include <memory>

#include "agents/planning/search.hpp"

namespace pinch {

std::unique_ptr<Search> make_aems(const std::shared_ptr<const SearchSetup>& setup);

}  // namespace pinch
