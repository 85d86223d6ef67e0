// `pinch check`, `convert` and `generate`.
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "io/models/reading.hpp"
#include "support/process.hpp"

namespace pinch::test {
namespace {

class ModelCommands : public testing::Test {
 protected:
  Outcome pinch(std::vector<std::string> arguments, const std::string& input = "") const {
    arguments.insert(arguments.begin(), "pinch");
    return run_program(std::move(arguments), folder, input);
  }
  nlohmann::json checked(const std::string& path, const std::string& input = "") const {
    return nlohmann::json::parse(pinch({"check", path, "--json"}, input).out);
  }

  TempFolder folder;
  const std::string tiger = project_file("problems/tiger.pomdp");
};

TEST_F(ModelCommands, CheckDescribesAModel) {
  const Outcome text = pinch({"check", tiger});
  EXPECT_EQ(text.status, 0);
  EXPECT_EQ(text.err, "");
  EXPECT_TRUE(holds(text.out, "rewards             -100 to 10\n")) << text.out;
  const auto json = nlohmann::json::parse(
      pinch({"check", "-", "--json", "--discount", "0.5"}, read_text(tiger)).out);
  EXPECT_EQ(json["states"], 2);
  EXPECT_EQ(json["actions"], 3);
  EXPECT_EQ(json["observations"], 2);
  EXPECT_EQ(json["discount"], 0.5);
}

TEST_F(ModelCommands, ReadsTheLargePublicModels) {
  std::vector<Row> rows = read_table(public_model("expected.tsv"));
  if (rows.empty()) GTEST_SKIP() << "the public models are missing";
  for (Row& row : rows) {
    if (std::strtol(row["states"].c_str(), nullptr, 10) <= 10'000) continue;
    const Outcome outcome = pinch(
        {"solve", public_model(row["file"]), "--method", "baws", "--format", "none", "--json"});
    const auto json = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(json["states"], std::stoi(row["states"]));
    EXPECT_EQ(json["actions"], std::stoi(row["actions"]));
  }
}

TEST_F(ModelCommands, CheckPointsOutLikelySlips) {
  const std::string model =
      "discount: 1 values: cost states: home goal moon actions: walk run observations: a b c\n"
      "start: home T: * : * : goal 1 O: * : * 0.5 0.5 0\n";
  const Outcome outcome = pinch({"check", "-"}, model + "R: * : goal 2");
  EXPECT_EQ(outcome.status, 0);
  for (const char* words : {"costs               0 to 2", "absorbing states    1: goal",
                            "unreachable states  1: moon"}) {
    EXPECT_TRUE(holds(outcome.out, words)) << outcome.out;
  }
  for (const char* words : {"keeps paying at every step: goal", "never made: c", "say nothing",
                            "'walk' and 'run' are identical", "--horizon"}) {
    EXPECT_TRUE(holds(outcome.err, words)) << outcome.err;
  }
  EXPECT_TRUE(holds(checked("-", model)["warnings"][0], "all rewards are zero"));
  EXPECT_TRUE(
      holds(checked("-", model + "R: * : moon 2")["warnings"][0], "that can be reached are equal"));
}

TEST_F(ModelCommands, BadInputIsLocatedAndTouchesNoOutput) {
  folder.write("bad.pomdp", "discount: 2\n");
  folder.write("out.pomdpx", "kept");
  for (const Outcome& outcome :
       {pinch({"check", "bad.pomdp", "--json"}), pinch({"convert", "bad.pomdp", "out.pomdpx"})}) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(outcome.err.starts_with("bad.pomdp:1:11: error: ")) << outcome.err;
  }
  EXPECT_EQ(read_text(folder / "out.pomdpx"), "kept");
}

TEST_F(ModelCommands, ConvertsAModelThereAndBack) {
  ASSERT_EQ(pinch({"convert", tiger, "t.POMDPX"}).status, 0);
  EXPECT_TRUE(read_text(folder / "t.POMDPX").starts_with("<?xml"));
  EXPECT_TRUE(parsed(pinch({"convert", "t.POMDPX"}).out) == parsed(read_text(tiger)));
  ASSERT_EQ(pinch({"convert", tiger, "-o", "t.xml", "--to", "pomdpx", "--discount", "0.5"}).status,
            0);
  EXPECT_EQ(checked("t.xml")["discount"], 0.5);
  EXPECT_EQ(pinch({"convert", tiger, "t.txt"}).status, 2);
  EXPECT_EQ(pinch({"convert", tiger, "missing/t.pomdp"}).status, 3);
}

TEST_F(ModelCommands, ConvertsPolicies) {
  ASSERT_EQ(pinch({"solve", tiger, "-o", "p", "--format", "json,alpha,pg"}).status, 0);
  ASSERT_EQ(pinch({"convert", "p.json", "q.policy", "--model", tiger}).status, 0);
  ASSERT_EQ(pinch({"convert", "q.policy", "q.alpha", "--model", tiger}).status, 0);
  EXPECT_EQ(read_text(folder / "q.alpha"), read_text(folder / "p.alpha"));
  EXPECT_EQ(pinch({"convert", "p.json", "--to", "pg", "--model", tiger}).out,
            read_text(folder / "p.pg"));
  EXPECT_TRUE(holds(pinch({"convert", "p.json", "r.alpha"}).err, "--model"));
}

TEST_F(ModelCommands, RefusesConversionsThatWouldChangeTheMeaning) {
  ASSERT_EQ(pinch({"solve", tiger, "-o", "bound", "--method", "qmdp", "--format", "json"}).status,
            0);
  ASSERT_EQ(pinch({"solve", tiger, "-o", "steps", "--horizon", "3", "--format", "json"}).status, 0);
  ASSERT_EQ(pinch({"generate", "tag", "-o", "tag.pomdpx"}).status, 0);
  EXPECT_EQ(pinch({"convert", "bound.json", "out.pg", "--model", tiger}).status, 2);
  EXPECT_EQ(pinch({"convert", "steps.json", "out.alpha", "--model", tiger}).status, 2);
  EXPECT_EQ(pinch({"convert", "tag.pomdpx", "out.pomdp"}).status, 2);
  for (const char* name : {"out.pg", "out.alpha", "out.pomdp"}) EXPECT_FALSE(exists(folder / name));
}

TEST_F(ModelCommands, GeneratesEachKindOfModel) {
  const auto generated = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "generate");
    return checked("-", pinch(arguments).out);
  };
  EXPECT_EQ(generated({"rocksample", "4", "4"})["observations"], 2);
  EXPECT_EQ(generated({"rocksample", "3", "2", "--seed", "5", "--to", "pomdpx"})["visible_values"],
            10);
  EXPECT_EQ(generated({"tag"})["states"], 870);
  EXPECT_EQ(generated({"tmaze", "10"})["states"], 25);
  EXPECT_EQ(generated({"random", "--states", "40", "--actions", "2", "--observations", "5",
                       "--density", "0.1"})["transition_nonzeros"],
            320);
  EXPECT_NE(pinch({"generate", "random", "--seed", "1"}).out, pinch({"generate", "random"}).out);
  EXPECT_EQ(pinch({"generate", "rocksample", "30", "30"}).status, 2);
}

}  // namespace
}  // namespace pinch::test
