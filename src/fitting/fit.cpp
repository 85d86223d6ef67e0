#include "pinch/fit.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "fitting/baum_welch.hpp"
#include "fitting/guess.hpp"
#include "fitting/rewards.hpp"
#include "model/forbidden.hpp"

namespace pinch {
namespace {

constexpr std::array<std::string_view, 4> kTableNames{"start", "transitions", "observations",
                                                      "rewards"};

/// Every guess gets this many iterations. Each later round has half the guesses and twice as many.
constexpr std::int64_t kFirstRound = 30;

/// The rest of a time limit is for the rewards and the held-out episodes.
constexpr double kShareForIterations = 0.85;
/// However a run ends, the rewards get this long.
constexpr double kSecondsForRewards = 0.5;

void require(bool condition, const char* message) {
  if (!condition) throw InputError(message);
}

void require_suited(const EpisodeLog& log, const Model& model) {
  require(!model.changes(),
          "this model changes with the step, and a log is fitted to fixed tables");
  require(log.actions.size() == model.actions() && log.observations.size() == model.observations(),
          "the log was not read for a model with these actions and observations");
  const auto same = [](const Names& first, const Names& second) {
    return !first.named() || !second.named() || first == second;
  };
  require(
      same(log.actions, model.data().actions) && same(log.observations, model.data().observations),
      "the log numbers its actions or observations in another order than the model");
}

/// The episodes to fit, and those to hold out, each in the order of the log.
std::array<Episodes, 2> split(const Episodes& all, const FitOptions& options) {
  require(options.held_out >= 0 && options.held_out < 1,
          "`held-out` must be at least 0 and below 1");
  auto wanted = static_cast<std::size_t>(options.held_out * static_cast<double>(all.size()));
  Random random(options.seed, Random::max());
  std::array<Episodes, 2> parts;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool held = random.below(all.size() - index) < wanted;
    parts.at(held ? 1 : 0).push_back(all[index]);
    wanted -= held ? 1 : 0;
  }
  return parts;
}

void require_room(double bytes, const Limits& limits) {
  constexpr double kMegabyte = 1 << 20;
  const auto limit = static_cast<double>(limits.memory_bytes.value_or(usable_bytes()));
  const double needed = bytes + static_cast<double>(limits.used_bytes());
  if (needed <= limit) return;
  throw InputError(fmt::format("this fit needs about {:.0f} MB of memory, and {:.0f} MB is allowed",
                               needed / kMegabyte, limit / kMegabyte));
}

/// Each starting point keeps three copies of the model.
double bytes_of_starts(double starts, double entries) {
  return (3 * starts + 2) * entries * sizeof(Entry);
}

/// Runs Baum-Welch from one or more starting points, within the limits.
class Fitting {
 public:
  using Clock = std::chrono::steady_clock;

  Fitting(const CodedLog& log, const ModelData& shape, const FitOptions& options,
          BaumWelch::Rules rules, std::array<Episodes, 2> parts)
      : log_(log),
        options_(options),
        rules_(std::move(rules)),
        fitted_(shape, log, std::move(parts[0])),
        held_out_(shape, log, std::move(parts[1])) {
    require(options.tolerance >= 0, "`tolerance` must not be negative");
    rules_.least_gain = options.tolerance * static_cast<double>(fitted_.steps());
  }

  std::size_t bytes() const { return fitted_.bytes() + held_out_.bytes(); }

  /// Throws at a held-out step that the model calls impossible, before any work is spent.
  void check_held_out(const ModelData& model) { score(held_out_, model); }

  /// Returns false if there is no time for more.
  bool add_start(ModelData start) {
    starts_.push_back(
        {static_cast<Index>(starts_.size()), BaumWelch(std::move(start), rules_, log_, fitted_)});
    report(starts_.back());
    return !must_stop();
  }

  /// Leaves the likeliest.
  void compete() {
    for (std::int64_t iterations = kFirstRound; starts_.size() > 1; iterations *= 2) {
      for (Start& start : starts_) climb(start, iterations);
      std::ranges::stable_sort(starts_, std::greater(),
                               [](const Start& start) { return start.em.trace().back(); });
      starts_.erase(starts_.begin() + std::ssize(starts_) / 2, starts_.end());
    }
    climb(starts_[0], std::numeric_limits<std::int64_t>::max());
  }

