#include "agents/world.hpp"

#include <algorithm>
#include <cmath>

#include "model/goals.hpp"
#include "model/outcome_rewards.hpp"

namespace pinch {

World::World(const Model& model)
    : model_(&model),
      start_(model.start()),
      transitions_(model.data().transitions),
      emissions_(model.data().emissions),
      root_of_visible_(model.data().visible_values),
      over_(goal_states(model)) {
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
