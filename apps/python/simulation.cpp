// `simulate` and `compare`: what players earn.
#include "pinch/simulation.hpp"

#include <fmt/format.h>

#include "bindings.hpp"
#include "job.hpp"
#include "players.hpp"

namespace pinch::python {
namespace {

/// As `STEP` in `results.py`.
struct StepRow {
  std::int64_t episode, time, state, action;
  double reward;
  std::int64_t next_state, observation;
};

nb::object estimate_object(const char* type, const Estimate& estimate, const nb::dict& more) {
  return from_package("results", type)(estimate.mean, estimate.standard_error,
                                       nb::make_tuple(estimate.interval[0], estimate.interval[1]),
                                       estimate.exact, **more);
}

nb::object score_object(const Model& model, const Simulation& simulation, std::size_t player) {
  const Statistics& returns = simulation.returns[player];
  const EpisodeCounts& counts = simulation.counts[player];
  const auto episodes = static_cast<double>(returns.count());
  nb::dict quantiles;
  nb::dict actions;
  nb::dict endings;
  for (const double share : {0.05, 0.25, 0.5, 0.75, 0.95}) {
    quantiles[nb::float_(share)] = returns.quantile(share);
  }
  for (Index action = 0; action < model.actions(); ++action) {
    actions[to_text(model.data().actions[action])] = counts.actions[action] / episodes;
  }
  for (const auto& [state, count] : counts.endings) {
    endings[to_text(model.data().states[state])] = count / episodes;
  }
  nb::dict fields;
  fields["episodes"] = returns.count();
  fields["steps"] = simulation.steps;
  fields["deviation"] = returns.deviation();
  fields["quantiles"] = quantiles;
  fields["actions"] = actions;
  fields["endings"] = endings;
  if (player > 0) {
    fields["difference"] =
        estimate_object("Estimate", simulation.differences[player - 1].estimate(), nb::dict());
  }
  return estimate_object("Simulation", simulation.means[player].estimate(), fields);
}

/// The scores of all players, or with `kSingle` that of the only one.
template <bool kSingle, typename Players, typename Scores>
Scores play_episodes(const SharedModel& model, const Players& given, std::int64_t episodes,
                     std::optional<std::int64_t> steps, std::uint64_t seed,
                     std::optional<double> width, bool expected_rewards, bool trace,
                     std::int64_t threads, std::optional<bool> progress) {
  std::vector<BoundPlayer> bound;
  std::vector<Player> players;
  for (const nb::handle each : kSingle ? nb::make_tuple(given) : nb::tuple(given)) {
    players.push_back(bound.emplace_back(to_player(each, model)).player);
  }
  const auto interrupt_planners = [&](bool now) {
    for (const BoundPlayer& player : bound) *player.interrupted = now;
  };

  std::atomic<std::int64_t> played = 0;
  std::vector<std::vector<StepRow>> rows(players.size());
  SimulationOptions options{.episodes = episodes,
                            .steps = within<Index>(steps, "steps", 1, 1e9),
                            .seed = seed,
                            .width = within<double>(width, "width", 0),
                            .expected_rewards = expected_rewards};
  options.on_episode = [&](const Simulation&) { ++played; };
  if (trace) {
    options.on_step = [&](const EpisodeStep& step) {
      rows[step.player].push_back({step.episode, step.time, step.state, step.action, step.reward,
                                   step.next_state, step.observation});
    };
  }

  Simulation simulation;
  const auto scores = [&]() -> nb::object {
    nb::list list;
    for (std::size_t player = 0; player < players.size(); ++player) {
      const nb::object score = score_object(*model, simulation, player);
      if (trace) score.attr("trace") = to_records(rows[player], "STEP");
      list.append(score);
    }
    return kSingle ? nb::object(list[0]) : list;
  };
  const StatusLine line(progress);
  interrupt_planners(false);
  try {
    run_job(
        [&](const Interrupted& interrupted) {
          options.interrupted = interrupted;
          simulation = simulate(*model, players, options);
        },
        {threads,
         [&] { line.show(to_text(fmt::format("episode {} of {}", played.load(), episodes))); },
         [&] { interrupt_planners(true); }});
  } catch (const nb::python_error& error) {
    if (played == 0 || simulation.returns.empty()) throw;
    raise_with_result(error.value(), scores());
  }
  return scores();
}

template <bool kSingle, typename Players, typename Scores>
void bind_playing(nb::module_& module, const char* name, const char* players, const char* help) {
  module.def(name, play_episodes<kSingle, Players, Scores>, "model"_a, nb::arg(players),
             "episodes"_a = SimulationOptions().episodes, nb::kw_only(), "steps"_a = nb::none(),
             "seed"_a = 0, "width"_a = nb::none(), "expected_rewards"_a = false, "trace"_a = false,
             "threads"_a = 0, "progress"_a = nb::none(), help);
}

}  // namespace

void bind_simulation(nb::module_& module) {
  bind_playing<true, PolicyOrPlayer, Typed<"pinch_pomdp.results.Simulation">>(
      module, "simulate", "player", R"(Estimates the discounted return of a policy or player.

Args:
    episodes: How many to play; with a `width`, the most.
    steps: In each; by default the policy's horizon, or so many that more would not matter.
    seed: Fixes the result, whatever the threads.
    width: Stops once the 95% interval is this narrow.
    expected_rewards: Earns the belief's mean reward, not the drawn one.
    trace: Keeps every step, which takes one thread.
    threads: The most to use; 0 means one for each core.
    progress: Whether to show a status line; by default in a terminal or notebook.)");
  bind_playing<false,
               Typed<"collections.abc.Iterable[pinch_pomdp._core.Policy | "
                     "pinch_pomdp._core.Player]">,
               Typed<"list[pinch_pomdp.results.Simulation]">>(
      module, "compare", "players",
      "As `simulate`, for several players who meet the same luck. Each after the first has a\n"
      "`difference` from the first, whose interval is often far narrower than their own.");
}

}  // namespace pinch::python
