#include "policy/controller.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace pinch {

double worst_value(const Model& model, double steps) {
  const double reward = std::min(model.min_reward(), 0.0);
  if (reward == 0) return 0;
  const double total = reward * discounted_steps(model.discount(), steps);
  if (std::isfinite(steps)) return total;
  if (!std::isfinite(total)) return kEndlessLoss;
  // Dense files repeat this number outside every block, so it should print short.
  const double unit = std::exp2(std::floor(std::log2(-total)) - 3);
  return std::floor(total / unit) * unit;
}

double worst_value(const Model& model, double steps, std::span<const double> terminal_values) {
  const double least =
      terminal_values.empty() ? 0 : std::min(0.0, std::ranges::min(terminal_values));
  return worst_value(model, steps) + std::pow(model.discount(), steps) * least;
}

std::vector<Link> links_to(const Model& model, Index node) {
  std::vector<Link> links(model.observations());
  for (Index observation = 0; observation < links.size(); ++observation) {
    links[observation] = {observation, node};
  }
  return links;
}

std::vector<Index> successors_first(const Stage& controller, const std::vector<Index>& starts,
                                    Index exits) {
  std::vector<Index> order;
  std::vector<bool> seen(controller.nodes.size());
  std::vector<std::pair<Index, Index>> path;  // Nodes, and how many of their links are done.
  const auto visit = [&](Index node) {
    if (node >= exits && !seen[node]) path.emplace_back(node, 0);
    seen[node] = true;
  };
  for (const Index start : starts) {
    for (visit(start); !path.empty();) {
      auto& [node, done] = path.back();
      if (done < controller.nodes[node].links.size()) {
        visit(controller.nodes[node].links[done++].node);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<Index> successors_first(const Stage& controller, Index exits) {
  std::vector<Index> all(controller.nodes.size());
  std::iota(all.begin(), all.end(), 0);
  return successors_first(controller, all, exits);
}

std::vector<Index> start_nodes(const Policy& policy, const Model& model) {
  std::vector<Index> starts;
  for (const Root& root : model.roots()) {
    starts.push_back(best_node(policy.first_stage(), root.belief, policy.blocks).node);
  }
  return starts;
}

std::vector<std::vector<bool>> reachable_nodes(const Policy& policy,
                                               const std::vector<Index>& starts) {
  std::vector<std::vector<Index>> by_stage(policy.stages.size());
  by_stage.back() = starts;
  return reachable_by_stage(policy, by_stage);
}

std::vector<std::vector<bool>> reachable_by_stage(const Policy& policy,
                                                  const std::vector<std::vector<Index>>& starts) {
  std::vector<std::vector<bool>> reached;
  reached.reserve(policy.stages.size());
  for (const Stage& stage : policy.stages) reached.emplace_back(stage.nodes.size());
  std::vector<std::pair<std::size_t, Index>> pending;
  const auto visit = [&](std::size_t stage, Index node) {
    if (!reached[stage][node]) pending.emplace_back(stage, node);
    reached[stage][node] = true;
  };
  for (std::size_t stage = 0; stage < starts.size(); ++stage) {
    for (const Index node : starts[stage]) visit(stage, node);
  }
  while (!pending.empty()) {
    const auto [stage, node] = pending.back();
    pending.pop_back();
    if (policy.finite && stage == 0) continue;
    for (const Link& link : policy.stages[stage].nodes[node].links) {
      visit(stage_after(stage, policy.finite), link.node);
    }
  }
  return reached;
}

namespace {

/// Copies the nodes of a const policy, and moves those of another.
template <typename AnyPolicy>
std::vector<Stage> reachable_stages(AnyPolicy& policy, const std::vector<Index>& starts) {
  const std::vector<std::vector<bool>> reached = reachable_nodes(policy, starts);
  std::vector<std::vector<Index>> renumbered(policy.stages.size());
  std::vector<Stage> stages;
  for (std::size_t stage = 0; stage < policy.stages.size(); ++stage) {
    std::vector<Node>& kept = stages.emplace_back(Stage{{}, policy.stages[stage].outside}).nodes;
    for (auto& node : policy.stages[stage].nodes) {
      const bool keep = reached[stage][renumbered[stage].size()];
      renumbered[stage].push_back(static_cast<Index>(kept.size()));
      if (keep) kept.push_back(std::move(node));
    }
    if (policy.finite && stage == 0) continue;
    const std::vector<Index>& numbers = renumbered[stage_after(stage, policy.finite)];
    for (Node& node : kept) {
      for (Link& link : node.links) link.node = numbers[link.node];
    }
  }
  return stages;
}

}  // namespace

void keep_reachable(Policy& policy, const std::vector<Index>& starts) {
  policy.stages = reachable_stages(policy, starts);
}

Policy reachable_part(const Policy& policy, const std::vector<Index>& starts) {
  return {policy.blocks, reachable_stages(policy, starts), policy.finite};
}

}  // namespace pinch
