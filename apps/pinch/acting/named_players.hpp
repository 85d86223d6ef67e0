// The policies and agents that a command line names.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/command.hpp"
#include "pinch/agent.hpp"
#include "pinch/factored_model.hpp"
#include "pinch/generative_planners.hpp"
#include "pinch/policy.hpp"

namespace pinch::app {

struct PlayerOptions {
  std::vector<std::string> policies;
  std::vector<std::string> plays;
  std::vector<std::string> agents;
  std::string form;

  std::optional<std::int64_t> simulations;
  std::optional<double> step_time;
  std::optional<std::int64_t> depth;
  std::optional<std::int64_t> particles;
  std::string setup;
  std::string leaf;
  std::string rollout;
  std::optional<double> exploration;
  std::optional<double> widening;
  std::optional<std::int64_t> scenarios;
  std::optional<double> regularization;
  std::optional<double> prior;
};

std::vector<Argument> player_arguments(PlayerOptions& options);

/// Throws an `InputError` for what can be seen to be wrong before the model is read.
void check_players(const PlayerOptions& options);

/// The files that the players are read from.
std::vector<std::string> player_files(const PlayerOptions& options);

/// The form to load the model in, as `load_either_form` takes it. `flat_option` names any other
/// option in use that needs the flat one.
std::string model_form(const PlayerOptions& options, std::string_view flat_option);

/// The policies first, then the agents. The lists run in step.
struct NamedPlayers {
  std::vector<std::string> names;
  std::vector<Player> players;
  std::vector<std::shared_ptr<const Policy>> policies;  ///< Null for a planner.

  /// How long the planners took to set up, and what the resulting leaf values alone promise at the
  /// start, in the model's own units.
  struct SetUp {
    double seconds;
    double value;
  };
  std::optional<SetUp> setup;
};

NamedPlayers make_players(const PlayerOptions& options, const Model& model,
                          std::optional<double> discount);

struct FactoredPlayers {
  std::vector<GenerativePlayer> players;  ///< One for each of the options' agents.
  std::optional<NamedPlayers::SetUp> setup;
  bool plans = false;
};

FactoredPlayers make_players(const PlayerOptions& options, const FactoredModel& model);

}  // namespace pinch::app
