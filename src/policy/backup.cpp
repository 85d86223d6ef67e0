#include "policy/backup.hpp"

#include <algorithm>

namespace pinch {

Backup::Backup(const Model& model, const Blocks& blocks)
    : model_(&model),
      blocks_(&blocks),
      targets_(model.observations()),
      arrival_(model.states()),
      is_reached_(model.states()) {}

/// The states that the node's action can lead to from its block.
std::span<const Index> Backup::reach(const Node& node) {
  if (node.block == kWhole) return blocks_->states(kWhole);
  std::vector<Index>& reached = reached_[std::size_t{node.block} * model_->actions() + node.action];
  if (!reached.empty()) return reached;
  for (const Index state : blocks_->states(node.block)) {
    for (const Entry& next : model_->transitions(node.action, state)) {
      if (is_reached_[next.index] == 0) reached.push_back(next.index);
      is_reached_[next.index] = 1;
    }
  }
  for (const Index state : reached) is_reached_[state] = 0;
  return reached;
}

void Backup::expected_later(const Node& node, const Stage& later, std::span<double> out) {
  for (const auto& [observation, successor] : node.links) {
    targets_[observation] = {later.nodes[successor].values.data(), later.nodes[successor].block};
  }
  for (const Index state : reach(node)) {
    const Index block = blocks_->block_of(state);
    const Index position = blocks_->position(block, state);
    double total = 0;
    for (const auto& [observation, chance] : model_->emissions(node.action, state)) {
      const Target& target = targets_[observation];
      if (target.block == block) {
        total += chance * target.values[position];
      } else {
        total += chance * (target.block == kWhole ? target.values[state] : later.outside);
      }
    }
    arrival_[state] = total;
  }
  for (const Link& link : node.links) targets_[link.observation] = {};

  double* value = out.data();
  for (const Index state : blocks_->states(node.block)) {
    *value++ = dot(model_->transitions(node.action, state), arrival_);
  }
}

void Backup::values(const Node& node, const Stage& later, std::span<double> out) {
  expected_later(node, later, out);
  const double discount = model_->discount();
  const std::span<const double> rewards = model_->rewards(node.action);
  double* value = out.data();
  for (const Index state : blocks_->states(node.block)) {
    *value = rewards[state] + discount * *value;
    ++value;
  }
}

void Backup::complete(Node& node, const Stage& later, const std::function<Index(Index)>& fallback) {
  if (node.links.size() < model_->observations()) {
    for (const Link& link : node.links) targets_[link.observation].block = kWhole;
    for (const Index state : reach(node)) {
      for (const Entry& emission : model_->emissions(node.action, state)) {
        Index& linked = targets_[emission.index].block;
        if (linked == kNone) node.links.push_back({emission.index, fallback(emission.index)});
        linked = kWhole;
      }
    }
    std::sort(node.links.begin(), node.links.end(), [](const Link& left, const Link& right) {
      return left.observation < right.observation;
    });
  }
  node.values.resize(blocks_->states(node.block).size());
  values(node, later, node.values);
}

}  // namespace pinch
