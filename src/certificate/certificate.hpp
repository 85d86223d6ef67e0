// A proof of both bounds, which can be checked without trusting the search that found it.
#pragma once

#include <vector>

#include "pinch/policy.hpp"

namespace pinch {

/// Weights on stored points, by their number. What they leave of a belief goes to the corners.
using Weights = std::vector<Entry>;

struct Certificate {
  /// Its bounds are no more than its origin, a mixture of earlier points, gives.
  struct Point {
    Index stage = 0;
    SparseVector belief;
    Weights origin;
  };

  /// A successor, scaled by its probability.
  struct Branch {
    Index observation = 0;
    Weights weights;
  };

  /// An upper bound on one action at one belief, by looking a step ahead.
  struct Expansion {
    /// The corners come first, stage by stage, and then the stored points.
    Index belief = 0;
    Index action = 0;
    double value = 0;
    std::vector<Branch> branches;
  };

  double lower = 0;  ///< As claimed, and as maximised.
  double upper = 0;
  Policy policy;
  std::vector<double> corners;  ///< Upper bounds by stage, state and action.
  std::vector<Point> points;
  std::vector<Expansion> expansions;  ///< Ascending by belief and action.
  std::vector<Weights> roots;         ///< For each visible value that the start allows.
};

}  // namespace pinch
