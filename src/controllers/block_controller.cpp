#include "controllers/block_controller.hpp"

#include <map>
#include <utility>

#include "model/belief.hpp"

namespace pinch {

void add_block_nodes(const Model& model, const RowTable& advice, Policy& seeds) {
  const Blocks& blocks = seeds.blocks;
  std::vector<Node>& nodes = seeds.stages[0].nodes;
  const std::size_t first = nodes.size();
  std::vector<Belief> beliefs;  // With which each new node was first reached.
  std::map<Index, Index> node_of_block;
  const auto node_for = [&](SparseView belief) {
    const auto [known, added] =
        node_of_block.emplace(blocks.block_of(belief), first + beliefs.size());
    if (added) beliefs.emplace_back(belief.begin(), belief.end());
    return known->second;
  };
  for (const Root& root : model.roots()) node_for(root.belief);

  BeliefUpdater updater(model);
  while (nodes.size() < first + beliefs.size()) {
    const Belief belief = std::move(beliefs[nodes.size() - first]);
    Node node{.action = advice.best(belief).index, .block = blocks.block_of(belief)};
    Belief anywhere;
    for (const Index state : blocks.states(node.block)) {
      anywhere.push_back({state, 1});
      node.values.push_back(nodes[node.action].values[state]);
    }
    const auto follow = [&](SparseView from) {
      node.links.clear();
      for (const Successor& next : updater.successors(from, node.action)) {
        node.links.push_back({next.observation, node_for(next.belief)});
      }
    };
    follow(belief);  // Gives the next blocks likelier beliefs than the second call would.
    follow(anywhere);
    nodes.push_back(std::move(node));
  }
}

}  // namespace pinch
