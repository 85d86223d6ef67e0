#include "solvers/pinch/resume.hpp"

#include <algorithm>

namespace pinch::pinching {

void resume_from(const Certificate& certificate, BeliefGraph& graph, LowerBound& lower,
                 PerThread<BeliefGraph::Workspace>& workspaces) {
  const auto to_mixture = [&](Weights weights, double scale, SparseView belief, Index stage) {
    for (Entry& weight : weights) weight = {weight.index + graph.corners(), weight.value / scale};
    return graph.mix_from(weights, belief, stage, workspaces.local());
  };

  lower.adopt(certificate.policy);
  const std::size_t actions = graph.upper(0).size();
  for (Index id = 0; id < graph.corners(); ++id) {
    graph.lower_to(id, std::span(certificate.corners).subspan(id * actions, actions));
  }
  // A point starts from its origin's bounds, so those must have been lowered first.
  auto expansion = certificate.expansions.begin();
  for (Index id = 0; id < graph.corners() + certificate.points.size(); ++id) {
    if (id >= graph.corners()) {
      const auto& [stage, belief, origin] = certificate.points[id - graph.corners()];
      graph.add(belief, stage, to_mixture(origin, 1, belief, stage));
    }
    std::vector<double> bounds(actions, kInfinity);
    for (; expansion != certificate.expansions.end() && expansion->belief == id; ++expansion) {
      bounds[expansion->action] = expansion->value;
      graph.choices(id)[expansion->action].claimed = true;
    }
    graph.lower_to(id, bounds);
  }

  parallel_for(certificate.expansions.size(), 16, [&](std::size_t index) {
    const Certificate::Expansion& saved = certificate.expansions[index];
    Point& point = graph.point(saved.belief);
    const auto saved_mixture = [&](const Successor& next, double /*lower*/) {
      const auto branch =
          std::ranges::find(saved.branches, next.observation, &Certificate::Branch::observation);
      return to_mixture(branch == saved.branches.end() ? Weights() : branch->weights,
                        next.probability, next.belief, graph.next_stage(point));
    };
    graph.expand(point, saved.action, point.choices[saved.action], lower, workspaces.local(),
                 saved_mixture);
  });
  graph.refresh_all_depths();
}

}  // namespace pinch::pinching
