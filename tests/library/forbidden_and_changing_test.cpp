// Forbidden actions and changes by step, against a search of every history.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <pinch/pinch.hpp>

#include "support/paths.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Index kStates = 4;
constexpr Index kActions = 3;
constexpr Index kObservations = 2;

struct Features {
  double forbidden = 0;  ///< The share of rewards that are minus infinity.
  bool changes = false;
  std::optional<Index> horizon;
  double discount = 1;
};

struct DenseTables {
  std::vector<double> transitions;
  std::vector<double> emissions;
  std::vector<double> rewards;

  DenseTables(Random& random, const Features& features) {
    const auto append = [&](std::vector<double>& table, Index size, double density) {
      for (const double chance : to_dense(random_distribution(random, size, density), size))
        table.push_back(chance);
    };
    for (Index row = 0; row < kActions * kStates; ++row) {
      append(transitions, kStates, 0.4);
      append(emissions, kObservations, random.uniform());
      // Without a horizon, a search of a few steps could not see a dead end.
      const bool forbidden =
          random.uniform() < features.forbidden && (features.horizon || row < 2 * kStates);
      rewards.push_back(forbidden ? -kInfinity : 2 * random.uniform() - 1);
    }
  }
};

Model random_model_with(std::uint64_t seed, const Features& features) {
  Random random(seed);
  const DenseTables first(random, features);
  const DenseTables second(random, features);
  const DenseTables third(random, features);
  const std::vector<double> start = to_dense(random_distribution(random, kStates, 0.5), kStates);
  const std::vector<double> terminal{3, -2, 0, random.uniform()};
  ModelArrays arrays{.states = Names(kStates),
                     .actions = Names(kActions),
                     .observations = Names(kObservations),
                     .transitions = first.transitions,
                     .emissions = first.emissions,
                     .rewards = first.rewards,
                     .discount = features.discount,
                     .start = start,
                     .horizon = features.horizon};
  if (features.horizon && seed % 2 == 0) arrays.terminal_values = terminal;
  if (features.changes) {
    arrays.changes.push_back({1, second.transitions, second.emissions, second.rewards});
    arrays.changes.push_back({3, third.transitions, std::nullopt, third.rewards});
  }
  return build_model(arrays);
}

using History = std::vector<std::pair<Index, Index>>;
/// The actions to try after a history.
using Chooser = std::function<std::vector<Index>(const History&, const Belief&)>;

/// Minus infinity if every choice is forbidden, now or later.
double searched_value(const Model& model, Index steps, const Chooser& choices, const Belief& belief,
                      History history = {}) {
  const auto step = static_cast<Index>(history.size());
  const std::vector<double>& terminal = model.data().terminal_values;
  if (step == steps) return terminal.empty() ? 0 : dot(belief, terminal);
  const Model& now = model.at_step(step);
  double best = -kInfinity;
  for (const Index action : choices(history, belief)) {
    if (!now.allows(belief, action)) continue;
    double value = dot(belief, now.rewards(action));
    for (Index observation = 0; observation < model.observations(); ++observation) {
      Belief next =
          to_sparse(joint_successor(now, to_dense(belief, model.states()), action, observation));
      if (next.empty()) continue;
      const double chance = normalize(next);
      history.emplace_back(action, observation);
      value += model.discount() * chance * searched_value(model, steps, choices, next, history);
      history.pop_back();
    }
    best = std::max(best, value);
  }
  return best;
}

double optimum(const Model& model, Index steps) {
  const auto all = [](const History&, const Belief&) { return std::vector<Index>{0, 1, 2}; };
  return searched_value(model, steps, all, model.roots()[0].belief);
}

double earned(const Model& model, Index steps, const Player& player) {
  Session session(model, player, model.start());
  const auto own = [&](const History& history, const Belief&) {
    session.restart(model.start());
    for (const auto& [action, observation] : history) session.observe(action, observation);
    return std::vector{session.action()};
  };
  return searched_value(model, steps, own, model.roots()[0].belief);
}

/// As another program would play the vectors, knowing nothing of forbidden actions.
double earned_by_plain_client(const Model& model, Index steps, const Policy& policy) {
  const auto best = [&](const History& history, const Belief& belief) {
    const Stage& stage = policy.stages[policy.finite ? steps - 1 - history.size() : 0];
    return std::vector{stage.nodes[best_node(stage, belief, policy.blocks).node].action};
  };
  return searched_value(model, steps, best, model.roots()[0].belief);
}

