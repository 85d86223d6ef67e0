// Anytime regularized DESPOT (Ye, Somani, Hsu and Lee 2017). It fixes a set of scenarios, each a
// state and a stream of random numbers, and searches the sparse tree of the observations that they
// produce. Trials follow the highest upper bound and the largest excess uncertainty. Each node of
// a policy has a price, so that a gain which only a few scenarios show is not taken for real.
//
// With particles, the bounds of a node come from its scenarios, as in the paper. With exact
// beliefs, the guide supplies the default policy and the upper bound. Unlike in the paper, a node
// is then rewarded and bounded at its exact belief, not at the states of its scenarios: a few
// states would tell the default policy more than the agent can know.
#pragma once

#include <memory>

#include "agents/planning/search.hpp"

namespace pinch {

std::unique_ptr<Search> make_despot(const std::shared_ptr<const SearchSetup>& setup);

}  // namespace pinch
