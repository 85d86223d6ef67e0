#include "solvers/pinch/search_state.hpp"

#include <utility>

#include "solvers/pinch/resume.hpp"

namespace pinch::pinching {
namespace {

/// The search lowers the corners that matter, so a rough informed bound will do. QMDP is cheap, and
/// has the last word on the corners that the search takes as settled.
FirstBounds first_bounds(const Model& model, Run& run) {
  const Request& request = run.request();
  Precision precision = run.precision();
  FirstBounds first;
  side_by_side(
      [&] {
        first.blocks = request.resume ? request.resume->policy.blocks : find_blocks(model);
        first.blind = blind_policy(model, request.horizon, precision);
      },
      [&] {
        // A certificate's corners rest on its own first bounds, so these must be at least as tight.
        first.corners = request.resume ? fast_informed_bound(model, request.horizon, {})
                                       : qmdp_bound(model, request.horizon, precision);
      });
  const double gap =
      dot(model.start(), best_by_state(first.corners.back())) - start_value(first.blind, model);
  if (request.resume || gap <= 10 * precision.tolerance) return first;  // Nothing left to gain.
  precision.tolerance = std::max(precision.tolerance, 2e-3 * gap);
  first.corners = inform(model, std::move(first.corners), first.blind.finite, precision);
  return first;
}

}  // namespace

SearchState::SearchState(const Model& solved, Run& current)
    : SearchState(solved, current, first_bounds(solved, current)) {}

SearchState::SearchState(const Model& solved, Run& current, FirstBounds first)
    : model(solved),
      run(current),
      finite(run.request().horizon.has_value()),
      most_steps(discounted_steps(model.discount(), finite ? *run.request().horizon : kInfinity)),
      blocks(std::move(first.blocks)),
      graph(model, blocks, std::move(first.corners), finite),
      lower(model, blocks, std::move(first.blind), graph.first_corners(), run),
      occupancy(model),
      workspaces([this] { return BeliefGraph::Workspace(model, blocks); }) {
  if (run.request().resume) resume_from(*run.request().resume, graph, *lower, workspaces);
  parallel_for(graph.size(), 1024, [&](Index id) { look_up(id); });
  const auto stage = static_cast<Index>(graph.first_corners().size() - 1);
  for (const auto& [probability, belief] : model.roots()) {
    Index id = graph.find(belief, stage);
    if (id == kNone) {
      id = graph.add(belief, stage, graph.mix(belief, stage, kInfinity, {}, 0, workspaces.local()));
    }
    look_up(id);
    roots.push_back({id, probability});
  }
  measure();
}

double SearchState::look_up(Index id) {
  Point& point = graph.point(id);
  return lower->look_up(point.belief, point.stage, point.lookup, workspaces.local().lower);
}

double SearchState::gap_at(Index id) const {
  return graph.upper(id)[graph.best_action(id)] - graph.point(id).lookup.best.value;
}

void SearchState::measure() {
  double upper = 0;
  for (const auto& [root, probability] : roots) {
    upper += probability * graph.upper(root)[graph.best_action(root)];
  }
  bounds = {lower.start_value(), upper};
  gap = *bounds.gap();
}

}  // namespace pinch::pinching
