#include "kernels/batch_scan.hpp"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "support/reference.hpp"

namespace pinch::test {
namespace {

using Vectors = std::vector<std::vector<double>>;

std::vector<Index> winners_of(const Vectors& vectors, const std::vector<double>& beliefs,
                              std::vector<Index> labels = {}) {
  while (labels.size() < vectors.size()) labels.push_back(static_cast<Index>(labels.size()));
  const std::vector<std::span<const double>> views(vectors.begin(), vectors.end());
  std::vector<Index> winners(beliefs.size() / vectors[0].size());
  BatchScan::Scratch scratch;
  BatchScan(views, labels).find_winners(beliefs, winners, scratch);
  return winners;
}

TEST(BatchScan, NamesTheBestVectorAtAnySizeAndScale) {
  Random random(1);
  for (Index round = 0; round < 60; ++round) {
    const Index states = 1 + random.below(round % 10 == 0 ? 200 : 20);
    const double scale = std::pow(10, 60.0 * (round % 3) - 60);
    Vectors vectors(1 + round, std::vector<double>(states));
    for (std::vector<double>& values : vectors) {
      std::ranges::generate(values, [&] { return scale * (1000 + random.uniform()); });
    }
    std::vector<double> beliefs;
    std::vector<Index> expected;
    while (expected.size() < 70 - round) {
      const SparseVector belief = random_distribution(random, states);
      std::ranges::copy(to_dense(belief, states), std::back_inserter(beliefs));
      const auto score = [&](const std::vector<double>& values) { return dot(belief, values); };
      expected.push_back(std::ranges::max_element(vectors, {}, score) - vectors.begin());
    }
    EXPECT_EQ(winners_of(vectors, beliefs), expected);
  }
}

TEST(BatchScan, LeavesCloseCallsAndWhatIsNoBelief) {
  const std::vector<double> beliefs{1,   0,    0.5, 0.5,     0.5 + 1e-9, 0.5 - 1e-9, 0.9, 0.2,
                                    1.1, -0.1, 1,   -1e-300, NAN,        1,          0.2, 0.8};
  EXPECT_EQ(winners_of({{1, 0}, {0, 1}}, beliefs),
            (std::vector<Index>{0, kNone, kNone, kNone, kNone, kNone, kNone, 1}));
}

TEST(BatchScan, NeedNotDecideBetweenVectorsOfOneLabel) {
  EXPECT_EQ(winners_of({{1, 0}, {0, 1}, {1, 0}, {0, 1}}, {0.9, 0.1, 0.1, 0.9}, {7, 0, 7, 3}),
            (std::vector<Index>{7, kNone}));
}

}  // namespace
}  // namespace pinch::test
