#include <csignal>
#include <set>
#include <thread>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

#include "support/process.hpp"

namespace pinch::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// Pays this much at every step, and so is worth twice as much.
std::string paying(int reward) {
  return "discount: 0.5\nstates: 2\nactions: 1\nobservations: 1\nT: * identity\nO: * uniform\nR: * "
         ": * : * : * " +
         std::to_string(reward) + '\n';
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

class Workflow : public testing::Test {
 protected:
  Workflow() {
    folder_.write("models/a.pomdp", paying(1));
    folder_.write("models/deep/a.pomdp", paying(2));
    folder_.write("models/B.POMDP", paying(3));
    folder_.write("models/broken.pomdp", "discount: much\n");
    folder_.write("models/notes.txt", "not a model");
  }

  Outcome pinch(Words words) {
    words.insert(words.begin(), "pinch");
    return run_program(words, folder_);
  }
  std::string text(const std::string& name) const { return read_text(folder_ / name); }
  Json results(const std::string& folder) const {
    return Json::parse(text(folder + "/summary.json"))["results"];
  }

  TempFolder folder_;
  const std::string tiger_ = project_file("problems/tiger.pomdp");
};

TEST_F(Workflow, ABatchGivesEveryModelAResultOrACause) {
  folder_.write("other/models/a.pomdp", paying(4));
  const Outcome outcome =
      pinch({"batch", "models", "other/models", "-o", "out", "--method", "qmdp,pinch"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::multiset<double> values;
  for (const Json& record : results("out")) {
    if (has(record["model"], "broken")) {
      EXPECT_TRUE(has(record["cause"], "broken.pomdp:1:"));
      continue;
    }
    values.insert(record["upper"].get<double>());
    EXPECT_TRUE(fs::exists(folder_ / "out" / record["files"][0].get<std::string>()));
  }
  EXPECT_EQ(values, std::multiset<double>({2, 2, 4, 4, 6, 6, 8, 8}));
  EXPECT_EQ(outcome.out, text("out/summary.txt"));
  EXPECT_TRUE(has(text("out/summary.csv"), "models/deep/a.pomdp,pinch,converged,4,4,0,1,"));
}

TEST_F(Workflow, ARerunRedoesOnlyWhatHasChanged) {
  const auto solved_at = [&](const std::string& model) {
    return fs::last_write_time(folder_ / "out" / model / "auto.alpha");
  };
  pinch({"batch", "models", "-o", "out"});
  const fs::file_time_type long_ago{};
  for (const std::string model : {"a.pomdp", "B.POMDP"}) {
    fs::last_write_time(folder_ / "out" / model / "auto.alpha", long_ago);
  }
  folder_.write("models/B.POMDP", paying(5));
  fs::remove(folder_ / "out/deep/a.pomdp/auto.alpha");
  pinch({"batch", "models", "-o", "out"});
  EXPECT_EQ(solved_at("a.pomdp"), long_ago);
  EXPECT_EQ(results("out")[0]["lower"], 10);
  EXPECT_TRUE(fs::exists(folder_ / "out/deep/a.pomdp/auto.alpha"));

  pinch({"batch", "models", "-o", "out", "--discount", "0"});
  EXPECT_EQ(results("out")[1]["lower"], 1);
}

TEST_F(Workflow, ACrashedJobDoesNotStopTheRest) {
  // Reading a pipe holds the first job until it is ended.
  ASSERT_EQ(mkfifo((folder_ / "models/0.pomdp").c_str(), 0600), 0);
  Process batch({"pinch", "batch", "models", "-o", "out", "--jobs", "1"}, folder_.path());
  std::string child;
  const std::string id = std::to_string(batch.id());
  const std::string children = "/proc/" + id + "/task/" + id + "/children";
  while ((child = read_text(children)).empty()) std::this_thread::yield();
  kill(std::stoi(child), SIGKILL);
  EXPECT_EQ(batch.wait().status, 0);
  EXPECT_EQ(results("out")[0]["status"], "crashed");
  EXPECT_EQ(results("out")[1]["status"], "converged");
}

TEST_F(Workflow, MergedShardsEqualTheWholeBatch) {
  pinch({"batch", "models", "-o", "whole"});
  for (const std::string part : {"1", "2", "3"}) {
    EXPECT_EQ(pinch({"batch", "models", "-o", part, "--shard", part + "/3"}).status, 0);
  }
  EXPECT_TRUE(
      has(pinch({"batch", "--merge", "1", "3", "-o", "merged"}).err, "shard 2/3 is missing"));
  ASSERT_EQ(pinch({"batch", "--merge", "1", "2", "3", "-o", "merged"}).status, 0);
  EXPECT_EQ(pinch({"compare", "whole", "merged"}).out, "4 of 4 results as expected\n");
  EXPECT_TRUE(fs::exists(folder_ / "merged" / results("merged")[0]["files"][0].get<std::string>()));
  EXPECT_EQ(pinch({"batch", "models", "-o", "out", "--shard", "0/3"}).status, 2);
}

TEST_F(Workflow, AStaleShardIsNotMerged) {
  for (const std::string part : {"1/2", "2/2"}) {
    pinch({"batch", "models", "-o", "out", "--shard", part});
  }
  folder_.write("models/a.pomdp", paying(7));
  pinch({"batch", "models", "-o", "out", "--shard", "1/2"});
  EXPECT_TRUE(has(pinch({"batch", "--merge", "out", "-o", "out"}).err, "different models"));
}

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

TEST_F(Workflow, FillerDoesNotLoosenAComparison) {
  folder_.write("low.alpha", "0\n4 -1e7 -1e7\n\n");
  folder_.write("high.alpha", "0\n5 -1e7 -1e7\n\n");
  EXPECT_EQ(pinch({"compare", "low.alpha", "high.alpha"}).status, 1);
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

TEST_F(Workflow, CompareIgnoresFormatOrderAndUselessVectors) {
  pinch({"solve", tiger_, "--format", "alpha,pg,policy,json"});
  for (const std::string other : {"tiger.policy", "tiger.json"}) {
    EXPECT_EQ(pinch({"compare", "tiger.alpha", other, "--tolerance", "1e-12"}).status, 0);
  }
  EXPECT_EQ(pinch({"compare", "tiger.pg", "tiger.json"}).status, 2);
  EXPECT_EQ(pinch({"compare", "tiger.pg", "tiger.json", "--model", tiger_}).status, 0);

  folder_.write("two.alpha", "0\n4 0\n\n1\n0 4\n\n");
  folder_.write("same.alpha", "1\n0 4\n\n2\n1.9 1.9\n\n0\n4 0\n\n");
  folder_.write("higher.alpha", "1\n0 4\n\n2\n2.5 2.5\n\n0\n4 0\n\n");
  EXPECT_EQ(pinch({"compare", "two.alpha", "same.alpha", "--tolerance", "0"}).status, 0);
  EXPECT_EQ(pinch({"compare", "two.alpha", "higher.alpha", "--tolerance", "0.51"}).status, 0);
  const Outcome outcome = pinch({"compare", "two.alpha", "higher.alpha", "--tolerance", "0.49"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "largest difference 0.5,") && has(outcome.out, "0=0.5 1=0.5"))
      << outcome.out;
}

TEST_F(Workflow, CompareTakesWhatSolvePrints) {
  folder_.write("exact.json", pinch({"solve", tiger_, "--json"}).out);
  folder_.write("pinch.json", pinch({"solve", tiger_, "--json", "--method", "pinch"}).out);
  folder_.write("short.json", pinch({"solve", tiger_, "--json", "--horizon", "3"}).out);
  EXPECT_EQ(pinch({"compare", "exact.json", "pinch.json"}).status, 0);
  EXPECT_EQ(pinch({"compare", "exact.json", "short.json"}).status, 1);
  EXPECT_EQ(pinch({"compare", "exact.json", "tiger.alpha"}).status, 2);
}

TEST_F(Workflow, NamesStayTextInEveryOutput) {
  const std::string name = "=<b>&\"x\"";
  folder_.write("odd/" + name + ".pomdp", paying(1));
  folder_.write("odd.pomdpx", [&] {
    pinch({"convert", tiger_, "-o", "tiger.pomdpx"});
    std::string xml = text("tiger.pomdpx");
    for (std::size_t at = 0; (at = xml.find("listen")) != std::string::npos;) {
      xml.replace(at, 6, "=&lt;b>&amp;\"x\"");
    }
    return xml;
  }());
  pinch({"batch", "odd", "-o", "out", "--junit", "junit.xml"});
  pinch({"solve", "odd.pomdpx", "-o", name});
  folder_.write("played.json",
                pinch({"simulate", "odd.pomdpx", "--policy", name + ".alpha", "--json"}).out);
  const Outcome outcome = pinch({"report", "odd.pomdpx", name + ".alpha", name + ".trace.csv",
                                 "played.json", "out", "--title", name});
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  for (const std::string file :
       {"junit.xml", "report.html", "report.gap.svg", "report.value.svg", "report.returns.svg"}) {
    EXPECT_TRUE(has(text(file), "=&lt;b") && !has(text(file), "<b>")) << file;
  }
  EXPECT_TRUE(has(text("out/summary.csv"), "\n\"'=<b>&\"\"x\"\".pomdp\",auto"));
  EXPECT_TRUE(has(text("report.graph.dot"), R"(label="=<b>&amp;\"x\"")"));
  EXPECT_EQ(results("out")[0]["model"], name + ".pomdp");
}

TEST_F(Workflow, AReportKeepsTheGraphOfManyObservationsSmall) {
  pinch({"generate", "random", "--states", "2", "--observations", "300", "-o", "wide.pomdp"});
  std::string graph;
  for (int node = 0; node < 3; ++node) {
    graph += std::to_string(node) + " 0";
    for (int observation = 0; observation < 300; ++observation) {
      graph += observation < 100 ? " 1" : " 2";
    }
    graph += '\n';
  }
  folder_.write("wide.pg", graph);
  ASSERT_EQ(pinch({"report", "wide.pomdp", "wide.pg"}).status, 0);
  EXPECT_TRUE(has(text("report.graph.dot"), R"(5\n6\nand 93 more")")) << text("report.graph.dot");
}

TEST_F(Workflow, AReportReadsATraceAsSpreadsheetsSaveItOrASolverHasLeftIt) {
  const auto chart = [&](const std::string& trace) {
    folder_.write("t.trace.csv", trace);
    EXPECT_EQ(pinch({"report", "t.trace.csv"}).err, "");
    return text("report.bounds.svg");
  };
  const std::string clean = "seconds,iteration,lower,upper,gap\n1,1,2,,\n2,2,3,9,6\n3,3,4,5,1\n";
  const std::string expected = chart(clean);
  EXPECT_EQ(chart(clean + "4,4,4"), expected);
  EXPECT_EQ(chart("\"Seconds\";Upper;Lower;Gap\r1; ;2;\r \r2;9;\"3\";6\r3;5;4;1"), expected);
  EXPECT_NE(chart(clean + "4,4,4.5,5,0.5"), expected);
}

TEST_F(Workflow, AReportDrawsEachMethodsBoundOverTheValueFunction) {
  Words report{"report", tiger_, "-o", "page.html"};
  for (const std::string method : {"incprune", "qmdp", "sawtooth", "bpi"}) {
    pinch({"solve", tiger_, "--method", method, "--max-iterations", "50", "--format", "json", "-o",
           method});
    report.insert(report.end(), {method + ".json", method + ".trace.csv"});
  }
  const Outcome outcome = pinch(report);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const std::string label : {"incprune.json: listen", "incprune.json: open-left", "qmdp.json",
                                  "sawtooth.json", "bpi.json"}) {
    EXPECT_TRUE(has(text("page.value.svg"), '>' + label + '<')) << label;
  }
  EXPECT_TRUE(has(text("page.html"), text("page.bounds.svg")));
  EXPECT_FALSE(has(text("page.html"), "nan") || has(text("page.html"), "inf,"));
}

TEST_F(Workflow, TheManualCoversTheCommands) {
  EXPECT_TRUE(has(pinch({"manual", "man"}).out, R"(\-\-update\-golden)"));
  EXPECT_TRUE(has(pinch({"manual", "bash"}).out, "'solve '*'--format ') words='alpha"));
  EXPECT_TRUE(pinch({"--version"}).out.starts_with("pinch 0."));
}

}  // namespace
}  // namespace pinch::test
