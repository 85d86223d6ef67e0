#include <algorithm>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

class Acting : public testing::Test {
 protected:
  /// Runs `pinch COMMAND problems/PROBLEM.pomdp ARGUMENTS`.
  Outcome run(const std::string& command, const std::string& problem, const std::string& arguments,
              const std::string& input = "") const {
    std::vector<std::string> words{"pinch", command,
                                   project_file("problems/" + problem + ".pomdp")};
    std::istringstream stream(arguments);
    for (std::string word; stream >> word;) words.push_back(word);
    return run_program(words, folder, input);
  }

  nlohmann::json json(const std::string& command, const std::string& problem,
                      const std::string& arguments) const {
    const Outcome outcome = run(command, problem, arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  void expect_refusal(const std::string& command, const std::string& arguments,
                      const std::string& cause, int status = 2) const {
    const Outcome outcome = run(command, "tiger", arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }

  TempFolder folder;
};

TEST_F(Acting, SimulateConfirmsACostFromEveryFormat) {
  const double cost =
      json("solve", "pump-maintenance", "-o p --gap 0.01 --format alpha,pg,policy,json")["upper"];
  for (const std::string file : {"p.alpha", "p.pg", "p.policy", "p.json"}) {
    const auto result = json("simulate", "pump-maintenance", "--episodes 200 --policy " + file);
    EXPECT_NEAR(result["mean"], cost, 4 * result["stderr"].get<double>() + 0.01);
    EXPECT_LE(result["ci95"][0], result["mean"]);
    EXPECT_EQ(result["episodes"], 200);
  }
  EXPECT_NEAR(json("simulate", "pump-maintenance", "--policy p.alpha --exact")["mean"], cost, 0.01);
}

TEST_F(Acting, DefaultFilesOfAHorizonEarnItsValue) {
  const double value = json("solve", "tiger", "--horizon 6 --discount 1")["lower"];
  const auto result =
      json("simulate", "tiger", "--policy tiger.alpha --discount 1 --expected-rewards");
  EXPECT_EQ(result["steps"], 6);
  EXPECT_NEAR(result["mean"], value, 4 * result["stderr"].get<double>());
}

TEST_F(Acting, SimulateComparesTracesAndMeetsAWidth) {
  json("solve", "tiger", "");
  const auto result = json("simulate", "tiger",
                           "--policy tiger.pg --agent fixed:listen --agent random --steps 2 "
                           "--episodes 3 --quantiles 0.5 --trace t.csv");
  EXPECT_NEAR(result["results"][1]["difference"]["mean"], 0, 1e-12);
  EXPECT_EQ(result["quantiles"]["0.5"], -1.95);
  const std::string trace = read_text(folder / "t.csv");
  EXPECT_EQ(std::ranges::count(trace, '\n'), 1 + 3 * 2 * 3);
  EXPECT_NE(trace.find("\nfixed:listen,2,1,tiger-"), std::string::npos);

  const auto narrow =
      json("simulate", "tiger", "--policy tiger.alpha --width 0.02 --seed 3 --threads 1");
  EXPECT_NEAR(narrow["ci95"][1].get<double>() - narrow["ci95"][0].get<double>(), 0.0199, 0.0001);
}

TEST_F(Acting, BaselinesGetTheirExactMeansDespiteARareLoss) {
  for (const char* more : {"--seed=1", "--discount=0.95", "--steps=4"}) {
    const Outcome outcome =
        run_program({"pinch", "simulate", project_file("tests/faults/rare-loss.pomdp"), "--agent",
                     "fixed:safe", "--agent", "fixed:gamble", "--json", more},
                    folder);
    const auto results = nlohmann::json::parse(outcome.out)["results"];
    EXPECT_NEAR(results[0]["mean"], 0.5, 1e-8);
    EXPECT_NEAR(results[1]["mean"], -3.75, 1e-8);
    EXPECT_NEAR(results[1]["difference"]["mean"], -4.25, 1e-8);
    EXPECT_EQ(results[1]["exact"], true);
  }
}

TEST_F(Acting, AGoalThatPaysOnceShowsInQuantilesActionsAndEndings) {
  folder.write("goal.pomdp",
               "discount: 1 states: away home actions: go wait observations: 1 start: away "
               "T: go 0.75 0.25 0 1 T: wait identity O: * uniform R: go : away : home : * 1");
  ASSERT_EQ(run_program({"pinch", "convert", "goal.pomdp", "goal.pomdpx"}, folder).status, 0);
  for (const char* model : {"goal.pomdp", "goal.pomdpx"}) {
    const auto result =
        nlohmann::json::parse(run_program({"pinch", "simulate", model, "--agent", "fixed:go",
                                           "--quantiles", "0,0.99", "--json"},
                                          folder)
                                  .out);
    EXPECT_NEAR(result["mean"], 1, 1e-9);
    EXPECT_EQ(result["quantiles"]["0"], 1);
    EXPECT_EQ(result["quantiles"]["0.99"], 1);
    EXPECT_NEAR(result["actions"]["go"], 4, 0.5);
    EXPECT_EQ(result["actions"]["wait"], 0);
    EXPECT_EQ(result["endings"], nlohmann::json({{"home", 1}}));
  }
}

TEST_F(Acting, ATraceNeverReplacesAFileThatAPlayerIsReadFrom) {
  json("solve", "tiger", "");
  for (const char* players : {"--policy tiger.alpha", "--agent aems --leaf tiger.alpha",
                              "--agent pomcp --rollout tiger.pg"}) {
    for (const char* file : {"tiger.alpha", "./tiger.pg"}) {
      expect_refusal("simulate", std::string(players) + " --trace " + file,
                     "the same file as the input");
    }
  }
  folder.write("m.json", read_text(project_file("problems/tiger.pomdp")));
  EXPECT_EQ(run_program({"pinch", "learn", "m.json", "-o", "m"}, folder).status, 2);
}

TEST_F(Acting, SolveWarnsOfSuspectRewardsAsCheckDoes) {
  folder.write("paying.pomdp", "discount: 0.5 states: 2 actions: 1 T: * : * : 1 1 R: * : 1 1");
  const auto warnings = [&](const std::string& model) {
    return run_program({"pinch", "solve", model}, folder).err;
  };
  EXPECT_NE(
      warnings(project_file("tests/faults/silent_zero_rewards.pomdp")).find("all rewards are zero"),
      std::string::npos);
  EXPECT_NE(warnings("paying.pomdp").find("keeps paying"), std::string::npos);
  EXPECT_EQ(warnings(project_file("problems/tiger.pomdp")), "");
}

TEST_F(Acting, PlannersTakeTheirOptions) {
  json("solve", "heaven-and-hell", "-o p");
  for (const char* agent :
       {"aems --step-time 0.001", "aems --setup bounds --simulations 100000 --depth 14",
        "despot --leaf p.alpha --scenarios 50 --regularization 0.001 --simulations 10",
        "pomcpow --widening 2 --particles 100 --simulations 50",
        "pomcp --rollout p.alpha --exploration 0.01 --simulations 200"}) {
    EXPECT_GT(
        json("simulate", "heaven-and-hell", std::string("--episodes 2 --agent ") + agent)["mean"],
        0.5)
        << agent;
  }
}

TEST_F(Acting, QueryValuesEachActionAtABeliefOrAfterAHistory) {
  json("solve", "tiger", "");
  const auto start = json("query", "tiger", "--policy tiger.alpha");
  EXPECT_EQ(start["action"], "listen");
  EXPECT_NEAR(start["values"]["open-left"], -45 + 0.95 * 19.371368, 1e-3);
  for (const std::string where :
       {"--belief 0.97,0.03", "--belief tiger-left=0.99,1=0.01", "--belief tiger-left",
        "--history listen:hear-left,listen:hear-left"}) {
    EXPECT_EQ(json("query", "tiger", "--policy tiger.alpha " + where)["action"], "open-right")
        << where;
  }
  EXPECT_EQ(json("query", "tiger", "--agent aems --history 0,1,0,1")["action"], "open-left");
}

TEST_F(Acting, ServeAnswersEachLineAndSurvivesAnImpossibleObservation) {
  json("solve", "heaven-and-hell", "-o p");
  const Outcome outcome = run("query", "heaven-and-hell", "--policy p.alpha --serve",
                              "junction\naisle-1\r\n\naisle-2\ntold-left\n:reset\ndown aisle-1\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "down\nerror: observation 'junction' is impossible after action 'down' at this belief; "
            "to go on, use :skip, :trust or :belief\n"
            "down\ndown\nup\ndown\ndown\n");
}

TEST_F(Acting, ServePrintsABeliefThatAnotherProcessRestores) {
  json("solve", "tiger", "--horizon 3 -o p");
  const auto serve = [&](const std::string& input) {
    return run("query", "tiger", "--policy p.pg --serve", input).out;
  };
  const std::string first = serve(":belief 0.25,0.75\n:skip\n:belief\n");
  EXPECT_EQ(first, "listen\nlisten\nlisten\ntiger-left=0.25,tiger-right=0.75 @1\n");
  // A belief of 0.92 is worth another listen, except at the last step.
  EXPECT_EQ(serve(":belief 0.92,0.08 @1\n:belief 0.92,0.08 @2\n:skip\n:belief 1,0 @3\n:belief\n"),
            "listen\nlisten\nopen-right\nerror: the policy ends after 3 actions\n"
            "error: the policy ends after 3 actions\ntiger-left=0.92,tiger-right=0.08 @2\n");
  for (const std::string way : {"vector", "controller"}) {
    EXPECT_EQ(json("query", "tiger", "--policy p.pg --belief 0.92,0.08,@2 --play " + way)["action"],
              "open-right");
  }
}

TEST_F(Acting, ServeGoesOnAfterAnImpossibleObservation) {
  json("solve", "heaven-and-hell", "-o p");
  const auto serve = [&](const std::string& input) {
    return run("query", "heaven-and-hell", "--policy p.alpha --serve", input).out;
  };
  EXPECT_EQ(serve(":skip\n:belief\n"), serve("aisle-1\n:belief\n"));
  EXPECT_TRUE(serve(":trust told-left\n").ends_with("\nup\n"));
  EXPECT_TRUE(serve(":undo\n").starts_with("down\nerror: expected [ACTION] OBSERVATION"));
}

TEST_F(Acting, QueryReadsAHistoryFromAFileAsPeopleSaveIt) {
  json("solve", "tiger", "");
  const auto typed = json("query", "tiger", "--policy tiger.alpha --history 0:0,0:0");
  for (const std::string text :
       {"listen hear-left\nlisten hear-left",
        "\xEF\xBB\xBF\"Action\";Observation\r\n\"listen\";hear-left\r\n\r\n0;0\r\n"}) {
    folder.write("steps.csv", text);
    EXPECT_EQ(json("query", "tiger", "--policy tiger.alpha --history-file steps.csv"), typed);
  }
  folder.write("steps.csv", "listen hear-left\nlisten roar\n");
  expect_refusal("query", "--policy tiger.alpha --history-file steps.csv", "step 2 of steps.csv");
}

TEST_F(Acting, LearnWritesACurveAndAPolicyThatSimulatePlays) {
  const auto learned = json("learn", "t-maze", "--memory belief --episodes 4000");
  EXPECT_NEAR(learned["mean"], 2.125764, 1e-6);
  EXPECT_EQ(json("simulate", "t-maze", "--policy t-maze-learned.json")["mean"], learned["mean"]);
  const std::string curve = read_text(folder / "t-maze-learned.curve.csv");
  EXPECT_TRUE(curve.starts_with("episodes,mean_return\n20,"));
  EXPECT_EQ(std::ranges::count(curve, '\n'), 201);
  EXPECT_EQ(json("learn", "t-maze",
                 "-m mc --memory bits:1 --episodes 9 --steps 9 --exploration 1 --step-size 1 -o x")
                ["files"][0],
            "x.json");
}

TEST_F(Acting, MistakesAreRefusedWithTheirCause) {
  json("solve", "fork", "-o other --format json");
  json("solve", "tiger", "-m qmdp");
  expect_refusal("simulate", "", "--policy FILE or --agent NAME");
  expect_refusal("simulate", "--policy other.json", "does not fit the model");
  expect_refusal("simulate", "--policy tiger.alpha --play controller", "no links");
  expect_refusal("simulate", "--policy tiger.alpha --trace tiger.alpha",
                 "the same file as the input");
  expect_refusal("simulate", "--agent pomdp", "the agents are pomcp");
  expect_refusal("simulate", "--agent fixed:wait", "listen, open-left, open-right");
  expect_refusal("simulate", "--agent aems --rollout random", "only for the agents pomcp");
  expect_refusal("simulate", "--agent aems --simulations 5 --step-time 1", "not both");
  expect_refusal("simulate", "--agent random --discount 1", "give --steps");
  expect_refusal("simulate", "--agent random --trace none/t.csv", "cannot write", 3);
  expect_refusal("query", "--agent random --belief 0.5,0.4", "sums to 0.9");
  expect_refusal("query", "--agent random --history listen:roar", "step 1");
  expect_refusal("learn", "--memory bits:9", "from 1 to 8");
}

TEST_F(Acting, ALargeFactoredModelIsDescribedPlayedAndServedWithoutFlattening) {
  const auto pinch = [&](const std::string& line, const std::string& input = "") {
    std::vector<std::string> words{"pinch"};
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back(word);
    return run_program(words, folder, input);
  };
  pinch("generate rocksample 6 30 -o rocks.pomdpx");
  const auto about = nlohmann::json::parse(pinch("check rocks.pomdpx --json").out);
  EXPECT_EQ(about["states"], 37LL << 30);
  EXPECT_EQ(about["exact_beliefs"], true);
  const Outcome solved = pinch("solve rocks.pomdpx");
  EXPECT_EQ(solved.status, 2);
  EXPECT_NE(solved.err.find("'pinch simulate'"), std::string::npos) << solved.err;
  const auto played =
      nlohmann::json::parse(pinch("simulate rocks.pomdpx --agent fixed:east --json").out);
  EXPECT_NEAR(played["mean"], 7.7378, 1e-4);
  const Outcome served =
      pinch("query rocks.pomdpx --agent aems --setup bounds --simulations 1 --serve",
            "east x1y3_good\neast x5y5_good\n:reset\n");
  EXPECT_EQ(std::ranges::count(served.out, '\n'), 4);
  EXPECT_NE(served.out.find("error: that observation cannot follow"), std::string::npos);
}

}  // namespace
}  // namespace pinch::test
