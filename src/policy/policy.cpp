#include "pinch/policy.hpp"

#include <algorithm>
#include <utility>

namespace pinch {
namespace {

template <typename AnyLink>
const AnyLink* find_link(const std::vector<AnyLink>& links, Index observation) {
  if (observation < links.size() && links[observation].observation == observation) {
    return &links[observation];
  }
  const auto link = std::partition_point(links.begin(), links.end(), [&](const AnyLink& each) {
    return each.observation < observation;
  });
  return link != links.end() && link->observation == observation ? &*link : nullptr;
}

}  // namespace

Index Node::next(Index observation) const {
  const Link* link = find_link(links, observation);
  return link != nullptr ? link->node : kNone;
}

SparseView Move::next(Index observation) const {
  const StochasticLink* link = find_link(links, observation);
  return link != nullptr ? SparseView(link->nodes) : SparseView();
}

double value_at(const Node& node, SparseView belief, const Blocks& blocks, double outside) {
  if (node.block == kWhole) return dot(belief, node.values);
  double total = 0;
  for (const auto& [state, mass] : belief) total += mass * value_at(node, state, blocks, outside);
  return total;
}

Best best_node(const Stage& stage, SparseView belief, const Blocks& blocks) {
  Best best;
  for (Index node = 0; node < stage.nodes.size(); ++node) {
    const double value = value_at(stage.nodes[node], belief, blocks, stage.outside);
    if (best.node == kNone || value > best.value) best = {node, value};
  }
  return best;
}

Best best_node(const StochasticController& controller, SparseView belief) {
  Best best;
  for (Index node = 0; node < controller.nodes.size(); ++node) {
    const double value = dot(belief, controller.nodes[node].values);
    if (best.node == kNone || value > best.value) best = {node, value};
  }
  return best;
}

double start_value(const Policy& policy, const Model& model) {
  const auto* stochastic = std::get_if<StochasticController>(&policy.form);
  double total = 0;
  for (const Root& root : model.roots()) {
    const Best best = stochastic != nullptr
                          ? best_node(*stochastic, root.belief)
                          : best_node(policy.first_stage(), root.belief, policy.blocks);
    total += root.probability * best.value;
  }
  return total;
}

bool is_controller(const Policy& policy) {
  if (policy.finite && policy.stages.size() == 1) return true;
  return std::ranges::any_of(policy.first_stage().nodes,
                             [](const Node& node) { return !node.links.empty(); });
}

Policy stationary_policy(Index states, std::vector<Node> nodes) {
  Policy policy{.blocks = Blocks(states)};
  policy.stages.push_back({.nodes = std::move(nodes)});
  return policy;
}

Policy policy_of_form(Index states, PolicyForm form) {
  Policy policy = stationary_policy(states, {});
  policy.form = std::move(form);
  return policy;
}

}  // namespace pinch
