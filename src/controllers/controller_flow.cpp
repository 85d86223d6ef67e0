#include "controllers/controller_flow.hpp"

#include <algorithm>
#include <utility>

#include "controllers/controller.hpp"

namespace pinch {
namespace {

class Flow {
 public:
  Flow(const Model& model, const Policy& controller, const std::vector<Index>& starts, Index exits)
      : model_(model),
        blocks_(controller.blocks),
        nodes_(controller.stages[0].nodes),
        starts_(starts),
        order_(successors_first(controller.stages[0], starts_, exits)),
        begins_(nodes_.size(), kUnreached),
        times_(nodes_.size()),
        targets_(model.observations(), kNone),
        updater_(model) {
    std::ranges::reverse(order_);
    for (const Index node : order_) {
      begins_[node] = arrived_.size();
      arrived_.resize(arrived_.size() + nodes_[node].values.size());
    }
  }

  std::vector<SparseVector> solve(const std::function<bool()>& stop) && {
    constexpr double kTolerance = 0.01;
    const double total = discounted_steps(model_.discount(), kInfinity);
    if (!arrived_.empty()) {
      solve_fixed_point(arrived_, model_.discount(), Side::kEither, [&] { sweep(); },
                        {kTolerance * total / static_cast<double>(order_.size()), stop});
    }
    sweep();
    return std::move(times_);
  }

 private:
  static constexpr std::size_t kUnreached = ~std::size_t{0};

  void deliver(Index node, Index state, double mass) {
    if (node == kNone || begins_[node] == kUnreached) return;
    const Index block = nodes_[node].block;
    if (blocks_.contains(block, state)) {
      arrived_[begins_[node] + blocks_.position(block, state)] += mass;
    }
  }

  /// Each node passes on what has arrived since its last turn, which at the fixed point is all.
  void sweep() {
    for (std::size_t root = 0; root < starts_.size(); ++root) {
      for (const auto& [state, mass] : model_.roots()[root].belief) {
        deliver(starts_[root], state, model_.roots()[root].probability * mass);
      }
    }
    for (const Index id : order_) {
      const Node& node = nodes_[id];
      SparseVector& time = times_[id];
      time.clear();
      double* arrived = &arrived_[begins_[id]];
      for (const Index state : blocks_.states(node.block)) {
        const double mass = std::exchange(*arrived++, 0);
        if (mass > kLeastMass && !model_.terminal(state)) time.push_back({state, mass});
      }
      for (const Link& link : node.links) targets_[link.observation] = link.node;
      for (const auto& [state, mass] : updater_.predict(time, node.action)) {
        for (const auto& [observation, chance] : model_.emissions(node.action, state)) {
          deliver(targets_[observation], state, model_.discount() * mass * chance);
        }
      }
      for (const Link& link : node.links) targets_[link.observation] = kNone;
    }
  }

  static constexpr double kLeastMass = 1e-14;

  const Model& model_;
  const Blocks& blocks_;
  const std::vector<Node>& nodes_;
  std::vector<Index> starts_;
  std::vector<Index> order_;
  std::vector<std::size_t> begins_;  ///< Of each node's part of `arrived_`.
  std::vector<double> arrived_;
  std::vector<SparseVector> times_;
  std::vector<Index> targets_;  ///< By observation.
  BeliefUpdater updater_;
};

}  // namespace

std::vector<SparseVector> controller_occupancy(const Model& model, const Policy& controller,
                                               const std::vector<Index>& starts, Index exits,
                                               const std::function<bool()>& stop) {
  return Flow(model, controller, starts, exits).solve(stop);
}

}  // namespace pinch
