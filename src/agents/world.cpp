#include "agents/world.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/outcome_rewards.hpp"

namespace pinch {
namespace {

/// Marks the states from which no action leads, however indirectly, to any reward or cost.
std::vector<char> states_without_future(const Model& model) {
  std::vector<char> over(model.states(), 1);
  std::vector<Index> pending;
  const auto mark_live = [&](Index state) {
    if (over[state] != 0) pending.push_back(state);
    over[state] = 0;
  };
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      if (model.reward(action, state) != 0 || reward_varies(model.data(), action, state))
        mark_live(state);
    }
  }

  // The moves out of the remaining states, grouped by the state reached.
  const auto for_each_move = [&](const auto& visit) {
    for (Index state = 0; state < model.states(); ++state) {
      for (Index action = 0; over[state] != 0 && action < model.actions(); ++action) {
        for (const Entry& next : model.transitions(action, state)) visit(state, next.index);
      }
    }
  };
  std::vector<Index> begins(std::size_t{model.states()} + 1);
  for_each_move([&](Index, Index next) { ++begins[next]; });
  std::partial_sum(begins.begin(), begins.end(), begins.begin());
  std::vector<Index> sources(begins.back());
  for_each_move([&](Index state, Index next) { sources[--begins[next]] = state; });

  while (!pending.empty()) {
    const Index state = pending.back();
    pending.pop_back();
    for (Index move = begins[state]; move < begins[state + 1]; ++move) mark_live(sources[move]);
  }
  return over;
}

}  // namespace

World::World(const Model& model)
    : model_(&model),
      start_(model.start()),
      transitions_(model.data().transitions),
      emissions_(model.data().emissions),
      root_of_visible_(model.data().visible_values),
      over_(states_without_future(model)) {
  for (Index root = 0; root < model.roots().size(); ++root) {
    root_of_visible_[model.visible_part(model.roots()[root].belief[0].index)] = root;
  }
}

SparseView World::first_belief(Index state) const {
  return model_->roots()[root_of_visible_[model_->visible_part(state)]].belief;
}

bool World::over(SparseView belief) const {
  return std::all_of(belief.begin(), belief.end(),
                     [&](const Entry& entry) { return over(entry.index); });
}

Index steps_to_fade(double discount, double share, Index most) {
  if (discount == 1) return most;
  const double steps = std::ceil(std::log(share) / std::log(discount));
  return static_cast<Index>(std::clamp<double>(steps, 1, most));
}

double typical_reward(const Model& model) {
  std::vector<double> sizes;
  for (const double reward : model.data().rewards) {
    if (reward != 0) sizes.push_back(std::abs(reward));
  }
  if (sizes.empty()) return largest_reward(model);
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::nth_element(sizes.begin(), median, sizes.end());
  return *median;
}

Index default_steps(const Model& model) {
  if (model.discount() == 1) return kUndiscountedSteps;
  const double largest = largest_reward(model);
  if (largest == 0) return 1;
  constexpr double kNegligible = 1e-5;
  return steps_to_fade(model.discount(), kNegligible * typical_reward(model) / largest, kNone - 1);
}

}  // namespace pinch
