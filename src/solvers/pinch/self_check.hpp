// Checks the search's invariants from the model alone. Debug and sanitizer builds do so as they go.
#pragma once

#include "solvers/pinch/search_state.hpp"

namespace pinch::pinching {

/// Throws an `InternalError` unless the vectors are earned, the mixtures fit and no bounds cross.
void check_invariants(SearchState& state);

}  // namespace pinch::pinching
