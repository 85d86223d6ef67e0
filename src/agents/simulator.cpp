#include "agents/simulator.hpp"

#include <algorithm>
#include <chrono>
#include <memory>

#include <fmt/core.h>

#include "agents/belief_filter.hpp"
#include "agents/world.hpp"
#include "base/parallel.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

/// What the threads share.
struct Plan {
  World world;
  const SimulationOptions& options;
  Index steps;
  /// Whether the steps are only a guard against undiscounted episodes that never end.
  bool must_settle;
};

std::optional<Index> shortest_horizon(std::span<const Player> players) {
  std::optional<Index> shortest;
  for (const Player& player : players) {
    if (player.horizon) shortest = std::min(shortest.value_or(kNone), *player.horizon);
  }
  return shortest;
}

Plan make_plan(const Model& model, std::span<const Player> players,
               const SimulationOptions& options) {
  const std::optional<Index> horizon = shortest_horizon(players);
  if (horizon && options.steps > horizon) {
    throw InputError(fmt::format("the policy has a horizon of {}, so it cannot play {} steps",
                                 *horizon, *options.steps));
  }
  const std::optional<Index> steps = options.steps ? options.steps : horizon;
  return {World(model), options, steps ? *steps : default_steps(model),
          !steps && model.discount() == 1};
}

/// One thread's agents.
class EpisodeRunner {
 public:
  EpisodeRunner(const Plan& plan, std::span<const Player> players) : plan_(&plan) {
    for (const Player& player : players) agents_.push_back(player.make_agent());
    if (plan.options.on_step || plan.options.expected_rewards) filter_.emplace(plan.world.model());
  }

  /// The discounted return, or nothing if interrupted.
  std::optional<double> play(std::size_t player, std::int64_t episode) {
    const auto& [world, options, steps, must_settle] = *plan_;
    Agent& agent = *agents_[player];
    Random luck(options.seed, 2 * episode);
    Step step{.player = player, .episode = episode, .state = world.draw_start(luck)};
    const SparseView first_belief = world.first_belief(step.state);
    agent.begin(first_belief, Random(options.seed, 2 * episode + 1));
    if (filter_) filter_->reset(first_belief);

    double total = 0;
    Index last_earning = 0;
    for (double weight = 1;; weight *= world.model().discount()) {
      if (options.interrupted && options.interrupted()) return std::nullopt;
      step.action = agent.act();
      advance(step, luck);
      total += weight * step.reward;
      if (step.reward != 0) last_earning = step.time;
      if (step.last) break;
      agent.observe(step.action, step.observation);
      step.state = step.next_state;
      ++step.time;
    }
    if (must_settle && !step.over && last_earning > steps / 2) {
      throw InputError(fmt::format(
          "at discount 1 an episode was still earning after {} steps, so its return has no "
          "limit in sight; give --steps N or a --discount below 1",
          last_earning));
    }
    return total;
  }

 private:
  /// Fills in what follows from the step's state and action.
  void advance(Step& step, Random& luck) {
    const World& world = plan_->world;
    const SimulationOptions& options = plan_->options;
    const Transition next = world.step(step.state, step.action, luck);
    step.next_state = next.state;
    step.observation = next.observation;
    step.reward = next.reward;
    step.over = world.over(next.state);
    if (filter_) {
      before_.assign(filter_->belief().begin(), filter_->belief().end());
      filter_->update(step.action, step.observation);
      step.belief = before_;
      step.next_belief = filter_->belief();
    }
    if (options.expected_rewards) {
      step.reward = dot(step.belief, world.model().rewards(step.action));
      // Stopping on the true state would drop rewards that the belief still expects.
      step.over = world.over(step.next_belief);
    }
    step.reward = world.model().in_own_units(step.reward);
    step.last = step.over || step.time + 1 == plan_->steps;
    if (options.on_step) options.on_step(step);
  }

  const Plan* plan_;
  std::vector<std::unique_ptr<Agent>> agents_;
  std::optional<BeliefFilter> filter_;
  Belief before_;
};

bool narrow_enough(const Simulation& simulation, double width) {
  if (simulation.rough_width() > width) return false;
  return std::ranges::all_of(simulation.judged(), [&](const Statistics& statistics) {
    // A small sample can miss a rare outcome altogether, and then shows no spread.
    if (statistics.count() < (statistics.deviation() > 0 ? 100 : 1000)) return false;
    const auto [low, high] = statistics.interval();
    return high - low <= width;
  });
}

/// Adds one episode of every player, and says whether to go on.
bool record(Simulation& simulation, std::span<const std::optional<double>> returns,
            const SimulationOptions& options) {
  simulation.interrupted = std::find(returns.begin(), returns.end(), std::nullopt) != returns.end();
  if (simulation.interrupted) return false;
  for (std::size_t player = 0; player < returns.size(); ++player) {
    simulation.returns[player].add(*returns[player]);
    if (player > 0) simulation.differences[player - 1].add(*returns[player] - *returns[0]);
  }
  if (options.on_episode) options.on_episode(simulation);
  simulation.reached_width = options.width && narrow_enough(simulation, *options.width);
  return !simulation.reached_width;
}

}  // namespace

double Simulation::rough_width() const {
  double error = 0;
  for (const Statistics& each : judged()) error = std::max(error, each.standard_error());
  return 2 * 1.959 * error;
}

Simulation simulate(const Model& model, std::span<const Player> players,
                    const SimulationOptions& options) {
  using Clock = std::chrono::steady_clock;
  constexpr std::int64_t kLargestBatch = 8192;
  constexpr std::chrono::milliseconds kBatchTime(150);

  const Plan plan = make_plan(model, players, options);
  const std::size_t count = players.size();
  Simulation simulation{.steps = plan.steps,
                        .returns = std::vector<Statistics>(count),
                        .differences = std::vector<Statistics>(count - 1)};
  PerThread<EpisodeRunner> runners([&] { return EpisodeRunner(plan, players); });
  std::vector<std::optional<double>> returns;

  // Batches grow until threads rarely wait for each other, yet progress is still reported often.
  std::int64_t batch = options.on_step ? 1 : 4 * static_cast<std::int64_t>(thread_slots());
  for (std::int64_t first = 0; first < options.episodes;) {
    const std::int64_t size = std::min(batch, options.episodes - first);
    const Clock::time_point started = Clock::now();
    returns.resize(size * count);
    parallel_for(size, 1, [&](std::size_t offset) {
      for (std::size_t player = 0; player < count; ++player) {
        returns[offset * count + player] = runners.local().play(player, first + offset);
      }
    });
    for (std::int64_t offset = 0; offset < size; ++offset) {
      if (!record(simulation, std::span(returns).subspan(offset * count, count), options)) {
        return simulation;
      }
    }
    first += size;
    if (!options.on_step && batch < kLargestBatch && Clock::now() - started < kBatchTime) {
      batch *= 2;
    }
  }
  return simulation;
}

Statistics simulate(const Model& model, const Player& player, const SimulationOptions& options) {
  return simulate(model, std::span(&player, 1), options).returns[0];
}

}  // namespace pinch
