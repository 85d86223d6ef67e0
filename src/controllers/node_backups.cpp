#include "controllers/node_backups.hpp"

#include "bounds/informed_bounds.hpp"
#include "bounds/lookahead.hpp"
#include "controllers/controller_search.hpp"
#include "policy/controller.hpp"

namespace pinch {

NodeBackups::NodeBackups(const Model& model, const StochasticController& controller)
    : model_(&model),
      nodes_{.outside = worst_value(model, kInfinity)},
      by_state_(model.states(), static_cast<Index>(controller.nodes.size())),
      sums_(by_state_.stride()),
      blocks_(model.states()),
      updater_(model),
      backup_(model, blocks_) {
  for (const StochasticNode& node : controller.nodes) {
    for (Index state = 0; state < model.states(); ++state) {
      by_state_[state][nodes_.nodes.size()] = node.values[state];
    }
    nodes_.nodes.push_back({.values = node.values});
  }
}

std::span<const double> NodeBackups::values(SparseView belief) {
  best(belief);
  return std::span(sums_).first(by_state_.width());
}

Best NodeBackups::best(SparseView belief) {
  const Index node = by_state_.mix(belief, nullptr, sums_.data());
  return {node, sums_[node]};
}

NodeBackups::Choice NodeBackups::best_action(SparseView belief) {
  Choice chosen;
  for (Index action = 0; action < model_->actions(); ++action) {
    const double value = look_ahead(*model_, updater_, belief, action,
                                    [&](SparseView next) { return best(next).value; });
    if (value > chosen.value) chosen = {action, value};
  }
  return chosen;
}

Node NodeBackups::back_up(SparseView belief, Index action) {
  // An observation that cannot occur here leads to the node that is best before observing.
  Node node{.action = action,
            .values = std::vector<double>(model_->states()),
            .links = links_to(*model_, best(updater_.predict(belief, action)).node)};
  for (const Successor& next : updater_.successors(belief, action)) {
    node.links[next.observation].node = best(next.belief).node;
  }
  backup_.values(node, nodes_, node.values);
  return node;
}

StochasticController best_blind_node(const Model& model, const Precision& precision) {
  const Policy blind = blind_policy(model, std::nullopt, precision);
  Node node = blind.stages[0].nodes[best_node(blind.stages[0], model.start(), blind.blocks).node];
  node.links = links_to(model, 0);
  return {{as_stochastic(node)}};
}

}  // namespace pinch
