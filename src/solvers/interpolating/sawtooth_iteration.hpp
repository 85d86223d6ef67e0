// Sawtooth iteration (Hauskrecht 2000): replace the value at each belief of a set by its one-step
// look-ahead on the sawtooth bound, starting from the fast informed bound. The result is an upper
// bound.
//
// An iteration here picks the best tooth for each successor, and then repeats the look-ahead with
// those teeth until it settles. The limit is the same, and takes a few iterations. Unless the
// corners are held fixed, as in the textbook, a successor takes the fast informed bound where that
// is lower. The policy always does.
#pragma once

#include "solvers/method.hpp"

namespace pinch {

Method sawtooth_method();

}  // namespace pinch
