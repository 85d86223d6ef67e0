// Policy files, from the command that writes them to the one that plays them.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using testing::HasSubstr;

double mean(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out)["mean"];
}

TEST(PolicyFileCommands, PlayAHorizonAtItsOwnDiscountOrRefuse) {
  const TempFolder folder;
  const std::string tiger = project_file("problems/tiger.pomdp");
  run_program({"pinch", "solve", tiger, "--horizon", "3", "--discount", "1", "--format",
               "alpha,pg,policy,json"},
              folder);
  for (const std::string file : {"tiger.alpha", "tiger.pg", "tiger.json"}) {
    const Outcome refused = run_program({"pinch", "simulate", tiger, "--policy", file}, folder);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("; give --discount"));
    EXPECT_NEAR(mean(run_program({"pinch", "simulate", tiger, "--policy", file, "--discount", "1",
                                  "--exact", "--json"},
                                 folder)),
                2.72, 1e-9);
  }
  EXPECT_THAT(
      run_program({"pinch", "query", tiger, "--policy", "tiger.policy", "--discount", "1"}, folder)
          .err,
      HasSubstr("only the first decision"));
  EXPECT_EQ(run_program({"pinch", "compare", "tiger.policy", "tiger.alpha"}, folder).status, 0);
}

TEST(PolicyFileCommands, TakeTheHorizonOfVectorsAloneFromTheJsonBesideThem) {
  const TempFolder folder;
  const std::string tiger = project_file("problems/tiger.pomdp");
  const auto play = [&](const std::string& horizon) {
    run_program({"pinch", "solve", tiger, "--horizon", horizon, "--format", "alpha"}, folder);
    return run_program({"pinch", "simulate", tiger, "--policy", "tiger.alpha", "--json"}, folder);
  };
  EXPECT_THAT(play("3").err, HasSubstr("only the first decision of a policy for 3 steps"));
  EXPECT_NEAR(mean(play("1")), -1, 1e-9);
}

TEST(PolicyFileCommands, WriteAPolicyForTerminalValuesInAFormThatPlays) {
  const TempFolder folder;
  const std::string tiger = project_file("problems/tiger.pomdp");
  folder.write("end.alpha", "0\n5 5\n");
  run_program({"pinch", "solve", tiger, "--horizon", "2", "--terminal-values", "end.alpha"},
              folder);
  EXPECT_NEAR(
      mean(run_program({"pinch", "simulate", tiger, "--policy", "tiger.json", "--json"}, folder)),
      -1.95, 1e-9);
}

TEST(PolicyFileCommands, AcceptTheFilesOfValueIterationThatWasCutShort) {
  const TempFolder folder;
  for (const std::string name : {"problems/tiger.pomdp", "tests/cases/costs.pomdp"}) {
    const std::string model = project_file(name);
    for (const std::string epochs : {"1", "2", "3", "60", "150"}) {
      run_program({"pomdp-solve", "-pomdp", model, "-horizon", epochs, "-o", "p"}, folder);
      const Outcome played = run_program(
          {"pinch", "simulate", model, "--policy", "p.alpha", "--episodes", "2"}, folder);
      EXPECT_EQ(played.status, 0) << played.err;
    }
  }
}

TEST(PolicyFileCommands, ValueAControllerWhoseLowestValueIsReal) {
  const TempFolder folder;
  const std::string model = project_file("tests/faults/exact-eval.pomdp");
  run_program({"pinch", "solve", model}, folder);
  EXPECT_NEAR(
      mean(run_program(
          {"pinch", "simulate", model, "--policy", "exact-eval.pg", "--exact", "--json"}, folder)),
      10, 1e-6);
}

}  // namespace
}  // namespace pinch::test
