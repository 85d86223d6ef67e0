#include <cmath>
#include <map>

#include <gmock/gmock.h>

#include "agents/models.hpp"
#include "agents/planning/factored/product_guide.hpp"
#include "agents/planning/factored/product_space.hpp"
#include "io/models/generators/generators.hpp"
#include "pinch/generative_planners.hpp"
#include "pinch/resources.hpp"

namespace pinch::test {
namespace {

struct BothForms {
  explicit BothForms(const std::string& text)
      : flat(model_from(text)), factored(read_factored_model(folder.write("model.pomdpx", text))) {}

  TempFolder folder;
  Model flat;
  std::shared_ptr<const FactoredModel> factored;
};

std::string rock_sample(Index size, Index rocks) {
  std::string text;
  write_rock_sample({size, rocks}, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string corpus(const std::string& name) {
  return read_text(project_file("tests/fuzz/corpus/pomdpx/" + name + ".pomdpx"));
}

Index flat_state(const FactoredModel& model, WordsView state) {
  Index flat = 0;
  for (Index each = 0; each < model.state_variables().size(); ++each) {
    flat = flat * model.state_variables()[each].values.size() + model.value(state, each);
  }
  return flat;
}

/// Pearson's statistic, summed over many distributions.
struct ChiSquare {
  double statistic = 0;
  double freedom = 0;

  void add(const std::map<Index, double>& counts, const std::map<Index, double>& chances) {
    double total = 0;
    for (const auto& [outcome, count] : counts) {
      total += count;
      EXPECT_TRUE(chances.contains(outcome));
    }
    if (total < 100) return;
    for (const auto& [outcome, chance] : chances) {
      const double count = counts.contains(outcome) ? counts.at(outcome) : 0;
      statistic += std::pow(count - total * chance, 2) / (total * chance);
    }
    freedom += static_cast<double>(chances.size() - 1);
  }
};

std::map<Index, double> outcome_chances(const Model& flat, Index action, Index state) {
  std::map<Index, double> chances;
  for (const auto& [next, chance] : flat.transitions(action, state)) {
    for (const auto& [seen, share] : flat.emissions(action, next)) {
      chances[next * flat.observations() + seen] = chance * share;
    }
  }
  return chances;
}

void expect_same_process(const BothForms& forms) {
  const Model& flat = forms.flat;
  const FactoredModel& model = *forms.factored;
  std::map<Index, double> starts;
  std::map<std::pair<Index, Index>, std::map<Index, double>> outcomes;
  Statistics surplus;
  std::array<Word, 1> state{};
  std::array<Word, 1> seen{};
  Random random(1);
  for (int episode = 0; episode < 4000; ++episode) {
    model.draw_start(state, random);
    ++starts[flat_state(model, state)];
    for (int time = 0; time < 5 && !model.over(state); ++time) {
      const Index from = flat_state(model, state);
      const Index action = random.below(model.actions());
      surplus.add(model.step(state, action, seen, random) - flat.reward(action, from));
      const Index next = flat_state(model, state);
      const Index observation =
          flat.data().observations.find(model.observation_name(seen)).value_or(kNone);
      ASSERT_NEAR(model.likelihood(action, state, seen).value_or(NAN),
                  value_at(flat.emissions(action, next), observation), 1e-12);
      ++outcomes[{action, from}][next * flat.observations() + observation];
    }
  }
  EXPECT_EQ(model.state_name(state), flat.data().states[flat_state(model, state)]);
  EXPECT_EQ(model.find_observation(model.observation_name(seen))[0], seen[0]);
  EXPECT_LE(std::abs(surplus.mean()), 4 * surplus.standard_error() + 1e-12);
  ChiSquare test;
  std::map<Index, double> start_chances;
  for (const auto& [first, chance] : flat.start()) start_chances[first] = chance;
  test.add(starts, start_chances);
  for (const auto& [row, counts] : outcomes) {
    test.add(counts, outcome_chances(flat, row.first, row.second));
  }
  EXPECT_GT(test.freedom, 1);
  EXPECT_LT(test.statistic, test.freedom + 4 * std::sqrt(2 * test.freedom));
}

TEST(FactoredModel, SamplesAsTheFlatTablesSay) {
  for (const char* name : {"tables", "diagrams", "fully-observed"}) {
    SCOPED_TRACE(name);
    expect_same_process(BothForms(corpus(name)));
  }
  expect_same_process(BothForms(rock_sample(3, 2)));
}

TEST(FactoredModel, PacksMoreVariablesThanAWordHolds) {
  const TempFolder folder;
  const auto path = folder.write("large.pomdpx", rock_sample(9, 70));
  const auto model = read_factored_model(path);
  EXPECT_EQ(model->traits().state_words, 2);
  EXPECT_EQ(model->flat_size().states, 82 * 0x1p70);
  EXPECT_THAT([&] { read_model(path); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("too large to flatten")));
  const std::array players{baseline_player(*model, 1)};
  EXPECT_NEAR(simulate(*model, players, {.episodes = 3}).returns[0].mean(), 10 * std::pow(0.95, 8),
              1e-9);
}

TEST(ProductSpace, FollowsTheFlatBeliefAndItsBoundsEncloseTheOptimum) {
  const BothForms forms(rock_sample(4, 3));
  const std::optional<Decomposition> parts = Decomposition::of(*forms.factored);
  if (!parts) FAIL();
  const ProductGuide guide(*parts, 0.95, {});
  const Bounds optimum = solve(forms.flat, {.limits = {.gap = 1e-3}}).bounds;
  EXPECT_LE(guide.at_start().lower, optimum.upper);
  EXPECT_GE(guide.at_start().lower, 0.97 * optimum.lower.value_or(NAN));
  EXPECT_GE(guide.at_start().upper, optimum.lower);

  const auto space = make_product_space(*parts, &guide);
  Random random(0);
  for (int episode = 0; episode < 30; ++episode) {
    Belief product = first_product_belief(*parts, parts->visible_start()[0].index);
    Belief joint(forms.flat.start().begin(), forms.flat.start().end());
    for (int time = 0; time < 8; ++time) {
      const Index action = random.below(forms.flat.actions());
      EXPECT_NEAR(space->reward(product, action), dot(joint, forms.flat.rewards(action)), 1e-9);
      const SparseVector chances = observation_chances(forms.flat, joint, action);
      const Index seen = random.sample(chances);
      const std::vector<Word> words = forms.factored->find_observation(std::to_string(seen));
      const std::span<const Successor> listed = space->successors(product, action);
      ASSERT_EQ(listed.size(), chances.size());
      EXPECT_NEAR(std::ranges::find(listed, words[0], &Successor::observation)->probability,
                  value_at(chances, seen), 1e-9);
      space->update(product, action, words);
      joint = update_belief(forms.flat, joint, action, seen);
    }
  }
}

TEST(GenerativePlanners, EarnWhatTheSetUpPromisesOnAnyThreads) {
  const BothForms forms(rock_sample(4, 3));
  GenerativePlanners planners(*forms.factored, {.simulations = 20, .scenarios = 50});
  const std::array players{planners.player("aems"), planners.player("despot"),
                           planners.player("pomcp")};
  std::array<Simulation, 2> runs;
  for (const int threads : {1, 2}) {
    with_threads(threads,
                 [&] { runs[threads - 1] = simulate(*forms.factored, players, {.episodes = 60}); });
  }
  // The planners after the first sample, and on so small a budget may fall somewhat short.
  for (std::size_t player = 0; player < players.size(); ++player) {
    const Statistics& plain = runs[0].returns[player];
    EXPECT_EQ(plain.mean(), runs[1].returns[player].mean());
    EXPECT_NEAR(runs[0].means[player].estimate().mean, plain.mean(), 4 * plain.standard_error());
    EXPECT_GT(runs[0].means[player].estimate().mean,
              planners.start_bounds().lower.value_or(NAN) - (player == 0 ? 0.1 : 1));
  }
}

TEST(GenerativePlanners, TakeNoForbiddenAction) {
  std::string text = rock_sample(3, 2);
  for (std::size_t at = 0; (at = text.find(">-100<", at)) != std::string::npos;)
    text.replace(at, 6, ">-inf<");
  const BothForms forms(text);
  GenerativePlanners guided(*forms.factored, {.simulations = 10, .scenarios = 20});
  GenerativePlanners blind(*forms.factored, {.simulations = 30, .depth = 8, .rollout = Rollout{}});
  const std::array players{guided.player("aems"),
                           guided.player("despot"),
                           guided.player("pomcp"),
                           blind.player("pomcp"),
                           baseline_player(*forms.factored, std::nullopt),
                           baseline_player(*forms.factored, 3)};
  int steps = 0;
  simulate(*forms.factored, players, {.episodes = 3, .steps = 10}, [&](const GenerativeStep& step) {
    EXPECT_FALSE(forms.flat.forbids(step.action, flat_state(*forms.factored, step.state)));
    ++steps;
  });
  EXPECT_GT(steps, 50);
}

/// The tiger is behind door 1 or 2, and state 0 is the end. Listening hears its door plus noise,
/// or only the nearer door.
class NoisyTiger final : public Simulator<int, double> {
 public:
  explicit NoisyTiger(bool continuous)
      : Simulator({.actions = Names(3),
                   .min_reward = -30,
                   .max_reward = 10,
                   .continuous_observations = continuous}) {}

  int start(Random& random) const override { return 1 + static_cast<int>(random.below(2)); }
  Step next(const int& door, Index action, Random& random) const override {
    if (action > 0) return {0, 0, static_cast<int>(action) == door ? -30. : 10.};
    const double heard = door + 1.25 * (random.uniform() - 0.5);
    return {door, traits().continuous_observations ? heard : std::clamp(std::round(heard), 1., 2.),
            -1};
  }
  bool ends(const int& door) const override { return door == 0; }
  std::optional<double> weigh(Index, const int& door, const double& heard) const override {
    if (!traits().continuous_observations) return std::nullopt;
    return std::abs(heard - door) <= 0.625 ? 0.8 : 0;
  }
};

TEST(GenerativePlanners, ListenBeforeOpeningInAUsersSimulator) {
  for (const std::string_view name : {"pomcp", "despot", "pomcpow"}) {
    const NoisyTiger model(name == "pomcpow");
    const std::array players{
        GenerativePlanners(model,
                           {.simulations = 300, .depth = 6, .particles = 200, .scenarios = 100})
            .player(name)};
    // Opening at once is worth -10.
    EXPECT_GT(simulate(model, players, {.episodes = 60, .steps = 20}).returns[0].mean(), 0) << name;
  }
}

TEST(GenerativePlanners, ReplenishTheirParticlesAndOutliveTheImpossible) {
  const NoisyTiger model(true);
  const GenerativePlayer player =
      GenerativePlanners(model, {.simulations = 50, .depth = 3, .particles = 1}).player("pomcpow");
  const auto agent = player.make_agent();
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    agent->begin({}, Random(seed));
    agent->observe(0, to_words(1.0));
    EXPECT_EQ(agent->act(), 2);
    agent->observe(0, to_words(99.0));
    EXPECT_EQ(agent->act(), 2);
  }
}

}  // namespace
}  // namespace pinch::test
