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
    EXPECT_THAT(refused.err,
                HasSubstr("made for discount 1, but the discount here is 0.95; give --discount"));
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
