// Shrinks any solution to a controller that a person can read.
//
// The busiest nodes of the policy start an `Ascent`, which sheds a few at a time and improves the
// rest in between. Once it is small enough, it grows and sheds again for as long as that finds
// better controllers. The result is the best that this search finds, not the best of its size.
#pragma once

#include <optional>

#include "solvers/run.hpp"

namespace pinch {

struct Shrunk {
  /// Its policy is the controller, and its lower bound what that earns.
  Result result;
  /// How far the lower bound has fallen, if there was one; negative if it has risen.
  std::optional<double> value_lost;
};

/// Throws an `InputError` unless a controller can serve the request.
void check_shrinkable(const Model& model, const Request& request);

/// Calls `solve` with most of the request's time, and shrinks its policy in the rest. A controller
/// that is small enough stays as it is.
Shrunk solve_and_shrink(const Model& model, Request request, Index most_nodes,
                        const std::function<Result(Request)>& solve);

}  // namespace pinch
