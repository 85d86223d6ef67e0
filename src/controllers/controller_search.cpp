#include "controllers/controller_search.hpp"

#include <algorithm>

#include "controllers/controller.hpp"

namespace pinch {
namespace {

/// Pushes the time spent at nodes on to their successors.
class Flow {
 public:
  explicit Flow(const Model& model)
      : model_(&model), arrived_(model.states()), successors_(model.observations()) {}

  void push(const Move& move, std::span<const double> spent, std::span<double> next) {
    const std::size_t states = model_->states();
    std::ranges::fill(arrived_, 0);
    for (Index state = 0; state < states; ++state) {
      if (spent[state] == 0) continue;
      for (const auto& [reached, chance] : model_->transitions(move.action, state)) {
        arrived_[reached] += spent[state] * chance;
      }
    }
    for (const StochasticLink& link : move.links) successors_[link.observation] = link.nodes;
    for (Index state = 0; state < states; ++state) {
      const double mass = model_->discount() * move.probability * arrived_[state];
      if (mass == 0) continue;
      for (const auto& [observation, chance] : model_->emissions(move.action, state)) {
        for (const auto& [node, share] : successors_[observation]) {
          next[node * states + state] += mass * chance * share;
        }
      }
    }
    for (const StochasticLink& link : move.links) successors_[link.observation] = {};
  }

 private:
  const Model* model_;
  std::vector<double> arrived_;
  std::vector<SparseView> successors_;
};

}  // namespace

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

  StochasticController part;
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

/// Sums the first steps one by one. By then the mix of nodes and states has mostly settled, so the
/// last step stands for all later ones.
std::vector<SparseVector> node_occupancy(const Model& model, const StochasticController& controller,
                                         const std::function<bool()>& stop) {
  constexpr int kMostSteps = 150;
  constexpr double kLeastWeight = 0.01;
  const std::size_t states = model.states();
  std::vector<double> now(controller.nodes.size() * states);
  for (const auto& [probability, belief] : model.roots()) {
    const Index node = best_node(controller, belief).node;
    for (const auto& [state, mass] : belief) now[node * states + state] += probability * mass;
  }

  Flow flow(model);
  std::vector<double> total(now.size());
  std::vector<double> next;
  double weight = 1;
  for (int step = 0; step < kMostSteps && weight > kLeastWeight && !stop(); ++step) {
    next.assign(now.size(), 0);
    for (std::size_t node = 0; node < controller.nodes.size(); ++node) {
      for (const Move& move : controller.nodes[node].moves) {
        flow.push(move, std::span(now).subspan(node * states, states), next);
      }
    }
    for (std::size_t cell = 0; cell < now.size(); ++cell) total[cell] += now[cell];
    now.swap(next);
    weight *= model.discount();
  }
  for (std::size_t cell = 0; cell < now.size(); ++cell) {
    total[cell] += now[cell] / (1 - model.discount());
  }

  std::vector<SparseVector> occupancy;
  for (std::size_t node = 0; node < controller.nodes.size(); ++node) {
    occupancy.push_back(to_sparse(std::span(total).subspan(node * states, states)));
  }
  return occupancy;
}

}  // namespace pinch
