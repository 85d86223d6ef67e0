#include "controllers/busiest_part.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

namespace pinch {

Belief BusiestPart::belief(Index id, const Node& node, const Blocks& blocks) const {
  const std::span<const Index> states = blocks.states(node.block);
  const auto found = arrivals.find(id);
  Belief mean = found == arrivals.end() ? Belief() : to_sparse(found->second.masses);
  if (mean.empty()) mean = to_sparse(std::vector<double>(states.size(), 1));
  for (Entry& entry : mean) entry.index = states[entry.index];
  normalize(mean);
  return mean;
}

BusiestPart busiest_part(const Model& model, const Blocks& blocks, const Stage& controller,
                         const std::vector<Index>& starts, const BusiestPart::Wish& wish) {
  BusiestPart part{.kept = std::vector<Index>(wish.exits)};
  std::iota(part.kept.begin(), part.kept.end(), 0);
  std::priority_queue<std::pair<double, Index>> queue;
  const auto arrive = [&](Index id, SparseView belief, double mass) {
    if (id == kNone || id < wish.exits) return;
    const Node& node = controller.nodes[id];
    BusiestPart::Arrivals& arrivals = part.arrivals[id];
    arrivals.masses.resize(node.values.size());
    for (const auto& [state, share] : belief) {
      if (!blocks.contains(node.block, state)) continue;
      arrivals.masses[blocks.position(node.block, state)] += mass * share;
    }
    if (!arrivals.kept) queue.emplace(arrivals.worth += mass * wish.weight(id, belief), id);
  };
  for (std::size_t root = 0; root < starts.size(); ++root) {
    arrive(starts[root], model.roots()[root].belief, model.roots()[root].probability);
  }

  BeliefUpdater updater(model);
  while (!queue.empty() && part.kept.size() < wish.exits + wish.most && !wish.stop()) {
    const Index id = queue.top().second;
    queue.pop();
    BusiestPart::Arrivals& arrivals = part.arrivals[id];
    if (std::exchange(arrivals.kept, true)) continue;
    part.kept.push_back(id);
    const Node& node = controller.nodes[id];
    const double mass =
        model.discount() * std::accumulate(arrivals.masses.begin(), arrivals.masses.end(), 0.0);
    for (const Successor& next : updater.successors(part.belief(id, node, blocks), node.action)) {
      arrive(node.next(next.observation), next.belief, mass * next.probability);
    }
  }
  return part;
}

}  // namespace pinch
