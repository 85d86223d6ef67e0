// Checking batches against golden results.
#include "cli/workflow_fixture.hpp"

namespace pinch::test::workflow {
namespace {

TEST_F(Workflow, OnlyBadInputCanBeAGoldenFailure) {
  EXPECT_EQ(
      pinch({"batch", "models", "-o", "models", "--golden", "golden", "--update-golden"}).status,
      2);
  EXPECT_EQ(pinch({"batch", "models", "-o", "out", "--format", "none,alpha"}).status, 2);
  EXPECT_FALSE(fs::exists(folder_ / "golden"));

  fs::create_symlink("loop.pomdp", folder_ / "models/loop.pomdp");
  EXPECT_EQ(pinch({"batch", "models", "-o", "out", "--golden", "golden", "--update-golden"}).status,
            0);
  EXPECT_EQ(results("golden")[4]["status"], "error");
}

TEST_F(Workflow, GoldenResultsCatchChangedNewAndMissingModels) {
  const Words check{"batch", "models", "-o", "out", "--golden", "golden", "--junit", "junit.xml"};
  EXPECT_EQ(pinch(check).status, 2);
  EXPECT_EQ(pinch({"batch", "models", "-o", "out", "--golden", "golden", "--update-golden"}).status,
            0);
  EXPECT_EQ(pinch(check).status, 0);

  folder_.write("models/a.pomdp", paying(7));
  fs::rename(folder_ / "models/B.POMDP", folder_ / "models/C.pomdp");
  const Outcome outcome = pinch(check);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "a.pomdp by auto: expected lower bound 2, but got 14"))
      << outcome.out;
  EXPECT_TRUE(has(text("junit.xml"), R"(tests="5" failures="3")"));
}

