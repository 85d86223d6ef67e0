// Cross-sums: the vectors made by adding one member of each of several sets.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/vectors.hpp"

namespace pinch {

/// Some members of a cross-sum.
struct CrossSums {
  std::vector<Index> choices;  ///< For each sum in turn, the member that it takes from each set.
  SparseMatrix witnesses;      ///< For each sum, a belief at which it is best, or an empty row.
  double loss = 0;             ///< The most by which the sums fall short of the whole cross-sum.

  std::size_t size() const { return witnesses.rows(); }
};

/// Adds the chosen member of each set to `total`.
void add_choices(std::span<const Vectors> sets, const Index* choices, std::span<double> total);

/// Appends the vector of each sum, with `base` added to it.
void add_up(std::span<const Vectors> sets, const CrossSums& sums, std::span<const double> base,
            Vectors& totals, EffortBudget& effort);
Vectors add_up(std::span<const Vectors> sets, const CrossSums& sums, EffortBudget& effort);

/// The whole cross-sum, without witnesses.
CrossSums all_sums(std::span<const Vectors> sets, EffortBudget& effort);

/// The useful sums, found without forming the others (Feng and Zilberstein 2004). A sum is best
/// just where each of its terms is best in its own set. So the largest set, which must be pruned
/// already and comes with its witnesses, divides the beliefs into regions; the next set is filtered
/// within each region and divides it further, and so on. A region's walls come from the winners at
/// its own branchings alone, which makes them few, and each further set loses at most `epsilon`.
CrossSums useful_sums(std::span<const Vectors> sets, std::span<const SparseMatrix> witnesses,
                      double epsilon, EffortBudget& effort);

}  // namespace pinch
