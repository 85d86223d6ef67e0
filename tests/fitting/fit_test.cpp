#include "pinch/fit.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include <gmock/gmock.h>

#include "agents/models.hpp"
#include "fitting/logs.hpp"
#include "pinch/model_arrays.hpp"
#include "pinch/resources.hpp"
#include "pinch/simulation.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

FitOptions iterations(std::int64_t count, bool reward_evidence = true) {
  FitOptions options{.tolerance = 0, .held_out = 0, .reward_evidence = reward_evidence};
  options.limits.iterations = count;
  return options;
}

void expect_row(SparseView fitted, const std::vector<double>& counts, SparseView start,
                double prior) {
  const double total = std::accumulate(counts.begin(), counts.end(), prior);
  ASSERT_EQ(fitted.size(), start.size());
  for (const auto& [index, chance] : start) {
    const double expected = total < 1e-9 ? chance : (counts[index] + prior * chance) / total;
    EXPECT_NEAR(value_at(fitted, index), expected, 1e-9);
  }
}

void expect_one_slow_iteration(const Model& model, const EpisodeLog& log, double prior) {
  const SlowCounts slow(model, log);
  const FitResult result =
      fit(log, FromModel{.model = model, .prior = prior}, iterations(1, false));
  EXPECT_NEAR(result.fitted.before, slow.log_likelihood, 1e-10 * -slow.log_likelihood);
  EXPECT_DOUBLE_EQ(log_likelihood(log, model), result.fitted.before);
  EXPECT_DOUBLE_EQ(log_likelihood(log, result.model), result.fitted.after);
  const ModelData& fitted = result.model.data();
  expect_row(fitted.start, slow.start, model.start(), prior);
  for (std::size_t row = 0; row < fitted.rewards.size(); ++row) {
    expect_row(fitted.transitions.row(row), slow.transitions[row],
               model.data().transitions.row(row), prior);
    expect_row(fitted.emissions.row(row), slow.emissions[row], model.data().emissions.row(row),
               prior);
  }
}

// The sizes cover each width of the kernels, and the last shape is sparse.
TEST(Fit, MatchesTheSlowAlgorithm) {
  std::uint64_t seed = 0;
  for (const Shape& shape : {Shape{1, 2, 3}, Shape{3, 3, 2}, Shape{7, 1, 4}, Shape{10, 2, 9},
                             Shape{21, 2, 3}, Shape{.states = 101, .actions = 2, .density = 0.15},
                             Shape{.states = 90, .actions = 2, .density = 0.02}}) {
    SCOPED_TRACE(shape.states);
    const Model model = random_model(++seed, shape);
    expect_one_slow_iteration(model, random_log(model, 3, 150, seed), seed % 2 == 0 ? 0 : 2.5);
  }
}

// Unreachable states widen the rows until a short episode needs several stretches.
TEST(Fit, CutsALongEpisodeWithoutChangingTheResult) {
  const Model small = random_model(3, {.states = 3, .actions = 1, .density = 1});
  ModelData padded = small.data();
  padded.states = Names(1000);
  padded.rewards.resize(1000);
  for (Index state = 3; state < 1000; ++state) {
    padded.transitions.add_row(SparseVector{{state, 1}});
    padded.emissions.add_row(SparseVector{{0, 1}});
  }
  const EpisodeLog log = random_log(small, 1, 4500);
  const FitResult whole = fit(log, FromModel{small}, iterations(1, false));
  const FitResult cut = fit(log, FromModel{Model(padded)}, iterations(1));
  EXPECT_NEAR(cut.fitted.after, whole.fitted.after, 1e-8);
  for (Index state = 0; state < 3; ++state) {
    EXPECT_NEAR(cut.model.transitions(0, state)[0].value,
                whole.model.transitions(0, state)[0].value, 1e-10);
    EXPECT_NEAR(cut.model.start()[state].value, whole.model.start()[state].value, 1e-10);
    EXPECT_NEAR(cut.model.reward(0, state), whole.model.reward(0, state), 1e-8);
  }
}

// The backward weight of the state that is never entered would overflow.
TEST(Fit, IgnoresAnUnreachableStateThatExplainsTheLogBetter) {
  const Model model = model_from(
      "discount: 0.9 states: 2 actions: 1 observations: 2 start: 0 T: 0 identity "
      "O: 0 0.01 0.99 1 0 R: * : * : * : * 0");
  const EpisodeLog log{Names(1), Names(2), std::vector<EpisodeLog::Step>(1000, {0, 0}), {1000}};
  const FitResult result = fit(log, FromModel{model}, iterations(1));
  EXPECT_NEAR(result.fitted.before, 1000 * std::log(0.01), 1e-8);
  EXPECT_NEAR(result.fitted.after, 0, 1e-8);
}

