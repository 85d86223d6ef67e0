#include "controllers/controller_search.hpp"

#include <algorithm>

#include "policy/controller.hpp"

namespace pinch {

std::size_t node_count(const Policy& policy) {
  const auto* stochastic = std::get_if<StochasticController>(&policy.form);
  return stochastic != nullptr ? stochastic->nodes.size() : policy.first_stage().nodes.size();
}

StochasticNode as_stochastic(const Node& node) {
  Move move{.action = node.action};
  for (const auto& [observation, next] : node.links) {
    move.links.push_back({observation, {{next, 1}}});
  }
  return {{std::move(move)}, node.values};
}

Node as_deterministic(const StochasticNode& node) {
  const Move& move = *std::ranges::max_element(node.moves, {}, &Move::probability);
  Node certain{.action = move.action, .values = node.values};
  for (const auto& [observation, nodes] : move.links) {
    certain.links.push_back({observation, std::ranges::max(nodes, {}, &Entry::value).index});
  }
  return certain;
}

double start_value(const StochasticController& controller, const Model& model) {
  double total = 0;
  for (const auto& [probability, belief] : model.roots()) {
    total += probability * best_node(controller, belief).value;
  }
  return total;
}

StochasticController reachable_part(const StochasticController& controller, const Model& model) {
  std::vector<Index> numbers(controller.nodes.size(), kNone);
  std::vector<Index> order;
  const auto number = [&](Index node) {
    if (numbers[node] == kNone) {
      numbers[node] = static_cast<Index>(order.size());
      order.push_back(node);
    }
    return numbers[node];
  };
  for (const Root& root : model.roots()) number(best_node(controller, root.belief).node);

  StochasticController part{.horizon = controller.horizon};
  while (part.nodes.size() < order.size()) {
    for (Move& move : part.nodes.emplace_back(controller.nodes[order[part.nodes.size()]]).moves) {
      for (StochasticLink& link : move.links) {
        for (Entry& next : link.nodes) next.index = number(next.index);
        std::ranges::sort(link.nodes, {}, &Entry::index);
      }
    }
  }
  return part;
}

}  // namespace pinch
