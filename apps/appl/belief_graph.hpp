// The beliefs that an agent reaches from the start, as a Graphviz graph in the style of APPL's.
#pragma once

#include <string>

#include "pinch/agent.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct DrawingOptions {
  Index most_steps = kNone;
  Index most_branches = kNone;  ///< Keeps the likeliest observations.
  double least_probability = 0;
  Index most_nodes = 10'000;  ///< Beliefs may never repeat.
};

struct BeliefDrawing {
  std::string dot;
  bool cut_short = false;  ///< By `most_nodes`.
};

/// The player's action must follow from its belief alone. Beliefs equal to nine decimals share a
/// node.
BeliefDrawing draw_belief_graph(const Model& model, const Player& player,
                                const DrawingOptions& options);

}  // namespace pinch
