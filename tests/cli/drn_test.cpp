// DRN models through the subcommands, and the public ones against their twins.
#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

constexpr const char* kReach = R"(Pmax=? [ F "goal" ])";

std::string doors() { return project_file("tests/fuzz/corpus/drn/doors.drn"); }

Outcome run(std::vector<std::string> words, const TempFolder& folder) {
  words.insert(words.begin(), "pinch");
  Outcome outcome = run_program(std::move(words), folder);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome;
}

TEST(DrnCommands, EachTakesTheProperty) {
  const TempFolder folder;
  const auto with_property = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--property", kReach});
    return run(words, folder).out;
  };
  EXPECT_THAT(with_property({"solve", doors(), "--horizon", "4", "--format", "json,certificate"}),
              testing::AllOf(HasSubstr(kReach), HasSubstr("0.8 (probability)")));
  EXPECT_THAT(with_property({"verify", doors(), "doors.certificate"}), HasSubstr("(probability)"));
  const Json played = Json::parse(
      with_property({"simulate", doors(), "--policy", "doors.json", "--exact", "--json"}));
  EXPECT_NEAR(played["mean"], 0.8, 1e-9);
  EXPECT_EQ(Json::parse(with_property({"check", doors(), "--json"}))["states"], 7);
  with_property({"query", doors(), "--policy", "doors.json"});
  with_property({"compare", "doors.json", "doors.json", "--model", doors()});
  with_property({"report", doors(), "doors.json"});
  with_property({"convert", doors(), "doors.pomdp"});
  EXPECT_NEAR(
      Json::parse(run({"solve", "doors.pomdp", "--horizon", "4", "--json"}, folder).out)["lower"],
      0.8, 1e-9);
}

TEST(DrnCommands, FreeWaitingAndAFreeDeadEndLoseToTheRoad) {
  const TempFolder folder;
  const Json solved = Json::parse(run({"solve", project_file("tests/fuzz/corpus/drn/waiting.drn"),
                                       "--property", R"(Rmin=? [ F "goal" ])", "--json"},
                                      folder)
                                      .out);
  EXPECT_NEAR(solved["lower"], 3, 0.01);
  EXPECT_NEAR(solved["upper"], 3, 0.01);
}

TEST(DrnCommands, BatchFollowsThePropsFileBesideEachModel) {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "in");
  folder.write("in/doors.drn.gz", read_text(doors()));
  folder.write("in/tiger.pomdp", read_text(project_file("problems/tiger.pomdp")));
  const auto bound = [&](std::vector<std::string> more) -> double {
    more.insert(more.begin(), {"batch", "in", "-o", "out", "--horizon", "2"});
    run(more, folder);
    const Json results = Json::parse(read_text(folder / "out/summary.json"))["results"];
    EXPECT_EQ(results[1]["status"], "converged");
    return results[0]["lower"];
  };
  folder.write("in/doors.props", kReach);
  EXPECT_NEAR(bound({}), 0.8, 1e-9);
  folder.write("in/doors.props", R"(Pmin=? [ F "trap" ])");
  EXPECT_NEAR(bound({}), 0.1, 1e-9);
  EXPECT_NEAR(bound({"--property", kReach}), 0.8, 1e-9);
}

TEST(PublicDrnModels, MatchTheirTwins) {
  const std::vector<Row> rows = read_table(public_model("../goals.tsv"));
  if (rows.empty()) GTEST_SKIP();
  const TempFolder folder;
  for (const Row& row : rows) {
    SCOPED_TRACE(row.at("name"));
    const auto informed_bound = [&](const std::string& suffix, const std::string& property) {
      return Json::parse(
          run({"solve", public_model("goals/" + row.at("name") + suffix), "--property", property,
               "-m", "fib", "--discount", "0.9", "--format", "none", "--threads", "1", "--json"},
              folder)
              .out);
    };
    const Json ours = informed_bound(".drn.gz", row.at("property"));
    const Json twin = informed_bound(".pomdp.gz", "");
    EXPECT_LE(ours["states"].get<int>(), twin["states"].get<int>() + 1);
    EXPECT_LE(ours["actions"], twin["actions"]);
    const char* side = twin["upper"].is_null() ? "lower" : "upper";
    EXPECT_NEAR(ours[side], twin[side], 1e-6 * (1 + std::abs(twin[side].get<double>())));
  }
}

TEST(PublicDrnModels, StormsExportsOfDiscountedModelsKeepTheirValues) {
  if (!std::filesystem::exists(public_model("goals"))) GTEST_SKIP();
  const TempFolder folder;
  for (const auto& [exported, classic] :
       {std::pair("4x3-95", "4x3.95.pomdp"), {"query-s3", "query.s3.pomdp"}}) {
    const auto bounds = [&](std::vector<std::string> words) {
      words.insert(words.end(), {"-m", "pinch", "--gap", "10%", "--format", "none", "--json"});
      return Json::parse(run(words, folder).out);
    };
    const Json ours = bounds(
        {"solve", public_model(std::string("goals/by-storm-") + exported + ".drn.gz"), "--property",
         R"(R{"reward"}max=? [ F "discount_sink" ])", "--discount", "0.999999"});
    const Json original = bounds({"solve", public_model(std::string("classic/") + classic)});
    EXPECT_LE(ours["lower"].get<double>(), 1.001 * original["upper"].get<double>());
    EXPECT_GE(ours["upper"].get<double>(), 0.999 * original["lower"].get<double>());
  }
}

}  // namespace
}  // namespace pinch::test
