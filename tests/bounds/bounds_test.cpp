// The parts from which searches build their bounds, each against a plain version.
#include <algorithm>
#include <cmath>
#include <deque>

#include <gtest/gtest.h>

#include "bounds/informed_bounds.hpp"
#include "controllers/policy_value.hpp"
#include "model/belief.hpp"
#include "policy/controller.hpp"
#include "policy/vector_set.hpp"
#include "solvers/pinch/interpolation.hpp"
#include "support/reference.hpp"

namespace pinch {
namespace {

TEST(VectorSet, FindsTheBestVectorWhereFloatsCannotTell) {
  Random random(1);
  for (const Index states : {1, 2, 7, 40}) {
    const Blocks blocks(states);
    const std::vector<double> ceiling(states, 1e6 + 1);
    VectorSet set(blocks, kWhole, ceiling);
    Stage stage{.nodes = std::vector<Node>(101)};
    for (Index id = 0; id < stage.nodes.size(); ++id) {
      std::vector<double>& values = stage.nodes[id].values;
      for (Index state = 0; state < states; ++state)
        values.push_back(1e6 + 1e-7 * random.uniform());
      if (id % 5 == 0) values[random.below(states)] = -1e15;
      set.add(id, stage.nodes[id]);
    }
    VectorSet::Scratch scratch;
    for (int trial = 0; trial < 20; ++trial) {
      const Belief belief = test::random_distribution(random, states, 0.4);
      EXPECT_EQ(set.best(belief, scratch).value, best_node(stage, belief, blocks).value);
    }
  }
}

TEST(QmdpBound, MatchesValueIterationWhereSomeActionsOnlySense) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    ModelData data = test::random_model_data(seed, {.states = 6, .discount = 0.8});
    SparseMatrix transitions;
    for (Index row = 0; row < data.transitions.rows(); ++row) {
      const Entry stay{row % 6, 1};
      transitions.add_row(row / 6 <= seed % 3 ? SparseView(&stay, 1) : data.transitions.row(row));
    }
    data.transitions = transitions;
    const Model model(data);
    const std::vector<double> fast = best_by_state(qmdp_bound(model, {}, {})[0]);
    const std::vector<double> slow = best_by_state(qmdp_bound(model, 150, {}).back());
    for (Index state = 0; state < 6; ++state) EXPECT_NEAR(fast[state], slow[state], 1e-10);
  }
}

class Interpolation : public testing::Test {
 protected:
  static constexpr Index kStates = 8;

  Interpolation() {
    for (Index id = 0; id < 70; ++id) {
      points_.add(id, beliefs_.emplace_back(test::random_distribution(random_, kStates, 0.5)));
      for (const Index which : {0, 1}) points_.set_depth(id, which, 0.2 + 0.01 * (id % 9));
    }
  }

  double tooth(Index slot, SparseView belief) const {
    double ratio = kInfinity;
    for (const auto& [state, mass] : beliefs_[slot])
      ratio = std::min(ratio, value_at(belief, state) / mass);
    return ratio * points_.depths(slot)[0];
  }

  double deepest_tooth(SparseView belief) const {
    double deepest = 0;
    for (Index slot = 0; slot < points_.size(); ++slot)
      deepest = std::max(deepest, tooth(slot, belief));
    return deepest;
  }

  Random random_{2};
  Blocks blocks_{kStates};
  std::deque<Belief> beliefs_;
  PointSet points_{blocks_, kWhole, 2};
};

TEST_F(Interpolation, TheScanRanksTheSawtoothTeeth) {
  PointSet::Fit fit;
  std::vector<Score> top;
  for (int trial = 0; trial < 50; ++trial) {
    const Belief belief = test::random_distribution(random_, kStates, 0.7);
    points_.fit(belief, fit);
    const Weight depth{points_.depth_row(0), 1};
    points_.top(fit, {&depth, 1}, 0, 5, top);
    EXPECT_NEAR(top.empty() ? 0 : top[0].value, deepest_tooth(belief), 1e-6);
    for (const Score& score : top) EXPECT_NEAR(score.value, tooth(score.column, belief), 1e-6);
  }
}