void expect_earns(const Model& model, Index steps, const Policy& policy, double value) {
  for (const Play play : {Play::kVector, Play::kLookahead, Play::kController}) {
    EXPECT_GE(earned(model, steps, policy_player(model, policy, play)), value)
        << static_cast<int>(play);
  }
  EXPECT_GE(earned_by_plain_client(model, steps, policy), value);
}

void expect_optimal_for_horizon(const Model& model, const std::string& method) {
  SCOPED_TRACE(method);
  const double best = optimum(model, 4);
  if (best == -kInfinity) {
    EXPECT_THAT([&] { solve(model, find_method(method), {}); },
                ThrowsMessage<InputError>(HasSubstr("no action")));
    return;
  }
  const MethodTraits traits = find_method(method).traits;
  if (!traits.terminal_values && !model.data().terminal_values.empty()) return;
  const Result result = solve(model, find_method(method), {.limits = {.gap = 1e-7}});
  EXPECT_LE(result.bounds.lower.value_or(best), best + 1e-9);
  EXPECT_GE(result.bounds.upper.value_or(best), best - 1e-9);
  if (traits.closes_gap) {
    EXPECT_LE(result.bounds.gap(), 1e-6);
  }
  if (result.bounds.lower) expect_earns(model, 4, result.policy, *result.bounds.lower - 1e-9);
}

TEST(ForbiddenActions, MatchBruteForceForAHorizon) {
  int hopeless = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Model model =
        random_model_with(seed, {.forbidden = 0.2, .changes = seed % 3 == 0, .horizon = 4});
    hopeless += optimum(model, 4) == -kInfinity ? 1 : 0;
    for (const char* method : {"pinch", "fib", "blind"}) expect_optimal_for_horizon(model, method);
  }
  EXPECT_GT(hopeless, 0);
  EXPECT_LT(hopeless, 20);
}

TEST(ForbiddenActions, MatchBruteForceWithoutAHorizon) {
  constexpr Index kSteps = 6;
  constexpr double kTail = 1e-4;  // 0.2^6 / 0.8, and a little more.
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model = random_model_with(seed, {.forbidden = 0.25, .discount = 0.2});
    const double best = optimum(model, kSteps);
    for (const char* method : {"pinch", "sarsop"}) {
      SCOPED_TRACE(method + std::to_string(seed));
      const Result result = solve(model, find_method(method), {.limits = {.gap = 1e-6}});
      EXPECT_NEAR(*result.bounds.lower, best, kTail);
      EXPECT_NEAR(*result.bounds.upper, best, kTail);
      expect_earns(model, kSteps, result.policy, best - 2 * kTail);
    }
  }
}

TEST(ForbiddenActions, MatchBruteForceWhereTheStartIsPartlySeen) {
  const auto all = [](const History&, const Belief&) { return std::vector<Index>{0, 1, 2}; };
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    ModelData data = random_model_data(seed, {.states = 2, .discount = 1, .visible_values = 2});
    Random random(seed);
    data.forbidden.resize(data.rewards.size());
    for (Index row = 0; row < 2 * data.states.size(); ++row)
      data.forbidden[row] = random.uniform() < 0.3;
    const Model model(std::move(data));
    double best = 0;
    for (const auto& [chance, belief] : model.roots())
      best += chance * searched_value(model, 3, all, belief);
    const Result result =
        solve(model, find_method("pinch"), {.limits = {.gap = 1e-8}, .horizon = 3});
    EXPECT_NEAR(*result.bounds.upper, best, 1e-7) << seed;
    const std::vector players{policy_player(model, result.policy, Play::kController)};
    EXPECT_NEAR(simulate(model, players, {.episodes = 20}).means[0].estimate().mean, best, 1e-7)
        << seed;
  }
}

TEST(ForbiddenActions, APolicyForADrnFileShowsOnlyWhatIsOnOffer) {
  const Model model = parse_model(R"(@type: POMDP
@nr_states
3
@model
state 0 {0} init
action walk
1 : 1
action run
0 : 0.5
1 : 0.5
state 1 {1}
action run
2 : 1
state 2 {2} goal
action walk
2 : 1
)",
                                  "m", {.discount = 0.9, .property = R"(Pmax=? [ F "goal" ])"})
                          .model;
  ASSERT_TRUE(model.forbids(0, 1));
  for (const char* method : {"pinch", "incprune", "blind", "qmdp"}) {
    const Policy policy = solve(model, find_method(method), {}).policy;
    const Stage& stage = policy.first_stage();
    const Best best = best_node(stage, Belief{{1, 1}}, policy.blocks);
    EXPECT_EQ(model.data().actions[stage.nodes[best.node].action], "run") << method;
  }
}

