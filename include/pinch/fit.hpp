// Estimates a model from a log, by Baum-Welch with actions.
//
// No iteration lowers the likelihood, or with a prior the posterior, but it may settle at a local
// maximum. Rewards that are not evidence of the state are fitted afterwards, by least squares on
// the belief before each step.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "pinch/episode_log.hpp"
#include "pinch/request.hpp"

namespace pinch {

enum class ModelTable { kStart, kTransitions, kEmissions, kRewards };

/// "start", "transitions", "observations" or "rewards".
std::string_view to_string(ModelTable table);
/// The other way. Throws an `InputError`.
ModelTable model_table(std::string_view name);

struct FitProgress {
  Index guess = 0;
  std::int64_t iteration = 0;  ///< Of this guess.
  double log_likelihood = 0;
  double seconds = 0;
};

struct FitOptions {
  /// The gaps are not used, and iterations count for each guess. Whatever the limits, the log is
  /// scored once.
  Limits limits;
  /// It has converged once an iteration gains less log-likelihood than this for each step.
  double tolerance = 1e-8;
  /// The share of the episodes, rounded down, that are only scored.
  double held_out = 0.1;
  /// Rewards help to tell the states apart, unless some action and observation come with more than
  /// 32, or the model to start from is sparse, holds its rewards or has them by outcome.
  bool reward_evidence = true;
  std::uint64_t seed = 0;
  std::function<void(const FitProgress&)> on_progress;
};

/// Starts from a model, and keeps its names, discount and objective, and its probabilities of zero.
struct FromModel {
  const Model& model;
  std::vector<ModelTable> hold;  ///< These stay as they are.
  double prior = 0;              ///< Each row of the model counts as this many steps of the log.
};

/// Starts from random models, of which the less likely half is dropped round by round.
struct FromGuesses {
  Index states = 2;  ///< If some steps always end an episode, they lead to one more.
  Index guesses = 16;
  double discount = 0.95;
  Objective objective = Objective::kReward;
};

/// Of the observations alone, as natural logarithms, before and after fitting.
struct LogLikelihoods {
  std::size_t episodes = 0;
  std::size_t steps = 0;
  double before = 0;
  double after = 0;
};

/// A fitted row for which the log has little evidence.
struct ThinRow {
  static constexpr double kEnoughVisits = 30;

  ModelTable table;
  Index action;  ///< Like the state, `kNone` for the start.
  Index state;
  double visits;  ///< How many steps of the log are expected to have used the row.
};

struct FitResult {
  Model model;
  LogLikelihoods fitted;
  std::optional<LogLikelihoods> held_out;
  /// The log-likelihood at first and after each iteration, of the guess that won. It includes
  /// the rewards, if they are evidence.
  std::vector<double> trace;
  StopReason stop_reason = StopReason::kConverged;
  std::vector<ThinRow> thin_rows;  ///< The least visited first.
  double seconds = 0;
};

/// Each throws an `InputError` that says where, if the log does not suit the model or has a step
/// that the model calls impossible. The result does not depend on the number of threads.
FitResult fit(const EpisodeLog& log, const FromModel& start, const FitOptions& options = {});
FitResult fit(const EpisodeLog& log, const FromGuesses& start, const FitOptions& options = {});
double log_likelihood(const EpisodeLog& log, const Model& model);

}  // namespace pinch
