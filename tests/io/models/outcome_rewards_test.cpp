// Rewards that depend on the next state or the observation, through both readers and writers.
#include "model/outcome_rewards.hpp"

#include <array>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "fuzz/model_target.hpp"
#include "io/models/reading.hpp"
#include "pinch/random.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

constexpr Index kSize = 3;
constexpr Index kCells = kSize * kSize * kSize * kSize;

/// The action, state, next state and observation of a cell.
std::array<Index, 4> digits(Index cell) {
  return {cell / 27, cell / 9 % 3, cell / 3 % 3, cell % 3};
}

TEST(OutcomeRewards, AreThoseOfTheLastLineThatCoversThemAndSurviveConversion) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const bool costs = seed % 2 == 0;
    std::string text = fmt::format(
        "discount: 0.5 values: {} states: 3 actions: 3 observations: 3 T: * uniform O: * uniform\n",
        costs ? "cost" : "reward");
    std::array<double, kCells> wanted{};
    for (Index line = 0; line <= seed % 7; ++line) {
      std::array<Index, 4> fields{};
      text += "R";
      for (Index& field : fields) {
        field = random.below(2 * kSize);
        text += field < kSize ? fmt::format(" : {}", field) : " : *";
      }
      const double value = random.below(9) - 4.0;
      text += fmt::format(" {}\n", value);
      for (Index cell = 0; cell < kCells; ++cell) {
        const auto covers = [](Index field, Index digit) {
          return field >= kSize || field == digit;
        };
        if (std::ranges::equal(fields, digits(cell), covers)) wanted[cell] = costs ? -value : value;
      }
    }
    const Model read(parsed(text));
    for (const Model& model : {read, Model(parsed(model_text(read, ModelFormat::kPomdp))),
                               Model(parsed(model_text(read, ModelFormat::kPomdpx)))}) {
      for (Index cell = 0; cell < kCells; ++cell) {
        const auto [action, state, next, seen] = digits(cell);
        ASSERT_NEAR(drawn_reward(model, action, state, next, seen), wanted[cell], 1e-12) << text;
      }
    }
  }
}

TEST(OutcomeRewards, OfPomdpxAddUpOverItsTables) {
  // Entering room s1 pays 8, and a click costs 4. The room is the slow part of each index.
  const Model door = read_model(project_file("tests/fuzz/corpus/pomdpx/tables.pomdpx")).model;
  EXPECT_EQ(drawn_reward(door, 1, 0, 2, 2), 8);
  EXPECT_EQ(drawn_reward(door, 1, 0, 0, 0), 0);
  EXPECT_EQ(drawn_reward(door, 0, 0, 0, 1), -4);
}

TEST(OutcomeRewards, TellModelsApartAndAreNotKeptIfTheyDoNotVary) {
  const std::string head = "discount: 0.5 states: 2 actions: 1 T: * uniform ";
  const ModelData first = parsed(head + "R: * : * : 0 2");
  EXPECT_TRUE(first == parsed(head + "R: 0 2 0 2 0"));
  EXPECT_FALSE(first == parsed(head + "R: * : * : 1 2"));
  EXPECT_FALSE(first == parsed(head + "R: * : * : * 1"));
  EXPECT_TRUE(first == parsed(model_text(Model(first), ModelFormat::kPomdp)));
  EXPECT_EQ(parsed(head + "R: 0 1 1 2 2").outcome_rewards, nullptr);
}

}  // namespace
}  // namespace pinch::test
