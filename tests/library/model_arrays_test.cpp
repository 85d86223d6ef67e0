#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <pinch/pinch.hpp>

#include "support/paths.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;

class TigerArrays : public testing::Test {
 protected:
  ModelArrays arrays() const {
    return {.states = Names(2),
            .actions = Names(3),
            .observations = Names(2),
            .transitions = transitions_,
            .emissions = emissions_,
            .rewards = rewards_,
            .discount = 0.95};
  }

  static std::string refusal(const ModelArrays& arrays) {
    try {
      build_model(arrays);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  std::vector<double> transitions_{1, 0, 0, 1, .5, .5, .5, .5, .5, .5, .5, .5};
  std::vector<double> emissions_{.85, .15, .15, .85, .5, .5, .5, .5, .5, .5, .5, .5};
  std::vector<double> rewards_{-1, -1, -100, 10, 10, -100};
};

TEST_F(TigerArrays, GiveTheModelOfTheFile) {
  const Model read = read_model(project_file("problems/tiger.pomdp")).model;
  ModelArrays named = arrays();
  named.states = read.data().states;
  named.actions = read.data().actions;
  named.observations = read.data().observations;
  const Model built = build_model(named);
  EXPECT_TRUE(built.data() == read.data());

  const TempFolder folder;
  for (const ModelFormat format : {ModelFormat::kPomdp, ModelFormat::kPomdpx}) {
    write_model(folder / "tiger", format, built);
    EXPECT_TRUE(read_model(folder / "tiger").model.data() == built.data());
  }
}

TEST_F(TigerArrays, CostsAreNegativeRewards) {
  ModelArrays costly = arrays();
  costly.objective = Objective::kCost;
  const Model model = build_model(costly);
  EXPECT_EQ(model.reward(1, 0), 100);
  EXPECT_EQ(model.in_own_units(model.reward(1, 0)), -100);
}

TEST_F(TigerArrays, ARoundedRowIsRescaled) {
  transitions_[4] = transitions_[5] = 0.4995;
  EXPECT_EQ(build_model(arrays()).transitions(1, 0)[0].value, 0.5);
}

TEST_F(TigerArrays, AFaultyNumberIsNamedByArrayAndIndex) {
  emissions_[7] = 0.4;
  EXPECT_EQ(refusal(arrays()), "emissions[1][1] sums to 0.9, not 1");
  transitions_[9] = NAN;
  EXPECT_THAT(refusal(arrays()), HasSubstr("transitions[2][0][1]: a probability must be"));
  std::ranges::copy(std::vector{.9, .3, .1, .7}, transitions_.begin());
  EXPECT_EQ(refusal(arrays()),
            "transitions[0][0] sums to 1.2, not 1; its last two axes seem to be swapped");
  transitions_.pop_back();
  EXPECT_EQ(refusal(arrays()), "transitions has 11 numbers, but needs 12: its shape is 3 x 2 x 2");
  rewards_[3] = kInfinity;
  EXPECT_THAT(refusal(arrays()), HasSubstr("rewards[1][1]: "));
}

TEST_F(TigerArrays, AnInfiniteLossForbidsAnActionThatThenNeedsNoRow) {
  rewards_[2] = -kInfinity;
  transitions_[4] = transitions_[5] = 0;
  const Model model = build_model(arrays());
  EXPECT_TRUE(model.forbids(1, 0));
  EXPECT_TRUE(model.allows(Belief{{1, 1}}, 1));
  EXPECT_FALSE(model.allows(Belief{{0, 1e-200}, {1, 1}}, 1));
  EXPECT_EQ(model.min_reward(), -100);
  emissions_[4] = emissions_[5] = 0;  // The other state still leads here.
  EXPECT_EQ(refusal(arrays()), "emissions[1][0] sums to 0, not 1");
}

TEST_F(TigerArrays, ChangesReplaceOnlyTheArraysThatTheyGive) {
  const std::vector<double> deaf(12, 0.5);
  const std::vector<double> dear{-5, -5, -200, 10, 10, -200};
  ModelArrays changing = arrays();
  changing.changes = {{.step = 2, .emissions = deaf}, {.step = 5, .rewards = dear}};
  const Model model = build_model(changing);
  EXPECT_EQ(model.at_step(1).emissions(0, 0)[0].value, 0.85);
  EXPECT_EQ(model.at_step(2).emissions(0, 0)[0].value, 0.5);
  EXPECT_EQ(model.at_step(4).reward(0, 0), -1);
  EXPECT_EQ(model.at_step(9).reward(0, 0), -5);
  EXPECT_EQ(model.at_step(9).emissions(0, 0)[0].value, 0.5);
  EXPECT_EQ(model.min_reward(), -200);
  changing.changes[1].rewards = deaf;
  EXPECT_THAT(refusal(changing), HasSubstr("changes[1].rewards has 12 numbers"));
  changing.changes[1].step = 2;
  EXPECT_EQ(refusal(changing), "changes[1].step must be above 2, not 2");
}

TEST_F(TigerArrays, TheRestIsCheckedToo) {
  ModelArrays faulty = arrays();
  const std::vector start{0.5, 0.6};
  faulty.start = start;
  EXPECT_EQ(refusal(faulty), "start sums to 1.1, not 1");
  faulty.discount = 1.5;
  EXPECT_THAT(refusal(faulty), HasSubstr("discount must be from 0 to 1"));
  faulty.discount.reset();
  EXPECT_EQ(refusal(faulty), "the discount is missing");
  faulty.actions = Names(4'000'000'000);
  EXPECT_THAT(refusal(faulty), HasSubstr("too large"));
  faulty.states = Names({"left", "right", "left"});
  EXPECT_EQ(refusal(faulty), "states[2]: the name 'left' is taken");
  EXPECT_EQ(refusal({}), "states: there must be at least one");
}

TEST_F(TigerArrays, FaultySparseRowsAreNamed) {
  const auto with = [&](const std::vector<std::int64_t>& offsets,
                        const std::vector<std::int64_t>& columns) {
    const std::vector<double> ones(6, 1);
    ModelArrays sparse = arrays();
    sparse.transitions = CompressedRows{offsets, columns, ones};
    return refusal(sparse);
  };
  const std::vector<std::int64_t> offsets{0, 1, 2, 3, 4, 5, 6};
  const std::vector<std::int64_t> columns{0, 1, 0, 1, 0, 1};
  EXPECT_EQ(with(offsets, columns), "accepted");
  EXPECT_THAT(with({}, columns), HasSubstr("transitions.offsets has 0 numbers, but needs 7"));
  EXPECT_THAT(with({-1, 1, 2, 3, 4, 5, 6}, columns), HasSubstr("transitions.offsets[0] is -1"));
  EXPECT_THAT(with({0, 1, 9, 3, 4, 5, 6}, columns), HasSubstr("transitions.offsets[3] is 3"));
  EXPECT_THAT(with({0, 1, 2, 3, 4, 5, 7}, columns), HasSubstr("transitions.offsets[6] is 7"));
  EXPECT_THAT(with(offsets, {0}), HasSubstr("transitions.columns has 1 number, but needs 6"));
  EXPECT_EQ(with(offsets, {0, 1, 0, 2, 0, 1}), "transitions.columns[3] must be from 0 to 1, not 2");
  EXPECT_EQ(with({0, 1, 2, 2, 4, 5, 6}, columns), "transitions[1][0] sums to 0, not 1");
}

TEST(ModelArrays, SparseRowsInAnyOrderAndWithRepeatsMatchDenseOnes) {
  constexpr Index kDraws = 8;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Index states = 1 + random.below(40);
    const Index actions = 1 + random.below(3);
    const std::size_t rows = std::size_t{states} * actions;
    std::vector<double> dense(rows * states);
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int64_t> columns;
    for (std::size_t row = 0; row < rows; ++row) {
      for (Index draw = 0; draw < kDraws; ++draw) {
        columns.push_back(random.below(states));
        dense[row * states + columns.back()] += 1.0 / kDraws;
      }
      offsets.push_back(std::ssize(columns));
    }
    const std::vector values(columns.size(), 1.0 / kDraws);
    const std::vector rewards(rows, 1.0);
    const auto build = [&](const Distributions& table) {
      return build_model(
          {Names(states), Names(actions), Names(states), table, table, rewards, 0.9});
    };
    EXPECT_TRUE(build(dense).data() == build(CompressedRows{offsets, columns, values}).data())
        << seed;
  }
}

}  // namespace
}  // namespace pinch::test
