// Bounds on the value of a product belief, from the model alone.
//
// The rewards are a sum of parts, each with at most one hidden variable, and each part makes a
// small MDP with the visible variables. The sum of their optimal values is the upper bound, since
// each part may then act for itself. The sum of their values under one repeated action is exactly
// that action's value. The lower bound is the best of those and of some `SubproblemChain`s.
#pragma once

#include <vector>

#include "agents/planning/belief_space.hpp"
#include "agents/planning/factored/subproblem_chain.hpp"
#include "agents/planning/guide.hpp"
#include "kernels/rows.hpp"

namespace pinch {

class ProductGuide {
 public:
  /// Each thread needs its own.
  struct Scratch {
    std::vector<double> sums;
    SubproblemChains::Scratch chains;
  };

  /// The decomposition must outlive it.
  ProductGuide(const Decomposition& parts, double discount, const GuideOptions& options);

  ValueBounds bounds_at(SparseView belief, Scratch& scratch) const;
  std::span<const double> upper_by_action(SparseView belief, std::vector<double>& sums) const;
  /// The mean over the first visible values.
  ValueBounds at_start() const;

 private:
  void add_part(Index hidden, double discount, const Precision& precision);
  std::span<const double> by_action(const RowTable& table, SparseView belief,
                                    std::vector<double>& sums) const;

  const Decomposition* parts_;
  double tolerance_;  ///< Bounds this close count as equal.
  /// A row for each visible value and place, and a column for each action.
  RowTable upper_;
  RowTable blind_;
  std::optional<SubproblemChains> chains_;
};

}  // namespace pinch
