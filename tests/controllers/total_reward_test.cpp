// At discount 1, a policy earns its lower bound however it is played.
#include <array>
#include <string>

#include <gtest/gtest.h>

#include "controllers/policy_value.hpp"
#include "pinch/agent.hpp"
#include "pinch/model_file.hpp"
#include "pinch/solve.hpp"
#include "support/goal_models.hpp"
#include "support/paths.hpp"

namespace pinch {
namespace {

void expect_every_play_earns(const Model& model, const Result& result) {
  ASSERT_TRUE(result.bounds.lower);
  const double lower = *result.bounds.lower;
  EXPECT_GE(exact_return(model, result.policy), lower - 1e-9);
  for (const Play play : {Play::kVector, Play::kLookahead, Play::kController}) {
    EXPECT_GE(test::total_of_play(model, policy_player(model, result.policy, play)), lower - 1e-6)
        << static_cast<int>(play);
  }
}

TEST(TotalReward, FreeListeningDoesNotTieWithOpening) {
  const Model model = read_model(test::project_file("tests/faults/guess.pomdp")).model;
  for (const char* method : {"auto", "incprune"}) {
    SCOPED_TRACE(method);
    const Result result = solve(model, find_method(method), {});
    EXPECT_NEAR(*result.bounds.lower, 1, 1e-9);
    expect_every_play_earns(model, result);
  }
}

TEST(TotalReward, NoPolicyWaitsForEverWhereWaitingIsFree) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = test::random_goal_model(seed, static_cast<test::Signs>(seed % 3));
    const Method method = find_method(seed / 3 % 2 == 0 ? "auto" : "incprune");
    expect_every_play_earns(model, solve(model, method, {.limits = {.iterations = 8}}));
  }
}

}  // namespace
}  // namespace pinch