TEST(Fit, RaisesTheLikelihoodAtEveryIterationOnAnyThreads) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const EpisodeLog log = random_log(random_model(seed), 100, 100, seed);
    std::vector<FitResult> results;
    for (const int threads : {1, 3}) {
      with_threads(threads, [&] {
        results.push_back(fit(log, FromGuesses{.states = 5, .guesses = 2}, iterations(12)));
      });
    }
    const std::vector<double>& trace = results[0].trace;
    EXPECT_EQ(trace.size(), 13);
    EXPECT_EQ(std::ranges::adjacent_find(trace, std::greater_equal()), trace.end());
    EXPECT_EQ(results[0].stop_reason, StopReason::kIterationLimit);
    EXPECT_EQ(results[0].model.data(), results[1].model.data());
  }
}

TEST(Fit, RecoversTheTigerFromNothing) {
  const EpisodeLog log = random_log(problem("tiger"), 1000, 100);
  const FitResult result = fit(log, FromGuesses{.states = 2, .guesses = 2}, {.tolerance = 3e-7});
  const Index left = value_at(result.model.emissions(0, 0), 0) > 0.5 ? 0 : 1;
  EXPECT_NEAR(value_at(result.model.emissions(0, left), 0), 0.85, 0.01);
  EXPECT_NEAR(value_at(result.model.emissions(0, 1 - left), 1), 0.85, 0.01);
  EXPECT_EQ(result.model.reward(0, left), -1);
  EXPECT_NEAR(result.model.reward(1, left), -100, 3);
  EXPECT_NEAR(result.model.reward(2, left), 10, 3);
  EXPECT_EQ(result.held_out->episodes, 100);
  EXPECT_GT(result.held_out->after, result.held_out->before);
}

// Each observation is a coin, whatever the state, so only rewards tell the states apart.
TEST(Fit, TakesRewardsAsEvidenceUnlessTheyAreTooVaried) {
  const Model truth = model_from(
      "discount: 0.9 states: 2 actions: 1 observations: 2 T: 0 0.9 0.1 0.1 0.9 O: 0 uniform "
      "R: * : 0 : * : * 5");
  EpisodeLog log = random_log(truth, 100, 100);
  const Model fitted = fit(log, FromGuesses{.states = 2, .guesses = 4}).model;
  EXPECT_NEAR(fitted.max_reward(), 5, 0.1);
  EXPECT_NEAR(fitted.min_reward(), 0, 0.1);
  EXPECT_NEAR(value_at(fitted.transitions(0, 0), 0), 0.9, 0.02);

  for (std::size_t step = 0; step < 100; ++step)
    log.rewards[step] += 1e-6 * static_cast<double>(step);
  const FitResult plain = fit(log, FromGuesses{.states = 2, .guesses = 1}, iterations(2));
  EXPECT_EQ(plain.trace.back(), plain.fitted.after);
}

SparseMatrix blurred(const SparseMatrix& matrix) {
  SparseMatrix result;
  for (std::size_t index = 0; index < matrix.rows(); ++index) {
    SparseVector row(matrix.row(index).begin(), matrix.row(index).end());
    for (Entry& entry : row) entry.value += 0.5;
    normalize(row);
    result.add_row(row);
  }
  return result;
}

TEST(Fit, GivesAPumpModelWhosePolicyServesTheTrueOne) {
  const Model truth = problem("pump-maintenance");
  ModelData rough = truth.data();
  rough.transitions = blurred(rough.transitions);
  rough.emissions = blurred(rough.emissions);
  std::ranges::fill(rough.rewards, 0);
  const FitResult result =
      fit(random_log(truth, 1000, 100), FromModel{Model(rough)}, {.tolerance = 1e-6});
  EXPECT_EQ(result.model.data().states, truth.data().states);
  EXPECT_NEAR(result.model.reward(3, 0), -35, 0.1);
  const Result solution = solve(result.model, {.limits = {.gap = 0.1}});
  const std::vector players{policy_player(truth, solution.policy)};
  EXPECT_NEAR(simulate(truth, players, {.episodes = 200}).means[0].estimate().mean, 50.7713, 1);
}

TEST(Fit, HoldsTablesAndNamesThinRows) {
  const Model tiger = problem("tiger");
  EpisodeLog log = random_log(tiger, 40, 40);
  for (EpisodeLog::Step& step : log.steps) step.action = std::min<Index>(step.action, 1);
  const FitResult result =
      fit(log, FromModel{tiger, {ModelTable::kTransitions, ModelTable::kRewards}}, iterations(3));
  EXPECT_EQ(result.model.data().transitions, tiger.data().transitions);
  EXPECT_EQ(result.model.data().rewards, tiger.data().rewards);
  EXPECT_NE(result.model.data().emissions, tiger.data().emissions);
  ASSERT_EQ(result.thin_rows.size(), 2);
  for (const ThinRow& row : result.thin_rows) {
    EXPECT_EQ(row.table, ModelTable::kEmissions);
    EXPECT_EQ(row.action, 2);
    EXPECT_EQ(row.visits, 0);
  }
}

