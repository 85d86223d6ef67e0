// What the two halves of the pinch method share.
#pragma once

#include <vector>

#include "base/parallel.hpp"
#include "solvers/pinch/belief_graph.hpp"
#include "solvers/pinch/occupancy.hpp"
#include "solvers/run.hpp"
#include "solvers/shared/rising_bound.hpp"

namespace pinch::pinching {

struct SearchStart {
  std::optional<Index> horizon;
  const Certificate* resumed = nullptr;  ///< Its values must hold for the model searched.
  /// Summing a mixture's settled corners once is quicker, but ties it to the discount.
  bool folds_corners = true;
  bool adds_remainders = true;  ///< See `leaky_remainder`.
};

struct FirstBounds {
  Blocks blocks;
  Policy blind;
  ActionValues corners;
};

FirstBounds first_bounds(const Model& model, Run& run, const SearchStart& start);

/// What the first bounds and the corners of the graph take for each step of a horizon.
double bytes_per_step(const Model& model);

struct SearchState {
  SearchState(const Model& solved, Run& current, const SearchStart& start, FirstBounds first);

  /// Brings the point's lower bound up to date, and returns it.
  double look_up(Index id);
  /// The gap at a point, as last looked up.
  double gap_at(Index id) const;
  double upper_at_start() const;

  /// Brings `bounds` and `gap` up to date.
  void measure();

  const Model& model;
  Run& run;
  bool finite;
  bool adds_remainders;
  double most_steps;          ///< The total weight of all rewards.
  double steps = most_steps;  ///< What an error per step adds up to, going by the occupancy.
  Blocks blocks;
  BeliefGraph graph;
  RisingBound lower;
  Occupancy occupancy;
  PerThread<BeliefGraph::Workspace> workspaces;
  std::vector<Entry> roots;  ///< Their points and probabilities.
  Bounds bounds;
  double gap = 0;
  Index round = 0;
};

}  // namespace pinch::pinching
