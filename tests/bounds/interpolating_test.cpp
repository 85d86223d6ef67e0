// The sawtooth bound and the Freudenthal grid, against their definitions.
#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include <gtest/gtest.h>

#include "bounds/sawtooth.hpp"
#include "bounds/simplex_grid.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

struct PlainSawtooth {
  std::vector<double> corners;
  std::deque<SparseVector> points;
  std::vector<double> values;

  double at(SparseView belief) const {
    const double plane = dot(belief, corners);
    double least = plane;
    for (std::size_t point = 0; point < points.size(); ++point) {
      double ratio = kInfinity;
      for (const auto& [state, mass] : points[point]) {
        ratio = std::min(ratio, value_at(belief, state) / mass);
      }
      least = std::min(least, plane + ratio * (values[point] - dot(points[point], corners)));
    }
    return least;
  }
};

TEST(Sawtooth, DipsByTheShareOfAPointThatFits) {
  const Blocks blocks(2);
  const SparseVector point{{0, 0.6}, {1, 0.4}};
  const SparseVector belief{{0, 0.8}, {1, 0.2}};
  SawtoothBound bound(blocks, {-2, -20});
  SawtoothBound::Lookup lookup;
  SawtoothBound::Scratch scratch;
  const Index number = bound.add(point, -8);
  EXPECT_DOUBLE_EQ(bound.look_up(belief, lookup, scratch), -5.6);
  bound.lower(number, -10);
  EXPECT_DOUBLE_EQ(bound.look_up(belief, lookup, scratch), -6);
}

TEST(Sawtooth, AgreesWithItsDefinitionAsPointsFallAndArePruned) {
  for (const Index states : {2, 5, 19}) {
    Random random(states);
    const Blocks blocks(states);
    PlainSawtooth plain{std::vector<double>(states, 10)};
    SawtoothBound bound(blocks, plain.corners);
    SawtoothBound::Scratch scratch;
    const SparseVector watched = test::random_distribution(random, states);
    SawtoothBound::Lookup kept;

    for (int step = 0; step < 400; ++step) {
      Index point = random.below(plain.points.size());
      if (step % 3 != 2) {
        plain.points.push_back(test::random_distribution(random, states, step % 2 == 0 ? 0.4 : 1));
        plain.values.push_back(10 - random.uniform());
        point = bound.add(plain.points.back(), plain.values.back());
      } else {
        bound.lower(point, plain.values[point] -= random.uniform());
      }
      if (plain.points[point].size() == 1) {
        double& corner = plain.corners[plain.points[point][0].index];
        corner = std::min(corner, plain.values[point]);
      }
      if (step == 399) bound.prune();

      const SparseVector belief = test::random_distribution(random, states, 0.8);
      SawtoothBound::Lookup fresh;
      ASSERT_NEAR(bound.look_up(belief, fresh, scratch), plain.at(belief), 1e-5);
      ASSERT_GE(bound.look_up(watched, kept, scratch), plain.at(watched) - 1e-12);
    }
    EXPECT_NEAR(kept.value, plain.at(watched), 1e-5);
    EXPECT_LT(bound.teeth(), plain.points.size());
  }
}

TEST(SimplexGrid, ListsEachPointOnce) {
  const SimplexGrid grid(4, 5);
  const SparseMatrix points = grid.points();
  ASSERT_EQ(points.rows(), 56);
  EXPECT_EQ(SimplexGrid::size_of(4, 5), 56);
  EXPECT_EQ(SimplexGrid::finest(4, 83), 5);
  std::set<std::vector<double>> distinct;
  for (Index point = 0; point < grid.size(); ++point) {
    distinct.insert(to_dense(points.row(point), 4));
  }
  EXPECT_EQ(distinct.size(), 56);
}

TEST(SimplexGrid, SurroundsABeliefWithNearbyPointsThatAddUpToIt) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Index states = 1 + random.below(6);
    const SimplexGrid grid(states, 1 + random.below(6));
    const SparseMatrix points = grid.points();
    const SparseVector drawn = test::random_distribution(random, states, 0.7);
    const SparseView belief = trial % 4 == 0 ? points.row(random.below(grid.size())) : drawn;

    SimplexGrid::Locator locator(grid);
    std::vector<double> total(states);
    double nearest = kInfinity;
    for (const auto& [point, weight] : locator.surround(belief)) {
      EXPECT_GT(weight, 0);
      double distance = 0;
      for (Index state = 0; state < states; ++state) {
        const double mass = value_at(points.row(point), state);
        total[state] += weight * mass;
        distance += std::abs(mass - value_at(belief, state));
        EXPECT_LE(std::abs(mass - value_at(belief, state)), 2.0 / grid.granularity());
      }
      nearest = std::min(nearest, distance);
    }
    for (Index state = 0; state < states; ++state) {
      EXPECT_NEAR(total[state], value_at(belief, state), 1e-14);
    }
    if (states <= 3) {
      EXPECT_LE(nearest, grid.density() + 1e-12);
    }
  }
}

}  // namespace
}  // namespace pinch
