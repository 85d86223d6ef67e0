// Explaining a policy, writing it as C, and batches as experiments.
#include <gmock/gmock.h>

#include "cli/workflow_fixture.hpp"

namespace pinch::test::workflow {
namespace {

using testing::HasSubstr;

/// Reads lines of `EPISODE ACTION OBSERVATION`, and prints how many it agrees with.
constexpr const char* kReplay = R"(#include <stdio.h>
#include <string.h>
#include "my-bot.h"

int main(void) {
  char action[99], seen[99];
  int episode, last = -1, steps = 0;
  my_bot_node node = MY_BOT_NONE;
  for (; scanf("%d %98s %98s", &episode, action, seen) == 3; last = episode, ++steps) {
    int observation = 0;
    if (episode != last) node = my_bot_start();
    if (strcmp(action, my_bot_action_name(my_bot_action(node))) != 0) return 1;
    while (strcmp(seen, my_bot_observation_name(observation)) != 0) {
      if (++observation == MY_BOT_OBSERVATIONS) return 2;
    }
    node = my_bot_next(node, observation);
  }
  printf("%d\n", steps);
  return my_bot_next(0, MY_BOT_OBSERVATIONS) != MY_BOT_NONE || my_bot_action(-1) != MY_BOT_NONE;
}
)";

class Publishing : public Workflow {
 protected:
  void expect_header_to_replay(const std::string& model, const Words& options) {
    Words solve{"solve", model, "-o", "p", "--format", "json"};
    solve.insert(solve.end(), options.begin(), options.end());
    pinch(solve);
    ASSERT_EQ(pinch({"convert", "p.json", "my-bot.h", "--model", model, "--to", "c"}).err, "");
    ASSERT_EQ(pinch({"simulate", model, "--policy", "p.json", "--play", "controller", "--episodes",
                     "30", "--trace", "steps.csv"})
                  .status,
              0);
    folder_.write("replay.c", kReplay);
    const Outcome outcome = shell(R"sh(set -e
      cc -std=c99 -Wall -Wextra -Wconversion -pedantic -Werror replay.c -o replay
      awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
               { print $at["episode"], $at["action"], $at["observation"] }' steps.csv | ./replay)sh");
    EXPECT_EQ(outcome.status, 0) << model << outcome.err;
    EXPECT_EQ(outcome.out, std::to_string(std::ranges::count(text("steps.csv"), '\n') - 1) + '\n');
  }
};

TEST_F(Publishing, ExplainPrintsTheThresholdsAndInformationOfTheContract) {
  pinch({"solve", tiger_});
  const Json found = Json::parse(
      pinch({"explain", tiger_, "--policy", "tiger.alpha", "--depth", "2", "--json"}).out);
  EXPECT_EQ(found["thresholds"][0]["action"], "open-left");
  EXPECT_EQ(found["thresholds"][0]["from"], 0);
  EXPECT_NEAR(found["thresholds"][1]["to"], 0.96035, 1e-5);
  EXPECT_NEAR(found["information"]["perfect"], 200, 1e-3);
  EXPECT_NEAR(found["information"]["none"], -20, 1e-3);
  EXPECT_EQ(found["tree"][0]["branches"][1]["belief"]["tiger-right"], 0.85);
  EXPECT_TRUE(found["tree"][0]["branches"][1]["branches"].empty());

  const Outcome other =
      pinch({"explain", project_file("problems/t-maze.pomdp"), "--policy", "tiger.alpha"});
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, HasSubstr("states"));
}

TEST_F(Publishing, AReportOpensWithTheModelTheBoundsAndTheThresholds) {
  pinch({"solve", tiger_});
  ASSERT_EQ(pinch({"report", tiger_, "tiger.alpha", "tiger.trace.csv"}).status, 0);
  const std::string page = text("report.html");
  const std::string opening = page.substr(0, page.find("<figure"));
  for (const char* words :
       {"2 states", "optimal value is 19.37137", "tiger-left is below 0.0397"}) {
    EXPECT_THAT(opening, HasSubstr(words));
  }
}

TEST_F(Publishing, ACHeaderCompilesAndActsAsSimulateDoes) {
  expect_header_to_replay(tiger_, {});
  EXPECT_THAT(text("my-bot.h"), HasSubstr("MY_BOT_ACTION_OPEN_LEFT = 1,"));
  EXPECT_THAT(text("my-bot.h"), HasSubstr("expected reward is at least 19.37136."));
  expect_header_to_replay(project_file("problems/pump-maintenance.pomdp"), {"--horizon", "6"});
  EXPECT_THAT(text("my-bot.h"), HasSubstr("expected cost in 6 steps is at most"));
  expect_header_to_replay(project_file("problems/heaven-and-hell.pomdp"), {"--method", "pinch"});
  EXPECT_THAT(text("my-bot.h"), HasSubstr("firsts["));
}

TEST_F(Publishing, NamesStayTextInC) {
  pinch({"convert", tiger_, "tiger.pomdpx"});
  std::string model = replaced(text("tiger.pomdpx"), "listen", "*/?\?/\\é%s");
  folder_.write("odd.pomdpx",
                replaced(replaced(model, "open-left", "go-on"), "open-right", "GO_ON"));
  expect_header_to_replay("odd.pomdpx", {});
}

TEST_F(Publishing, OnlyAControllerBecomesC) {
  pinch({"solve", tiger_, "--method", "qmdp"});
  EXPECT_THAT(pinch({"convert", "tiger.alpha", "t.h", "--model", tiger_}).err,
              HasSubstr("--max-nodes"));
  EXPECT_FALSE(fs::exists(folder_ / "t.h"));
}

TEST_F(Publishing, ABatchRunsEachSettingAndSeedAsSolveWould) {
  const Words batch{"batch",
                    tiger_,
                    "-o",
                    "out",
                    "-m",
                    "perseus,qmdp",
                    "--vary",
                    "points=3,20",
                    "--seeds",
                    "1-2",
                    "--max-iterations",
                    "4"};
  ASSERT_EQ(pinch(batch).status, 0);
  const Json all = results("out");
  ASSERT_EQ(all.size(), 6U);
  for (const Json& job : all) {
    if (job["method"] == "qmdp") continue;
    const Json alone =
        Json::parse(pinch({"solve", tiger_, "-m", "perseus", "--max-iterations", "4", "--json",
                           "--" + job["settings"].get<std::string>(), "--seed", job["seed"].dump()})
                        .out);
    EXPECT_EQ(job["lower"], alone["lower"]);
  }
  EXPECT_TRUE(fs::exists(folder_ / "out/tiger.pomdp/perseus+points=20+seed=2.alpha"));
  EXPECT_THAT(text("out/summary.csv"), HasSubstr(",points=20,2\n"));
  pinch(batch);
  EXPECT_EQ(results("out"), all);
}

TEST_F(Publishing, ABatchRefusesSettingsBeforeItRunsAnything) {
  for (const auto& [option, value, cause] :
       std::vector<std::array<std::string, 3>>{{"--vary", "points", "such as points=100,1000"},
                                               {"--vary", "gap=1%,much", "--gap"},
                                               {"--vary", "beliefs=../x", "cannot vary 'beliefs'"},
                                               {"--vary", "points=5", "none of these methods"},
                                               {"--seeds", "5-1", "such as 1,2,3"},
                                               {"--seeds", "0-4000000000", "over 10000 runs"}}) {
    EXPECT_THAT(pinch({"batch", "models", "-o", "out", option, value}).err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists(folder_ / "out"));
  }
}

TEST_F(Publishing, AReportTabulatesAnExperiment) {
  Json jobs;
  const auto add = [&](const std::string& model, const std::string& method, int seed, double lower,
                       double seconds) {
    const std::string trace = std::to_string(jobs.size()) + ".trace.csv";
    folder_.write("out/" + trace, "seconds,lower,upper,gap\n0.1,1,100,99\n" +
                                      std::to_string(seconds) + ",99.5,100,0.5\n");
    jobs.push_back({{"model", model},
                    {"method", method},
                    {"seed", seed},
                    {"status", "time_limit"},
                    {"lower", lower},
                    {"upper", 100},
                    {"seconds", 9},
                    {"files", {trace}}});
  };
  add("[a]_&%.pomdp", "fast", 1, 99.5, 1);
  add("[a]_&%.pomdp", "fast", 2, 99.6, 2);
  add("[a]_&%.pomdp", "fast", 3, 99.7, 6);
  add("[a]_&%.pomdp", "slow", 1, 99.5, 8);
  add("b.pomdp", "slow", 1, 99.5, 7);
  folder_.write(
      "out/summary.json",
      Json{{"format", "pinch-batch"}, {"version", 2}, {"shard", {1, 1}}, {"results", jobs}}.dump());
  ASSERT_EQ(pinch({"report", "out"}).status, 0);
  EXPECT_THAT(text("report.table.tex"),
              HasSubstr(R"({[}a]\_\&\% & {\bfseries\boldmath 99.600 $\pm$ 0.100} & 99.500 \\)"));
  EXPECT_THAT(text("report.table.tex"), HasSubstr(R"(& {\bfseries\boldmath 2.0} & 8.0 \\)"));
  EXPECT_THAT(text("report.table.csv"), HasSubstr("\nb.pomdp,0,,,,,,1,99.5,,100,,7\n"));
  // The second method keeps the second colour where the first did not run.
  const std::string chart = text("report.anytime.b.svg");
  EXPECT_TRUE(has(chart, ">slow<") && has(chart, "#d55e00") && !has(chart, "#0072b2"));

  pinch({"report", "out", "--gap", "0.1"});
  EXPECT_THAT(text("report.table.tex"), HasSubstr("b & -- & not reached"));
}

}  // namespace
}  // namespace pinch::test::workflow