TEST(ChangingModels, MatchBruteForce) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    const Model model =
        random_model_with(seed, {.changes = true, .horizon = 4, .discount = seed < 5 ? 1 : 0.7});
    for (const char* method : {"auto", "pinch", "incprune", "qmdp", "fib", "blind", "baws"})
      expect_optimal_for_horizon(model, method);
  }
}

TEST(ChangingModels, NoLongHorizonIsTakenForOneWithoutChanges) {
  for (const char* discount : {"1", "0.5"}) {
    const Model model = parse_model(std::string("discount: ") + discount + R"( horizon: 3000
        states: left right actions: stay swap observations: nothing start: 0.9 0.1
        T: stay identity T: swap 0 1 1 0 O: * uniform R: * : left 1
        from-step: 2 R: * : left 0 R: * : right 2)",
                                    "m")
                            .model;
    const double value = model.discount() == 1 ? 2 * 0.9 + 2998 * 1.8 : 1.5 * 0.9 + 0.5 * 1.8;
    for (const char* method : {"auto", "pinch"}) {
      const Bounds bounds = solve(model, find_method(method), {.limits = {.iterations = 3}}).bounds;
      EXPECT_LE(bounds.lower, value + 1e-9) << method;
      EXPECT_GE(bounds.upper, value - 1e-9) << method;
    }
  }
}

TEST(ChangingModels, AnExactMethodStoppedEarlyStillEarnsItsBound) {
  const Model model = random_model_with(2, {.changes = true, .horizon = 4});
  for (const std::int64_t iterations : {0, 1, 3}) {
    const Result result =
        solve(model, find_method("incprune"), {.limits = {.iterations = iterations}});
    EXPECT_GE(result.bounds.upper, optimum(model, 4));
    expect_earns(model, 4, result.policy, *result.bounds.lower - 1e-9);
  }
}

TEST(ChangingModels, PoliciesSurviveTheirFilesAndEarnTheirValueInSimulation) {
  const TempFolder folder;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = random_model_with(
        seed, {.forbidden = seed < 4 ? 0 : 0.12, .changes = seed % 3 > 0, .horizon = 4});
    const double best = optimum(model, 4);
    if (best == -kInfinity) continue;
    const Policy policy = solve(model, {.limits = {.gap = 1e-8}}).policy;
    write_policy(folder / "p.alpha", PolicyFormat::kAlpha, policy, model);
    write_policy(folder / "p.pg", PolicyFormat::kGraph, policy, model);
    write_policy(folder / "q.json", PolicyFormat::kJson, policy, model);
    for (const char* name : {"p.alpha", "q.json"})
      expect_earns(model, 4, read_policy(folder / name, model), best - 1e-7);

    const std::vector players{policy_player(model, policy, Play::kController),
                              policy_player(model, policy)};
    const Simulation simulation = simulate(model, players, {.episodes = 2000, .seed = seed});
    EXPECT_NEAR(simulation.means[0].estimate().mean, best, 1e-7);
    const Statistics& estimates = simulation.means[1].sample;
    EXPECT_NEAR(estimates.mean(), best, 5 * estimates.standard_error() + 1e-7);
    EXPECT_NEAR(simulation.returns[1].mean(), best,
                5 * simulation.returns[1].standard_error() + 1e-7);
  }
}

TEST(ChangingModels, AreWrittenAndReadAgain) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Model model =
        random_model_with(seed, {.forbidden = 0.1, .changes = true, .horizon = 4, .discount = 0.9});
    const auto rewritten = [&](ModelFormat format) {
      std::string text;
      write_model(model, format, [&](std::string_view piece) { text += piece; });
      return parse_model(text, "written").model;
    };
    EXPECT_TRUE(rewritten(ModelFormat::kPomdp).data() == model.data()) << seed;
    const double best = optimum(model, 4);
    if (best == -kInfinity) continue;
    const Result unrolled = solve(rewritten(ModelFormat::kPomdpx), {.limits = {.gap = 1e-7}});
    EXPECT_NEAR(*unrolled.bounds.lower, best, 1e-6) << seed;
  }
}

