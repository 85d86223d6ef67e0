#include "solvers/exact/exact_methods.hpp"

#include <memory>

#include "solvers/exact/exact_run.hpp"

namespace pinch {
namespace {

Method exact_method(std::string_view name, std::string_view summary, ExactAlgorithm algorithm) {
  const auto options = std::make_shared<ExactOptions>(ExactOptions{.algorithm = algorithm});
  Method method{.name = name,
                .summary = summary,
                .traits = {.lower_bound = true,
                           .upper_bound = true,
                           .closes_gap = true,
                           .horizon = true,
                           .terminal_values = true,
                           .undiscounted = true,
                           .exact = true,
                           .changes = true},
                .solve = [options](const Model& model,
                                   Run& run) { return solve_exactly(model, run, *options); },
                .options = {number_option(
                    "epsilon", "Drop vectors that nowhere win by more; 0 follows the gap",
                    options->epsilon, 0)}};
  if (algorithm == ExactAlgorithm::kIncrementalPruning) {
    method.options.push_back(
        choice_option("variant", "What a cross-sum's vectors are compared with", options->variant,
                      {"plain", "restricted-region", "generalized"}));
  }
  return method;
}

}  // namespace

Result solve_exactly(const Model& model, Run& run, const ExactOptions& options) {
  ExactRun exact(run, options);
  if (run.request().horizon) return solve_finite_horizon(model, exact);
  return model.discount() < 1 ? solve_discounted(model, exact) : solve_undiscounted(model, exact);
}

std::vector<Method> exact_methods() {
  using enum ExactAlgorithm;
  return {
      exact_method("incprune", "Exact, by incremental pruning; the fastest exact method.",
                   kIncrementalPruning),
      exact_method("witness", "Exact, by the witness algorithm.", kWitness),
      exact_method("enum", "Exact, by Monahan's enumeration; for few observations.", kEnumeration),
      exact_method("onepass", "Exact, by Sondik's one-pass algorithm; for tiny models.", kOnePass),
      exact_method("twopass", "Exact, by Sondik's two-pass algorithm.", kTwoPass),
      exact_method("linsup", "Exact, by Cheng's linear support; for few states.", kLinearSupport),
  };
}

}  // namespace pinch
