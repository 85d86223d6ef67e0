#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "certificate/proofs.hpp"
#include "certificate/rounding.hpp"
#include "pinch/certificate.hpp"
#include "policy/controller.hpp"

namespace pinch::proof {
namespace {

class LowerProof {
 public:
  LowerProof(const Model& model, const Certificate& certificate, const std::vector<double>& steps)
      : model_(model),
        policy_(certificate.policy),
        terminal_(certificate.terminal_values),
        steps_(steps.back()) {
    const RoundUp rounding;
    double ending = terminal_.empty() ? 0 : std::min(0.0, std::ranges::min(terminal_));
    for (std::size_t stage = 0; stage < steps.size(); ++stage) {
      constexpr double kLargestRowSums = 1 + 1e-12;
      ending = product_down(ending, model.discount() * kLargestRowSums);
      const double rewards =
          model.min_reward() < 0 ? product_down(model.min_reward(), steps[stage]) : 0;
      double& outside = policy_.stages[stage].outside;
      outside = std::min(outside, sum_down(rewards, ending));
    }
    if (steps_ < kInfinity) return;
    for (Node& node : policy_.stages[0].nodes) {
      std::ranges::replace_if(
          node.values, [](double value) { return value <= kEndlessLoss; }, -kInfinity);
    }
  }

  double prove(double small) {
    const double miss = remaining_miss(small, [&] { return pass(small); });
    const RoundUp rounding;
    double total = 0;
    for (const std::vector<Mass>& part : start_parts(model_)) {
      double best = -kInfinity;
      for (const Node& node : policy_.stages.back().nodes) {
        double worth = 0;
        for (const Mass& mass : part) {
          const double value = value_of(&node, mass.state, policy_.stages.back());
          worth = sum_down(
              worth, product_down(mass.least, sum_down(value, miss == 0 ? 0 : -(miss * steps_))));
        }
        best = std::max(best, worth);
      }
      total = sum_down(total, best);
    }
    return total;
  }

 private:
  struct Scratch {
    std::vector<const Node*> successors;  ///< By observation; null between uses.
    std::size_t visit = 0;
    /// By state: the visit in which its `arrival_loss` was last found, and that loss.
    std::vector<std::pair<std::size_t, double>> arrivals;
  };

  double value_of(const Node* node, Index state, const Stage& stage) const {
    if (node == nullptr || !policy_.blocks.contains(node->block, state)) return stage.outside;
    return node->values[policy_.blocks.position(node->block, state)];
  }

  /// Minus the value of arriving in a state, before the observation.
  double arrival_loss(Index action, Index state, const Stage& later, Scratch& scratch) const {
    auto& [visit, loss] = scratch.arrivals[state];
    if (std::exchange(visit, scratch.visit) == scratch.visit) return loss;
    double total = 0;
    for (const auto& [observation, chance] : model_.emissions(action, state)) {
      total += chance * -value_of(scratch.successors[observation], state, later);
    }
    return loss = total;
  }

  /// The least that the node earns in each state of its block. The horizon ends at a null `later`.
  std::vector<double> earnings(const Node& node, const Stage* later, Scratch& scratch) const {
    const RoundUp rounding;
    ++scratch.visit;
    for (const Link& link : node.links) {
      scratch.successors[link.observation] = &later->nodes[link.node];
    }
    std::vector<double> earned;
    earned.reserve(node.values.size());
    for (const Index state : policy_.blocks.states(node.block)) {
      double loss = 0;
      for (const auto& [next, chance] : model_.transitions(node.action, state)) {
        if (later != nullptr) {
          loss += chance * arrival_loss(node.action, next, *later, scratch);
        } else if (!terminal_.empty()) {
          loss += chance * -terminal_[next];
        }
      }
      earned.push_back(-(model_.discount() * loss - model_.reward(node.action, state)));
    }
    for (const Link& link : node.links) scratch.successors[link.observation] = nullptr;
    return earned;
  }

  /// Lowers the node's values to those that it earns, and returns the largest step down.
  double settle(Node& node, const std::vector<double>& earned, double small) const {
    const RoundUp rounding;
    double largest = 0;
    for (std::size_t position = 0; position < earned.size(); ++position) {
      double& value = node.values[position];
      if (value == -kInfinity) continue;
      // Without a discount, a reward that is promised but never collected would pass for earned.
      const bool unearned =
          steps_ < kInfinity ? beyond_rounding(value - earned[position], earned[position], small)
                             : value > earned[position] || (value > 0 && value == earned[position]);
      if (unearned) {
        throw Refuted(fmt::format("a node that takes action {} claims {} in state {}, but earns {}",
                                  model_.data().actions[node.action], value,
                                  model_.data().states[policy_.blocks.states(node.block)[position]],
                                  earned[position]));
      }
      largest = std::max(largest, value - earned[position]);
      value = std::min(value, earned[position]);
    }
    return largest;
  }

  double pass(double small) {
    constexpr std::size_t kNodesAtOnce = 256;
    std::vector<std::vector<double>> earned(kNodesAtOnce);
    double largest = 0;
    const Stage* later = policy_.finite ? nullptr : policy_.stages.data();
    for (Stage& stage : policy_.stages) {
      for (std::size_t first = 0; first < stage.nodes.size(); first += kNodesAtOnce) {
        const std::span nodes =
            std::span(stage.nodes)
                .subspan(first, std::min(kNodesAtOnce, stage.nodes.size() - first));
        parallel_for(nodes.size(), 8, [&](std::size_t at) {
          earned[at] = earnings(nodes[at], later, scratches_.local());
        });
        for (std::size_t at = 0; at < nodes.size(); ++at) {
          largest = std::max(largest, settle(nodes[at], earned[at], small));
        }
      }
      later = &stage;
    }
    return largest;
  }

  const Model& model_;
  Policy policy_;
  const std::vector<double>& terminal_;
  double steps_;
  PerThread<Scratch> scratches_{[this] {
    return Scratch{.successors = std::vector<const Node*>(model_.observations()),
                   .arrivals = std::vector<std::pair<std::size_t, double>>(model_.states())};
  }};
};

}  // namespace

double prove_lower(const Model& model, const Certificate& certificate,
                   const std::vector<double>& steps, double small) {
  return LowerProof(model, certificate, steps).prove(small);
}

}  // namespace pinch::proof
