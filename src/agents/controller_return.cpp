#include "agents/controller_return.hpp"

#include <algorithm>

#include "agents/controller_flow.hpp"

namespace pinch {

std::optional<double> controller_return(const World& world, const Policy& controller, Index steps) {
  const Model& model = world.model();
  const double largest = std::max(-model.min_reward(), model.max_reward());
  const double negligible = 1e-13 * typical_reward(model);
  ControllerFlow flow(world, controller, 1e-150);
  double total = 0;
  double weight = 1;
  const auto earn = [&](Index action, double share, SparseView masses) {
    total += weight * share * dot(masses, flow.tables().rewards(action));
  };
  for (Index step = 0; step < steps && weight * flow.going() * largest > negligible; ++step) {
    if (!flow.step(step + 1 == steps, earn)) return std::nullopt;
    weight *= model.discount();
  }
  return total;
}

}  // namespace pinch
