// The methods that give one bound at once, with a vector per action (Hauskrecht 2000).
#pragma once

#include "solvers/method.hpp"

namespace pinch {

/// Best action, worst state: repeats the action whose worst reward is highest.
Method baws_method();
Method blind_method();
Method qmdp_method();
Method fib_method();

}  // namespace pinch
