// What `pinch simulate` and `pinch learn` print.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "agents/statistics.hpp"
#include "pinch/acting/named_players.hpp"
#include "pinch/model.hpp"

namespace pinch::app {

/// A mean and how well it is known; NaN where that cannot be said.
struct Estimate {
  double mean;
  double standard_error;
  std::array<double, 2> interval;

  static Estimate of(const Statistics& sample) {
    return {sample.mean(), sample.standard_error(), sample.interval()};
  }
  static Estimate exactly(double value) { return {value, 0, {value, value}}; }
};

struct PlayerScore {
  std::string name;
  Estimate value;
  std::optional<Estimate> difference;                ///< From the first score.
  std::vector<std::pair<double, double>> quantiles;  ///< Shares and their returns.
};

/// What `pinch learn` did before its policy was scored.
struct Training {
  std::int64_t episodes;
  std::size_t rows;
  std::vector<std::string> files;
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
