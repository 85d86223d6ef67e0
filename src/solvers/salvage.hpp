// Gets a policy out of a run that throws, whatever the method.
//
// The method's state is gone by then. But runs repeat exactly, so a second one that stops at an
// iteration which the first has survived arrives at the same policy. It has what is left of the
// time limit.
#pragma once

#include <exception>

#include "solvers/method.hpp"

namespace pinch {

struct Salvaged {
  Result result;
  /// What a bug threw. The result is then good only for its policy.
  std::exception_ptr bug;
};

/// As `solve`, but a failed allocation ends the run with `kMemoryLimit`. Throws an `InputError` as
/// `solve` does, and anything else only if there is no policy to be had.
Salvaged solve_or_salvage(const Model& model, const Method& method, const Request& request);

}  // namespace pinch
