#include "pinch/acting/named_players.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "common/load_model.hpp"
#include "common/program.hpp"
#include "io/text/words.hpp"
#include "pinch/acting/shared.hpp"
#include "pinch/agent.hpp"
#include "pinch/errors.hpp"
#include "pinch/planners.hpp"
#include "pinch/policy_file.hpp"

namespace pinch::app {
namespace {

constexpr std::string_view kFixed = "fixed:";

struct PolicyPlayer {
  Player player;
  std::shared_ptr<const Policy> policy;
};

bool is_baseline(std::string_view name) { return name == "random" || name.starts_with(kFixed); }

std::string agent_names() { return joined(Planners::names()) + ", random, fixed:ACTION"; }

PolicyPlayer stored_policy(const std::string& path, std::string_view way, const Model& model,
                           PolicyUse use) {
  PolicyFile file = load_policy(path, model, use);
  Play play = way == "lookahead" ? Play::kLookahead : Play::kVector;
  if (way == "controller" || (way.empty() && file.from_graph)) play = Play::kController;
  const auto policy = std::make_shared<const Policy>(std::move(file.policy));
  return {policy_player(model, policy, play), policy};
}

std::optional<Index> baseline_action(std::string_view name, const Names& actions) {
  if (name == "random") return std::nullopt;
  return find_name(actions, name.substr(kFixed.size()), "action");
}

PolicyPlayer baseline(std::string_view name, const Model& model) {
  const Player player = baseline_player(model, baseline_action(name, model.data().actions));
  return {player, player.controller};
}

/// All but those that name a file.
PlannerOptions planner_options(const PlayerOptions& given, const Names& actions) {
  PlannerOptions options{.step_seconds = given.step_time,
                         .depth = given.depth,
                         .particles = given.particles,
                         .solve_first = given.setup != "bounds",
                         .exploration = given.exploration,
                         .regularization = given.regularization,
                         .interrupted = interrupted};
  options.simulations = given.simulations.value_or(options.simulations);
  options.widening = given.widening.value_or(options.widening);
  options.scenarios = static_cast<Index>(given.scenarios.value_or(options.scenarios));
  options.prior = given.prior.value_or(options.prior);
  if (is_baseline(given.rollout)) {
    options.rollout = Rollout{.action = baseline_action(given.rollout, actions)};
  }
  return options;
}

PlannerOptions planner_options(const PlayerOptions& given, const Model& model) {
  PlannerOptions options = planner_options(given, model.data().actions);
  if (!given.leaf.empty()) {
    options.leaf = std::make_shared<const Policy>(load_policy(given.leaf, model).policy);
  }
  if (!given.rollout.empty() && !is_baseline(given.rollout)) {
    options.rollout =
        Rollout{.player = stored_policy(given.rollout, "", model, PolicyUse::kInspect).player};
  }
  return options;
}

/// An option that nobody would heed is most likely a mistake.
void check_planner_options(const PlayerOptions& options) {
  const auto require = [&](bool given, std::string_view option,
                           const std::vector<std::string_view>& takers) {
    if (!given || std::ranges::find_first_of(options.agents, takers) != options.agents.end()) {
      return;
    }
    throw InputError(fmt::format("{} is only for the agents {}", option, joined(takers)));
  };
  const std::vector<std::string_view> all = Planners::names();
  require(options.simulations.has_value(), "--simulations", all);
  require(options.step_time.has_value(), "--step-time", all);
  require(options.depth.has_value(), "--depth", all);
  std::vector<std::string_view> with_beliefs = all;
  std::erase(with_beliefs, "bamcp");
  require(options.particles.has_value(), "--particles", with_beliefs);
  require(!options.setup.empty(), "--setup", with_beliefs);
  require(!options.leaf.empty(), "--leaf", with_beliefs);
  require(options.prior.has_value(), "--prior", {"bamcp"});
  require(!options.rollout.empty(), "--rollout", {"pomcp", "pomcpow"});
  require(options.exploration.has_value(), "--exploration", {"pomcp", "pomcpow", "bamcp"});
  require(options.widening.has_value(), "--widening", {"pomcpow"});
  require(options.scenarios.has_value(), "--scenarios", {"despot"});
  require(options.regularization.has_value(), "--regularization", {"despot"});
  const bool guides_beside_rollout =
      !options.rollout.empty() && !(options.leaf + options.setup).empty();
  require(guides_beside_rollout, "beside --rollout, --leaf or --setup", {"despot", "aems"});
  if (options.simulations && options.step_time) {
    throw InputError("give --simulations or --step-time, not both");
  }
  if (!options.leaf.empty() && !options.setup.empty()) {
    throw InputError("give --leaf or --setup, not both");
  }
}

std::vector<Argument> planner_arguments(PlayerOptions& options) {
  const PlannerOptions usual;
  std::vector<Argument> arguments{
      {"--simulations", &options.simulations,
       fmt::format("The budget per step, repeatable (default: {})", usual.simulations), "N", 1,
       1e15},
      {"--step-time", &options.step_time, "The budget per step, in seconds", "S", 0, 1e6},
      {"--depth", &options.depth, "How far to look (default: until a reward weighs 1%)", "N", 1,
       2000},
      {"--particles", &options.particles,
       "Keep the belief as N samples (default: exactly, if it can be)", "N", 1, 1e7},
      one_of({"solve", "bounds"},
             {"--setup", &options.setup,
              "Value leaves by solving for up to a second, or by the blind bound (default: solve)",
              "HOW"}),
      {"--leaf", &options.leaf, "Value leaves by this policy's vectors instead", "FILE"},
      {"--rollout", &options.rollout,
       "pomcp, pomcpow: value leaves by playing random, fixed:ACTION or a policy file", "WHO"},
      {"--exploration", &options.exploration,
       "pomcp, pomcpow, bamcp: UCB's constant (default: follows the model)", "C", 0},
      {"--widening", &options.widening,
       fmt::format("pomcpow: n visits allow K n^(1/4) observations (default: {})", usual.widening),
       "K", 0},
      {"--scenarios", &options.scenarios,
       fmt::format("despot: how many (default: {})", usual.scenarios), "K", 1, 1e6},
      {"--regularization", &options.regularization,
       "despot: the price of a policy node (default: follows the model)", "L", 0},
      {"--prior", &options.prior,
       fmt::format("bamcp: the prior's weight in each row, in steps (default: {})", usual.prior),
       "W", 0}};
  for (Argument& argument : arguments) argument.group = "Options of planners";
  return arguments;
}

}  // namespace

std::vector<Argument> player_arguments(PlayerOptions& options) {
  std::vector<Argument> arguments{
      {"--policy", &options.policies, "An .alpha, .pg, APPL .policy or Pinch .json file", "FILE"},
      comma_separated(one_of({"vector", "lookahead", "controller"},
                             {"--play", &options.plays,
                              "How to play alpha vectors, for all policies or for each in turn\n"
                              "(default: vector, but controller for a .pg file)",
                              "WAY"})),
      {"--agent", &options.agents, agent_names(), "NAME"},
      form_argument(options.form)};
  return std::move(arguments) + planner_arguments(options);
}

void check_players(const PlayerOptions& options) {
  if (options.policies.empty() && options.agents.empty()) {
    throw InputError("say who acts, with --policy FILE or --agent NAME");
  }
  if (!options.plays.empty() && options.policies.empty()) {
    throw InputError("--play needs a --policy");
  }
  if (options.plays.size() > 1 && options.plays.size() != options.policies.size()) {
    throw InputError("give --play once, or once for each --policy");
  }
  for (const std::string& name : options.agents) {
    if (is_baseline(name) || std::ranges::count(Planners::names(), name) > 0) continue;
    throw InputError(
        fmt::format("unknown agent {}; the agents are {}", quote(name), agent_names()));
  }
  check_planner_options(options);
}

std::vector<std::string> player_files(const PlayerOptions& options) {
  std::vector<std::string> given = options.policies;
  if (!options.leaf.empty()) given.push_back(options.leaf);
  if (!options.rollout.empty() && !is_baseline(options.rollout)) given.push_back(options.rollout);
  // An .alpha file and a .pg file are read together.
  std::vector<std::string> files = given;
  for (std::filesystem::path path : given) {
    if (path.extension() == ".gz") path.replace_extension();
    if (path.extension() != ".alpha" && path.extension() != ".pg") continue;
    for (const char* suffix : {".alpha", ".pg", ".alpha.gz", ".pg.gz"}) {
      files.push_back(std::filesystem::path(path).replace_extension(suffix));
    }
  }
  return files;
}

std::string model_form(const PlayerOptions& options, std::string_view flat_option) {
  if (!player_files(options).empty()) flat_option = "a policy file";
  if (std::ranges::count(options.agents, "bamcp") > 0) flat_option = "bamcp";
  if (flat_option.empty()) return options.form;
  if (options.form != "factored") return "flat";
  throw InputError(fmt::format("{} needs the flat model, and not --form factored", flat_option));
}

NamedPlayers make_players(const PlayerOptions& options, const Model& model,
                          std::optional<double> discount) {
  NamedPlayers named;
  const auto add = [&](std::string name, PolicyPlayer made) {
    named.names.push_back(std::move(name));
    named.players.push_back(std::move(made.player));
    named.policies.push_back(std::move(made.policy));
  };
  for (std::size_t index = 0; index < options.policies.size(); ++index) {
    const std::string& path = options.policies[index];
    const std::string way =
        options.plays.empty() ? "" : options.plays[index % options.plays.size()];
    add(options.plays.size() > 1 ? fmt::format("{} ({})", path, way) : path,
        stored_policy(path, way, model, to_play(discount)));
  }
  const double started = uptime();
  std::optional<Planners> planners;
  for (const std::string& name : options.agents) {
    if (!is_baseline(name) && !planners) planners.emplace(model, planner_options(options, model));
    add(name, is_baseline(name) ? baseline(name, model) : PolicyPlayer{planners->player(name)});
  }
  if (const auto lower = planners ? planners->start_bounds().lower : std::nullopt) {
    named.setup = {uptime() - started, model.in_own_units(*lower)};
  }
  return named;
}

FactoredPlayers make_players(const PlayerOptions& options, const FactoredModel& model) {
  const Names& actions = model.traits().actions;
  const double started = uptime();
  FactoredPlayers made;
  std::optional<GenerativePlanners> planners;
  for (const std::string& name : options.agents) {
    if (!is_baseline(name) && !planners) planners.emplace(model, planner_options(options, actions));
    made.players.push_back(is_baseline(name)
                               ? baseline_player(model, baseline_action(name, actions))
                               : planners->player(name));
  }
  made.plans = planners.has_value();
  if (const auto lower = planners ? planners->start_bounds().lower : std::nullopt) {
    made.setup = {uptime() - started, *lower};
  }
  return made;
}

}  // namespace pinch::app
