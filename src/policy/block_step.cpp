#include "policy/block_step.hpp"

#include <algorithm>
#include <utility>

namespace pinch {
namespace {

// Dense vectors pay for a block with so many states, so many observations possible in each, and at
// most so many cells for each that is not zero.
constexpr std::size_t kFewestStates = 8;
constexpr std::size_t kFewestEmissionsPerState = 2;
constexpr std::size_t kMostCellsPerEmission = 6;

/// The observations that these states can give after an action, ascending. `marks` has room for
/// all, and is `kNone` between uses.
std::vector<Index> observations_in(const Model& model, std::span<const Index> states, Index action,
                                   std::vector<Index>& marks) {
  std::vector<Index> observations;
  for (const Index state : states) {
    for (const Entry& emission : model.emissions(action, state)) {
      if (std::exchange(marks[emission.index], 0) == kNone) observations.push_back(emission.index);
    }
  }
  for (const Index observation : observations) marks[observation] = kNone;
  std::ranges::sort(observations);
  return observations;
}

}  // namespace

/// Empty unless the block is noisy.
std::span<const BlockStep::Likelihood> BlockSteps::likelihoods(Index block, Index action) {
  const std::span<const Index> states = blocks_->states(block);
  if (states.size() < kFewestStates) return {};
  const auto [known, is_new] = likelihoods_.try_emplace(key(block, action));
  std::vector<BlockStep::Likelihood>& columns = known->second;
  if (!is_new) return columns;

  std::size_t emissions = 0;
  for (const Index state : states) emissions += model_->emissions(action, state).size();
  if (emissions <= kFewestEmissionsPerState * states.size()) return {};
  const std::vector<Index> observations = observations_in(*model_, states, action, column_of_);
  if (observations.size() * states.size() > kMostCellsPerEmission * emissions) return {};

  for (const Index observation : observations) {
    column_of_[observation] = static_cast<Index>(columns.size());
    columns.push_back({observation, std::vector<double>(states.size())});
  }
  for (std::size_t position = 0; position < states.size(); ++position) {
    for (const auto& [observation, chance] : model_->emissions(action, states[position])) {
      columns[column_of_[observation]].chances[position] = chance;
    }
  }
  for (const Index observation : observations) column_of_[observation] = kNone;
  return columns;
}

BlockStep BlockSteps::find(Index block, Index action) {
  is_reached_.resize(model_->states());
  column_of_.resize(model_->observations(), kNone);
  std::vector<Index> reached;
  for (const Index state : blocks_->states(block)) {
    for (const Entry& next : model_->transitions(action, state)) {
      if (!is_reached_[next.index]) reached.push_back(next.index);
      is_reached_[next.index] = true;
    }
  }
  BlockStep step{.observations = observations_in(*model_, reached, action, column_of_)};
  std::ranges::stable_sort(reached, {}, [&](Index state) { return blocks_->block_of(state); });
  BlockStep::NoisyBlock last{kNone};
  for (const Index state : reached) {
    is_reached_[state] = false;
    if (const Index home = blocks_->block_of(state); home != last.block) {
      last = {home, likelihoods(home, action)};
      if (!last.likelihoods.empty()) step.noisy_blocks.push_back(last);
    }
    if (last.likelihoods.empty()) step.other_states.push_back(state);
  }
  return step;
}

const BlockStep& BlockSteps::from(Index block, Index action) {
  const auto known = steps_.find(key(block, action));
  if (known != steps_.end()) return known->second;
  return steps_[key(block, action)] = find(block, action);
}

}  // namespace pinch