TEST(Fit, GivesRewardsOfOutcomesTheirNewMeans) {
  const Model coin = model_from(
      "discount: 0.9 states: 1 actions: 1 observations: 2 T: 0 identity O: 0 uniform "
      "R: * : * : * : 1 8");
  const EpisodeLog log{Names(1), Names(2), {{0, 0}, {0, 1}, {0, 1}, {0, 1}}, {4}};
  EXPECT_DOUBLE_EQ(fit(log, FromModel{coin}).model.reward(0, 0), 6);
}

TEST(Fit, AddsAnAbsorbingStateWhereEpisodesEnd) {
  const Model truth = model_from(
      "discount: 0.9 states: 2 actions: 1 observations: 2 start: 0 T: 0 0.7 0.3 0 1 "
      "O: 0 1 0 0 1 R: * : 0 : * : * 5");
  const Model fitted =
      fit(random_log(truth, 2000, 100), FromGuesses{.states = 1, .guesses = 1, .discount = 0.9})
          .model;
  EXPECT_TRUE(fitted.terminal(1));
  EXPECT_NEAR(*solved(fitted).bounds.lower, 5 / (1 - 0.9 * 0.7), 0.5);
}

TEST(Fit, KeepsForbiddenActionsForbidden) {
  const std::vector<double> halves(8, 0.5);
  const std::vector<double> sight{1, 0, 0, 1, 1, 0, 0, 1};
  const std::vector<double> rewards{1, 2, 3, -kInfinity};
  const std::vector<double> start{1, 0};
  ModelArrays arrays{Names(2), Names(2), Names(2), halves, sight, rewards, 0.9};
  arrays.start = start;
  const Model model = build_model(arrays);
  EpisodeLog log = random_log(model, 5, 100);
  const FitResult result = fit(log, FromModel{model});
  EXPECT_TRUE(result.model.forbids(1, 1));
  EXPECT_TRUE(std::ranges::equal(result.model.transitions(1, 1), result.model.transitions(0, 1)));
  EXPECT_NEAR(result.model.reward(1, 0), 3, 1e-9);
  log.steps[0] = {0, 1};
  log.steps[1] = {1, 0};
  EXPECT_THAT([&] { fit(log, FromModel{model}); },
              ThrowsMessage<InputError>(HasSubstr("episode 0, step 1: the model forbids")));
}

TEST(Fit, StopsWhenToldWithTheBestSoFar) {
  const EpisodeLog log = random_log(problem("tiger"), 100, 100);
  for (const int polls : {0, 5, 12, 40}) {
    std::atomic<int> left = polls;
    FitOptions options = iterations(1000);
    options.limits.interrupted = [&] { return left-- <= 0; };
    const FitResult result = fit(log, FromGuesses{.states = 2, .guesses = 3}, options);
    EXPECT_EQ(result.stop_reason, StopReason::kInterrupted);
    EXPECT_DOUBLE_EQ(log_likelihood(log, result.model), result.fitted.after);
  }
  FitOptions options;
  options.limits.seconds = 0;
  EXPECT_EQ(fit(log, FromGuesses{}, options).stop_reason, StopReason::kTimeLimit);
}

TEST(Fit, RefusesWhatItCannotUse) {
  const Model pump = problem("pump-maintenance");
  EpisodeLog log = random_log(pump, 3, 5);
  EXPECT_THAT([&] { fit(log, FromGuesses{.states = 1'000'000}); },
              ThrowsMessage<InputError>(HasSubstr("MB of memory")));
  EXPECT_THROW(log_likelihood(log, problem("tiger")), InputError);
  ModelData changing = pump.data();
  changing.changes.push_back({2, std::make_shared<const Model>(pump)});
  EXPECT_THAT([&] { log_likelihood(log, Model(changing)); },
              ThrowsMessage<InputError>(HasSubstr("changes with the step")));
  log.steps[7] = {3, 3};
  EXPECT_THAT([&] { log_likelihood(log, pump); },
              ThrowsMessage<InputError>(HasSubstr("episode 1, step 2: the model says that "
                                                  "observation 'stopped' cannot follow")));
  log.steps[7] = {4, 0};
  EXPECT_THAT([&] { log_likelihood(log, pump); },
              ThrowsMessage<InputError>(HasSubstr("there is no action 4")));
}

}  // namespace
}  // namespace pinch::test