  /// The winner with its rewards, of which those of the `fixed` states stay.
  ModelData model(const std::vector<bool>& fixed) {
    ModelData model = starts_[0].em.model();
    average_outcome_rewards(model);
    if (fits(ModelTable::kRewards) && log_.outcomes().empty()) {
      fit_rewards(model, fixed, rules_.prior, log_, fitted_, [&, begun = seconds()] {
        return seconds() > begun + kSecondsForRewards &&
               (interrupted() || seconds() > options_.limits.seconds.value_or(kInfinity));
      });
    }
    for (std::size_t row = 0; row < model.rewards.size(); ++row) {
      if (fixed[row % model.states.size()]) model.rewards[row] = starts_[0].em.start().rewards[row];
    }
    // Forbidden rows are copies of allowed ones, which have changed.
    for (std::size_t row = 0; row < model.forbidden.size(); ++row) {
      if (model.forbidden[row]) model.rewards[row] = -kInfinity;
    }
    mark_forbidden_actions(model);
    return model;
  }

  FitResult finish(ModelData model) {
    const BaumWelch& em = starts_[0].em;
    std::optional<LogLikelihoods> held_out;
    if (held_out_.steps() > 0) {
      held_out = {held_out_.episodes().size(), held_out_.steps(), score(held_out_, em.start()),
                  score(held_out_, model)};
    }
    LogLikelihoods fitted{fitted_.episodes().size(), fitted_.steps(), em.trace().front(),
                          em.trace().back()};
    if (!log_.outcomes().empty()) {
      fitted.before = score(fitted_, em.start());
      fitted.after = score(fitted_, model);
    }
    std::vector<ThinRow> thin = thin_rows(model);
    const StopReason ending = em.converged() ? StopReason::kConverged : StopReason::kIterationLimit;
    return {Model(std::move(model)),     fitted,          held_out, em.trace(),
            cut_short_.value_or(ending), std::move(thin), seconds()};
  }

 private:
  struct Start {
    Index number;
    BaumWelch em;
  };

  double score(Passes& passes, const ModelData& model) const {
    return passes.log_likelihood(MarkovChain(model, log_));
  }

  const RowVisits& visits() const { return starts_[0].em.visits(); }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - begun_).count(); }
  bool interrupted() const { return options_.limits.interrupted && options_.limits.interrupted(); }
  bool late() const {
    return seconds() > kShareForIterations * options_.limits.seconds.value_or(kInfinity);
  }

  bool must_stop() {
    if (!cut_short_ && interrupted()) cut_short_ = StopReason::kInterrupted;
    if (!cut_short_ && late()) cut_short_ = StopReason::kTimeLimit;
    return cut_short_.has_value();
  }

  void climb(Start& start, std::int64_t iterations) {
    iterations = std::min(iterations, options_.limits.iterations.value_or(iterations));
    const Stop stop = [this] { return interrupted() || late(); };
    while (!start.em.converged() && std::ssize(start.em.trace()) <= iterations && !must_stop()) {
      if (start.em.iterate(stop)) {
        report(start);
      } else {
        cut_short_ = late() ? StopReason::kTimeLimit : StopReason::kInterrupted;
      }
    }
  }

  void report(const Start& start) const {
    if (!options_.on_progress) return;
    const std::vector<double>& trace = start.em.trace();
    options_.on_progress({start.number, std::ssize(trace) - 1, trace.back(), seconds()});
  }

  bool fits(ModelTable table) const {
    return !rules_.holds(table) && (table != ModelTable::kRewards || !log_.log().rewards.empty());
  }

  /// A row with one entry has nothing to estimate, and nothing matters once an episode is over.
  std::vector<ThinRow> thin_rows(const ModelData& model) const {
    std::vector<ThinRow> thin;
    const auto consider = [&](const ThinRow& row, bool open) {
      if (open && fits(row.table) && row.visits < ThinRow::kEnoughVisits) thin.push_back(row);
    };
    consider({ModelTable::kStart, kNone, kNone, static_cast<double>(fitted_.episodes().size())},
             model.start.size() > 1);
    const Index states = model.states.size();
    for (std::size_t row = 0; row < model.rewards.size(); ++row) {
      const auto action = static_cast<Index>(row / states);
      const auto state = static_cast<Index>(row % states);
      const SparseView moves = model.transitions.row(row);
      const bool idle = moves.size() == 1 && moves[0].index == state && model.rewards[row] == 0;
      const bool allowed = !is_forbidden(model, row);
      consider({ModelTable::kTransitions, action, state, visits().transitions[row]},
               allowed && moves.size() > 1);
      consider({ModelTable::kEmissions, action, state, visits().emissions[row]},
               model.emissions.row(row).size() > 1);
      consider({ModelTable::kRewards, action, state, visits().transitions[row]}, allowed && !idle);
    }
    std::ranges::stable_sort(thin, {}, &ThinRow::visits);
    return thin;
  }

  Clock::time_point begun_ = Clock::now();
  const CodedLog& log_;
  const FitOptions& options_;
  BaumWelch::Rules rules_;
  Passes fitted_;
  Passes held_out_;
  std::vector<Start> starts_;
  std::optional<StopReason> cut_short_;
};

}  // namespace

