// The syntax of forbidden actions, horizons and changes by step.
#include <gtest/gtest.h>

#include "io/models/reading.hpp"

namespace pinch::test {
namespace {

const std::string kValid = R"(discount: 1
horizon: 4
states: near far
actions: stay go
observations: dark light
terminal-values: 2 -1
T: stay identity
T: go : near 0 1
O: stay uniform
O: go : far 0.2 0.8
R: * : * : * : * 1
R: go : far : * : * -inf
from-step: 2
T: stay : near : near 0
T: stay : near : far 1
R: stay : * : * : * 0
)";

TEST(StepSyntax, LaterLinesOverrideFromTheirStepOn) {
  const Model model(parsed(kValid));
  EXPECT_EQ(model.data().horizon, 4);
  EXPECT_EQ(model.data().terminal_values, (std::vector<double>{2, -1}));
  EXPECT_EQ(model.at_step(1).transitions(0, 0)[0].index, 0);
  EXPECT_EQ(model.at_step(2).transitions(0, 0)[0].index, 1);
  EXPECT_EQ(model.at_step(1).reward(0, 0), 1);
  EXPECT_EQ(model.at_step(3).reward(0, 0), 0);
  EXPECT_EQ(model.at_step(3).reward(1, 0), 1);
  EXPECT_TRUE(model.at_step(3).forbids(1, 1));
  EXPECT_FALSE(model.at_step(3).forbids(1, 0));
}

TEST(StepSyntax, OrdinaryVariantsMeanTheSame) {
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"-inf", "-Inf"},
           {"-inf", "-INFINITY # never"},
           {"* -inf", "* : -inf"},
           {" : * : * -inf", " -inf"},
           {" : * : * -inf", "\n-inf -inf\n-inf -inf"},
           {"horizon: 4", "Horizon : 4.0"},
           {"from-step: 2", "from-step: 0\nFROM-STEP:2\nfrom-step: 2"},
           {"2 -1", "\n+2.0\n-1e0"}}) {
    std::string text = replaced(kValid, from, to);
    if (to.starts_with("\n-inf"))
      text = replaced(text, "O: stay", "T: go : far uniform O: go : near uniform O: stay");
    const ModelData data = parsed(text);
    EXPECT_EQ(data.forbidden, parsed(kValid).forbidden) << to;
    EXPECT_EQ(data.horizon, 4) << to;
    EXPECT_EQ(data.changes.size(), 1) << to;
    EXPECT_EQ(data.terminal_values, parsed(kValid).terminal_values) << to;
  }
}

TEST(StepSyntax, CostsTurnEverySign) {
  const ModelData data = parsed(replaced(kValid, "-inf", "inf") + "values: cost");
  EXPECT_EQ(data.forbidden, parsed(kValid).forbidden);
  EXPECT_EQ(data.terminal_values, (std::vector<double>{-2, 1}));
}

TEST(StepSyntax, AnOutcomeForbidsOnlyWhereItCanOccur) {
  const Model model(parsed(kValid + "R: stay : * : near : * -inf"));
  EXPECT_FALSE(model.at_step(2).forbids(0, 0));
  EXPECT_TRUE(Model(parsed(kValid + "R: stay : * : far : light -inf")).at_step(2).forbids(0, 0));
}

TEST(StepSyntax, TheNewKeywordsAreStillNames) {
  EXPECT_EQ(
      parsed("discount: 0.5 actions: 1 states: sky\nhorizon sea\nT: * identity R: 0 : horizon 1")
          .rewards,
      (std::vector<double>{0, 1, 0}));
}

TEST(StepSyntax, FaultsAreNamed) {
  for (const Fault& fault : std::vector<Fault>{
           {"horizon: 4", "horizon: 0", "2:10", "from 1 to 1000000"},
           {"horizon: 4", "horizon: 4 horizon: 5", "2:12", "already given on line 2"},
           {"2 -1", "2", "6:1", "has 1 number, but needs 2"},
           {"2 -1", "2 -inf", "6:20", "must be finite"},
           {"-inf", "inf", "12:21", "-inf forbids"},
           {"discount: 1", "discount: 1 values: cost", "12:21", "inf forbids"},
           {"-inf", "-1000", "4:15", "write 'R: go : far : * : * -inf'"},
           {"O: go : far", "O: go : near", "4:15", "missing O row"},
           {"from-step: 2", "from-step: 2.5", "13:12", "whole number"},
           {"from-step: 2", "from-step: 3 from-step: 2", "13:25", "ascending"},
           {"from-step: 2", "from_step: 2", "13:1", "did you mean 'from-step'"},
           {"far 1\n", "far 0.5\n", "15:22", "at step 2, last set here, sums to 0.5"},
           {"R: stay : *", "R: go : *", "4:15", "missing T row at step 2"}}) {
    EXPECT_EQ(shortfall(kValid, fault), "");
  }
  EXPECT_TRUE(holds(parse_model(kValid + "from-step: 4", "m").warnings.at(0), "never reached"));
}

}  // namespace
}  // namespace pinch::test
