// The options of single methods and --max-nodes, through the real program.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch {
namespace {

using testing::HasSubstr;

class Methods : public testing::Test {
 protected:
  test::Outcome pinch(const std::string& verb, const std::vector<std::string>& arguments) const {
    std::vector<std::string> command{"pinch", verb, test::project_file("problems/tiger.pomdp")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return test::run_program(command, folder_);
  }

  nlohmann::json json(const std::string& verb, std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const test::Outcome outcome = pinch(verb, arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  test::TempFolder folder_;
};

TEST_F(Methods, MaxNodesWritesTheControllerThatEarnsLower) {
  const nlohmann::json solved = json("solve", {"--method", "hsvi", "--max-nodes", "1"});
  EXPECT_EQ(solved["vectors"], 1);
  EXPECT_NEAR(solved["lower"], -20, 1e-6);
  EXPECT_NEAR(solved["value_lost"], 39.371368, 1e-4);
  EXPECT_NEAR(json("simulate", {"--policy", "tiger.pg", "--steps", "400"})["mean"], -20, 1e-6);
  EXPECT_THAT(pinch("solve", {"--max-nodes", "1"}).out, HasSubstr("lost     39.37"));
}

TEST_F(Methods, MaxNodesRefusesACertificateBeforeWritingAnything) {
  const test::Outcome outcome = pinch("solve", {"--max-nodes", "5", "--format", "certificate"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--max-nodes"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(Methods, PoliciesWithoutVectorsAreSavedAsJsonAndPlayWell) {
  for (const std::vector<std::string>& method : std::vector<std::vector<std::string>>{
           {"--method", "sawtooth", "--belief-set", "grid", "--points", "20"},
           {"--method", "triangulation", "--granularity", "20"},
           {"--method", "tib"},
           {"--method", "bpi", "--nodes", "12", "--added-nodes", "2"}}) {
    SCOPED_TRACE(method[1]);
    EXPECT_EQ(json("solve", method)["files"][0], "tiger.json");
    const nlohmann::json played = json("simulate", {"--policy", "tiger.json", "--episodes", "500"});
    EXPECT_NEAR(played["mean"], 19.371368, 4 * played["stderr"].get<double>() + 1e-6);
  }
}

TEST_F(Methods, ADamagedUpperBoundIsRefused) {
  json("solve", {"--method", "triangulation", "--granularity", "4"});
  nlohmann::json policy = nlohmann::json::parse(test::read_text(folder_ / "tiger.json"));
  policy["granularity"] = 5;
  folder_.write("tiger.json", policy.dump());
  const test::Outcome outcome = pinch("simulate", {"--policy", "tiger.json"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("expected 6 values, not 5"));
}

}  // namespace
}  // namespace pinch
