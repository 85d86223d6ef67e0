// The POMDP of the visible variables and one hidden one, in which the agent may stop at any time.
//
// It offers only the steps that leave alone every other variable that pays, so the beliefs about
// those are the same when it ends. Stopping earns a given value for each visible value. It is
// solved by point-based backups, with a controller node for each visible value and each of a few
// beliefs.
#pragma once

#include <span>
#include <vector>

#include "model/factored/decomposition.hpp"

namespace pinch {

/// What a controller does until it stops, for each value that the hidden variable had at first.
struct Course {
  std::vector<double> rewards;  ///< Discounted, by value.
  std::vector<Index> exits;     ///< The visible values where it may stop.
  std::vector<double> weights;  ///< By exit, then value: the chance of that, discounted.
};

class Subproblem {
 public:
  static constexpr Index kMostValues = 8;

  /// A node is `visible * points() + point`.
  struct Solution {
    std::vector<Index> choices;  ///< By node; `kNone` stops.
    std::vector<double> values;  ///< Of starting at each visible value, with the prior.
    std::size_t backups = 0;
  };

  /// For `kNone`, it has no hidden variable. One may have at most `kMostValues`.
  Subproblem(const Decomposition& parts, Index hidden, double discount);

  Index hidden() const { return hidden_; }
  Index values() const { return size_; }
  Index points() const { return static_cast<Index>(points_.size() / size_); }
  /// Point 0 is the prior.
  std::span<const double> point(Index number) const {
    return std::span(points_).subspan(std::size_t{number} * size_, size_);
  }
  Index nearest_point(std::span<const double> belief) const;
  Index action(Index choice) const { return choices_[choice].action; }

  /// A gain below the tolerance is no reason to go on.
  Solution solve(std::span<const double> on_stopping, double tolerance) const;
  /// From a weighted set of nodes. Runs of negligible weight are made to stop.
  Course follow(const Solution& solution, SparseView nodes) const;

  /// A choice that stays at the visible value whatever is hidden, and what repeating it earns.
  std::optional<Entry> best_wait(Index visible) const;

 private:
  /// The visible value that follows a choice, and a reading of the variable's sensors.
  struct Branch {
    Index to;
    double chance;                ///< Of the visible value.
    std::vector<double> weights;  ///< By value before, then after; empty if it is left alone.
    std::vector<Index> links;     ///< By point, the one nearest to its posterior.
  };

  struct Choice {
    Index action;
    std::vector<double> rewards;  ///< By value.
    std::vector<Branch> branches;
    bool plain;  ///< Whether the variable plays no part.
  };

  void add_choice(const Decomposition& parts, Index visible, Index action);
  void add_branches(const Decomposition& parts, const VisibleMove& move, Choice& choice) const;
  void choose_points(const Decomposition& parts);
  /// Returns false if the branch cannot follow.
  bool posterior(Index number, const Branch& branch, std::span<double> belief) const;
  void back_up(const Choice& choice, Index number, const std::vector<double>& vectors,
               double* vector) const;

  Index hidden_;
  Index size_;
  double discount_;
  std::vector<Choice> choices_;
  std::vector<Index> first_choice_{0};  ///< By visible value, and one more.
  std::vector<double> points_;
  std::vector<double> point_roots_;  ///< Their square roots, among which distance is Hellinger's.
};

}  // namespace pinch
