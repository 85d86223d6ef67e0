#include "pinch/explanation.hpp"

#include <algorithm>
#include <cmath>

#include "controllers/controller_search.hpp"
#include "explanation/parts.hpp"
#include "pinch/resources.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// Whether the vectors of the last step hold more than the model gives for it.
bool has_own_terminal_values(const Model& model, const Policy& policy) {
  if (!policy.finite) return false;
  const Model& tables = model.at_step(static_cast<Index>(policy.stages.size() - 1));
  const std::vector<double>& terminal = model.data().terminal_values;
  return std::ranges::any_of(policy.stages[0].nodes, [&](const Node& node) {
    return std::ranges::any_of(policy.blocks.states(node.block), [&](Index state) {
      const double after =
          terminal.empty() ? 0 : dot(tables.transitions(node.action, state), terminal);
      const double earned = tables.reward(node.action, state) + model.discount() * after;
      const double held = value_at(node, state, policy.blocks, 0);
      return held > kEndlessLoss / 2 && std::abs(held - earned) > 1e-4 * (1 + std::abs(earned));
    });
  });
}

std::size_t nodes_in_use(const Model& model, const Policy& policy, Play play) {
  if (!policy.has_vectors() || play != Play::kController) return node_count(policy);
  std::size_t count = 0;
  for (const std::vector<bool>& stage : reachable_nodes(policy, start_nodes(policy, model))) {
    count += std::ranges::count(stage, true);
  }
  return count;
}

Information find_information(const Model& model, std::optional<Index> horizon,
                             const ExplainOptions& options) {
  Request request;
  request.limits.seconds = options.seconds;
  request.limits.memory_bytes = resident_bytes() + usable_bytes() / 2;
  request.limits.interrupted = options.interrupted;
  request.horizon = horizon;
  return value_of_information(model, request);
}

}  // namespace

Explanation explain(const Model& model, const std::shared_ptr<const Policy>& policy,
                    const ExplainOptions& options) {
  if (std::clamp(options.least_probability, 0.0, 1.0) != options.least_probability) {
    throw InputError("`least-probability` must be from 0 to 1");
  }
  if (options.steps == Index{0}) throw InputError("`steps` must be at least 1");
  const bool linked = !policy->stages.empty() && policy->has_vectors() && is_controller(*policy);
  const Play play = options.play.value_or(linked ? Play::kController : Play::kVector);
  const Player player = policy_player(model, policy, play);
  const World world(model);

  Explanation explanation;
  explanation.play = player.controller ? Play::kController : play;
  if (std::holds_alternative<LookaheadValues>(policy->form)) explanation.play = Play::kLookahead;
  explanation.nodes = nodes_in_use(model, *policy, play);
  explanation.horizon = horizon_of(model, player);
  explanation.other_terminal_values = has_own_terminal_values(model, *policy);
  explanation.thresholds = find_thresholds(world, *policy, player, play);
  follow_histories(world, *policy, player, options, explanation);
  explanation.outcomes = find_outcomes(world, player, options);
  // A policy that was made for another objective is no fair match for the two optima.
  if (options.information && !explanation.other_terminal_values) {
    explanation.information =
        find_information(model, options.steps ? options.steps : explanation.horizon, options);
  }
  return explanation;
}

}  // namespace pinch
