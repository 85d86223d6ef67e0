#include <algorithm>
#include <cmath>
#include <numeric>

#include "agents/controller_flow.hpp"
#include "controllers/policy_value.hpp"
#include "explanation/parts.hpp"
#include "pinch/simulation.hpp"

namespace pinch {
namespace {

constexpr Index kLongestSchedule = 120;
/// The flow is compared with itself this many steps back, which finds every period that divides it.
constexpr Index kCycle = 120;

/// Episodes that are this rare show in no outcome, even if they meet the model's largest reward.
double negligible_chance(const Model& model) {
  const double largest = std::max(-model.min_reward(), model.max_reward());
  return 1e-10 * (largest > 0 ? typical_reward(model) / largest : 1);
}

bool nearly_equal(const std::vector<ControllerFlow::NodeMasses>& now,
                  const std::vector<ControllerFlow::NodeMasses>& before, double going_lost) {
  // What was lost from one place is what was gained in another, or has stopped.
  double gained = 0;
  for (const auto& [node, states] : now) {
    const auto same = std::ranges::lower_bound(before, node, {}, &ControllerFlow::NodeMasses::node);
    const SparseView earlier =
        same != before.end() && same->node == node ? same->states : SparseView();
    for (const auto& [state, mass] : states)
      gained += std::max(0.0, mass - value_at(earlier, state));
  }
  return gained + going_lost < 1e-13;
}

class ExactOutcomes {
 public:
  ExactOutcomes(const World& world, const Policy& controller, Index steps)
      : model_(world.model()),
        controller_(controller),
        negligible_(negligible_chance(model_)),
        flow_(world, controller, 1e-5 * negligible_, 10 * ControllerFlow::kUsualWork) {
    outcomes_.most_steps = steps;
    outcomes_.actions.resize(model_.actions());
  }

  /// `endless` says that the steps only stand in for episodes without end.
  std::optional<Outcomes> find(bool endless, std::span<const double> terminal_values) && {
    const Index steps = outcomes_.most_steps;
    const bool stationary = !controller_.finite && !model_.changes();
    bool cut_short = false;
    std::optional<double> value;
    for (Index step = 0; step < steps && flow_.going() > negligible_; ++step) {
      if (stationary && step % kCycle == 0) step += skip_cycles(steps - 1 - step);
      cut_short = endless && step + 1 == steps;
      if (cut_short) value = value_for_ever();
      if (!play(step + 1 == steps)) return std::nullopt;
    }
    const SparseVector stopped = to_sparse(flow_.stopped());
    std::ranges::copy_if(stopped, std::back_inserter(outcomes_.endings),
                         [&](const Entry& entry) { return model_.absorbing(entry.index); });
    if (!cut_short)
      value = value_ + (terminal_values.empty() ? 0 : weight_ * dot(stopped, terminal_values));
    if (value) outcomes_.value = Estimate::exactly(model_.in_own_units(*value));
    return std::move(outcomes_);
  }

 private:
  /// As many steps again leave nothing of a discounted value. The flow knows which states each node
  /// meets, and so is quicker than solving for all, unless it had to skip.
  std::optional<double> value_for_ever() const {
    if (model_.discount() < 1 && !skipped_) {
      ControllerFlow rest = flow_;
      double value = value_;
      double weight = weight_;
      const auto earn = [&](Index action, double share, SparseView masses) {
        value += weight * share * dot(masses, model_.rewards(action));
      };
      for (Index step = 0; rest.step(false, earn); ++step) {
        if (step == outcomes_.most_steps) return value;
        weight *= model_.discount();
      }
    }
    try {
      return exact_return(model_, controller_);
    } catch (const InputError&) {
      return std::nullopt;  // Its rewards may never stop, and the other outcomes show why.
    }
  }

  bool play(bool last) {
    std::vector<double> chances(model_.actions());
    const bool played = flow_.step(last, [&](Index action, double share, SparseView masses) {
      chances[action] += share * sum(masses);
      value_ += weight_ * share * dot(masses, flow_.tables().rewards(action));
    });
    weight_ *= model_.discount();
    std::ranges::transform(outcomes_.actions, chances, outcomes_.actions.begin(), std::plus());
    if (outcomes_.schedule.size() < kLongestSchedule) {
      outcomes_.schedule.push_back(to_sparse(chances));
    }
    return played;
  }

  /// Once the flow repeats itself, later cycles need only be counted. Returns the steps skipped.
  Index skip_cycles(Index steps_left) {
    Index cycles = 0;
    if (!earlier_.masses.empty() &&
        nearly_equal(flow_.masses(), earlier_.masses, earlier_.going - flow_.going())) {
      cycles = steps_left / kCycle;
      skipped_ = skipped_ || cycles > 0;
      for (Index action = 0; action < model_.actions(); ++action) {
        outcomes_.actions[action] +=
            cycles * (outcomes_.actions[action] - earlier_.actions[action]);
      }
      const double fading = std::pow(model_.discount(), kCycle);
      value_ += (value_ - earlier_.value) * fading * discounted_steps(fading, cycles);
      weight_ *= std::pow(fading, cycles);
    }
    earlier_ = {flow_.masses(), flow_.going(), outcomes_.actions, value_};
    return cycles * kCycle;
  }

  struct Snapshot {
    std::vector<ControllerFlow::NodeMasses> masses;
    double going = 0;
    std::vector<double> actions;
    double value = 0;
  };

  const Model& model_;
  const Policy& controller_;
  double negligible_;
  ControllerFlow flow_;
  Outcomes outcomes_;
  double value_ = 0;
  double weight_ = 1;
  Snapshot earlier_;
  bool skipped_ = false;
};

Outcomes sampled_outcomes(const Model& model, const Player& player, const ExplainOptions& options) {
  SimulationOptions asked{
      .episodes = options.episodes, .steps = options.steps, .seed = options.seed};
  asked.interrupted = options.interrupted;
  const Simulation simulation = simulate(model, std::span(&player, 1), asked);
  Outcomes outcomes{.most_steps = simulation.steps, .episodes = simulation.returns[0].count()};
  if (outcomes.episodes == 0) throw InputError("interrupted before any episode had ended");
  const auto episodes = static_cast<double>(outcomes.episodes);
  outcomes.value = simulation.means[0].estimate();
  for (const double count : simulation.counts[0].actions)
    outcomes.actions.push_back(count / episodes);
  for (const auto& [state, count] : simulation.counts[0].endings) {
    outcomes.endings.push_back({state, count / episodes});
  }
  return outcomes;
}

}  // namespace

Outcomes find_outcomes(const World& world, const Player& player, const ExplainOptions& options) {
  const Model& model = world.model();
  const std::optional<Index> end = horizon_of(model, player);
  const std::optional<Index> steps = options.steps ? options.steps : end;
  // These are left for the simulator to refuse.
  const bool refused = (player.horizon && steps > player.horizon) || (model.changes() && !steps);
  std::optional<Outcomes> outcomes;
  if (player.controller && !refused) {
    const std::span<const double> terminal_values = model.data().terminal_values;
    outcomes = ExactOutcomes(world, *player.controller, steps ? *steps : default_steps(model))
                   .find(!steps, steps >= end ? terminal_values : terminal_values.first(0));
  }
  if (!outcomes) outcomes = sampled_outcomes(model, player, options);
  outcomes->steps = std::accumulate(outcomes->actions.begin(), outcomes->actions.end(), 0.0);
  return std::move(*outcomes);
}

}  // namespace pinch
