// How much discounted time the upper bound's greedy policy spends at each action of each point.
// It weighs every decision about where to work, so a rough figure will do.
#pragma once

#include <span>
#include <vector>

#include "solvers/pinch/belief_graph.hpp"

namespace pinch::pinching {

struct Visit {
  Index point;
  Index action;
  double mass = 0;
  double pending = 0;  ///< Mass that has arrived but not been passed on.
  /// How far apart the bounds on this action are.
  double gap = 0;
  bool queued = false;
};

class Occupancy {
 public:
  explicit Occupancy(const Model& model) : model_(&model) {}

  /// Pushes mass from the roots through the mixtures. What matters little beside `gap` is let go.
  /// It does not read the lower bound, which may be raised meanwhile.
  void spread(const BeliefGraph& graph, std::span<const Entry> roots, double gap);

  /// Brings each visit's gap up to date.
  void weigh(const BeliefGraph& graph);

  /// About how many discounted steps an episode lasts, until little is left to gain. It is infinite
  /// if no mass has been followed that far.
  double steps() const { return steps_; }

  /// In the order first reached.
  std::span<const Visit> visits() const { return visits_; }

  /// The part of an edge's gap that the points in its mixture do not account for: the worth of
  /// being told which of them the successor came from.
  double leak(const BeliefGraph& graph, const Mixture& mixture, Index action, double gap) const;

 private:
  struct Memo {
    Index visit = kNone;
    float gap = 0;  ///< When last weighed, in units of the first gap; a guess until then.
  };

  std::size_t place_of(Index point, Index action) const {
    return std::size_t{point} * model_->actions() + action;
  }
  void deliver(Index point, Index action, double mass);

  const Model* model_;
  double faint_ = 0;
  double steps_ = kInfinity;
  std::vector<Visit> visits_;
  std::vector<Memo> memos_;  ///< By point and action.
  double unit_ = 0;
  std::vector<Index> queue_;
};

}  // namespace pinch::pinching