TEST_F(Interpolation, PartsAddUpToTheBeliefAndBeatTheSawtooth) {
  pinching::Interpolator interpolator(kStates);
  const std::vector<double> planes{1};
  for (int trial = 0; trial < 50; ++trial) {
    const Belief belief = test::random_distribution(random_, kStates, 0.8);
    const pinching::Decomposition& parts =
        interpolator.decompose(points_, {belief, planes, 0, {}, 3});
    std::vector<double> total = to_dense(parts.corners, kStates);
    double depth = 0;
    for (const auto& [slot, weight] : parts.points) {
      EXPECT_GT(weight, 0);
      depth += weight * points_.depths(slot)[0];
      for (const auto& [state, mass] : beliefs_[slot]) total[state] += weight * mass;
    }
    for (Index state = 0; state < kStates; ++state)
      EXPECT_NEAR(total[state], value_at(belief, state), 1e-15);
    EXPECT_GE(depth, deepest_tooth(belief) - 1e-9);
  }
}

TEST(FixedPoint, StaysOnItsSideHoweverEarlyItStops) {
  // x = 1 + 0.999 y and y = 3 + 0.999 x.
  const double exact = (1 + 0.999 * 3) / (1 - 0.999 * 0.999);
  for (const Side side : {Side::kBelow, Side::kAbove}) {
    for (const int allowed : {1, 5, 10, 11, 12, 50}) {
      std::vector<double> values{5000, -300};
      const auto sweep = [&] {
        values[0] = 1 + 0.999 * values[1];
        values[1] = 3 + 0.999 * values[0];
      };
      int sweeps = 0;
      const double error = solve_fixed_point(values, 0.999, side, sweep,
                                             {1e-7, [&] { return ++sweeps == allowed; }});
      const double margin = side == Side::kAbove ? values[0] - exact : exact - values[0];
      EXPECT_GE(margin, -1e-8);
      EXPECT_LE(margin, error + 1e-8);
      EXPECT_TRUE(allowed < 50 || error < 1e-6) << "plain sweeps would need thousands";
    }
  }
}

TEST(Controller, EvaluationEarnsItsValuesAndMatchesPlainIteration) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Model model = test::random_model(seed, {.discount = 0.9});
    Random random(seed);
    std::vector<Node> nodes(6);
    for (Node& node : nodes) {
      node = {
          random.below(3), kWhole, {99, 0, -99, 0}, {{0, random.below(6)}, {1, random.below(6)}}};
    }
    Policy policy = stationary_policy(model.states(), nodes);
    policy.stages[0].outside = worst_value(model, kInfinity);
    evaluate_controller(model, policy.blocks, policy.stages[0], {1e-9});
    EXPECT_LE(test::largest_unearned_value(model, policy), 1e-12);

    for (int sweep = 0; sweep < 300; ++sweep) {
      for (Node& node : nodes) {
        for (Index state = 0; state < model.states(); ++state) {
          double value = model.reward(node.action, state);
          for (const auto& [observation, next] : node.links) {
            const auto joint =
                test::joint_successor(model, to_dense({{{state, 1}}}, 4), node.action, observation);
            value += 0.9 * dot(to_sparse(joint), nodes[next].values);
          }
          node.values[state] = value;
        }
      }
    }
    EXPECT_NEAR(start_value(policy, model), start_value(stationary_policy(4, nodes), model), 1e-8);
  }
}

TEST(InformedBounds, AreOrderedAndMeetTheirLongHorizons) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const Model model = test::random_model(seed, {.states = 6, .discount = 0.9, .density = 0.3});
    const auto values = [&](std::optional<Index> horizon) {
      const Precision precision{1e-10};
      return std::vector{
          start_value(blind_policy(model, horizon, precision), model),
          start_value(to_policy(fast_informed_bound(model, horizon, precision), false), model),
          start_value(to_policy(qmdp_bound(model, horizon, precision), false), model)};
    };
    const std::vector<double> unending = values({});
    const std::vector<double> long_run = values(300);
    for (const int bound : {0, 1, 2}) EXPECT_NEAR(unending[bound], long_run[bound], 1e-8);
    EXPECT_LE(unending[0], unending[1] + 1e-8);
    EXPECT_LE(unending[1], unending[2] + 1e-8);
  }
}

}  // namespace
}  // namespace pinch
