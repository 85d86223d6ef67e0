#include "solvers/interpolating/triangulation.hpp"

#include <memory>
#include <utility>

#include "base/parallel.hpp"
#include "bounds/informed_bounds.hpp"
#include "bounds/simplex_grid.hpp"
#include "solvers/interpolating/point_mdp.hpp"
#include "solvers/shared/belief_set.hpp"

namespace pinch {
namespace {

constexpr Index kUsualPoints = 5000;

Result solve_triangulation(const Model& model, Run& run, Index granularity) {
  const SimplexGrid grid(model.states(), granularity > 0
                                             ? granularity
                                             : SimplexGrid::finest(model.states(), kUsualPoints));
  const Policy cheap = to_policy(qmdp_bound(model, std::nullopt, run.precision()), false);
  const double cheap_upper = start_value(cheap, model);
  const SparseMatrix points = grid.points([&] { return run.cut_short(); });
  if (run.cut_short()) return fall_back(model, cheap, run);

  PerThread<SimplexGrid::Locator> locators([&] { return SimplexGrid::Locator(grid); });
  const auto interpolate = [&](const Successor& next, SparseAccumulator& weights) {
    for (const auto& [point, weight] : locators.local().surround(next.belief)) {
      weights.add(point, next.probability * weight);
    }
    return 0.0;
  };
  auto values = solve_point_mdp(model, points, {}, interpolate, run);
  if (!values) return fall_back(model, cheap, run);

  double upper = 0;
  for (const auto& [probability, belief] : model.roots()) {
    upper += probability * dot(locators.local().surround(belief), *values);
  }
  if (run.cut_short() && upper > cheap_upper) return fall_back(model, cheap, run);
  return finish_in_one_iteration(
      run, policy_of_form(model.states(), GridValues{grid.granularity(), std::move(*values)}),
      {.bounds = {.upper = upper}, .beliefs = grid.size()});
}

}  // namespace

Method triangulation_method() {
  const auto granularity = std::make_shared<Index>(0);
  return {"triangulation",
          "Upper bound from interpolating on a regular grid; for a handful of states.",
          {.upper_bound = true, .other_form = true},
          [granularity](const Model& model, Run& run) {
            return solve_triangulation(model, run, *granularity);
          },
          {granularity_option(*granularity)}};
}

}  // namespace pinch
