#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <fmt/core.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "exact/difference.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policies/shape.hpp"
#include "io/text/words.hpp"
#include "pinch/commands.hpp"
#include "pinch/workflow/results.hpp"

namespace pinch::app {
namespace {

struct Options {
  std::string first;
  std::string second;
  std::string model;
  std::optional<double> discount;
  std::optional<double> tolerance;
};

Policy vectors_in(const Source& source, const Model& model) {
  Policy policy = load_policy(source, model).policy;
  if (!policy.has_vectors()) throw InputError(source.name() + " has no alpha vectors to compare");
  return policy;
}

/// The median size of the value at a known state. A dense file fills the states that its policy
/// never meets with the least value of all, which says nothing of the rest.
double value_scale(const Policy& policy, const Model& model) {
  std::vector<double> best(model.states(), -kInfinity);
  double least = kInfinity;
  for (const Node& node : policy.first_stage().nodes) {
    const double* value = node.values.data();
    for (const Index state : policy.blocks.states(node.block)) {
      best[state] = std::max(best[state], *value);
      least = std::min(least, *value++);
    }
  }
  std::vector<double> sizes;
  for (const double value : best) {
    if (value > least && value != 0) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? std::abs(least) : sizes[(sizes.size() - 1) / 2];
}

int compare_policies(std::span<const Source, 2> files, const Options& options) {
  const Model model = options.model.empty() ? model_to_fit(files)
                                            : load_model(options.model, options.discount).model;
  const Policy first = vectors_in(files[0], model);
  const Policy second = vectors_in(files[1], model);
  // APPL writes six digits.
  const double tolerance =
      options.tolerance ? *options.tolerance : 1e-5 * value_scale(first, model);
  const ValueDifference difference = largest_difference(first, second, model, tolerance / 100);
  const bool agree = difference.size() <= tolerance;
  fmt::print("the value functions {}: largest difference {:.4g}, tolerance {:.4g}\n",
             agree ? "agree" : "differ", difference.size(), tolerance);
  if (difference.belief.empty()) return kSuccess;

  std::string belief;
  for (const auto& [state, mass] : difference.belief) {
    belief += fmt::format(" {}={:.6g}", printable(model.data().states[state]), mass);
  }
  fmt::print("at belief{}\n  {:<16.10g} {}\n  {:<16.10g} {}\n", belief,
             model.in_own_units(difference.first), options.first,
             model.in_own_units(difference.second), options.second);
  return agree ? kSuccess : kCheckFailed;
}

int run(const Options& options) {
  const std::array files{read_result(options.first), read_result(options.second)};
  const bool summaries = is_summary(files[0]);
  if (summaries != is_summary(files[1])) {
    policy_format_of(files[summaries ? 1 : 0]);  // It may be neither.
    throw InputError("a summary cannot be compared with a policy");
  }
  if (!summaries) return compare_policies(files, options);
  const std::vector<JobVerdict> verdicts =
      compare_summaries(read_summary(files[0]), read_summary(files[1]), options.tolerance);
  fmt::print("{}", describe(verdicts));
  return exit_status(verdicts);
}

}  // namespace

Command compare_command() {
  const auto options = std::make_shared<Options>();
  return {
      .name = "compare",
      .summary =
          "Check that two policies have the same value function, or two summaries the same bounds",
      .arguments = {required({"A", &options->first,
                              "A policy file, a JSON summary or a batch's folder"}),
                    required({"B", &options->second, "Another of the same kind, in any format"}),
                    {"--tolerance", &options->tolerance,
                     "The largest difference to allow (default: follows the values)", "T", 0},
                    {"--model", &options->model,
                     "Names the states, and lets a .pg file be compared", "MODEL"},
                    discount_argument(options->discount)},
      .run = [options] { return run(*options); }};
}

}  // namespace pinch::app
