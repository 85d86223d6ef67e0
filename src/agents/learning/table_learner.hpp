// Tabular control on a fixed kind of memory: Q-learning (Watkins 1989) and every-visit Monte Carlo,
// both with a constant step size and epsilon-greedy exploration.
//
// Unless what it recalls is a Markov state, Q-learning may settle on any policy.
#pragma once

#include "agents/learning/learner.hpp"
#include "agents/world.hpp"

namespace pinch {

/// It uses the world's probabilities only to recall the belief.
std::unique_ptr<Learner> make_table_learner(const Task& task, Recall recall, const World& world);

}  // namespace pinch