TEST(ForbiddenActions, NoBaselineTakesOne) {
  const Model model = read_model(project_file("tests/hard/forbidden_hidden.pomdp")).model;
  const Index cross = 2;
  int crossings = 0;
  const std::vector players{baseline_player(model, std::nullopt), baseline_player(model, cross)};
  SimulationOptions options{.episodes = 100, .steps = 20};
  options.on_step = [&](const EpisodeStep& step) {
    EXPECT_TRUE(model.allows(step.belief, step.action));
    crossings += step.action == cross ? 1 : 0;
  };
  simulate(model, players, options);
  EXPECT_GT(crossings, 0);
}

TEST(ForbiddenActions, AStateForbidsHoweverFaintItIs) {
  const Model model = read_model(project_file("tests/hard/forbidden_hidden.pomdp")).model;
  const Result result = solve(model, {.limits = {.gap = 1e-5}});
  EXPECT_NEAR(*result.bounds.lower, 1.392679, 2e-5);  // From the recursion that the file names.
  Session session(model, policy_player(model, result.policy), Belief{{0, 1}, {1, 1e-100}});
  EXPECT_EQ(model.data().actions[session.action()], "probe");
  EXPECT_THAT([&] { session.observe(2, 0); },
              ThrowsMessage<InputError>(HasSubstr("forbidden in state 'thin'")));
  session.restart(Belief{{0, 1}});
  EXPECT_EQ(model.data().actions[session.action()], "cross");
}

TEST(ForbiddenActions, WhatCannotHonourThemRefusesByName) {
  const Model model = read_model(project_file("tests/hard/forbidden_hidden.pomdp")).model;
  const auto refusal = [](const char* text) { return ThrowsMessage<InputError>(HasSubstr(text)); };
  EXPECT_THAT([&] { solve(model, find_method("bpi"), {}); },
              refusal("bpi does not take forbidden actions"));
  EXPECT_THAT([&] { solve(model, {.certify = true}); },
              refusal("cannot cover these forbidden actions"));
  const Policy reckless =
      stationary_policy(3, {{.action = 2, .values = {0, 0, 0}, .links = {{0, 0}, {1, 0}}}});
  EXPECT_THAT([&] { policy_player(model, reckless, Play::kController); },
              refusal("'cross' in state 'thin'"));
}

TEST(ForbiddenActions, ThoseThatTheAgentSeesAreCertified) {
  const Model model = read_model(project_file("tests/hard/forbidden_seen.pomdp")).model;
  const Result result = solve(model, {.limits = {.gap = 1e-6}, .certify = true});
  const Proven proven = verify(model, *result.certificate);
  EXPECT_NEAR(proven.lower, 4, 1e-5);
  EXPECT_NEAR(proven.upper, 4, 1e-5);
}

TEST(ForbiddenActions, ADeadEndIsAvoidedOrItsHistoryIsNamed) {
  const std::string text =
      "discount: 0.5 states: home left right actions: go wait observations: dark\n"
      "start: home T: go : home 0 .5 .5  T: go : left : home 1 T: wait : home : home 1\n"
      "T: wait : right : home 1 O: * uniform R: go : home 5\n"
      "R: go : right -inf R: wait : left -inf\n";
  const Model model = parse_model(text, "fog").model;
  EXPECT_NEAR(*solve(model).bounds.upper, 0, 1e-9);
  EXPECT_NEAR(*solve(model, {.horizon = 2}).bounds.lower, 2.5,
              1e-9);  // It may go at the last step.
  EXPECT_THAT([&] { solve(parse_model(text + "R: wait : home -inf", "fog").model); },
              ThrowsMessage<InputError>(HasSubstr("after go:dark each action is forbidden in a "
                                                  "state that the agent may be in (left, right)")));
}

TEST(ChangingModels, PlannersKeepToTheRulesAndKnowTheStep) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model = random_model_with(seed, {.forbidden = 0.12, .changes = true, .horizon = 4});
    const double best = optimum(model, 4);
    if (best == -kInfinity) continue;
    Planners planners(model, {.simulations = 50});
    for (const char* name : {"pomcp", "despot", "aems"}) {
      SimulationOptions options{.episodes = 20};
      options.on_step = [&](const EpisodeStep& step) {
        EXPECT_TRUE(model.at_step(step.time).allows(step.belief, step.action)) << name;
      };
      simulate(model, planners.player(name), options);
    }
    EXPECT_NEAR(earned(model, 4, planners.player("aems")), best, 0.01) << seed;
  }
}

}  // namespace
}  // namespace pinch::test
