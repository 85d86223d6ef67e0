// Utile suffix memory (McCallum 1995): the agent's state is a suffix of its history, and grows
// longer only where the Kolmogorov-Smirnov test says that this changes the distribution of return.
//
// It departs from the paper in three ways. It thinks between batches of episodes, not after each
// step. The fringe has no fixed depth, but follows the stored instances as long as enough of them
// agree. And only the suffix that passed the test gets a row; its siblings go on sharing theirs.
#pragma once

#include "agents/learning/learner.hpp"

namespace pinch {

/// No suffix goes back more than `depth` steps.
std::unique_ptr<Learner> make_utile_suffix_learner(const Task& task, Index depth);

}  // namespace pinch
