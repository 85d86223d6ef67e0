// Work that is shared among more threads than cores gives what one thread gives. The `races` preset
// runs these tests under ThreadSanitizer.
#include <set>
#include <string>

#include <gtest/gtest.h>

#include "base/parallel.hpp"
#include "io/policies/policy_file.hpp"
#include "pinch/agent.hpp"
#include "pinch/certificate.hpp"
#include "pinch/errors.hpp"
#include "pinch/planners.hpp"
#include "pinch/simulation.hpp"
#include "pinch/solve.hpp"
#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

template <typename Work>
auto on_threads(int threads, const Work& work) {
  std::optional<decltype(work())> result;
  with_threads(threads, [&] { result = work(); });
  return std::move(result).value();
}

int many_threads() { return usable_cores() + 6; }

Model large_model() {
  return random_model(1, {.states = 12,
                          .actions = 4,
                          .observations = 3,
                          .discount = 0.9,
                          .density = 0.4,
                          .visible_values = 3});
}

Result solve_briefly(const Model& model, const std::string& method, Request request, int steps) {
  request.limits = {.gap = 1e-9, .iterations = steps};
  return solve(model, find_method(method), std::move(request));
}

TEST(Threads, SplitEvenAShortLoop) {
  const auto slots = on_threads(many_threads(), [] {
    std::vector<std::size_t> used(3);
    parallel_for(used.size(), 100, [&](std::size_t job) { used[job] = thread_slot(); });
    return std::set(used.begin(), used.end());
  });
  EXPECT_EQ(slots.size(), 3);
}

class AnyMethodOnThreads : public testing::TestWithParam<std::string> {};

TEST_P(AnyMethodOnThreads, FindsTheSamePolicy) {
  const Model model = random_model(2, {.states = 5, .discount = 0.8});
  int served = 0;
  for (const std::optional<Index> horizon : {std::optional<Index>(), std::optional<Index>(4)}) {
    try {
      check_request(model, find_method(GetParam()), {.horizon = horizon});
    } catch (const InputError&) {
      continue;
    }
    ++served;
    const int steps = GetParam() == "onepass" ? 3 : 5;  // Its work grows fastest by far.
    const auto work = [&] { return solve_briefly(model, GetParam(), {.horizon = horizon}, steps); };
    EXPECT_EQ(on_threads(many_threads(), work).policy, on_threads(1, work).policy);
  }
  EXPECT_GT(served, 0);
}

std::vector<std::string> method_names() {
  std::vector<std::string> names;
  for (const Method& method : all_methods()) names.emplace_back(method.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Registry, AnyMethodOnThreads, testing::ValuesIn(method_names()));

TEST(Threads, SearchProveAndResumeAlike) {
  const Model model = large_model();
  const auto work = [&] {
    const Result first = solve_briefly(model, "pinch", {.certify = true}, 25);
    EXPECT_NEAR(verify(model, *first.certificate).lower, first.bounds.lower.value_or(0), 1e-6);
    return solve_briefly(model, "pinch", {.resume = first.certificate}, 3).policy;
  };
  EXPECT_EQ(on_threads(many_threads(), work), on_threads(1, work));
}

TEST(Threads, WriteAndPlayAlike) {
  const Model model = large_model();
  const Policy policy = solve_briefly(model, "pinch", {.horizon = 5}, 10).policy;
  const TempFolder folder;
  const auto work = [&] {
    write_policy(folder / "p.alpha", PolicyFormat::kAlpha, policy, model, "m");
    write_policy(folder / "p.pg", PolicyFormat::kGraph, policy, model, "m");
    std::vector<Player> players{
        policy_player(model, read_policy(folder / "p.alpha", model), Play::kLookahead)};
    Planners planners(model, {.simulations = 30, .solve_first = false});
    for (const char* name : {"pomcp", "pomcpow", "despot", "aems"})
      players.push_back(planners.player(name));
    std::vector<double> means;
    for (const auto& returns : simulate(model, players, {.episodes = 16}).returns) {
      means.push_back(returns.mean());
    }
    return means;
  };
  EXPECT_EQ(on_threads(many_threads(), work), on_threads(1, work));
}

}  // namespace
}  // namespace pinch::test
