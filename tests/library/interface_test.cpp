// Uses Pinch as another program would, through the public header alone.
#include <concepts>
#include <future>
#include <latch>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <pinch/pinch.hpp>

#include "support/paths.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

static_assert(std::derived_from<Refuted, Error> && std::derived_from<CrossedBounds, Error>);

constexpr double kTigerValue = 19.3713684;
constexpr Index kListen = 0;

Model bundled(const std::string& name) {
  return read_model(project_file("problems/" + name + ".pomdp")).model;
}

auto refuses(const std::string& part) { return ThrowsMessage<InputError>(HasSubstr(part)); }

class Library : public testing::Test {
 protected:
  const Model tiger_ = bundled("tiger");
};

TEST_F(Library, SolvesSavesVerifiesAndSimulates) {
  const Result result = solve(tiger_, {.limits = {.gap = 1e-4}, .certify = true});
  EXPECT_NEAR(*result.bounds.lower, kTigerValue, 1e-4);

  const TempFolder folder;
  write_certificate(folder / "proof", *result.certificate, tiger_);
  Certificate certificate = read_certificate(folder / "proof", tiger_);
  EXPECT_NEAR(verify(tiger_, certificate).upper, kTigerValue, 1e-4);
  certificate.lower += 1;
  EXPECT_THROW(verify(tiger_, certificate), Refuted);

  write_policy(folder / "policy", PolicyFormat::kJson, result.policy, tiger_);
  const std::vector players{policy_player(tiger_, read_policy(folder / "policy", tiger_))};
  EXPECT_NEAR(simulate(tiger_, players, {.episodes = 200}).means[0].estimate().mean, kTigerValue,
              0.1);
}

TEST_F(Library, UpdatesABeliefByBayesRule) {
  const Belief once = update_belief(tiger_, tiger_.start(), kListen, 0);
  EXPECT_DOUBLE_EQ(once[0].value, 0.85);
  EXPECT_DOUBLE_EQ(observation_chances(tiger_, once, kListen)[0].value, 0.745);
  EXPECT_DOUBLE_EQ(update_belief(tiger_, once, kListen, 0)[0].value, 0.85 * 0.85 / 0.745);

  EXPECT_THAT([&] { update_belief(tiger_, once, 3, 0); }, refuses("no action 3"));
  EXPECT_THAT([&] { update_belief(tiger_, once, 0, 2); }, refuses("no observation 2"));
  EXPECT_THAT([&] { update_belief(tiger_, Belief{{2, 1}}, 0, 0); }, refuses("lists state 2"));
  EXPECT_THAT([&] { update_belief(tiger_, Belief{{0, 2}, {1, -1}}, 0, 0); }, refuses("belief[1]"));
  EXPECT_THAT([&] { update_belief(tiger_, {}, 0, 0); }, refuses("sums to 0"));
}

TEST_F(Library, ASessionListensTwiceAndThenOpens) {
  Session session(tiger_, policy_player(tiger_, solve(tiger_).policy), tiger_.start());
  EXPECT_NEAR(*session.action_values()[kListen], kTigerValue, 1e-2);
  for (int step = 0; step < 2; ++step) {
    EXPECT_EQ(session.action(), kListen);
    session.observe(kListen, 0);
  }
  EXPECT_THROW(session.observe(kListen, 7), InputError);
  EXPECT_THROW(session.restart({}), InputError);
  session.restart(session.belief());
  EXPECT_NEAR(session.belief()[0].value, 0.85 * 0.85 / 0.745, 1e-9);
  EXPECT_EQ(tiger_.data().actions[session.action()], "open-right");
}

TEST_F(Library, ASessionOutlivesItsPlanners) {
  Session session(tiger_, Planners(tiger_, {.simulations = 50}).player("aems"), tiger_.start());
  session.observe(kListen, 1);
  session.observe(kListen, 1);
  EXPECT_EQ(tiger_.data().actions[session.action()], "open-left");
}

TEST_F(Library, RefusesMisuseAndNamesNoFlag) {
  Method method = find_method("pbvi");
  EXPECT_NO_THROW(method.set("rounds", 1e6));
  EXPECT_THAT([&] { method.set("rounds", 0.5); }, refuses("`rounds` must be a whole number"));
  EXPECT_THAT([&] { solve(tiger_, method, {.beliefs = {{{5, 1}}}}); }, refuses("beliefs[0]"));
  EXPECT_THAT([&] { solve(tiger_, {.limits = {.gap = -1}}); }, refuses("limits.gap"));
  EXPECT_THAT([&] { solve(tiger_, {.horizon = 2, .terminal_values = {{1}}}); },
              refuses("terminal_values[0]"));
  const Model endless = read_model(project_file("problems/tiger.pomdp"), {.discount = 1}).model;
  EXPECT_THAT([&] { solve(endless, method, {}); }, refuses("give a `horizon` or a `discount`"));

  EXPECT_THAT([&] { policy_player(tiger_, Policy()); }, refuses("not made for"));
  EXPECT_THAT([&] { baseline_player(tiger_, 3); }, refuses("no action 3"));
  EXPECT_THAT([&] { Planners(tiger_, {}).player("oracle"); }, refuses("the planners are pomcp"));
  EXPECT_THAT([&] { simulate(tiger_, std::vector<Player>(), {}); }, refuses("needs a player"));
}

/// Runs the solves at once. Each waits in its first report until all have got that far.
std::vector<Result> solve_together(const Model& model, const Method& method,
                                   std::vector<Request> requests) {
  std::latch under_way(std::ssize(requests));
  std::vector<std::future<Result>> running;
  for (Request& request : requests) {
    request.on_progress = [&under_way, first = true](const Progress&) mutable {
      if (first) under_way.arrive_and_wait();
      first = false;
    };
    running.push_back(
        std::async(std::launch::async, [&] { return solve(model, method, request); }));
  }
  std::vector<Result> results;
  results.reserve(running.size());
  for (std::future<Result>& each : running) results.push_back(each.get());
  return results;
}

TEST(SolvesAtOnce, GiveWhatOneGivesAlone) {
  const Model model = bundled("pump-maintenance");
  const Request request{.limits = {.gap = 1e-9, .memory_bytes = usable_bytes(), .iterations = 8}};
  for (const char* name : {"auto", "pinch", "sarsop", "perseus", "incprune"}) {
    const Method method = find_method(name);
    const Result alone = solve(model, method, request);
    for (const Result& result : solve_together(model, method, {request, request, request})) {
      EXPECT_TRUE(result.policy == alone.policy) << name;
      EXPECT_EQ(result.bounds.lower, alone.bounds.lower) << name;
      EXPECT_EQ(result.bounds.upper, alone.bounds.upper) << name;
    }
  }
}

TEST_F(Library, ALimitOrCancellationStopsOnlyItsOwnSolve) {
  const std::vector<Result> results =
      solve_together(tiger_, find_method("pinch"),
                     {{.limits = {.memory_bytes = 1}},
                      {.limits = {.interrupted = [] { return true; }}},
                      {.limits = {.gap = 1e-6}}});
  EXPECT_EQ(results[0].stop_reason, StopReason::kMemoryLimit);
  EXPECT_EQ(results[1].stop_reason, StopReason::kInterrupted);
  EXPECT_EQ(results[2].stop_reason, StopReason::kConverged);
  for (const Result& result : results) {
    EXPECT_LE(*result.bounds.lower, kTigerValue + 1e-6);
    EXPECT_GE(*result.bounds.upper, kTigerValue - 1e-6);
  }
}

}  // namespace
}  // namespace pinch::test
