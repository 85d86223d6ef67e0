// The stand-ins for APPL, called and read as its R, Python and Julia clients do.
#include <algorithm>
#include <iterator>
#include <sstream>

#include <gtest/gtest.h>

#include "io/models/reading.hpp"
#include "support/process.hpp"

namespace pinch::test {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The numbers two lines below the second header of a table.
std::vector<double> final_row(const std::string& out, const std::string& header) {
  const std::vector<std::string> lines = lines_of(out);
  const auto is_header = [&](const std::string& line) { return holds(line, header); };
  if (std::ranges::count_if(lines, is_header) != 2) return {};
  std::string row = *(std::find_if(lines.rbegin(), lines.rend(), is_header) - 2);
  std::ranges::replace_if(
      row, [](char mark) { return mark == '(' || mark == ',' || mark == ')'; }, ' ');
  std::istringstream stream(row);
  return {std::istream_iterator<double>(stream), {}};
}

class Appl : public testing::Test {
 protected:
  Outcome run(std::vector<std::string> command) const {
    return run_program(std::move(command), folder);
  }

  /// The lower and upper bound.
  std::pair<double, double> solved(const std::string& model) const {
    const std::vector<double> row = final_row(run({"pomdpsol", model}).out, "#Trial ");
    EXPECT_EQ(row.size(), 8);
    return {row.at(3), row.at(4)};
  }

