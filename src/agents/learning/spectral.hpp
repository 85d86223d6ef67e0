// Learns a linear predictive state representation (Littman, Sutton and Singh 2001) from the
// spectrum of the Hankel matrix (Boots, Siddiqi and Gordon 2011).
//
// The matrix is estimated twice, from two halves of the experience, and every product takes one
// factor from each. Noise then adds no bias, and its size shows in the negative eigenvalues, which
// sets the rank.
#pragma once

#include "agents/learning/experience.hpp"

namespace pinch {

/// The actions of the experience must have been drawn at random. The result has no landmarks, and
/// its chances are of an observation after which the episode goes on.
PredictiveModel learn_predictive_model(const Task& task, const Experience& experience,
                                       Index largest_rank);

}  // namespace pinch
