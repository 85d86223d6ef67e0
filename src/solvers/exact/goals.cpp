#include "solvers/exact/goals.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "pinch/errors.hpp"
#include "solvers/exact/reachability.hpp"
#include "solvers/exact/support_graph.hpp"

namespace pinch {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw DiscountError(
      "discount 1 without a horizon needs a goal that makes the value finite, but " + cause +
      "; give a horizon, or a discount below 1");
}

std::vector<bool> goal_states(const Model& model) {
  Predecessors predecessors(model.states());
  std::vector<bool> pays(model.states());
  for (Index action = 0; action < model.actions(); ++action) {
    for (Index state = 0; state < model.states(); ++state) {
      if (model.reward(action, state) != 0) pays[state] = true;
      for (const Entry& next : model.transitions(action, state)) {
        predecessors[next.index].push_back(state);
      }
    }
  }
  std::vector<bool> goals = can_reach(pays, predecessors);
  goals.flip();
  return goals;
}

/// The value of repeating an action until the state changes.
double leaving_value(const Model& model, Index action, Index state,
                     std::span<const double> values) {
  double total = model.reward(action, state);
  double leaving = 0;
  for (const auto& [next, chance] : model.transitions(action, state)) {
    if (next == state) continue;
    total += chance * values[next];
    leaving += chance;
  }
  if (leaving > 0) return total / leaving;
  return total == 0 ? 0 : total * kInfinity;
}

/// The values rise from zero, so they settle unless some cycle pays more than it costs.
std::vector<double> quitting_values(const Model& model) {
  constexpr std::size_t kMostWork = 50'000'000;
  constexpr std::size_t kLeastSweeps = 200;
  const std::size_t sweeps = kLeastSweeps + kMostWork / (model.data().transitions.nonzeros() + 50);
  std::vector<double> values(model.states());
  for (std::size_t sweep = 0;; ++sweep) {
    bool rising = false;
    for (Index step = 0; step < model.states(); ++step) {
      const Index state = sweep % 2 == 0 ? step : model.states() - 1 - step;
      for (Index action = 0; action < model.actions(); ++action) {
        const double value = leaving_value(model, action, state, values);
        if (value <= values[state] * (1 + 1e-15)) continue;
        if (value == kInfinity || sweep == sweeps) {
          refuse("rewards keep mounting up from state '" + model.data().states[state] + "'");
        }
        values[state] = value;
        rising = true;
      }
    }
    if (!rising) return values;
  }
}

/// Takes away the right to quit. Each sweep leaves a bound, so a fixed number will do.
void forbid_quitting(const Model& model, std::vector<double>& values) {
  constexpr int kMostSweeps = 200;
  bool falling = true;
  for (int sweep = 0; sweep < kMostSweeps && std::exchange(falling, false); ++sweep) {
    for (Index state = 0; state < model.states(); ++state) {
      double best = -kInfinity;
      for (Index action = 0; action < model.actions(); ++action) {
        best = std::max(best, leaving_value(model, action, state, values));
      }
      if (best >= values[state] || best == -kInfinity) continue;
      values[state] = best;
      falling = true;
    }
  }
}

}  // namespace

Goals find_goals(const Model& model) {
  Goals goals{.reached = goal_states(model)};
  if (std::ranges::count(goals.reached, true) == 0) {
    refuse("no state is absorbing and pays nothing under every action");
  }
  goals.ceiling = quitting_values(model);
  if (!may_surely_reach(model, goals.reached)) {
    refuse("no policy is sure to reach a goal from the start");
  }
  forbid_quitting(model, goals.ceiling);
  return goals;
}

}  // namespace pinch
