#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "exact/difference.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policies/shape.hpp"
#include "io/text/words.hpp"
#include "model/belief.hpp"
#include "pinch/commands.hpp"
#include "pinch/workflow/results.hpp"

namespace pinch::app {
namespace {

struct CompareOptions {
  std::string first;
  std::string second;
  std::string model;
  std::optional<double> discount;
  std::string property;
  std::optional<double> tolerance;
};

Policy vectors_in(const Source& source, const Model& model, const CompareOptions& options) {
  Policy policy = load_values(source, model, !options.model.empty());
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

/// What it is worth to take the action first, and then to follow the policy.
double action_value(const Policy& policy, const Model& model, SparseView belief, Index action) {
  double value = dot(belief, model.rewards(action));
  if (policy.finite && policy.stages.size() == 1) return value;
  const Stage& next_stage = policy.stages[policy.finite ? policy.stages.size() - 2 : 0];
  BeliefUpdater updater(model);
  for (const Successor& next : updater.successors(belief, action)) {
    value += model.discount() * next.probability *
             best_node(next_stage, next.belief, policy.blocks).value;
  }
  return value;
}

void print_at(SparseView belief, const Model& model, const CompareOptions& options,
              const std::string& first, const std::string& second) {
  std::string masses;
  for (const auto& [state, mass] : belief) {
    masses += fmt::format(" {}={:.6g}", printable(model.data().states[state]), mass);
  }
  fmt::print("at belief{}\n  {:<16} {}\n  {:<16} {}\n", masses, first, options.first, second,
             options.second);
}

int compare_policies(std::span<const Source, 2> files, const CompareOptions& options) {
  const bool has_model = !options.model.empty();
  const Model model = has_model
                          ? load_model(options.model, options.discount, options.property).model
                          : model_to_fit(files);
  const Policy first = vectors_in(files[0], model, options);
  const Policy second = vectors_in(files[1], model, options);
  // APPL writes six digits.
  const double tolerance =
      options.tolerance ? *options.tolerance : 1e-5 * value_scale(first, model);
  const ValueDifference values = largest_difference(first, second, model, tolerance / 100);
  const bool same_values = values.size() <= tolerance;

  const auto is_tie = [&](const ActionDifference& found) {
    return has_model &&
           std::abs(action_value(first, model, found.belief, found.first) -
                    action_value(first, model, found.belief, found.second)) <= tolerance;
  };
  if (const auto actions = same_values
                               ? find_action_difference(first, second, model, tolerance, is_tie)
                               : std::nullopt) {
    fmt::print("the policies differ: they claim the same values, but for other actions\n");
    const auto name = [&](Index action) {
      return "action " + printable(model.data().actions[action]);
    };
    print_at(actions->belief, model, options, name(actions->first), name(actions->second));
    if (!has_model) note("with --model, actions that are equally good count as the same");
    return kCheckFailed;
  }

  fmt::print("the value functions {}: largest difference {:.4g}, tolerance {:.4g}\n",
             same_values ? "agree" : "differ", values.size(), tolerance);
  const auto shown = [&](double value) {
    return fmt::format("{:.10g}", model.in_own_units(value));
  };
  if (!values.belief.empty()) {
    print_at(values.belief, model, options, shown(values.first), shown(values.second));
  }
  return same_values ? kSuccess : kCheckFailed;
}

int run(const CompareOptions& options) {
  const std::array files{read_source(result_file(options.first)),
                         read_source(result_file(options.second))};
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
  const auto options = std::make_shared<CompareOptions>();
  return {
      .name = "compare",
      .summary =
          "Check that two policies have the same values and actions, or two summaries the same "
          "bounds",
      .arguments = {required({"A", &options->first,
                              "A policy file, a JSON summary or a batch's folder"}),
                    required({"B", &options->second, "Another of the same kind, in any format"}),
                    {"--tolerance", &options->tolerance,
                     "The largest difference to allow (default: follows the values)", "T", 0},
                    {"--model", &options->model,
                     "Gives names, tells which actions tie, and lets a .pg file be compared",
                     "MODEL"},
                    discount_argument(options->discount),
                    property_argument(options->property)},
      .run = [options] { return run(*options); }};
}

}  // namespace pinch::app
