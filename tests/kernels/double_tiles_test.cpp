#include "kernels/double_tiles.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "kernels/narrow_tile.hpp"
#include "support/reference.hpp"

namespace pinch::test {
namespace {

TEST(DoubleTiles, FindTheHighestAndTheClosestAtEverySize) {
  constexpr Index kStates = 5;
  Random random(1);
  DoubleTiles tiles(kStates);
  std::vector<std::vector<double>> vectors;
  const std::vector<double> above(kStates, 2);
  while (vectors.size() < 70) {
    std::vector<double>& added = vectors.emplace_back(kStates);
    std::ranges::generate(added, [&] { return random.uniform(); });
    tiles.add(added);

    const SparseVector belief = random_distribution(random, kStates);
    const auto score = [&](const std::vector<double>& values) { return dot(belief, values); };
    const auto highest = std::ranges::max_element(vectors, {}, score);
    EXPECT_EQ(tiles.highest(belief).index, highest - vectors.begin());
    EXPECT_EQ(tiles.leader(belief, 0).index, highest - vectors.begin());
    EXPECT_NEAR(tiles.highest(belief).score, score(*highest), 1e-14);

    const auto least = [](const std::vector<double>& values) { return std::ranges::min(values); };
    const auto closest = std::ranges::max_element(vectors, {}, least);
    EXPECT_EQ(tiles.closest(above).index, closest - vectors.begin());
    EXPECT_DOUBLE_EQ(tiles.closest(above).score, 2 - least(*closest));
  }
}

TEST(NarrowTile, ScoresEachColumnForAnyNumberOfWeights) {
  Random random(2);
  std::vector<NarrowRow> tile(11);
  std::vector<Weight> weights;
  std::vector<double> expected(NarrowRow::kColumns);
  for (Index row = 0; row < tile.size(); ++row) {
    std::ranges::generate(tile[row].cells, [&] { return static_cast<float>(random.uniform()); });
    weights.push_back({row, static_cast<float>(random.uniform())});
    const NarrowRow scores = column_scores(tile.data(), weights);
    for (Index column = 0; column < expected.size(); ++column) {
      expected[column] += weights.back().value * tile[row].cells[column];
      EXPECT_NEAR(scores.cells[column], expected[column], 1e-5);
    }
  }
}

}  // namespace
}  // namespace pinch::test