std::string_view to_string(ModelTable table) {
  return kTableNames.at(static_cast<std::size_t>(table));
}

ModelTable model_table(std::string_view name) {
  const auto* found = std::ranges::find(kTableNames, name);
  require(found != kTableNames.end(), "a table is start, transitions, observations or rewards");
  return static_cast<ModelTable>(found - kTableNames.begin());
}

FitResult fit(const EpisodeLog& log, const FromModel& start, const FitOptions& options) {
  require_suited(log, start.model);
  require(start.prior >= 0 && std::isfinite(start.prior), "`prior` must be a number from 0");
  CodedLog coded(log);
  const ModelData& given = start.model.data();
  const BaumWelch::Rules rules{start.hold, start.prior};
  if (options.reward_evidence && !rules.holds(ModelTable::kRewards) && !given.outcome_rewards &&
      is_dense(given, coded)) {
    coded.number_outcomes();
  }
  Fitting fitting(coded, given, options, rules, split(coded.episodes(), options));
  const std::size_t entries = given.transitions.nonzeros() + given.emissions.nonzeros();
  require_room(
      static_cast<double>(fitting.bytes()) + bytes_of_starts(1, static_cast<double>(entries)),
      options.limits);
  fitting.add_start(given);
  fitting.check_held_out(given);
  fitting.compete();

  // In a model that has no rewards yet, being absorbing does not make a state an ending.
  const bool has_rewards = start.model.min_reward() != 0 || start.model.max_reward() != 0;
  std::vector<bool> endings(start.model.states());
  for (Index state = 0; has_rewards && state < endings.size(); ++state) {
    endings[state] = start.model.terminal(state);
  }
  return fitting.finish(fitting.model(endings));
}

FitResult fit(const EpisodeLog& log, const FromGuesses& start, const FitOptions& options) {
  require(start.states > 0, "`states` must be at least 1");
  require(start.guesses > 0, "`guesses` must be at least 1");
  require(start.discount >= 0 && start.discount <= 1, "`discount` must be from 0 to 1");
  CodedLog coded(log);
  if (options.reward_evidence) coded.number_outcomes();
  const double entries = static_cast<double>(log.actions.size()) * start.states *
                         (static_cast<double>(start.states) + log.observations.size());
  require_room(bytes_of_starts(start.guesses, entries), options.limits);
  const Guesser guesser(coded, start);
  const auto guess = [&](Index number) { return guesser.guess(Random(options.seed, number)); };
  Fitting fitting(coded, guess(0), options, {}, split(coded.episodes(), options));
  require_room(static_cast<double>(fitting.bytes()) + bytes_of_starts(start.guesses, entries),
               options.limits);
  for (Index number = 0; number < start.guesses; ++number) {
    if (!fitting.add_start(guess(number))) break;
  }
  fitting.compete();
  return fitting.finish(fitting.model(std::vector<bool>(start.states + 1)));
}

double log_likelihood(const EpisodeLog& log, const Model& model) {
  require_suited(log, model);
  const CodedLog coded(log);
  return Passes(model.data(), coded, coded.episodes())
      .log_likelihood(MarkovChain(model.data(), coded));
}

}  // namespace pinch
