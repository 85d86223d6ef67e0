#include "agents/controller_return.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "model/belief.hpp"

namespace pinch {
namespace {

class ForwardPass {
 public:
  ForwardPass(const World& world, const Policy& policy)
      : world_(world),
        model_(world.model()),
        policy_(policy),
        stochastic_(std::get_if<StochasticController>(&policy.form)),
        updater_(model_),
        merged_(model_.states()) {}

  std::optional<double> run(Index steps) {
    constexpr std::size_t kMostEntries = 30'000'000;
    const double largest = std::max(-model_.min_reward(), model_.max_reward());
    const double negligible = 1e-13 * typical_reward(model_);
    for (const auto& [probability, belief] : model_.roots()) {
      const Best start = stochastic_ != nullptr
                             ? best_node(*stochastic_, belief)
                             : best_node(policy_.first_stage(), belief, policy_.blocks);
      send(start.node, probability, belief);
    }
    for (Index time = 0; time < steps && mass_ * largest > negligible; ++time) {
      mass_ = 0;
      const bool last = time + 1 == steps;
      for (const auto& [node, entries] : std::exchange(next_, {})) {
        for (const auto& [state, mass] : entries) merged_.add(state, mass);
        merged_.drain(occupancy_);
        if (occupancy_.empty()) continue;
        const double mass = normalize(occupancy_);
        const bool linked = stochastic_ != nullptr ? play(stochastic_->nodes[node], mass, last)
                                                   : play(stage_at(time).nodes[node], mass, last);
        if (!linked || entries_ > kMostEntries) return std::nullopt;
      }
    }
    return total_;
  }

 private:
  const Stage& stage_at(Index time) const {
    return policy_.stages[policy_.finite ? policy_.stages.size() - 1 - time : 0];
  }

  /// Each says whether the node has the links that it needs.
  bool play(const Node& node, double mass, bool last) {
    total_ += mass * dot(occupancy_, model_.rewards(node.action));
    if (last) return true;
    for (const auto& [observation, chance, belief] : updater_.successors(occupancy_, node.action)) {
      const Index next = node.next(observation);
      if (next == kNone) return false;
      send(next, model_.discount() * mass * chance, belief);
    }
    return true;
  }

  bool play(const StochasticNode& node, double mass, bool last) {
    for (const Move& move : node.moves) {
      total_ += mass * move.probability * dot(occupancy_, model_.rewards(move.action));
      if (last) continue;
      const double weight = model_.discount() * mass * move.probability;
      if (stochastic_->nodes.size() == 1) {
        send(0, weight, updater_.predict(occupancy_, move.action));
        continue;
      }
      for (const auto& [observation, chance, belief] :
           updater_.successors(occupancy_, move.action)) {
        if (move.next(observation).empty()) return false;
        for (const auto& [next, share] : move.next(observation))
          send(next, weight * chance * share, belief);
      }
    }
    return true;
  }

  void send(Index node, double weight, SparseView belief) {
    SparseVector& entries = next_[node];
    entries_ += belief.size();
    for (const auto& [state, mass] : belief) {
      if (world_.over(state)) continue;
      entries.push_back({state, weight * mass});
      mass_ += weight * mass;
    }
  }

  const World& world_;
  const Model& model_;
  const Policy& policy_;
  const StochasticController* stochastic_;
  BeliefUpdater updater_;
  SparseAccumulator merged_;
  SparseVector occupancy_;  ///< Of the node in hand.
  std::map<Index, SparseVector>
      next_;         ///< By node: discounted masses, in no order and with repeats.
  double mass_ = 0;  ///< Their sum.
  std::size_t entries_ = 0;
  double total_ = 0;
};

}  // namespace

std::optional<double> controller_return(const World& world, const Policy& controller, Index steps) {
  return ForwardPass(world, controller).run(steps);
}

}  // namespace pinch