TEST_F(Workflow, TheBundledProblemsMatchTheirGoldenResults) {
  const Outcome outcome = pinch(
      {"batch", project_file("problems"), "-o", "out", "--golden", project_file("tests/golden")});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

class GoldenTiger : public Workflow {
 protected:
  void store(Words options) {
    options.emplace_back("--update-golden");
    ASSERT_EQ(check(original_, options).status, 0);
  }
  Outcome check(const std::string& model, Words options = {}) {
    folder_.write("tiger/tiger.pomdp", model);
    options.insert(options.begin(), {"batch", "tiger", "-o", "out", "--golden", "golden"});
    return pinch(options);
  }
  void expect_failure(const std::string& model, const Words& options, const std::string& cause) {
    const Outcome outcome = check(model, options);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(has(outcome.out, cause)) << outcome.out << outcome.err;
  }
  std::string with_names_swapped(const std::string& one, const std::string& other) const {
    return replaced(replaced(replaced(original_, one, "\1"), other, one), "\1", other);
  }

  const std::string original_ = read_text(tiger_);
  /// Every reward is 30% larger.
  const std::string richer_ = replaced(
      replaced(replaced(original_, " -100\n", " -130\n"), " 10\n", " 13\n"), " -1\n", " -1.3\n");
};

TEST_F(GoldenTiger, AWideGapHidesNoChangeOfTheModel) {
  for (const Words& options :
       {Words{"-m", "sarsop", "--max-iterations", "1"}, Words{"-m", "sarsop", "--gap", "1000"}}) {
    store(options);
    EXPECT_EQ(check(original_, options).status, 0);
    expect_failure(richer_, options, "; the model changed\n");
  }
}

TEST_F(GoldenTiger, LayoutIsNoChangeOfTheModel) {
  const Words options{"-m", "sarsop", "--max-iterations", "1"};
  store(options);
  EXPECT_EQ(check("# A note.\n" + replaced(original_, "\n", "\r\n"), options).status, 0);
}

TEST_F(GoldenTiger, AChangedModelPassesOnlyIfItConvergesToTheSameAnswer) {
  const std::string renamed = replaced(original_, "tiger-left", "west");
  const std::string with_useless_action = replaced(original_, "actions: ", "actions: nap ") +
                                          "T: nap identity\nR: nap : * : * : * -500\n";
  store({});
  EXPECT_EQ(check(renamed).status, 0);
  EXPECT_EQ(check(with_useless_action).status, 0);

  const Words cut_short{"-m", "sarsop", "--max-iterations", "1"};
  store(cut_short);
  expect_failure(renamed, cut_short, "have not converged");
}

TEST_F(GoldenTiger, AConvergedResultMayNotWiden) {
  store({"-m", "sarsop", "--gap", "0.01"});
  expect_failure(original_, {"-m", "sarsop", "--gap", "1000"},
                 "the options changed from '--gap 0.01 --time-limit 60' to '--gap 1000 --time");

  store({"-m", "sarsop", "--gap", "1%"});
  EXPECT_EQ(results("golden")[0]["options"], "--gap 1% --time-limit 60");
  EXPECT_NEAR(results("golden")[0]["target_gap"].get<double>(), 0.196, 0.003);

  store({});
  Json summary = Json::parse(text("out/summary.json"));
  summary["results"][0]["lower"] = 0;
  folder_.write("wide.json", summary.dump());
  const Outcome outcome = pinch({"compare", "golden", "wide.json"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "; the program changed\n")) << outcome.out;
}

TEST_F(GoldenTiger, ActionsMayNotSwapNames) {
  for (const Words& options : {Words{}, Words{"--horizon", "5"}, Words{"-m", "qmdp"}}) {
    store(options);
    EXPECT_EQ(results("golden")[0]["first_action"], "listen");
    expect_failure(with_names_swapped("listen", "open-left"), options,
                   "expected action 'listen' first, but got 'open-left'; the model changed");
    expect_failure(with_names_swapped("open-right", "open-left"), options,
                   "expected action 'open-right' after 'hear-left hear-left");
  }
}

TEST_F(GoldenTiger, OptionsThatBearOnNoResultAreNoChange) {
  store({});
  const std::string golden = text("golden/summary.json");
  store({"--threads", "1", "--memory-limit", "900", "--format", "json", "--jobs", "3"});
  EXPECT_EQ(text("golden/summary.json"), golden);
}

TEST_F(GoldenTiger, ResultsNeverTakeThePlaceOfTheGoldenOnes) {
  store({});
  const std::string golden = text("golden/summary.json");
  folder_.write("tiger/tiger.pomdp", richer_);
  fs::create_directory_symlink("golden", folder_ / "link");
  for (const std::string output : {"golden", "./golden/", "link"}) {
    EXPECT_EQ(pinch({"batch", "tiger", "-o", output, "--golden", "golden"}).status, 2);
    EXPECT_EQ(pinch({"batch", "tiger", "-o", output}).status, 2);
  }
  EXPECT_EQ(text("golden/summary.json"), golden);
  EXPECT_EQ(pinch({"batch", "tiger", "-o", "new", "--golden", "new/", "--update-golden"}).status,
            2);
}

TEST_F(GoldenTiger, TheFilesOfRelease011KeepWorking) {
  fs::copy(project_file("tests/released/golden"), folder_ / "golden");
  folder_.write("tiger/t-maze.pomdp", read_text(project_file("problems/t-maze.pomdp")));
  EXPECT_EQ(check(original_).status, 0);
  const std::string summary = project_file("tests/released/batch-summary.json");
  for (const std::string other : {"golden", "out"}) {
    EXPECT_EQ(pinch({"compare", summary, other}).out, "2 of 2 results as expected\n");
    EXPECT_EQ(pinch({"compare", other, summary}).out, "2 of 2 results as expected\n");
  }
  expect_failure(richer_, {}, "expected lower bound 19.37136625250266, but got 25.18");

  ASSERT_EQ(pinch({"report", summary}).status, 0);
  EXPECT_TRUE(has(text("report.html"), ">2.125764<") && has(text("report.html"), ">135<"));
  folder_.write("old/summary.json", read_text(summary));
  pinch({"batch", "tiger", "-o", "old", "--method", "qmdp"});
  EXPECT_EQ(results("old")[0]["vectors"], 135);
}

TEST_F(GoldenTiger, ALaterVersionIsRefused) {
  store({});
  Json golden = Json::parse(text("golden/summary.json"));
  golden["version"] = 3;
  folder_.write("golden/summary.json", golden.dump());
  EXPECT_TRUE(has(check(original_).err, "reads only versions 1 to 2"));
}

}  // namespace
}  // namespace pinch::test::workflow
