#include "controllers/occupancy.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/products.hpp"
#include "policy/block_step.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

Index block_of(const Node& node) { return node.block; }
Index block_of(const StochasticNode& /*node*/) { return kWhole; }

/// Pushes mass from node to node. Only the nodes that it comes near take memory.
template <typename AnyNode>
class Flow {
 public:
  Flow(const Model& model, const Blocks& blocks, const std::vector<AnyNode>& nodes,
       const OccupancyOptions& options)
      : model_(model),
        blocks_(blocks),
        nodes_(nodes),
        options_(options),
        masses_(nodes.size()),
        targets_(model.observations()),
        steps_(model, blocks),
        arrived_(model.states()) {}

  std::vector<SparseVector> solve(const std::vector<Index>& starts,
                                  const std::vector<Index>& order) && {
    for (std::size_t root = 0; root < starts.size(); ++root) {
      if (starts[root] < options_.exits) continue;
      const Target start = target(starts[root], model_.roots()[root].probability);
      for (const auto& [state, mass] : model_.roots()[root].belief) deliver(start, state, mass);
    }
    constexpr double kTolerance = 1e-3;
    double total = 0;
    double last = 0;
    double repeats = 0;  // How many times over the last sweep stands for those to come.
    for (int sweep = 0; sweep < options_.most_sweeps; ++sweep) {
      double moved = 0;
      for (const Index id : order) moved += pass_on(id);
      total += moved;
      const double ratio = std::min(model_.discount(), moved / std::max(last, 1e-300));
      repeats = sweep == 0 ? 0 : ratio / (1 - ratio);
      last = moved;
      if (sweep > 0 && moved * repeats <= kTolerance * total) break;
      if (options_.stop && options_.stop()) break;
    }
    std::vector<SparseVector> times(nodes_.size());
    for (Index id = 0; id < times.size(); ++id) times[id] = time_in(id, repeats);
    return times;
  }

 private:
  /// By state of the node's block.
  struct Masses {
    std::vector<double> waiting;
    std::vector<double> passed;
    std::vector<float> last_passed;
  };

  struct Target {
    double* waiting;
    Index block;
    double share;
  };

  Target target(Index id, double share) {
    const Index block = block_of(nodes_[id]);
    masses_[id].waiting.resize(blocks_.states(block).size());
    return {masses_[id].waiting.data(), block, share};
  }

  void deliver(const Target& target, Index state, double mass) const {
    if (!blocks_.contains(target.block, state)) return;
    target.waiting[blocks_.position(target.block, state)] += target.share * mass;
  }

  void aim(Index observation, Index id, double share) {
    if (id >= options_.exits) targets_[observation].push_back(target(id, share));
  }

  /// Takes the mass that has arrived in a state. That of an episode that is over goes no further.
  double take_arrived(Index state) {
    const double mass = std::exchange(arrived_[state], 0);
    return mass == 0 || model_.terminal(state) ? 0 : mass;
  }

  void observe(const BlockStep::NoisyBlock& noisy) {
    const std::span<const Index> states = blocks_.states(noisy.block);
    block_arrived_.resize(states.size());
    std::ranges::transform(states, block_arrived_.begin(),
                           [&](Index state) { return take_arrived(state); });
    for (const auto& [observation, chances] : noisy.likelihoods) {
      for (const Target& next : targets_[observation]) {
        if (next.block == noisy.block) {
          add_products(next.share, chances.data(), block_arrived_.data(),
                       {next.waiting, states.size()});
          continue;
        }
        for (std::size_t place = 0; place < states.size(); ++place) {
          deliver(next, states[place], chances[place] * block_arrived_[place]);
        }
      }
    }
  }

  template <typename AnyLink>
  void push(Index block, Index action, const std::vector<AnyLink>& links) {
    for (const auto& [state, mass] : moving_) {
      for (const auto& [next, chance] : model_.transitions(action, state)) {
        arrived_[next] += mass * chance;
      }
    }
    const BlockStep& step = steps_.from(block, action);
    for (const BlockStep::NoisyBlock& noisy : step.noisy_blocks) observe(noisy);
    for (const Index state : step.other_states) {
      const double mass = take_arrived(state);
      if (mass == 0) continue;
      for (const auto& [observation, chance] : model_.emissions(action, state)) {
        for (const Target& next : targets_[observation]) deliver(next, state, mass * chance);
      }
    }
    for (const AnyLink& link : links) targets_[link.observation].clear();
  }

  void push(const Node& node) {
    for (const auto& [observation, next] : node.links) aim(observation, next, model_.discount());
    push(node.block, node.action, node.links);
  }

  void push(const StochasticNode& node) {
    for (const Move& move : node.moves) {
      for (const StochasticLink& link : move.links) {
        for (const auto& [next, share] : link.nodes) {
          aim(link.observation, next, model_.discount() * move.probability * share);
        }
      }
      push(kWhole, move.action, move.links);
    }
  }

  /// Returns how much mass the node had to pass on.
  double pass_on(Index id) {
    auto& [waiting, passed, last_passed] = masses_[id];
    const double mass = std::accumulate(waiting.begin(), waiting.end(), 0.0);
    last_passed.clear();
    if (mass <= options_.least_mass) return 0;
    passed.resize(waiting.size());
    last_passed.assign(waiting.begin(), waiting.end());
    const std::span<const Index> states = blocks_.states(block_of(nodes_[id]));
    moving_.clear();
    for (std::size_t place = 0; place < states.size(); ++place) {
      if (waiting[place] > kFaintest * mass) moving_.push_back({states[place], waiting[place]});
      passed[place] += std::exchange(waiting[place], 0);
    }
    push(nodes_[id]);
    return mass;
  }

  SparseVector time_in(Index id, double repeats) {
    const auto [waiting, passed, last_passed] = std::move(masses_[id]);
    SparseVector time;
    for (std::size_t place = 0; place < waiting.size(); ++place) {
      const double to_come = last_passed.empty() ? waiting[place] : repeats * last_passed[place];
      const double mass = to_come + (passed.empty() ? 0 : passed[place]);
      if (mass > 1e-250) time.push_back({blocks_.states(block_of(nodes_[id]))[place], mass});
    }
    return time;
  }

  static constexpr double kFaintest = 1e-14;  // Of a node's mass.

  const Model& model_;
  const Blocks& blocks_;
  const std::vector<AnyNode>& nodes_;
  const OccupancyOptions& options_;
  std::vector<Masses> masses_;
  std::vector<std::vector<Target>> targets_;  ///< By observation.
  SparseVector moving_;
  BlockSteps steps_;
  std::vector<double> arrived_;  ///< By state, before the observation; zero between uses.
  std::vector<double> block_arrived_;
};

}  // namespace

std::vector<SparseVector> controller_occupancy(const Model& model, const Blocks& blocks,
                                               const Stage& controller,
                                               const std::vector<Index>& starts,
                                               const OccupancyOptions& options) {
  std::vector<Index> order = successors_first(controller, starts, options.exits);
  std::ranges::reverse(order);
  return Flow(model, blocks, controller.nodes, options).solve(starts, order);
}

std::vector<SparseVector> controller_occupancy(const Model& model,
                                               const StochasticController& controller,
                                               const OccupancyOptions& options) {
  std::vector<Index> starts;
  for (const Root& root : model.roots()) starts.push_back(best_node(controller, root.belief).node);
  std::vector<Index> order(controller.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  return Flow(model, Blocks(model.states()), controller.nodes, options).solve(starts, order);
}

}  // namespace pinch
