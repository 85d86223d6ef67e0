// Which vertices of a graph lead to which.
#pragma once

#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

/// For each vertex of a graph, the vertices that have an edge to it.
using Predecessors = std::vector<std::vector<Index>>;

/// Extends the marks to every vertex that can reach a marked one.
std::vector<bool> can_reach(std::vector<bool> marked, const Predecessors& predecessors);

}  // namespace pinch
