#include "solvers/pinch/self_check.hpp"

#include <algorithm>
#include <cmath>

#include "pinch/errors.hpp"

namespace pinch::pinching {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw InternalError(std::string("a self-check failed: ") + what);
}

void check_vectors(const SearchState& state, double rounding) {
  const Policy policy = state.lower->policy();
  for (Index stage = policy.finite ? 1 : 0; stage < policy.stages.size(); ++stage) {
    Backup backup(state.lower->tables(stage), state.blocks);
    for (const Node& node : policy.stages[stage].nodes) {
      std::vector<double> earned(node.values.size());
      backup.values(node, policy.stages[stage_after(stage, policy.finite)], earned);
      require(
          std::ranges::equal(node.values, earned,
                             [&](double value, double most) { return value <= most + rounding; }),
          "a vector is not earned");
    }
  }
}

void check_fit(const BeliefGraph& graph, const Mixture& mixture, SparseView belief) {
  SparseVector left(belief.begin(), belief.end());
  for (const auto& [id, weight] : mixture.points) {
    for (const auto& [state, mass] : graph.point(id).belief) {
      const auto place = std::ranges::lower_bound(left, state, {}, &Entry::index);
      require(weight > 0 && place != left.end() && place->index == state &&
                  (place->value -= weight * mass) > -1e-9,
              "a mixture does not fit under its belief");
    }
  }
}

}  // namespace

void check_invariants(SearchState& state) {
  const Model& model = state.model;
  const double largest =
      std::max({model.max_reward(), -model.min_reward(), std::abs(*state.bounds.upper)});
  const double rounding = 1e-10 * state.most_steps * largest;
  check_vectors(state, rounding);

  LowerBound::Workspace workspace(model, state.blocks);
  for (Index id = 0; id < state.graph.size(); ++id) {
    const Point& point = state.graph.point(id);
    require(state.gap_at(id) >= -rounding, "a point's bounds cross");
    check_fit(state.graph, point.origin, point.belief);
    BeliefUpdater& updater = state.lower->workspace_at(point.stage, workspace).updater;
    for (Index action = 0; action < point.choices.size(); ++action) {
      for (const Edge& edge : point.choices[action].edges) {
        check_fit(state.graph, edge.mixture,
                  updater.successor(point.belief, action, edge.observation).belief);
      }
    }
  }
}

}  // namespace pinch::pinching
