#include "solvers/exact/total_reward.hpp"

#include <algorithm>
#include <cmath>

#include "exact/update/exact_update.hpp"
#include "solvers/exact/reachability.hpp"

namespace pinch {
namespace {

/// The Markov chain over pairs of a node and a state, numbered node by node.
struct Chain {
  Chain(const Model& model, const Stage& controller, Effort& effort) {
    double entries = 0;
    for (const Node& node : controller.nodes) {
      for (Index state = 0; state < model.states(); ++state) {
        for (const Entry& next : model.transitions(node.action, state)) {
          entries += static_cast<double>(model.emissions(node.action, next.index).size());
        }
      }
      effort.spend(backup_work(model, 1));
    }
    // This counts the lists of predecessors too.
    const std::size_t pairs = controller.nodes.size() * model.states();
    effort.make_room(entries < kNone ? 3 * entries + 12.0 * static_cast<double>(pairs) : kInfinity);
    moves.reserve(pairs, static_cast<std::size_t>(entries));

    std::vector<Entry> row;
    for (const Node& node : controller.nodes) {
      for (Index state = 0; state < model.states(); ++state) {
        row.clear();
        for (const auto& [next, moved] : model.transitions(node.action, state)) {
          for (const auto& [observation, seen] : model.emissions(node.action, next)) {
            row.push_back({node.next(observation) * model.states() + next, moved * seen});
          }
        }
        effort.spend((1 + row.size()) * 30 * Effort::kScalar);
        moves.add_row(row);
        rewards.push_back(model.reward(node.action, state));
      }
    }
  }

  SparseMatrix moves;  ///< Its rows are in no order.
  std::vector<double> rewards;
};

enum class Fate { kDone, kPassing, kEndless };

/// A pair is done if no reward can follow, and passing if it is sure to lead to one that is done.
std::vector<Fate> fates_of(const Chain& chain) {
  const std::size_t pairs = chain.rewards.size();
  Predecessors predecessors(pairs);
  std::vector<bool> pays(pairs);
  for (Index pair = 0; pair < pairs; ++pair) {
    for (const Entry& next : chain.moves.row(pair)) predecessors[next.index].push_back(pair);
    pays[pair] = chain.rewards[pair] != 0;
  }
  std::vector<bool> done = can_reach(pays, predecessors);
  done.flip();
  std::vector<bool> stuck = can_reach(done, predecessors);
  stuck.flip();
  const std::vector<bool> endless = can_reach(stuck, predecessors);

  std::vector<Fate> fates(pairs);
  for (Index pair = 0; pair < pairs; ++pair) {
    if (!done[pair]) fates[pair] = endless[pair] ? Fate::kEndless : Fate::kPassing;
  }
  return fates;
}

/// Sweeps the values together with the expected steps until done. If each step may be overvalued by
/// the last sweep's fall, that much for each of the steps is what makes the values safe.
void solve_passing(const Chain& chain, const std::vector<Fate>& fates, std::vector<double>& values,
                   double tolerance, Effort& effort) {
  std::vector<double> steps(values.size());
  while (true) {
    effort.spend(2 * Effort::kScalar * chain.moves.nonzeros());
    double change = 0;
    double added_steps = 0;
    double most_steps = 0;
    for (Index pair = 0; pair < values.size(); ++pair) {
      if (fates[pair] != Fate::kPassing) continue;
      const double value = chain.rewards[pair] + dot(chain.moves.row(pair), values);
      const double moved = std::abs(value - values[pair]);
      if (moved > 1e-15 * std::abs(value)) change = std::max(change, moved);
      values[pair] = value;
      const double count = 1 + dot(chain.moves.row(pair), steps);
      added_steps = std::max(added_steps, count - steps[pair]);
      most_steps = std::max(most_steps, steps[pair] = count);
    }
    if (added_steps > 0.5 || change * most_steps > tolerance) continue;
    for (Index pair = 0; pair < values.size(); ++pair) values[pair] -= 2 * change * steps[pair];
    return;
  }
}

}  // namespace

void evaluate_total_reward(const Model& model, Stage& controller, double tolerance,
                           Effort& effort) {
  const Chain chain(model, controller, effort);
  const std::vector<Fate> fates = fates_of(chain);
  std::vector<double> values;
  for (const Node& node : controller.nodes) {
    for (const double guess : node.values) {
      const Fate fate = fates[values.size()];
      values.push_back(fate == Fate::kPassing ? guess : fate == Fate::kDone ? 0 : kEndlessLoss);
    }
  }
  solve_passing(chain, fates, values, tolerance, effort);
  auto value = values.begin();
  for (Node& node : controller.nodes) {
    for (double& each : node.values) each = *value++;
  }
}

}  // namespace pinch
