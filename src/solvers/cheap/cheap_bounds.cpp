#include "solvers/cheap/cheap_bounds.hpp"

#include <utility>

#include "bounds/informed_bounds.hpp"
#include "bounds/safest_action.hpp"
#include "controllers/total_reward.hpp"
#include "solvers/shared/horizon.hpp"
#include "solvers/shared/total_bound.hpp"

namespace pinch {
namespace {

Result one_sided(const Model& model, Run& run, Policy policy, Side side) {
  Progress progress{.vectors = policy.first_stage().nodes.size()};
  (side == Side::kBelow ? progress.bounds.lower : progress.bounds.upper) =
      start_value(policy, model);
  return finish_in_one_iteration(run, std::move(policy), progress);
}

Result solve_baws(const Model& model, Run& run) {
  const SafestAction safest(model);
  const std::optional<Index> horizon = run.request().horizon;
  Policy policy{.blocks = Blocks(model.states()), .finite = horizon.has_value()};
  for (Index stage = 0; stage < horizon.value_or(1); ++stage) {
    const double steps = horizon ? stage + 1 : kInfinity;
    const double value = safest.reward * discounted_steps(model.discount(), steps);
    Node node = safest.node(model, value);
    if (steps == 1) node.links.clear();
    policy.stages.push_back({.nodes = {std::move(node)}, .outside = value});
  }
  return one_sided(model, run, std::move(policy), Side::kBelow);
}

Result solve_blind(const Model& model, Run& run) {
  return one_sided(model, run,
                   blind_policy(model, run.request().horizon, run.precision(),
                                first_terminal_values(run.request())),
                   Side::kBelow);
}

template <StateSeen kSeen>
Result solve_upper(const Model& model, Run& run) {
  const std::optional<Index> horizon = run.request().horizon;
  if (model.discount() == 1 && !horizon) {
    std::optional<RowTable> bound = total_upper_bound(model, run, kSeen, run.precision().stop);
    if (!bound) return run.finish(hopeless_policy(model), {});
    return one_sided(model, run, to_policy({std::move(*bound)}, false), Side::kAbove);
  }
  const auto find = kSeen == StateSeen::kAtOnce ? qmdp_bound : fast_informed_bound;
  const ActionValues bound =
      find(model, horizon, run.precision(), greatest_terminal_values(run.request()));
  return one_sided(model, run, to_policy(bound, horizon.has_value()), Side::kAbove);
}

}  // namespace

Method baws_method() {
  return {"baws",
          "Lower bound from the best action's worst reward; the crudest baseline.",
          {.lower_bound = true, .horizon = true},
          solve_baws};
}

Method blind_method() {
  return {"blind",
          "Lower bound from repeating the best single action.",
          {.lower_bound = true, .horizon = true, .terminal_values = true, .changes = true},
          solve_blind};
}

Method qmdp_method() {
  return {"qmdp",
          "Upper bound from full observability; its policy never gathers information.",
          {.upper_bound = true,
           .horizon = true,
           .terminal_values = true,
           .undiscounted = true,
           .changes = true},
          solve_upper<StateSeen::kAtOnce>};
}

Method fib_method() {
  return {"fib",
          "The fast informed upper bound; tighter than qmdp, and nearly as quick.",
          {.upper_bound = true,
           .horizon = true,
           .terminal_values = true,
           .undiscounted = true,
           .changes = true},
          solve_upper<StateSeen::kOneStepLate>};
}

}  // namespace pinch
