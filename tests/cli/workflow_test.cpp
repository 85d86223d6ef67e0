// Comparing results, and drawing them.
#include "cli/workflow_fixture.hpp"

namespace pinch::test::workflow {
namespace {

TEST_F(Workflow, FillerDoesNotLoosenAComparison) {
  folder_.write("low.alpha", "0\n4 -1e7 -1e7\n\n");
  folder_.write("high.alpha", "0\n5 -1e7 -1e7\n\n");
  EXPECT_EQ(pinch({"compare", "low.alpha", "high.alpha"}).status, 1);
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

TEST_F(Workflow, CompareSeesSwappedActions) {
  pinch({"solve", tiger_, "--format", "alpha,policy"});
  const std::string vectors = '\n' + text("tiger.alpha");
  folder_.write(
      "swapped.alpha",
      replaced(replaced(replaced(vectors, "\n1\n", "\n?\n"), "\n2\n", "\n1\n"), "\n?\n", "\n2\n"));
  EXPECT_EQ(pinch({"compare", "tiger.alpha", "swapped.alpha"}).status, 1);
  const Outcome outcome = pinch({"compare", "swapped.alpha", "tiger.policy", "--model", tiger_});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.out, "action open-left") && has(outcome.out, "action open-right"))
      << outcome.out;
}

TEST_F(Workflow, CompareLearnsFromTheModelWhichActionsTie) {
  folder_.write("twins.pomdp", replaced(paying(1), "actions: 1", "actions: 2"));
  folder_.write("one.alpha", "0\n2 2\n\n");
  folder_.write("other.alpha", "1\n2 2\n\n");
  EXPECT_EQ(pinch({"compare", "one.alpha", "other.alpha"}).status, 1);
  EXPECT_EQ(pinch({"compare", "one.alpha", "other.alpha", "--model", "twins.pomdp"}).status, 0);
}

TEST_F(Workflow, OurOwnFilesEarnNoWarningWithoutTheirModel) {
  pinch({"solve", tiger_, "--format", "alpha,pg,policy,json"});
  for (const std::string other : {"tiger.alpha", "tiger.policy", "tiger.json"}) {
    EXPECT_EQ(pinch({"compare", "tiger.alpha", other}).err, "") << other;
    const Outcome outcome = pinch({"report", "tiger.alpha", other});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_FALSE(has(outcome.err, "warning")) << outcome.err;
  }
}

TEST_F(Workflow, AReportNeverOverwritesItsInputs) {
  folder_.write("tiger.pomdp", read_text(tiger_));
  pinch({"solve", "tiger.pomdp"});
  pinch({"batch", "models", "-o", "out"});
  folder_.write("page.gap.svg", text("tiger.trace.csv"));
  for (const std::string output :
       {"tiger.pomdp", "./tiger.alpha", "tiger.pg", "out/summary.json", "page.html"}) {
    const std::string input = output == "page.html" ? "page.gap.svg" : output;
    const std::string before = text(input);
    EXPECT_EQ(
        pinch({"report", "tiger.pomdp", "tiger.alpha", "out", "page.gap.svg", "-o", output}).status,
        2);
    EXPECT_EQ(text(input), before) << output;
  }
}

TEST_F(Workflow, AReportShowsGraphvizsPictureOrElseTheGraphsText) {
  pinch({"solve", tiger_});
  const std::string report =
      "PATH=$PWD/bin:/none exec \"$PINCH\" report '" + tiger_ + "' tiger.alpha";
  ASSERT_EQ(shell(report).status, 0);
  EXPECT_TRUE(has(text("report.html"), "<pre"));

  fs::permissions(
      folder_.write("bin/dot", "#!/bin/sh\nread -r first _; echo \"<svg>$1 $first</svg>\"\n"),
      fs::perms::owner_all);
  ASSERT_EQ(shell("trap '' CHLD; " + report).status, 0);
  EXPECT_TRUE(has(text("report.html"), "<svg>-Tsvg digraph</svg>"));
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
  EXPECT_TRUE(has(text("report.graph.dot"), R"(label="=<b>&amp;\"x\"\n)"));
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
  EXPECT_TRUE(has(text("report.graph.dot"), R"("0\n1\n2\n97 more\n)")) << text("report.graph.dot");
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
}  // namespace pinch::test::workflow
