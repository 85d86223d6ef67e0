// Command lines as users and clients really write them.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class CommandLine : public testing::Test {
 protected:
  Outcome run(Words words) const { return run_program(std::move(words), folder_); }

  TempFolder folder_;
  const std::string tiger_ = project_file("problems/tiger.pomdp");
};

TEST_F(CommandLine, PomdpsolTakesWhatTheOriginalTakes) {
  for (Words words : {Words{"--timeout", "Inf"},
                      {"--timeout", "-1"},
                      {"--memory", "Inf", "--policy-interval", "-1", "--trials", "-1"},
                      {"--precision", "1000", "-p", "0.001", "--fast", "--fast"}}) {
    words.insert(words.begin(), {"pomdpsol", tiger_});
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("target precision reached\n  target precision  : 0.001"));
  }
}

TEST_F(CommandLine, AnOptionsFileMayHaveNotesAfterItsValues) {
  folder_.write("options", "horizon = 2 # note\r\no = run#1\t# where\n");
  const Outcome outcome = run({"pomdp-solve", "-pomdp", tiger_, "-f", "options"});
  EXPECT_THAT(outcome.out, HasSubstr("horizon = 2\n"));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "run#1.alpha")) << outcome.err;
}

TEST_F(CommandLine, ASlipGetsItsCause) {
  const std::string coin = project_file("tests/faults/coin.pomdp");
  for (const auto& [words, cause] : std::vector<std::pair<Words, std::string>>{
           {{"pinch", "solv", tiger_}, "no command 'solv'; did you mean 'solve'?"},
           {{"pinch", "generate", "maze9000"}, "it has rocksample, tag"},
           {{"pinch", "convert", coin, "coin.json"}, "is a model, and .json is a format for polic"},
           {{"pinch", "solve", coin, "--gap", "200%"}, "from 0 to 100"},
           {{"pinch", "solve", coin, "--quiet", "--verbose"}, "not both"}}) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST_F(CommandLine, AMethodsOwnOptionsReadNumbersAsTheOthersDo) {
  const Outcome outcome =
      run({"pinch", "solve", tiger_, "-m", "pbvi", "--points", "1e6", "--max-iterations", "1e1"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(CommandLine, AGapMayBeAPercentage) {
  run({"pinch", "generate", "random", "--states", "60", "--density", "0.1", "-o", "m.pomdp"});
  const Json result = Json::parse(run({"pinch", "solve", "m.pomdp", "--gap", "30%", "--json"}).out);
  EXPECT_EQ(result["stop_reason"], "converged");
  EXPECT_LE(result["gap"].get<double>(), 0.3 * result["upper"].get<double>());
  EXPECT_GT(result["gap"].get<double>(), 0.03 * result["upper"].get<double>());
}

TEST_F(CommandLine, QuietLeavesOnlyErrorsAndVerboseLogsEachStep) {
  const Words solve{"pinch", "solve", tiger_, "-m", "qmdp", "--format", "pg"};
  const auto messages = [&](const std::string& flag) {
    Words words = solve;
    words.push_back(flag);
    return run(words).err;
  };
  EXPECT_THAT(run(solve).err, HasSubstr("warning"));
  EXPECT_EQ(messages("--quiet"), "");
  const std::string log = messages("--verbose");
  for (const char* step : {" s: read ", " s: qmdp stopped", " s: wrote tiger.json", " s: done"}) {
    EXPECT_THAT(log, HasSubstr(step));
  }
  EXPECT_THAT(run({"pinch", "check", "missing", "--quiet"}).err, HasSubstr("cannot open"));
  EXPECT_THAT(run({"pinch", "generate", "tmaze", "--verbose"}).err, HasSubstr("wrote"));
}

}  // namespace
}  // namespace pinch::test
