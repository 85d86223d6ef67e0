// What release 0.1.1 wrote opens, and means what it did. The numbers are those that it printed.
#include <string>

#include <gmock/gmock.h>

#include "controllers/policy_value.hpp"
#include "io/policies/policy_file.hpp"
#include "io/policy_playing.hpp"
#include "io/results/trace_file.hpp"
#include "pinch/agent.hpp"
#include "pinch/certificate.hpp"
#include "pinch/model_file.hpp"
#include "support/paths.hpp"

namespace pinch::test {
namespace {

constexpr double kTiger = 19.3713683748;
constexpr double kTigerInFiveSteps = 2.763096193125;
constexpr double kRocks = 17.924498576382;

std::string released(const std::string& name) { return project_file("tests/released/" + name); }

class ReleasedFiles : public testing::Test {
 protected:
  static Policy policy(const std::string& name, const Model& model) {
    PolicyFile file = read_policy_file(released(name), model);
    EXPECT_THAT(file.warnings, testing::IsEmpty()) << name;
    return std::move(file.policy);
  }

  Model tiger = read_model(released("tiger.pomdp")).model;
  Model rocks = read_model(released("rocks.pomdpx")).model;
};

TEST_F(ReleasedFiles, OfVectorsKeepTheirValuesAndLinks) {
  const Policy whole = policy("vectors.json", tiger);
  EXPECT_NEAR(start_value(whole, tiger), kTiger, 1e-9);
  EXPECT_NEAR(exact_return(tiger, whole), kTiger, 1e-7);
  EXPECT_EQ(policy("vectors.alpha", tiger), whole);
  EXPECT_EQ(policy("vectors.pg", tiger), whole);
  Policy unlinked = whole;
  for (Node& node : unlinked.stages[0].nodes) node.links.clear();
  EXPECT_EQ(policy("vectors.policy", tiger), unlinked);
}

TEST_F(ReleasedFiles, WithAHorizonPlayAllItsSteps) {
  for (const char* name : {"horizon.alpha", "horizon.pg", "horizon.json"}) {
    for (const Play play : {Play::kVector, Play::kLookahead, Play::kController}) {
      const Player player = policy_player(tiger, policy(name, tiger), play);
      EXPECT_EQ(player.horizon, 5) << name;
      EXPECT_NEAR(play_every_history(tiger, player).value, kTigerInFiveSteps, 1e-9) << name;
    }
  }
}

TEST_F(ReleasedFiles, WithBlocksKeepTheirValues) {
  EXPECT_EQ(policy("blocks.json", rocks).blocks.size(), 18);
  EXPECT_NEAR(start_value(policy("blocks.json", rocks), rocks), kRocks, 1e-9);
  EXPECT_NEAR(start_value(policy("blocks.policy", rocks), rocks), kRocks, 1e-9);
  EXPECT_NEAR(exact_return(rocks, policy("blocks.json", rocks)), kRocks, 1e-6);
}

TEST_F(ReleasedFiles, OfAStochasticControllerEarnWhatTheyDid) {
  EXPECT_NEAR(exact_return(tiger, policy("stochastic.json", tiger)), kTiger, 1e-7);
}

TEST_F(ReleasedFiles, OfUpperBoundsValueActionsAsTheyDid) {
  for (const auto& [name, listen, open] : {std::tuple{"grid.json", 28.1885679936, -18.2208604044},
                                           {"sawtooth.json", 19.3713683749, -26.5972000438},
                                           {"one-step.json", 49.6056091148, 2.1253286591}}) {
    const auto agent = policy_player(tiger, policy(name, tiger)).make_agent();
    agent->begin(tiger.data().start, Random(0));
    EXPECT_EQ(agent->act(), 0);
    EXPECT_NEAR(agent->action_values()[0].value_or(0), listen, 1e-8) << name;
    EXPECT_NEAR(agent->action_values()[2].value_or(0), open, 1e-8) << name;
  }
}

TEST_F(ReleasedFiles, OfALearnedTableSolveTheirMaze) {
  const Model maze = read_model(released("t-maze.pomdp")).model;
  const Policy table = policy("table.json", maze);
  EXPECT_EQ(std::get<ActionTable>(table.form).rows.size(), 253);
  EXPECT_NEAR(play_every_history(maze, policy_player(maze, table)).value, 1.93, 0.01);
}

TEST_F(ReleasedFiles, OfCertificatesProveTheirBounds) {
  for (const auto& [name, model, lower, upper] :
       {std::tuple{"vectors.certificate", &tiger, kTiger, kTiger},
        {"horizon.certificate", &tiger, kTigerInFiveSteps, kTigerInFiveSteps},
        {"blocks.certificate", &rocks, kRocks, 18.407775930705}}) {
    const auto proven = verify(*model, read_certificate(released(name), *model));
    EXPECT_NEAR(proven.lower, lower, 1e-6) << name;
    EXPECT_NEAR(proven.upper, upper, 1e-4) << name;
  }
}

TEST_F(ReleasedFiles, OfATraceKeepEveryRow) {
  const Trace trace = read_trace(read_source(released("vectors.trace.csv")), "run");
  ASSERT_EQ(trace.lower.size(), 12);
  EXPECT_THAT(trace.upper.front(), testing::ElementsAre(0.000329, 87.17955180875369));
  EXPECT_THAT(trace.lower.back(), testing::ElementsAre(0.001043, 19.371368374820484));
}

}  // namespace
}  // namespace pinch::test
