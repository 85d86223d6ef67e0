#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "certificate/proofs.hpp"
#include "certificate/rounding.hpp"
#include "certificate/verify.hpp"

namespace pinch::proof {
namespace {

class LowerProof {
 public:
  LowerProof(const Model& model, Policy policy, const std::vector<double>& steps)
      : model_(model), policy_(std::move(policy)), steps_(steps.back()) {
    const RoundUp rounding;
    for (std::size_t stage = 0; stage < steps.size(); ++stage) {
      double& outside = policy_.stages[stage].outside;
      outside = std::min(outside, product_down(std::min(0.0, model.min_reward()), steps[stage]));
    }
  }

  double prove(double small) {
    const RoundUp rounding;
    const double miss = remaining_miss(small, [&] { return pass(small); });
    double total = 0;
    for (const std::vector<Mass>& part : start_parts(model_)) {
      double best = -kInfinity;
      for (const Node& node : policy_.stages.back().nodes) {
        double worth = 0;
        for (const Mass& mass : part) {
          const double value = value_of(&node, mass.state, policy_.stages.back());
          worth = sum_down(worth, product_down(mass.least, sum_down(value, -(miss * steps_))));
        }
        best = std::max(best, worth);
      }
      total = sum_down(total, best);
    }
    return total;
  }

 private:
  double value_of(const Node* node, Index state, const Stage& stage) const {
    if (node == nullptr || !policy_.blocks.contains(node->block, state)) return stage.outside;
    return node->values[policy_.blocks.position(node->block, state)];
  }

  /// Minus the value of arriving in a state, before the observation.
  double arrival_loss(const Node& node, Index state, const Stage& later) const {
    double loss = 0;
    for (const auto& [observation, chance] : model_.emissions(node.action, state)) {
      const auto link = std::ranges::lower_bound(node.links, observation, {}, &Link::observation);
      const bool linked = link != node.links.end() && link->observation == observation;
      loss += chance * -value_of(linked ? &later.nodes[link->node] : nullptr, state, later);
    }
    return loss;
  }

  double check_node(Node& node, const Stage* later, double small) {
    ++visit_;
    double largest = 0;
    double* value = node.values.data();
    for (const Index state : policy_.blocks.states(node.block)) {
      double loss = 0;
      for (const auto& [next, chance] : model_.transitions(node.action, state)) {
        if (later == nullptr) break;
        if (arrivals_[next].first != visit_) {
          arrivals_[next] = {visit_, arrival_loss(node, next, *later)};
        }
        loss += chance * arrivals_[next].second;
      }
      const double earned = -(model_.discount() * loss - model_.reward(node.action, state));
      if (beyond_rounding(*value - earned, earned, small)) {
        throw Refuted(fmt::format("a node that takes action {} claims {} in state {}, but earns {}",
                                  model_.data().actions[node.action], *value,
                                  model_.data().states[state], earned));
      }
      largest = std::max(largest, *value - earned);
      *value = std::min(*value, earned);
      ++value;
    }
    return largest;
  }

  double pass(double small) {
    double largest = 0;
    const Stage* later = policy_.finite ? nullptr : policy_.stages.data();
    for (Stage& stage : policy_.stages) {
      for (Node& node : stage.nodes) largest = std::max(largest, check_node(node, later, small));
      later = &stage;
    }
    return largest;
  }

  const Model& model_;
  Policy policy_;
  double steps_;
  std::size_t visit_ = 0;
  std::vector<std::pair<std::size_t, double>> arrivals_{model_.states()};
};

}  // namespace

double prove_lower(const Model& model, const Policy& policy, const std::vector<double>& steps,
                   double small) {
  return LowerProof(model, policy, steps).prove(small);
}

}  // namespace pinch::proof
