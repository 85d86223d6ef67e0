#include "solvers/cheap/cheap_bounds.hpp"

#include <utility>

#include "bounds/informed_bounds.hpp"
#include "bounds/safest_action.hpp"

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
  return one_sided(model, run, blind_policy(model, run.request().horizon, run.precision()),
                   Side::kBelow);
}

template <auto kBound>
Result solve_upper(const Model& model, Run& run) {
  const std::optional<Index> horizon = run.request().horizon;
  return one_sided(model, run,
                   to_policy(kBound(model, horizon, run.precision()), horizon.has_value()),
                   Side::kAbove);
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
          "Lower bound from repeating one action; shows what observing is worth.",
          {.lower_bound = true, .horizon = true},
          solve_blind};
}

Method qmdp_method() {
  return {"qmdp",
          "Upper bound from full observability; its policy never gathers information.",
          {.upper_bound = true, .horizon = true},
          solve_upper<qmdp_bound>};
}

Method fib_method() {
  return {"fib",
          "The fast informed upper bound; tighter than qmdp, and nearly as quick.",
          {.upper_bound = true, .horizon = true},
          solve_upper<fast_informed_bound>};
}

}  // namespace pinch
