// Projections: what each vector of the next step adds to a backup, if it is the one to follow an
// action and an observation. A backed-up vector is the reward plus one projection per observation.
#pragma once

#include <vector>

#include "exact/pruning/vectors.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// The useful projections for one action, in a set for each observation that can follow it.
struct Projections {
  std::span<const double> rewards;
  std::vector<Index> observations;
  std::vector<Vectors> sets;
  std::vector<SparseMatrix> witnesses;
  std::vector<std::vector<Index>> sources;  ///< The vector that each projection comes from.
  double loss = 0;                          ///< Summed over the sets.
};

/// Projects through one action.
class Projector {
 public:
  Projector(const Model& model, Index action, EffortBudget& effort);

  /// How many observations can follow the action.
  Index branches() const { return static_cast<Index>(observations_.size()); }

  /// Starts from the witnesses that an earlier call has left in `out`.
  void project(const Vectors& later, double epsilon, EffortBudget& effort, Projections& out) const;

 private:
  Vectors project_all(const Vectors& later, Index observation, EffortBudget& effort) const;

  double discount_;
  std::span<const double> rewards_;
  SparseMatrix arrivals_;  ///< By state reached, the chance of coming from each state.
  SparseMatrix emitters_;  ///< By observation, its chance in each state that can be reached.
  std::vector<Index> observations_;
};

}  // namespace pinch
