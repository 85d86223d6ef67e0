#include "controllers/total_reward.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/iteration.hpp"
#include "bounds/safest_action.hpp"
#include "controllers/controller_sweep.hpp"
#include "controllers/policy_value.hpp"
#include "model/goals.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// By pair of a node and a state, in the order of a `ControllerSweep`.
using Marks = std::vector<bool>;

Marks complement(Marks marks) {
  marks.flip();
  return marks;
}

class TotalReward {
 public:
  TotalReward(const Model& model, const Blocks& blocks, Stage& controller,
              const Precision& precision)
      : model_(model),
        blocks_(blocks),
        controller_(controller),
        precision_(precision),
        order_(successors_first(controller, 0)),
        sweep_(model, blocks, controller, order_) {}

  bool evaluate() {
    const std::vector<double> guess(sweep_.values().begin(), sweep_.values().end());
    // Outside its block a node is taken to earn nothing if rewards are never negative, and else to
    // lose for ever.
    const bool outside_loses = model_.min_reward() < 0;
    const Marks done = complement(can_reach(paying(), outside_loses));
    const Marks stuck = complement(can_reach(done, !outside_loses));
    const Marks endless = can_reach(stuck, outside_loses);

    passing_.resize(guess.size());
    for (std::size_t pair = 0; pair < guess.size(); ++pair) {
      passing_[pair] = !done[pair] && !endless[pair];
      sweep_.values()[pair] = passing_[pair] && guess[pair] > kEndlessLoss ? guess[pair] : 0;
    }
    if (!solve_passing()) return false;
    for (std::size_t pair = 0; pair < guess.size(); ++pair) {
      double& value = sweep_.values()[pair];
      if (!outside_loses) value = std::max(value, 0.0);  // The charge cannot make a loss.
      if (endless[pair]) value = kEndlessLoss;
    }
    sweep_.publish();
    controller_.outside = worst_value(model_, kInfinity);
    return true;
  }

 private:
  bool stopped() { return stopped_ = stopped_ || (precision_.stop && precision_.stop()); }

  Marks paying() const {
    Marks pays;
    for (const Index id : order_) {
      const Node& node = controller_.nodes[id];
      for (const Index state : blocks_.states(node.block)) {
        pays.push_back(model_.reward(node.action, state) != 0);
      }
    }
    return pays;
  }

  /// Extends the marks to every pair that can lead to a marked one.
  Marks can_reach(const Marks& marks, bool outside_marked) {
    std::ranges::copy(marks, sweep_.values().begin());
    controller_.outside = outside_marked ? 1 : 0;
    for (std::atomic<bool> spread = true; spread.exchange(false) && !stopped();) {
      sweep_.sweep([&](Backup& backup, const Node& node, std::size_t first, std::span<double> out) {
        const auto before = std::ranges::count(out, 1.0);
        if (before == std::ssize(out)) return;
        backup.expected_later(node, controller_, out);
        for (std::size_t place = 0; place < out.size(); ++place) {
          out[place] = out[place] > 0 || marks[first + place] ? 1 : 0;
        }
        if (std::ranges::count(out, 1.0) > before) spread = true;
      });
    }
    return {sweep_.values().begin(), sweep_.values().end()};
  }

  /// Once no value moves by half the charge, each lies below its backup by the other half.
  bool solve_passing() {
    constexpr double kManySteps = 1e4;
    constexpr double kRelativeCharge = 1e-12;  // Well above rounding, however large the value.
    const double charge = precision_.tolerance / kManySteps;
    controller_.outside = 0;
    const auto update = [&](Backup& backup, const Node& node, std::size_t first,
                            std::span<double> out) {
      backup.values(node, controller_, out);
      for (std::size_t place = 0; place < out.size(); ++place) {
        const double charged = out[place] - charge - kRelativeCharge * std::abs(out[place]);
        out[place] = passing_[first + place] ? charged : 0;
      }
      sweep_.repeat_self_loops(node, first, out);
    };
    while (!stopped_) {
      const Residual residual = iterate(sweep_.values(), [&] { sweep_.sweep(update); },
                                        {charge / 2, [&] { return stopped(); }});
      if (residual.size() <= charge / 2) return true;
    }
    return false;
  }

  const Model& model_;
  const Blocks& blocks_;
  Stage& controller_;
  const Precision& precision_;
  std::vector<Index> order_;
  ControllerSweep sweep_;
  Marks passing_;  ///< Rewards are still to come, and are sure to stop.
  bool stopped_ = false;
};

}  // namespace

bool evaluate_total_reward(const Model& model, const Blocks& blocks, Stage& controller,
                           const Precision& precision) {
  return TotalReward(model, blocks, controller, precision).evaluate();
}

void raise_towards_total(const Model& model, Policy& policy, const std::function<bool()>& stop) {
  constexpr double kKept = 1 - 1e-9;  // Stands in for the charge on each step, the last one too.
  raise_earned_values(with_discount(model, kKept), policy.blocks, policy.stages[0], 0, stop);
  for (Node& node : policy.stages[0].nodes) {
    for (double& value : node.values) value *= kKept;
  }
}

void evaluate_with_discount(const Model& discounted, Policy& policy, const Precision& precision) {
  Stage& stage = policy.stages[0];
  stage.outside = worst_value(discounted, kInfinity);
  for (Node& node : stage.nodes) {
    for (double& value : node.values) value = std::max(value, stage.outside);
  }
  evaluate_controller(discounted, policy.blocks, stage, precision);
}

Policy hopeless_policy(const Model& model) {
  const double worst = worst_value(model, kInfinity);
  Node node = SafestAction(model).node(model, worst);
  const std::vector<bool> goals = goal_states(model);
  for (Index state = 0; state < model.states(); ++state) {
    if (goals[state]) node.values[state] = 0;
  }
  return stationary_policy(model.states(), {std::move(node)});
}

std::optional<double> finite_start_value(const Policy& policy, const Model& model) {
  const Stage& stage = policy.first_stage();
  for (const Root& root : model.roots()) {
    const Node& first = stage.nodes[best_node(stage, root.belief, policy.blocks).node];
    for (const Entry& entry : root.belief) {
      if (value_at(first, entry.index, policy.blocks, stage.outside) <= kEndlessLoss) return {};
    }
  }
  return start_value(policy, model);
}

}  // namespace pinch
