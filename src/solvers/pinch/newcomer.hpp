// Chooses the point to add where an edge leaks: its successor, or a part of it that will fit under
// more beliefs.
#pragma once

#include <optional>
#include <vector>

#include "solvers/pinch/search_state.hpp"

namespace pinch::pinching {

/// A point on its way into the graph, in place of a successor.
struct Newcomer {
  Belief belief;
  Mixture origin;
  /// The successor holds this much of it, beside these older points.
  double weight = 1;
  std::vector<Entry> beside;
};

/// An edge and the belief that it leads to.
struct Leak {
  const Edge& edge;
  SparseView successor;
  Index stage;
  double lower;  ///< The successor's lower bound.
};

/// A point with a faint state fits under no belief that lacks it, so this drops faint states. If
/// that point exists and the edge still leaks, they matter after all, and there is no newcomer.
std::optional<Newcomer> without_faint_states(SearchState& state, const Leak& leak);

/// What the edge's stored points leave to the corners, if that is where it leaks. This has fewer
/// states than the successor, so it reaches at once the faces that beliefs only tend to.
std::optional<Newcomer> leaky_remainder(SearchState& state, const Leak& leak);

}  // namespace pinch::pinching
