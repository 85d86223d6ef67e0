// The exact algorithms differ only in how they find, among the sums of one projection for each
// observation, those that matter. All leave the last pruning, across actions, to `ExactUpdate`.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/cross_sum.hpp"
#include "exact/pruning/projection.hpp"

namespace pinch {

enum class ExactAlgorithm {
  kIncrementalPruning,
  kWitness,
  kEnumeration,
  kOnePass,
  kTwoPass,
  kLinearSupport,
};

enum class IncrementalVariant { kPlain, kRestrictedRegion, kGeneralized };

/// Prunes after adding each observation's set (Cassandra, Littman and Zhang 1997). The plain
/// variant forms every pair and compares it with all winners. The restricted-region variant
/// compares a pair only with those that share one of its terms. The generalized one takes the
/// smallest comparison set that we know of, the winners among each observation's own projections:
/// see `useful_sums`.
CrossSums incremental_pruning(const Projections& action, IncrementalVariant variant, double epsilon,
                              EffortBudget& effort);

/// The witness algorithm (Kaelbling, Littman and Cassandra 1998). Sums fall short somewhere only if
/// changing one term of one of them gains where that sum is their best. Starts from `known`.
CrossSums witness_algorithm(const Projections& action, const CrossSums& known, double epsilon,
                            EffortBudget& effort);

/// Sondik's sweep (1971) from region to neighbouring region, a region being where the best
/// projections of all these actions, and the best action, stay the same. Over every action at once
/// it is his one-pass algorithm; over each in turn, the first pass of his two-pass algorithm.
///
/// A step across a wall can miss a region thinner than the step, so a witness test of the result
/// measures the loss and fills any hole.
std::vector<CrossSums> sweep_regions(std::span<const Projections> actions, double epsilon,
                                     EffortBudget& effort);

/// Cheng's linear support (1988). An approximation errs most at a vertex of its regions, so it
/// keeps all vertices, and adds the best vector at the worst one.
std::vector<CrossSums> linear_support(std::span<const Projections> actions, double epsilon,
                                      EffortBudget& effort);

}  // namespace pinch
