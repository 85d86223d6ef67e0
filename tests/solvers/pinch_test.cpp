// What is asked of the default method beyond the contract of all.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include <gtest/gtest.h>

#include "pinch/solve.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

Result pinched(const Model& model, Limits limits) {
  return solve(model, find_method("pinch"), {.limits = std::move(limits)});
}

TEST(Pinch, ClosesOnTheExactValueAtAnyDiscount) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const double discount = std::array{0.8, 0.95, 0.999}[seed % 3];
    const Model model =
        test::random_model(seed, {.states = static_cast<Index>(2 + seed % 2),
                                  .discount = discount,
                                  .density = 0.1 + 0.04 * static_cast<double>(seed)});
    const double gap = 1e-4 / (1 - discount);
    const Result result = pinched(model, {.gap = gap, .iterations = 200});
    const Result exact = solve(model, find_method("incprune"), {.limits = {.gap = gap}});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_LE(*result.bounds.lower, *exact.bounds.upper + 1e-8);
    EXPECT_GE(*result.bounds.upper, *exact.bounds.lower - 1e-8);
    EXPECT_LE(test::largest_unearned_value(model, result.policy), 1e-9);
  }
}

TEST(Pinch, ConvergesWhereEveryActionIsForbiddenSomewhere) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    ModelData data =
        test::random_model_data(seed, {.states = 2, .discount = 0.9, .visible_values = 3});
    for (Index action = 0; action < 3; ++action) data.rewards[action * 6 + 2 * action] = -1e15;
    const Model model(data);
    const Result result = pinched(model, {.iterations = 400});
    EXPECT_EQ(result.stop_reason, StopReason::kConverged);
    EXPECT_LT(*result.bounds.gap(), 1e-5);
  }
}

TEST(Pinch, SolvesAFullyObservedModelFromEveryStart) {
  const Model model = test::random_model(
      3, {.states = 1, .observations = 1, .discount = 0.9, .density = 0.05, .visible_values = 200});
  const Result result = pinched(model, {.iterations = 2000});
  EXPECT_EQ(result.stop_reason, StopReason::kConverged);
  EXPECT_NEAR(*result.bounds.lower, *solve(model, find_method("qmdp"), {}).bounds.upper, 1e-5);
}

/// Heaven and hell, played for ever: an oracle at one end of a corridor tells which of two doors at
/// the other pays. States are `2 * cell + side`.
Model endless_heaven_and_hell(Index cells, Index first_cell) {
  const Index states = 2 * cells;
  ModelData data = test::random_model_data(
      0, {.states = states, .actions = 4, .observations = 3, .discount = 0.99});
  data.start = {{2 * first_cell, 0.5}, {2 * first_cell + 1, 0.5}};
  data.transitions = data.emissions = {};
  data.rewards.clear();
  for (Index action = 0; action < 4; ++action) {
    for (Index state = 0; state < states; ++state) {
      const bool opens = action >= 2 && state + 2 >= states;
      Entry next{state, 1};
      if (action == 0 && state >= 2) next.index -= 2;
      if (action == 1 && state + 2 < states) next.index += 2;
      data.transitions.add_row(opens ? SparseView(data.start) : SparseView(&next, 1));
      const Entry heard{std::min<Index>(state, 2), 1};
      data.emissions.add_row({&heard, 1});
      data.rewards.push_back(opens ? (action % 2 == state % 2 ? 1 : -1) : 0);
    }
  }
  return Model(std::move(data));
}

TEST(Pinch, FindsALongDetourThoughItsFirstVectorsHaveRetired) {
  for (Index cells = 4; cells < 24; ++cells) {
    SCOPED_TRACE(cells);
    const Index first_cell = cells / 2;
    const Result result =
        pinched(endless_heaven_and_hell(cells, first_cell), {.gap = 1e-6, .iterations = 3000});
    const double moves = std::pow(0.99, first_cell + cells - 1);
    EXPECT_NEAR(*result.bounds.lower, moves / (1 - 0.99 * moves), 1e-6);
  }
}

TEST(Pinch, FindsARewardThatIsLikelyOnNoSinglePath) {
  // One of two actions leads on from each cell, and the other starts over. What is observed is
  // noise.
  constexpr Index kCells = 150;
  ModelData data{Names(kCells), Names(2), Names(2), 0.999, Objective::kReward, {{0, 1}}};
  for (Index action = 0; action < 2; ++action) {
    for (Index cell = 0; cell < kCells; ++cell) {
      const bool right = std::popcount(cell) % 2 == static_cast<int>(action);
      data.transitions.add_row(SparseVector{{right ? (cell + 1) % kCells : 0, 1}});
      data.emissions.add_row(SparseVector{{0, 0.5}, {1, 0.5}});
      data.rewards.push_back(right && cell + 1 == kCells ? 1 : 0);
    }
  }
  const Result result = pinched(Model(data), {.gap = 1e-3, .iterations = 400});
  EXPECT_NEAR(*result.bounds.lower, std::pow(0.999, kCells - 1) / (1 - std::pow(0.999, kCells)),
              1e-3);
}

TEST(Pinch, ALongRunWritesASmallPolicyAndNoLessThanItShowed) {
  const Model model = test::random_model(
      5, {.states = 12, .actions = 4, .observations = 5, .discount = 0.98, .density = 0.2});
  double shown = -kInfinity;
  const auto watch = [&](const Progress& progress) {
    EXPECT_GE(*progress.bounds.lower, shown);
    shown = *progress.bounds.lower;
  };
  const Result result =
      solve(model, find_method("pinch"), {.limits = {.iterations = 110}, .on_progress = watch});
  EXPECT_GE(*result.bounds.lower, shown);
  EXPECT_LE(result.policy.first_stage().nodes.size(), 5000);
  EXPECT_LE(test::largest_unearned_value(model, result.policy), 1e-9);
}

TEST(Pinch, ScalingRewardsChangesNeitherThePolicyNorTheWork) {
  ModelData data = test::random_model_data(4, {.states = 3, .discount = 0.9});
  const Result plain = pinched(Model(data), {});
  for (double& reward : data.rewards) reward *= 0x1p-30;
  const Result scaled = pinched(Model(data), {});
  EXPECT_EQ(scaled.iterations, plain.iterations);
  EXPECT_EQ(*scaled.bounds.lower, *plain.bounds.lower * 0x1p-30);
  EXPECT_EQ(scaled.policy.first_stage().nodes.size(), plain.policy.first_stage().nodes.size());
}

}  // namespace
}  // namespace pinch
