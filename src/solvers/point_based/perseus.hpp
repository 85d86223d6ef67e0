// Perseus (Spaan and Vlassis 2005): collect beliefs by random walks, then in each round back up
// randomly chosen ones until every belief has gained. One vector serves many beliefs, so a large
// set needs few. The result is a lower bound.
//
// Unlike the paper, we guide half of the walks by QMDP, start from the blind policies, let a backup
// use the vectors of its own round, and count a tie as no gain, so that the run cannot end before
// each belief is tried. Now and then we close the vectors into a controller and evaluate it
// (`LowerBound::compact`).
#pragma once

#include "solvers/method.hpp"

namespace pinch {

Method perseus_method();

}  // namespace pinch
