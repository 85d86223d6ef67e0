// Where a controller spends its time. It is for steering only, so a rough figure will do.
#pragma once

#include <functional>
#include <vector>

#include "pinch/policy.hpp"

namespace pinch {

struct OccupancyOptions {
  Index exits = 0;        ///< The time in the first nodes, and after them, does not count.
  double least_mass = 0;  ///< A node that gets less passes none on.
  int most_sweeps = 100;  ///< The last stands for all later ones.
  std::function<bool()> stop;
};

/// For each node, about the discounted time spent there in each state that is not terminal, from a
/// start node for each root.
std::vector<SparseVector> controller_occupancy(const Model& model, const Blocks& blocks,
                                               const Stage& controller,
                                               const std::vector<Index>& starts,
                                               const OccupancyOptions& options);

/// The same from the best node at each root.
std::vector<SparseVector> controller_occupancy(const Model& model,
                                               const StochasticController& controller,
                                               const OccupancyOptions& options);

}  // namespace pinch
