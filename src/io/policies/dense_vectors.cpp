#include "io/policies/dense_vectors.hpp"

#include <algorithm>
#include <utility>

#include "policy/controller.hpp"

namespace pinch {

void DenseVectors::add(Index action, std::span<const double> values) {
  const double lowest = std::ranges::min(values);
  Index block = kNone;
  for (Index state = 0; state < values.size() && block != kWhole; ++state) {
    if (values[state] == lowest) continue;
    block = block == kNone || block == blocks_.block_of(state) ? blocks_.block_of(state) : kWhole;
  }
  Node node{.action = action, .block = block == kNone ? kWhole : block};
  node.values.reserve(blocks_.states(node.block).size());
  for (const Index state : blocks_.states(node.block)) node.values.push_back(values[state]);
  nodes_.push_back(std::move(node));
  lowest_.push_back(lowest);
}

Policy DenseVectors::finish() && {
  const double outside = std::ranges::min(lowest_);
  bool divided = false;
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    if (node.block != kWhole && lowest_[index] != outside) {
      std::vector<double> values(model_->states());
      for (Index state = 0; state < values.size(); ++state) {
        values[state] = value_at(node, state, blocks_, lowest_[index]);
      }
      node = {.action = node.action, .values = std::move(values)};
    }
    divided = divided || node.block != kWhole;
  }
  Policy policy = stationary_policy(model_->states(), std::move(nodes_));
  if (divided) policy.blocks = std::move(blocks_);
  policy.stages[0].outside = divided ? outside : worst_value(*model_, kInfinity);
  return policy;
}

}  // namespace pinch
