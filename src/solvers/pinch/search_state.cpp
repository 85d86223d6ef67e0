#include "solvers/pinch/search_state.hpp"

#include <utility>

#include "solvers/pinch/resume.hpp"
#include "solvers/shared/horizon.hpp"

namespace pinch::pinching {
/// The search lowers the corners that matter, so a rough informed bound will do. QMDP is cheap, and
/// has the last word on the corners that the search takes as settled.
FirstBounds first_bounds(const Model& model, Run& run, const SearchStart& start) {
  const std::vector<double> terminal =
      start.horizon ? first_terminal_values(run.request()) : std::vector<double>();
  const bool resumes = start.resumed != nullptr && start.folds_corners;
  Precision precision = run.precision();
  FirstBounds first;
  side_by_side(
      [&] {
        first.blocks = start.resumed != nullptr ? start.resumed->policy.blocks : find_blocks(model);
        first.blind = blind_policy(model, start.horizon, precision, terminal);
      },
      [&] {
        // A certificate's corners rest on its own first bounds, so these must be at least as tight.
        first.corners = resumes ? fast_informed_bound(model, start.horizon, {}, terminal)
                                : qmdp_bound(model, start.horizon, precision, terminal);
      });
  const double gap =
      dot(model.start(), best_by_state(first.corners.back())) - start_value(first.blind, model);
  if (resumes || gap <= 10 * precision.tolerance) return first;  // Nothing left to gain.
  precision.tolerance = std::max(precision.tolerance, 2e-3 * gap);
  first.corners = inform(model, std::move(first.corners), first.blind.finite, precision);
  return first;
}

double bytes_per_step(const Model& model) {
  const double row = sizeof(double) * RowTable(0, model.actions()).stride();
  const double blind = sizeof(double) * (model.actions() + 1.0);
  const double occupancy = 8.0 * model.actions();
  return model.states() * (sizeof(Point) + 2 * row + blind + occupancy) +
         model.actions() * (sizeof(Link) * model.observations() + 256.0);
}

SearchState::SearchState(const Model& solved, Run& current, const SearchStart& start,
                         FirstBounds first)
    : model(solved),
      run(current),
      finite(start.horizon.has_value()),
      adds_remainders(start.adds_remainders),
      most_steps(discounted_steps(model.discount(), finite ? *start.horizon : kInfinity)),
      blocks(std::move(first.blocks)),
      graph(model, blocks, std::move(first.corners), finite, start.folds_corners),
      lower(model, blocks, std::move(first.blind), graph.first_corners(), run),
      occupancy(model),
      workspaces([this] { return BeliefGraph::Workspace(model, blocks); }) {
  if (start.resumed != nullptr) resume_from(*start.resumed, graph, *lower, workspaces);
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

double SearchState::upper_at_start() const {
  double upper = 0;
  for (const auto& [root, probability] : roots) {
    upper += probability * graph.upper(root)[graph.best_action(root)];
  }
  return upper;
}

void SearchState::measure() {
  bounds = {lower.start_value(), upper_at_start()};
  gap = *bounds.gap();
}

}  // namespace pinch::pinching
