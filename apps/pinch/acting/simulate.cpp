#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "common/status_line.hpp"
#include "controllers/policy_value.hpp"
#include "io/results/episode_file.hpp"
#include "io/results/factored_episode_file.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/named_players.hpp"
#include "pinch/acting/scores.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/commands.hpp"
#include "pinch/resources.hpp"
#include "pinch/simulation.hpp"

namespace pinch::app {
namespace {

struct SimulateOptions {
  CommonOptions common;
  PlayerOptions players;
  std::optional<std::int64_t> episodes;
  std::optional<std::int64_t> steps;
  std::optional<double> width;
  std::vector<std::string> quantiles;
  std::string trace;
  bool expected_rewards = false;
  bool exact = false;
};

std::vector<double> quantile_shares(const SimulateOptions& options) {
  std::vector<double> shares;
  for (const std::string& word : options.quantiles) {
    shares.push_back(to_number(word).value_or(-1));
    if (shares.back() < 0 || shares.back() > 1) {
      throw InputError(fmt::format("--quantiles must be numbers from 0 to 1, not {}", quote(word)));
    }
  }
  return shares;
}

void check(const SimulateOptions& options) {
  check_players(options.players);
  quantile_shares(options);
  if (options.width == 0) throw InputError("--width must be above 0");
  const bool samples = options.episodes || options.steps || options.width ||
                       !options.quantiles.empty() || !options.trace.empty();
  if (options.exact && samples) {
    throw InputError(
        "--exact plays no episodes, so it takes no --episodes, --steps, --width, --quantiles or "
        "--trace");
  }
  if (options.exact &&
      std::ranges::count(options.players.plays, "controller") < std::ssize(options.players.plays)) {
    throw InputError("--exact values a policy as a controller, so it takes no other --play");
  }
  if (options.trace.empty()) return;
  std::vector<std::string> inputs = player_files(options.players);
  inputs.push_back(options.common.model);
  require_distinct({options.trace}, {inputs.begin(), inputs.end()});
  require_writable(options.trace);
}

Scores evaluate(const Model& model, const NamedPlayers& named) {
  Scores scores{.objective = model.data().objective, .steps = named.players[0].horizon};
  for (std::size_t index = 0; index < named.names.size(); ++index) {
    if (!named.policies[index]) {
      throw InputError(fmt::format("{} is no controller, so it cannot be evaluated exactly",
                                   named.names[index]));
    }
    if (named.players[index].horizon != scores.steps) {
      throw InputError("the horizons differ, so exact values would not be comparable");
    }
    const double value = model.in_own_units(exact_return(model, *named.policies[index]));
    scores.scores.push_back({named.names[index], Estimate::exactly(value)});
    if (index == 0) continue;
    scores.scores.back().difference = Estimate::exactly(value - scores.scores[0].value.mean);
  }
  return scores;
}

SimulationOptions simulation_options(const SimulateOptions& options, bool plans) {
  constexpr std::int64_t kMostForWidth = 100'000'000;
  const std::int64_t usual = plans ? 100 : SimulationOptions().episodes;
  return {.episodes = options.episodes.value_or(options.width ? kMostForWidth : usual),
          .steps = options.steps,
          .seed = static_cast<std::uint64_t>(options.common.seed),
          .width = options.width,
          .expected_rewards = options.expected_rewards,
          .interrupted = interrupted};
}

Simulation play(const SimulateOptions& options, bool plans,
                const std::function<Simulation(SimulationOptions)>& run_episodes) {
  SimulationOptions simulation = simulation_options(options, plans);
  StatusLine line;
  simulation.on_episode = [&](const Simulation& so_far) {
    const Statistics& first = so_far.means[0].sample;
    double share = static_cast<double>(first.count()) / static_cast<double>(simulation.episodes);
    if (options.width) share = std::max(share, std::pow(*options.width / so_far.rough_width(), 2));
    show_episodes(line, share, first.count(), first.mean());
  };
  catch_interrupts();
  Simulation result = run_episodes(simulation);
  if (result.returns[0].count() == 0) {
    throw OutputError("interrupted before the first episode ended");
  }
  if (options.width && !result.reached_width) {
    warn(fmt::format("the episodes ran out before a width of {} was assured", *options.width));
  }
  return result;
}

Scores scores_of(const Simulation& simulation, const SimulateOptions& options, Objective objective,
                 const std::function<PlayerScore(std::size_t)>& score_of) {
  Scores scores{.objective = objective,
                .episodes = simulation.returns[0].count(),
                .steps = simulation.steps,
                .interrupted = simulation.interrupted};
  for (std::size_t index = 0; index < simulation.returns.size(); ++index) {
    PlayerScore score = score_of(index);
    for (const double share : quantile_shares(options)) {
      score.quantiles.emplace_back(share, simulation.returns[index].quantile(share));
    }
    scores.scores.push_back(std::move(score));
  }
  return scores;
}

Scores sample(const Model& model, const NamedPlayers& named, const SimulateOptions& options) {
  std::optional<EpisodeFile> trace;
  if (!options.trace.empty()) trace.emplace(options.trace, model, named.names);
  const bool plans = std::ranges::count(named.policies, nullptr) > 0;
  const Simulation simulation = play(options, plans, [&](SimulationOptions settings) {
    if (trace) settings.on_step = [&](const EpisodeStep& step) { trace->add(step); };
    return simulate(model, named.players, settings);
  });
  if (trace) trace->commit();
  return scores_of(simulation, options, model.data().objective, [&](std::size_t index) {
    return player_score(named.names[index], simulation, index, model);
  });
}

Scores sample(const FactoredModel& model, const FactoredPlayers& made,
              const SimulateOptions& options) {
  const std::vector<std::string>& names = options.players.agents;
  std::optional<FactoredEpisodeFile> trace;
  std::function<void(const GenerativeStep&)> on_step;
  if (!options.trace.empty()) {
    trace.emplace(options.trace, model, names);
    on_step = [&](const GenerativeStep& step) { trace->add(step); };
  }
  const Simulation simulation = play(options, made.plans, [&](const SimulationOptions& settings) {
    return simulate(model, made.players, settings, on_step);
  });
  if (trace) trace->commit();
  return scores_of(simulation, options, Objective::kReward, [&](std::size_t index) {
    return player_score(names[index], simulation, index, model.traits().actions);
  });
}

void report(const std::function<Scores()>& score, const std::optional<NamedPlayers::SetUp>& setup,
            bool json) {
  const double loaded = uptime();
  Scores scores = score();
  scores.setup = setup;
  scores.load_seconds = loaded - (setup ? setup->seconds : 0);
  scores.seconds = uptime() - loaded;
  fmt::print("{}", json ? as_json(scores) : as_text(scores));
}

int run(const SimulateOptions& options) {
  check(options);
  const CommonOptions& common = options.common;
  const char* flat_option = options.expected_rewards ? "--expected-rewards" : "";
  const std::string form = model_form(options.players, options.exact ? "--exact" : flat_option);
  with_threads(static_cast<int>(common.threads), [&] {
    const ModelInEitherForm either =
        load_either_form(common.model, common.discount, common.property, form);
    if (!either.flat) {
      const FactoredPlayers made = make_players(options.players, *either.factored);
      return report([&] { return sample(*either.factored, made, options); }, made.setup,
                    common.json);
    }
    const Model& model = either.flat->model;
    const NamedPlayers named = make_players(options.players, model, common.discount);
    report([&] { return options.exact ? evaluate(model, named) : sample(model, named, options); },
           named.setup, common.json);
  });
  return kSuccess;
}

}  // namespace

Command simulate_command() {
  const auto options = std::make_shared<SimulateOptions>();
  const std::vector<Argument> own{
      {"--episodes", &options->episodes, "How many to play (default: 1000, or 100 with a planner)",
       "N", 1, 1e15},
      {"--steps", &options->steps,
       "Per episode (default: the policy's horizon, or enough that more would not matter)", "N", 1,
       1e9},
      {"--width", &options->width, "Play until the 95% intervals are at most this wide", "W", 0},
      comma_separated({"--quantiles", &options->quantiles,
                       "Also show these quantiles of the return, such as 0.05,0.5,0.95", "Q,..."}),
      {"--trace", &options->trace, "Write every step to this CSV file", "FILE"},
      {"--expected-rewards", &options->expected_rewards,
       "In quantiles and traces, earn the belief's mean reward instead of the drawn one"},
      {"--exact", &options->exact,
       "Solve for a policy's value as a controller, and play no episodes"}};
  return {
      .name = "simulate",
      .summary = "Play policies and agents, and estimate what they earn",
      .arguments = with_common_arguments(options->common, player_arguments(options->players) + own),
      .run = [options] { return run(*options); },
      .footer = "Repeat --policy and --agent to compare several on the same random numbers."};
}

}  // namespace pinch::app
