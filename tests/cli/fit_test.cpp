#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;

class FitCommand : public testing::Test {
 protected:
  FitCommand() {
    folder.write("m.pomdp", read_text(project_file("problems/pump-maintenance.pomdp")));
  }

  Outcome run(const std::string& arguments, const std::string& input = "") const {
    std::vector<std::string> words{"pinch"};
    std::istringstream stream(arguments);
    for (std::string word; stream >> word;) words.push_back(word);
    return run_program(words, folder, input);
  }

  nlohmann::json json(const std::string& arguments) const {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  TempFolder folder;
};

TEST_F(FitCommand, TurnsATraceIntoAModelThatSolveReads) {
  json("simulate m.pomdp --agent random --agent fixed:run --episodes 50 --steps 20 --trace t.csv");
  const auto scored = json("fit t.csv --model m.pomdp --score");
  EXPECT_EQ(scored["episodes"], 100);
  EXPECT_EQ(scored["steps"], 2000);

  const auto refined =
      json("fit t.csv --model m.pomdp -o a.pomdp --held-out 0 --prior 5 --hold start,rewards");
  EXPECT_EQ(refined["fitted"]["before"], scored["log_likelihood"]);
  EXPECT_EQ(refined["stop_reason"], "converged");
  EXPECT_NEAR(json("fit t.csv --model a.pomdp --score")["log_likelihood"],
              refined["fitted"]["after"], 1e-6);

  const auto guessed = json(
      "fit t.csv --states 3 --costs --discount 0.5 --guesses 2 --max-iterations 7 --seed 4 "
      "--tolerance 0 --time-limit 0 --threads 1 -o b.pomdp");
  EXPECT_EQ(guessed["iterations"], 7);
  EXPECT_EQ(guessed["held_out"]["episodes"], 10);
  EXPECT_THAT(read_text(folder / "b.pomdp"), HasSubstr("discount: 0.5\nvalues: cost"));
  EXPECT_GT(json("solve b.pomdp --gap 1%")["lower"], 0);
}

TEST_F(FitCommand, NamesThinRowsAndTheLineOfAnImpossibleStep) {
  const std::string log = "episode,action,observation\n1,run,smooth\n\n1,replace,";
  EXPECT_THAT(run("fit - --model m.pomdp -o a.pomdp", log + "rough").out,
              HasSubstr("transitions of action 'run' in state 'worn'"));
  const Outcome impossible = run("fit - --model m.pomdp -o b.pomdp", log + "stopped");
  EXPECT_EQ(impossible.status, 2);
  EXPECT_THAT(impossible.err, HasSubstr("<stdin>:4: error: the model says that"));
  EXPECT_FALSE(std::filesystem::exists(folder / "b.pomdp"));
}

TEST_F(FitCommand, RefusesOptionsThatDoNotGoTogether) {
  folder.write("t.csv", "episode,action,observation\n1,run,smooth\n");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"-o a.pomdp", "either --model or --states"},
           {"--model m.pomdp", "give -o"},
           {"--model m.pomdp -o m.pomdp", "m.pomdp"},
           {"--states 2 --prior 1 -o a.pomdp", "need --model"},
           {"--states 2000 --memory-limit 100 -o a.pomdp", "100 MB is allowed"}}) {
    const Outcome outcome = run("fit t.csv " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace pinch::test
