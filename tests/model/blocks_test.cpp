#include "pinch/blocks.hpp"

#include <gtest/gtest.h>

#include "model/belief.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

TEST(Blocks, FindsTheVisiblePartOfTheState) {
  const Model model = test::random_model(1, {.states = 3, .density = 1, .visible_values = 4});
  const Blocks blocks = find_blocks(model);
  ASSERT_EQ(blocks.size(), 5);
  for (Index state = 0; state < model.states(); ++state) {
    EXPECT_EQ(blocks.block_of(state), 1 + state / 3);
    EXPECT_EQ(blocks.position(blocks.block_of(state), state), state % 3);
  }
  EXPECT_EQ(blocks.block_of(model.start()), kWhole);
}

TEST(Blocks, LeavesAFullyHiddenModelWhole) {
  EXPECT_EQ(find_blocks(test::random_model(1, {.density = 1})), Blocks(4));
}

TEST(Blocks, SuccessorsOfABlockLieWithinOneBlock) {
  int divided = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Model model =
        test::random_model(seed, {.states = 30, .observations = 12, .density = 0.01});
    const Blocks blocks = find_blocks(model);
    divided += static_cast<int>(blocks.size() > 1);
    BeliefUpdater updater(model);
    for (Index block = 1; block < blocks.size(); ++block) {
      Belief belief;
      for (const Index state : blocks.states(block)) belief.push_back({state, 1});
      for (Index action = 0; action < model.actions(); ++action) {
        for (const Successor& next : updater.successors(belief, action)) {
          EXPECT_NE(blocks.block_of(next.belief), kWhole);
        }
      }
    }
  }
  EXPECT_GT(divided, 25);
}

}  // namespace
}  // namespace pinch
