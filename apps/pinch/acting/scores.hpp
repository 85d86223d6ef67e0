// What `pinch simulate` and `pinch learn` print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pinch/acting/named_players.hpp"
#include "pinch/model.hpp"
#include "pinch/request.hpp"
#include "pinch/simulation.hpp"

namespace pinch::app {

struct PlayerScore {
  std::string name;
  Estimate value;
  std::optional<Estimate> difference;                ///< From the first score.
  std::vector<std::pair<double, double>> quantiles;  ///< Shares and their returns.
  /// By name: how often an episode takes each action, and the share that end in each absorbing
  /// state.
  std::vector<std::pair<std::string, double>> actions;
  std::vector<std::pair<std::string, double>> endings;
};

/// All but the quantiles.
PlayerScore player_score(std::string name, const Simulation& simulation, std::size_t player,
                         const Model& model);
/// The same without endings, for a model whose states are too many to name.
PlayerScore player_score(std::string name, const Simulation& simulation, std::size_t player,
                         const Names& actions);

/// What `pinch learn` did before its policy was scored.
struct Training {
  std::int64_t episodes;
  std::size_t rows;
  const char* noun;  ///< What the rows are.
  std::vector<std::string> files;
  Bounds optimum;  ///< The solver's, in the model's own units.
};

struct Scores {
  std::vector<PlayerScore> scores;
  Objective objective;
  std::int64_t episodes = 0;  ///< Zero if the values are exact.
  std::optional<Index> steps;
  bool interrupted = false;
  double load_seconds = 0;
  double seconds = 0;
  std::optional<NamedPlayers::SetUp> setup;
  std::optional<Training> training;
};

std::string as_text(const Scores& scores);
std::string as_json(const Scores& scores);

}  // namespace pinch::app
