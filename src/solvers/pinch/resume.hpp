#pragma once

#include "base/parallel.hpp"
#include "pinch/certificate.hpp"
#include "solvers/pinch/belief_graph.hpp"

namespace pinch::pinching {

/// Takes over the points, weights and nodes of a verified certificate. The graph must hold only
/// its corners.
void resume_from(const Certificate& certificate, BeliefGraph& graph, LowerBound& lower,
                 PerThread<BeliefGraph::Workspace>& workspaces);

}  // namespace pinch::pinching
