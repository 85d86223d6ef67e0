#include "policy/backup.hpp"

#include <algorithm>

#include "kernels/products.hpp"

namespace pinch {

Backup::Backup(const Model& model, const Blocks& blocks)
    : model_(&model),
      blocks_(&blocks),
      targets_(model.observations()),
      arrival_(model.states()),
      steps_(model, blocks) {}

inline void Backup::arrive(Index state, Index action, double outside) {
  const Index block = blocks_->block_of(state);
  const Index position = blocks_->position(block, state);
  double total = 0;
  for (const auto& [observation, chance] : model_->emissions(action, state)) {
    const Target& target = targets_[observation];
    if (target.block == block) {
      total += chance * target.values[position];
    } else {
      total += chance * (target.block == kWhole ? target.values[state] : outside);
    }
  }
  arrival_[state] = total;
}

void Backup::arrive(const BlockStep::NoisyBlock& noisy, double outside) {
  const std::span<const Index> states = blocks_->states(noisy.block);
  block_arrival_.assign(states.size(), 0);
  for (const auto& [observation, chances] : noisy.likelihoods) {
    const Target& target = targets_[observation];
    if (target.block == noisy.block) {
      add_products(1, chances.data(), target.values, block_arrival_);
      continue;
    }
    for (std::size_t position = 0; position < states.size(); ++position) {
      block_arrival_[position] +=
          chances[position] * (target.block == kWhole ? target.values[states[position]] : outside);
    }
  }
  for (std::size_t position = 0; position < states.size(); ++position) {
    arrival_[states[position]] = block_arrival_[position];
  }
}

void Backup::expected_later(const Node& node, const Stage& later, std::span<double> out) {
  for (const auto& [observation, successor] : node.links) {
    targets_[observation] = {later.nodes[successor].values.data(), later.nodes[successor].block};
  }
  const BlockStep& step = steps_.from(node.block, node.action);
  for (const BlockStep::NoisyBlock& noisy : step.noisy_blocks) arrive(noisy, later.outside);
  for (const Index state : step.other_states) arrive(state, node.action, later.outside);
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
    for (const Index observation : steps_.from(node.block, node.action).observations) {
      if (targets_[observation].block == kNone) {
        node.links.push_back({observation, fallback(observation)});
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
