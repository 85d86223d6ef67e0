#include <algorithm>
#include <set>

#include <gtest/gtest.h>

#include "exact/pruning/cross_sum.hpp"
#include "exact/pruning/excess.hpp"
#include "exact/pruning/prune.hpp"
#include "support/packing_problem.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

/// Values lie in [0, 1]. With few `levels`, many vectors tie, repeat or only touch the envelope.
Vectors random_vectors(Random& random, Index states, Index count, Index levels = 1 << 30) {
  Vectors vectors(states, count);
  for (Index index = 0; index < count; ++index) {
    for (double& value : vectors[index]) value = random.below(levels + 1) / (1.0 * levels);
  }
  return vectors;
}

/// The most by which a vector beats the best of the rivals at one belief, according to Clp.
double margin(std::span<const double> vector, const Vectors& rivals, Index except = kNone) {
  constexpr double kOffset = 10;
  test::PackingProblem game{.capacity = std::vector<double>(vector.size(), 1)};
  for (Index rival = 0; rival < rivals.size(); ++rival) {
    if (rival == except) continue;
    std::vector<double>& column = game.columns.emplace_back(vector.begin(), vector.end());
    for (Index state = 0; state < vector.size(); ++state) {
      column[state] += kOffset - rivals[rival][state];
    }
    game.costs.push_back(1);
  }
  return game.costs.empty() ? kInfinity : 1 / test::clp_optimum(game).value_or(0) - kOffset;
}

double excess(const Vectors& above, const Vectors& below) {
  double largest = 0;
  for (Index index = 0; index < above.size(); ++index) {
    largest = std::max(largest, margin(above[index], below));
  }
  return largest;
}

double best_value(const Vectors& vectors, SparseView belief) {
  double best = -kInfinity;
  for (Index index = 0; index < vectors.size(); ++index) {
    best = std::max(best, dot(belief, vectors[index]));
  }
  return best;
}

void expect_needed_and_witnessed(const Vectors& kept, const SparseMatrix& witnesses) {
  for (Index index = 0; index < kept.size(); ++index) {
    EXPECT_GT(margin(kept[index], kept, index), 1e-9);
    EXPECT_NEAR(sum(witnesses.row(index)), 1, 1e-12);
    EXPECT_NEAR(dot(witnesses.row(index), kept[index]), best_value(kept, witnesses.row(index)),
                1e-9);
  }
}

TEST(DoubleTiles, ScansMatchPlainLoops) {
  Random random(1);
  for (Index count = 1; count < 80; ++count) {
    const Vectors vectors = random_vectors(random, 1 + count % 7, count + 5);
    DoubleTiles tiles = tiles_of(vectors);
    tiles.truncate(count);
    const SparseVector belief = test::random_distribution(random, vectors.length(), 0.5);
    const std::vector<double> above(vectors.length(), 2);
    std::vector<double> dots;
    std::vector<double> excesses;
    for (Index index = 0; index < count; ++index) {
      dots.push_back(dot(belief, vectors[index]));
      excesses.push_back(2 - std::ranges::min(vectors[index]));
    }
    EXPECT_EQ(tiles.highest(belief).index, std::ranges::max_element(dots) - dots.begin());
    EXPECT_NEAR(tiles.highest(belief).score, std::ranges::max(dots), 1e-14);
    EXPECT_EQ(tiles.leader(belief, 0).index, tiles.highest(belief).index);
    EXPECT_EQ(tiles.closest(above).index, std::ranges::min_element(excesses) - excesses.begin());
    EXPECT_EQ(tiles.closest(above).score, std::ranges::min(excesses));
  }
}

TEST(Prune, KeepsJustTheVectorsThatClpFindsUseful) {
  EffortBudget effort;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Vectors vectors = random_vectors(random, 1 + seed % 9, 50, seed % 2 == 0 ? 4 : 1 << 30);
    const Pruned pruned = prune(vectors, {}, 1e-10, effort);
    const Vectors kept = vectors.select(pruned.kept);
    EXPECT_LE(excess(vectors, kept), 1e-8);
    EXPECT_LE(pruned.loss, 1e-10);
    expect_needed_and_witnessed(kept, pruned.witnesses);
  }
}

TEST(Prune, ReportsWhatACoarseMarginLoses) {
  EffortBudget effort;
  Random random(2);
  const Vectors vectors = random_vectors(random, 12, 400);
  const Pruned coarse = prune(vectors, {}, 0.03, effort);
  ASSERT_GT(coarse.kept.size(), 128) << "too few to be shared among threads";
  EXPECT_LT(coarse.kept.size(), prune(vectors, {}, 1e-10, effort).kept.size());
  EXPECT_LE(excess(vectors, vectors.select(coarse.kept)), coarse.loss + 1e-8);
  EXPECT_LE(coarse.loss, 0.03);
}

TEST(Prune, SeesSmallDifferencesBesideAHugePenalty) {
  Vectors vectors(3);
  for (const std::vector<double>& vector : std::vector<std::vector<double>>{
           {1, 0, 0}, {0, 1, 0}, {0.4, 0.4, -1e15}, {0.6, 0.6, -1e15}, {0.8, 0.1, -2e15}}) {
    vectors.add(vector);
  }
  EffortBudget effort;
  const Pruned pruned = prune(vectors, {}, 1e-9, effort);
  EXPECT_EQ(std::set(pruned.kept.begin(), pruned.kept.end()), std::set<Index>({0, 1, 3}));
  EXPECT_EQ(pruned.loss, 0);
}

TEST(Prune, BoundsTheLargestExcessClosely) {
  EffortBudget effort;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Vectors above = random_vectors(random, 2 + seed % 5, 20);
    const Vectors below = random_vectors(random, 2 + seed % 5, 20);
    const double bound = largest_excess(above, below, 1e-9, effort).bound;
    EXPECT_GE(bound, excess(above, below) - 1e-8);
    EXPECT_LE(bound, 1.1 * excess(above, below) + 1e-8);
  }
}

struct Terms {
  Terms(std::uint64_t seed, Index levels) {
    Random random(seed);
    EffortBudget effort;
    for (int set = 0; set < 3; ++set) {
      const Vectors vectors = random_vectors(random, 2 + seed % 4, 8, levels);
      const Pruned pruned = prune(vectors, {}, 1e-10, effort);
      sets.push_back(vectors.select(pruned.kept));
      witnesses.push_back(pruned.witnesses);
    }
    all = add_up(sets, all_sums(sets, effort), effort);
  }

  std::vector<Vectors> sets;
  std::vector<SparseMatrix> witnesses;
  Vectors all;
};

TEST(CrossSum, FindsJustTheUsefulSums) {
  EffortBudget effort;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const Terms terms(seed, seed % 3 == 0 ? 4 : 1 << 30);
    const CrossSums sums = useful_sums(terms.sets, terms.witnesses, 1e-10, effort);
    const Vectors kept = add_up(terms.sets, sums, effort);
    EXPECT_LE(excess(terms.all, kept), 1e-8);
    expect_needed_and_witnessed(kept, sums.witnesses);
  }
}

TEST(CrossSum, ReportsWhatACoarseMarginLoses) {
  EffortBudget effort;
  double largest = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Terms terms(seed, 1 << 30);
    const CrossSums sums = useful_sums(terms.sets, terms.witnesses, 0.1, effort);
    EXPECT_LE(excess(terms.all, add_up(terms.sets, sums, effort)), sums.loss + 1e-8);
    largest = std::max(largest, sums.loss);
  }
  EXPECT_GT(largest, 0.01);
  EXPECT_LE(largest, 0.2);
}

}  // namespace
}  // namespace pinch