  TempFolder folder;
  const std::string tiger = project_file("problems/tiger.pomdp");
  const std::string door = project_file("tests/fuzz/corpus/pomdpx/tables.pomdpx");
};

TEST_F(Appl, AFileSentToRedirectedOutputKeepsWhatWasPrintedBefore) {
  const std::string out = run({"pomdpsol", tiger, "-o", "/dev/stdout"}).out;
  EXPECT_TRUE(out.starts_with("\nLoading the model")) << out;
  EXPECT_TRUE(out.ends_with("</Policy>\n")) << out;
}

TEST_F(Appl, PomdpsolPrintsWhatRReads) {
  const Outcome outcome =
      run({"pomdpsol", tiger, "--output", "t.xml", "--prec=1e-04", "--timeout", "100.0", "--memory",
           "2000", "--fast", "--randomization", "--trial-improvement-factor", "0.5"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<double> row = final_row(outcome.out, "#Trial ");
  ASSERT_EQ(row.size(), 8) << outcome.out;
  EXPECT_NEAR(row[3], 19.371368, 2e-4);
  EXPECT_LT(row[5], 1e-4);
  for (const char* words : {"  loading time : ", "  initialization time : ",
                            "SARSOP finishing ...\n  target precision reached\n"}) {
    EXPECT_TRUE(holds(outcome.out, words)) << words;
  }
  EXPECT_TRUE(holds(read_text(folder / "t.xml"),
                    "<AlphaVector vectorLength=\"2\" numObsValue=\"1\" numVectors=\"5\""));
}

TEST_F(Appl, PomdpsolMinimisesCosts) {
  const auto [lower, upper] = solved(project_file("tests/cases/costs.pomdp"));
  EXPECT_NEAR(lower, 172.058103, 2e-3);
  EXPECT_NEAR(upper, 172.058103, 2e-3);
  EXPECT_LE(lower, upper);
}

TEST_F(Appl, PomdpsolLeavesAPolicyAtEveryLimit) {
  ASSERT_EQ(run({"pinch", "generate", "tag", "-o", "tag.pomdpx"}).status, 0);
  const Outcome timed = run({"pomdpsol", "tag.pomdpx", "--timeout", "0.2", "--policy-interval",
                             "0.001", "-o", "timed.out"});
  EXPECT_TRUE(holds(timed.out, "SARSOP finishing ...\n  Preset timeout reached\n")) << timed.out;
  EXPECT_TRUE(holds(read_text(folder / "timed.out"), "vectorLength=\"30\" numObsValue=\"29\""));
  EXPECT_TRUE(std::ranges::any_of(
      std::filesystem::directory_iterator(folder.path()),
      [](const auto& file) { return file.path().filename().string().starts_with("timed_"); }));
  for (const char* limit : {"--trials=2", "--memory=1", "--qmdp", "--fib"}) {
    const Outcome outcome = run({"pomdpsol", limit, "tag.pomdpx"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_FALSE(holds(outcome.out, "finishing")) << limit;
    EXPECT_TRUE(remove(folder / "out.policy")) << limit;
  }
}

TEST_F(Appl, FaultsAreReportedBeforeAnyWork) {
  EXPECT_EQ(run({"pomdpsol", tiger, "-o", "missing/out.policy"}).status, 3);
  EXPECT_EQ(run({"pomdpsol", "missing.pomdp"}).status, 2);
  EXPECT_EQ(run({"pomdpsol", tiger, "--policy", "1"}).status, 2);  // Starts three options.
  EXPECT_TRUE(
      holds(run({"pomdpsim", tiger, "--simLen", "1", "--simNum", "1"}).err, "--policy-file"));
  const Outcome endless =
      run({"pomdpsol", project_file("tests/cases/err_discount_1_unbounded.pomdp")});
  EXPECT_TRUE(holds(endless.err, ".pomdp:2:")) << endless.err;
  EXPECT_FALSE(exists(folder / "out.policy"));
}

TEST_F(Appl, SimulatorsEarnTheLowerBoundOfAMixedModel) {
  const double lower = solved(door).first;
  for (const char* program : {"pomdpsim", "pomdpeval"}) {
    for (const char* lookahead : {"yes", "no"}) {
      const Outcome outcome =
          run({program, door, "--policy-file", "out.policy", "--simLen", "100", "--simNum", "1e+03",
               "--srand", "1", "--lookahead", lookahead, "--output-file", ""});
      const std::vector<double> row = final_row(outcome.out, "#Simulations");
      ASSERT_EQ(row.size(), 4) << outcome.out << outcome.err;
      EXPECT_EQ(row[0], 1000);
      EXPECT_NEAR(row[1], lower, row[3] - row[2]);
    }
  }
}

TEST_F(Appl, SimulatorsWriteTraces) {
  solved(door);
  const auto trace = [&](const char* program) {
    run({program, door, "--policy-file", "out.policy", "--simLen", "1", "--simNum", "1",
         "--output-file", "trace", "--statemap", "map"});
    return read_text(folder / "trace");
  };
  const std::string states = trace("pomdpsim");
  EXPECT_TRUE(states.starts_with(">>> begin\nX   :(s0)\nY   :(")) << states;
  EXPECT_TRUE(holds(states, "ML Y:(open)\nA   :(push)\nR   :")) << states;
  EXPECT_TRUE(states.ends_with("----- time: 1\n")) << states;
  EXPECT_TRUE(trace("pomdpeval")
                  .starts_with(">>> begin\nX: 0\nbelief (over Y): 0:0.5 1:0.5 \nA: 1\nR: 3\n"));
  EXPECT_TRUE(holds(read_text(folder / "map"), "State : 1\nY : shut\n"));
}

TEST_F(Appl, PolgraphDrawsTheReachableBeliefs) {
  folder.write("t.pomdp", replaced_everywhere(read_text(tiger), "listen", "a\\n&"));
  solved("t.pomdp");
  const auto graph = [&](std::vector<std::string> command) {
    command.insert(command.begin(), {"polgraph", "t.pomdp", "--policy-file", "out.policy",
                                     "--policy-graph", "g.dot"});
    EXPECT_EQ(run(command).status, 0);
    return read_text(folder / "g.dot");
  };
  const auto edges = [&](std::vector<std::string> options) {
    return std::ranges::count(graph(std::move(options)), '>');
  };
  EXPECT_TRUE(holds(graph({}), R"( 0.5\lA (a\\n&amp;)\l" shape=doublecircle)")) << graph({});
  EXPECT_EQ(edges({}), 10);  // Five beliefs, as in the optimal controller.
  EXPECT_EQ(edges({"--graph-max-depth", "1"}), 2);
  EXPECT_EQ(edges({"graph-max-branch", "1"}), 3);
  EXPECT_EQ(edges({"--graph-min-prob", "0.3"}), 8);
}

TEST_F(Appl, PomdpconvertAppendsAnX) {
  folder.write("t.pomdp", read_text(tiger));
  ASSERT_EQ(run({"pomdpconvert", "./t.pomdp"}).status, 0);
  EXPECT_TRUE(parsed(read_text(folder / "t.pomdpx")) == parsed(read_text(tiger)));
}

}  // namespace
}  // namespace pinch::test
