#include "bounds/safest_action.hpp"

#include <algorithm>

#include "policy/controller.hpp"

namespace pinch {

SafestAction::SafestAction(const Model& model) {
  for (Index each = 0; each < model.actions(); ++each) {
    const double worst = std::ranges::min(model.rewards(each));
    if (worst > reward) action = each;
    reward = std::max(reward, worst);
  }
}

Node SafestAction::node(const Model& model, double value) const {
  return {.action = action,
          .values = std::vector<double>(model.states(), value),
          .links = links_to(model, 0)};
}

}  // namespace pinch
