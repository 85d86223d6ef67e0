#include "model/twin_actions.hpp"

#include <algorithm>

namespace pinch {

bool same_in(const Model& model, Index first, Index second, Index state) {
  const SparseView next = model.transitions(first, state);
  return model.reward(first, state) == model.reward(second, state) &&
         std::ranges::equal(next, model.transitions(second, state)) &&
         std::ranges::all_of(next, [&](const Entry& reached) {
           return std::ranges::equal(model.emissions(first, reached.index),
                                     model.emissions(second, reached.index));
         });
}

std::vector<Index> first_twins(const Model& model, const Blocks& blocks) {
  constexpr Index kMostCompared = 64;  // Keeps the time linear in the number of actions.
  const std::vector<const Model*> phases = model.phases();
  std::vector<Index> twins;
  for (Index block = 0; block < blocks.size(); ++block) {
    for (Index action = 0; action < model.actions(); ++action) {
      Index twin = 0;
      const auto same = [&](Index state) {
        return std::ranges::all_of(
            phases, [&](const Model* phase) { return same_in(*phase, twin, action, state); });
      };
      const Index end = std::min(action, kMostCompared);
      while (twin < end && !std::ranges::all_of(blocks.states(block), same)) ++twin;
      twins.push_back(twin < end ? twin : action);
    }
  }
  return twins;
}

}  // namespace pinch
