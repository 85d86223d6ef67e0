// The upper bound of the pinch method: a small MDP over stored beliefs.
//
// Each point has an upper bound for each action. An expanded action has an edge per observation,
// which writes the successor as a mixture of points. The weights stay valid as values fall, so
// sweeps spread every gain without solving anything again.
//
// Const functions may run in parallel, each thread with its own `Workspace`.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "bounds/lower_bound.hpp"
#include "solvers/pinch/interpolation.hpp"

namespace pinch::pinching {

/// A belief as a weighted sum of points.
struct Mixture {
  std::vector<Entry> points;
  /// The bounds of corners that cannot improve or hardly matter, summed once; may be empty.
  std::vector<double> settled;
  bool exact = false;  ///< The belief is itself a point, up to rounding.
};

struct Edge {
  Index observation;
  Index action = 0;  ///< The successor's best action, by the upper bound.
  double probability;
  double upper = kInfinity;
  double credit = 0;  ///< The leak summed since the mixture was last solved.
  Mixture mixture;
};

/// An action at a point. Edges and lookups go together, one for each possible observation.
struct Choice {
  bool claimed = false;  ///< By a job that will expand it.
  bool expanded = false;
  double reward = 0;
  std::vector<Edge> edges;
  std::vector<Lookup> lookups;

  /// The lower bound on an expanded choice, as last looked up.
  double lower(double discount) const {
    double future = 0;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      future += edges[edge].probability * lookups[edge].best.value;
    }
    return reward + discount * future;
  }
};

struct Point {
  SparseView belief;
  Index stage = 0;
  Index block = kWhole;
  Index slot = kNone;  ///< In its block's point set; corners have none.
  /// Bounds the actions that are not expanded, from older points. Corners have none.
  Mixture origin;
  std::vector<Choice> choices;  ///< Empty until one is needed.
  Lookup lookup;
  double credit = 0;  ///< Occupancy times gap, summed since the last backup.
};

class BeliefGraph {
 public:
  struct Workspace {
    Workspace(const Model& model, const Blocks& blocks)
        : lower(model, blocks), interpolator(model.states()) {}

    LowerBound::Workspace lower;
    Interpolator interpolator;
    std::vector<double> sums;
    std::vector<Index> hints;
    SparseVector folded;
  };

  /// The first points are the corners of each stage, with these bounds.
  BeliefGraph(const Model& model, const Blocks& blocks, ActionValues corners, bool finite,
              bool folds_corners);

  Index size() const { return static_cast<Index>(points_.size()); }
  /// The number of points that are not corners.
  std::size_t stored_beliefs() const { return beliefs_.size(); }
  Index corners() const { return size() - static_cast<Index>(beliefs_.size()); }
  Point& point(Index id) { return points_[id]; }
  const Point& point(Index id) const { return points_[id]; }
  const ActionValues& first_corners() const { return first_corners_; }
  std::span<Choice> choices(Index id);
  std::span<const double> upper(Index id) const { return values_[id]; }
  Index best_action(Index id) const;

  /// The expanded choice that bounds an action: its own, or that of an action that does the same.
  Choice* expansion(Index id, Index action);

  /// The stage of a point's successors, or `kNone` after the last step of a horizon.
  Index next_stage(const Point& point) const { return stage_after(point.stage, finite_); }

  /// The point that is this belief, or `kNone`.
  Index find(SparseView belief, Index stage) const;
  Index add(Belief belief, Index stage, Mixture origin);

  /// Weights below this are not worth a term of their own.
  void set_negligible_weight(double weight) { negligible_ = weight; }
  double negligible_weight() const { return negligible_; }

  /// A good mixture for a belief whose value is at least `lower`, starting from an earlier one.
  Mixture mix(SparseView belief, Index stage, double lower, const Mixture& earlier, int passes,
              Workspace& workspace) const;
  /// The mixture with these weights on stored points, shrunk as far as it takes to fit.
  Mixture mix_from(SparseView weights, SparseView belief, Index stage, Workspace& workspace) const;

  /// Gives a choice its edges, each with the mixture made for its successor and lower bound.
  void expand(const Point& point, Index action, Choice& choice, const LowerBound& lower,
              Workspace& workspace,
              const std::function<Mixture(const Successor&, double)>& make_mixture) const;

  /// The upper bound that a mixture gives, and the action that attains it.
  Entry value(const Mixture& mixture, std::vector<double>& sums) const;
  /// Brings the edges' values up to date, and returns the bound that they give the choice.
  double value(Choice& choice, std::vector<double>& sums) const;

  /// Lowers the bounds of these points, in order, through their edges. Returns the largest fall.
  double sweep(std::span<const Index> ids) { return sweep(ids, nullptr); }
  /// Lowers them through their origins.
  void inherit(std::vector<Index> ids);
  /// Lowers the bounds of all points to the fixed point of sweeping.
  void solve(const Precision& precision);
  /// The same, but forgetting earlier values, so that the present weights account for each.
  void solve_afresh(const Precision& precision);
  /// Finds bounds at discount 1 from these first bounds and, if that succeeds, calls `use` while
  /// they stand in for the graph's own. No corner may have been folded.
  void with_total_bounds(const RowTable& corners, const Precision& precision,
                         const std::function<void()>& use);

  /// The same for a horizon of `model`, which is the graph's own but for its discount. It always
  /// succeeds.
  void with_horizon_bounds(const Model& model, const RepeatedController& ending,
                           const Precision& precision, const std::function<void()>& use);

  /// Takes a bound on each action that is known from elsewhere.
  void lower_to(Index id, std::span<const double> bounds);

  /// Tells the point sets of the fall in these points, or in all points and corners.
  void refresh_depths(std::span<const Index> ids);
  void refresh_all_depths();

 private:
  std::size_t corner(Index stage, Index state) const {
    return std::size_t{stage} * model_->states() + state;
  }
  std::size_t region(Index stage, Index block) const {
    return std::size_t{stage} * blocks_->size() + block;
  }
  Mixture to_mixture(const Decomposition& parts, const PointSet& set, Index stage,
                     Workspace& workspace) const;
  void refresh_depths(Index id, std::vector<double>& sums);
  std::vector<Index> changeable_points() const;
  void prefetch_edges(std::span<const Index> coming) const;
  double backed_up(double reward, double future) const;
  void bound_waiting(Index id, std::span<double> bounds);
  void look_ahead(std::span<const Index> ids, RowTable& out);
  std::size_t sweep_batch(std::span<const Index> ids) const;
  double sweep(std::span<const Index> ids, const RowTable* caps);
  template <typename Use>
  void follow_origins(std::span<const Index> ids, const Use& use);
  void recompute(std::span<const Index> ids);
  RowTable rows_of(std::span<const Index> ids) const;
  void solve_rows(std::span<const Index> ids, const std::function<void()>& sweep,
                  const Precision& precision);

  const Model* model_;
  const Blocks* blocks_;
  double discount_;
  bool finite_;
  bool folds_corners_;
  /// States from which the agent never loses track of the state. Their bounds are exact already.
  std::vector<bool> certain_;
  std::vector<Index> twins_;
  ActionValues first_corners_;
  SparseVector corner_beliefs_;
  std::deque<Belief> beliefs_;
  std::deque<Point> points_;
  std::vector<Index> sources_end_;  ///< For each point, one past the newest point of its origin.
  RowTable values_;
  std::vector<std::unique_ptr<PointSet>> sets_;
  PointSet no_points_;
  std::unordered_map<std::uint64_t, Index> by_fingerprint_;
  double negligible_ = 0;
  std::vector<double> sums_;
};

}  // namespace pinch::pinching
