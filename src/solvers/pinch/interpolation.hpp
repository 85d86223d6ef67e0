// Writes a belief as a weighted sum of stored points and corners. Each action's value is convex in
// the belief, so the same sum of their upper bounds is an upper bound for it.
//
// The best weights minimise the largest of those sums. That is a packing LP, with a row for each
// state and action, solved here by column generation over a `PointSet`.
#pragma once

#include <span>
#include <vector>

#include "bounds/point_set.hpp"
#include "kernels/packing_lp.hpp"

namespace pinch::pinching {

/// The points and corners add up to the belief, up to rounding in the last place.
struct Decomposition {
  std::vector<Entry> points;  ///< By slot, in no particular order.
  SparseVector corners;       ///< By state.
};

/// Holds scratch space, so each thread needs its own. A result lasts until the next call.
class Interpolator {
 public:
  struct Problem {
    SparseView belief;
    /// The corners' bound on each action at the belief. A point's depth number `1 + action` is
    /// how far it lies below that plane.
    std::span<const double> planes;
    /// A lower bound on the belief's value: actions below it need no row.
    double lower;
    /// Slots that are likely to be of use, such as those of an earlier solution.
    std::span<const Index> hints;
    int passes;  ///< Of pricing; more come closer to the optimum.
  };

  explicit Interpolator(Index states) : row_of_(states, kNone) {}

  const Decomposition& decompose(const PointSet& points, const Problem& problem);

  /// Uses given weights, by slot, as far as they fit.
  const Decomposition& decompose_by(const PointSet& points, SparseView weights, SparseView belief);

 private:
  void open(SparseView belief);
  void start_lp(const Problem& problem);
  double ratio_of(SparseView point);
  void add_column(const PointSet& points, Index slot);
  void price(const PointSet& points, SparseView belief);
  const Decomposition& settle(const PointSet& points, SparseView belief);

  std::vector<Index> row_of_;  ///< By state.
  std::vector<double> reciprocals_;
  std::vector<Index> actions_;  ///< Those with a row, after the states' rows.
  double unit_ = 1;             ///< Of depth.
  PackingLp lp_;
  std::vector<double> column_;
  std::vector<Entry> columns_;  ///< The slot and ratio of each point in the LP.
  std::vector<Entry> solution_;
  PointSet::Fit fit_;
  std::vector<Weight> prices_;
  std::vector<Score> candidates_;
  Decomposition result_;
};

}  // namespace pinch::pinching
