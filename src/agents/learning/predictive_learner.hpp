// Acts on a learned predictive state.
//
// It first acts at random, and learns the representation from that. It then picks landmarks among
// the states that it met, and values each action at each landmark from its experience, to which it
// goes on adding by epsilon-greedy play. So errors of the representation cost accuracy of the
// state, but never invent a reward.
#pragma once

#include "agents/learning/learner.hpp"

namespace pinch {

std::unique_ptr<Learner> make_predictive_learner(const Task& task, Index largest_rank);

}  // namespace pinch
