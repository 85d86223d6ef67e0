// Exact value iteration: the optimal value function over all beliefs, up to a stated error.
//
// Pruning keeps the vectors that win somewhere by a margin, epsilon. What it drops is measured and
// added to the upper bound, so the bounds hold for any margin. A run cut short loses the epoch
// under way, and returns bounds and a policy for the horizon that was asked.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "exact/update/algorithms.hpp"
#include "solvers/method.hpp"

namespace pinch {

struct ExactOptions {
  ExactAlgorithm algorithm = ExactAlgorithm::kIncrementalPruning;
  IncrementalVariant variant = IncrementalVariant::kGeneralized;
  /// The margin of pruning. Zero picks one that is fine enough for the run's target gap.
  double epsilon = 0;
  /// Stops the run with `kIterationLimit` once it has done this much work, of which 100 million
  /// units take a core about 10 ms. Work is counted, not timed, so the result is the same on every
  /// run and at any thread count.
  std::optional<std::uint64_t> work_limit;
};

/// At discount 1 without a horizon, throws a `DiscountError` unless a goal makes the value finite.
Result solve_exactly(const Model& model, Run& run, const ExactOptions& options = {});

/// The registry's lines for exact value iteration.
std::vector<Method> exact_methods();

}  // namespace pinch
