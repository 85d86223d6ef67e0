#include <algorithm>
#include <csignal>
#include <sstream>
#include <thread>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace pinch::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

/// A noisy ring of states, with a gap that no method closes soon.
std::string hard_model() {
  constexpr int kStates = 24;
  std::ostringstream text;
  text << "discount: 0.97\nstates: " << kStates << "\nactions: 3\nobservations: 3\n";
  for (int state = 0; state < kStates; ++state) {
    for (int action = 0; action < 3; ++action) {
      text << "T: " << action << " : " << state << " : " << state << " 0.1\n"
           << "T: " << action << " : " << state << " : " << (state + 1 + 5 * action) % kStates
           << " 0.9\n"
           << "R: " << action << " : " << state << " : * : * " << (7 * state + 11 * action) % 10
           << '\n';
    }
    text << "O: * : " << state << " : * 0.15\nO: * : " << state << " : " << state * state % 7 % 3
         << " 0.7\n";
  }
  return text.str();
}

class Solve : public testing::Test {
 protected:
  Outcome run(const std::string& model, Words options = {}) {
    options.insert(options.begin(), {"pinch", "solve", model});
    return run_program(options, folder_);
  }

  Json solve(const std::string& model, Words options = {}) {
    options.emplace_back("--json");
    const Outcome outcome = run(model, options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  /// Plays a policy back, and allows four standard errors.
  void expect_return_within(const std::string& model, const std::string& policy,
                            const Json& bounds) {
    const Outcome outcome = run_program(
        {"pinch", "simulate", model, "--policy", policy, "--episodes", "200", "--json"}, folder_);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Json played = Json::parse(outcome.out);
    const double noise = 4 * played["stderr"].get<double>() + 1e-3;
    EXPECT_GE(played["mean"].get<double>() + noise, bounds["lower"].get<double>()) << policy;
    EXPECT_LE(played["mean"].get<double>() - noise, bounds["upper"].get<double>()) << policy;
  }

  Words files() const {
    Words names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_.path())) {
      names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  TempFolder folder_;
  TempFolder inputs_;
  const std::string tiger_ = project_file("problems/tiger.pomdp");
  const std::string hard_ = inputs_.write("hard.pomdp", hard_model());
};

TEST_F(Solve, EveryCaseComesOutRightByDefaultAndByPinch) {
  for (Row& row : read_table(project_file("tests/cases/expected.tsv"))) {
    if (row["outcome"] != "value") continue;
    for (const std::string method : {"auto", "pinch"}) {
      if (method == "pinch" && row["file"] == "discount_1_goal.pomdp") continue;
      SCOPED_TRACE(row["file"] + " by " + method);
      Words options{"--method", method};
      if (row["horizon"] != "inf") options.insert(options.end(), {"--horizon", row["horizon"]});
      const Json result = solve(project_file("tests/cases/" + row["file"]), options);
      const double value = std::stod(row["value_or_line"]);
      EXPECT_EQ(result["stop_reason"], "converged");
      EXPECT_LE(result["lower"].get<double>(), value + 1e-10 * std::abs(value));
      EXPECT_GE(result["upper"].get<double>(), value - 1e-10 * std::abs(value));
      EXPECT_LE(result["gap"].get<double>(), 1e-5 * std::abs(value));
    }
  }
}

TEST_F(Solve, WritesTheDefaultFilesAndATraceThatEndsAtTheResult) {
  const Json result = solve(tiger_);
  EXPECT_NEAR(result["lower"], 19.371368, 1e-4);
  EXPECT_EQ(result["method"], "incprune");
  EXPECT_EQ(result["vectors"], 9);
  EXPECT_EQ(result["files"], Json({"tiger.alpha", "tiger.pg", "tiger.trace.csv"}));
  EXPECT_EQ(files(), result["files"].get<Words>());

  std::string trace = read_text(folder_ / "tiger.trace.csv");
  EXPECT_TRUE(trace.starts_with("seconds,iteration,lower,upper,gap"));
  std::ranges::replace(trace, ',', '\t');
  EXPECT_EQ(std::stod(read_table(inputs_.write("trace.tsv", trace)).back()["upper"]),
            result["upper"]);
}

TEST_F(Solve, PinchFindsTigersFiveNodeController) {
  const Json result = solve(tiger_, {"--method", "pinch", "--format", "none"});
  EXPECT_NEAR(result["upper"], 19.371368, 1e-4);
  EXPECT_EQ(result["vectors"], 5);
  EXPECT_EQ(files(), Words{});
}

TEST_F(Solve, ReadsStandardInputAndShowsASummary) {
  const Outcome outcome =
      run_program({"pinch", "solve", "-", "--discount", "0"}, folder_, read_text(tiger_));
  EXPECT_NE(outcome.out.find("lower    -1\nupper    -1\ngap      0\nstopped  converged"),
            std::string::npos)
      << outcome.out;
  EXPECT_TRUE(fs::exists(folder_ / "stdin.alpha"));
}

TEST_F(Solve, AnUpperBoundMethodGivesNoLowerBoundAndLeavesNoStaleGraph) {
  solve(tiger_);
  const Json result = solve(tiger_, {"--method", "qmdp"});
  EXPECT_NEAR(result["upper"], 189, 1e-6);
  EXPECT_TRUE(result["lower"].is_null() && result["gap"].is_null());
  EXPECT_EQ(files(), Words({"tiger.alpha", "tiger.pg.old", "tiger.trace.csv"}));
}

TEST_F(Solve, TheBoundsOfACostChangePlaces) {
  const Json result = solve(project_file("tests/cases/costs.pomdp"), {"--method", "blind"});
  EXPECT_TRUE(result["lower"].is_null());
  EXPECT_NEAR(result["upper"], 210, 1e-6);
}

TEST_F(Solve, EveryFormatEarnsTheLowerBoundAndIsTheSameOnOneAndTwoThreads) {
  Json result;
  for (const std::string threads : {"1", "2"}) {
    result = solve(hard_, {"--method", "pinch", "--max-iterations", "25", "--threads", threads,
                           "-o", threads, "--format", "alpha,pg,policy,json,certificate"});
  }
  EXPECT_EQ(result["stop_reason"], "iteration_limit");
  EXPECT_TRUE(read_text(folder_ / "1.certificate") == read_text(folder_ / "2.certificate"));
  for (const std::string suffix : {".alpha", ".pg", ".policy", ".json"}) {
    EXPECT_TRUE(read_text(folder_ / ("1" + suffix)) == read_text(folder_ / ("2" + suffix)))
        << suffix;
    expect_return_within(hard_, "1" + suffix, result);
  }
}

TEST_F(Solve, TheDefaultFilesOfAHorizonEarnTheLowerBound) {
  const Json result =
      solve(hard_, {"--method", "pinch", "--horizon", "12", "--max-iterations", "20"});
  expect_return_within(hard_, "hard.alpha", result);
}

TEST_F(Solve, AHorizonsLaterStepsAreNeverLeftUnwritten) {
  const Json result = solve(tiger_, {"--method", "pinch", "--horizon", "8", "--format", "policy"});
  EXPECT_EQ(result["files"], Json({"tiger.policy", "tiger.json", "tiger.trace.csv"}));
  expect_return_within(tiger_, "tiger.json", result);
}

TEST_F(Solve, LimitsLeaveTheBestPolicySoFar) {
  const Json timed = solve(hard_, {"--time-limit", "0.3"});
  EXPECT_EQ(timed["stop_reason"], "time_limit");
  expect_return_within(hard_, "hard.alpha", timed);

  const Outcome outcome = run(hard_, {"--memory-limit", "30", "--json"});
  EXPECT_EQ(Json::parse(outcome.out)["stop_reason"], "memory_limit");
  EXPECT_LE(outcome.peak_megabytes, 30 * 1.05);
}

TEST_F(Solve, AnExactTryThatFillsTheMemoryLeavesItToTheSearch) {
  std::ostringstream text;
  text << "discount: 0.95\nstates: 20\nactions: 3\nobservations: 200\n";
  for (int state = 0; state < 20; ++state) {
    for (int action = 0; action < 3; ++action) {
      for (const int drift : {0, 19}) {
        text << "T: " << action << " : " << state << " : " << (state + action + drift) % 20
             << " 0.5\n";
      }
    }
    text << "R: * : " << state << " : * : * " << -std::abs(state - 10) << '\n';
    for (int noise = 1; noise <= 100; ++noise) {
      text << "O: * : " << state << " : " << 5 * state + noise << ' ' << noise / 5050.0 << '\n';
    }
  }
  const std::string model = inputs_.write("readings.pomdp", text.str());
  const auto rounds = [&](const std::string& method, int megabytes) {
    return solve(model, {"--method", method, "--max-iterations", "2", "--format", "none",
                         "--memory-limit", std::to_string(megabytes)})["iterations"];
  };
  int enough = 10;
  while (rounds("pinch", enough) != 2) ++enough;
  for (const int spare : {2, 3}) EXPECT_EQ(rounds("auto", enough + spare), 2);
}

TEST_F(Solve, ASignalLeavesTheBestPolicySoFar) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string prefix = std::to_string(signal);
    Process process({"pinch", "solve", hard_, "-o", prefix, "--json"}, folder_.path());
    while (std::ranges::count(read_text(folder_ / (prefix + ".trace.csv")), '\n') < 10) {
      std::this_thread::yield();
    }
    process.send(signal);
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(Json::parse(outcome.out)["stop_reason"], "interrupted");
    expect_return_within(hard_, prefix + ".alpha", Json::parse(outcome.out));
  }
}

TEST_F(Solve, BadInputTouchesNoOutput) {
  for (const Words& options : {Words{"--method", "best"},
                               {"--gap", "-1"},
                               {"--gap", "nan"},
                               {"--horizon", "0"},
                               {"--format", "pdf"},
                               {"--format", "none,pg"},
                               {"--discount", "1"},
                               {"--epsilon", "1"},
                               {"--method", "qmdp", "--format", "certificate"},
                               {"--resume", tiger_}}) {
    const Outcome outcome = run(tiger_, options);
    EXPECT_EQ(outcome.status, 2) << options[0];
    EXPECT_NE(outcome.err.find("error: "), std::string::npos);
    EXPECT_EQ(files(), Words{}) << options[0];
  }
  const Outcome unbounded = run(project_file("tests/cases/err_discount_1_unbounded.pomdp"));
  EXPECT_NE(unbounded.err.find("unbounded.pomdp:2:"), std::string::npos) << unbounded.err;
  EXPECT_EQ(files(), Words{});
}

TEST_F(Solve, AnUnwritableOutputIsReportedBeforeSolving) {
  const Outcome outcome = run(hard_, {"-o", "missing/out", "--time-limit", "0"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_NE(outcome.err.find("missing/out.alpha"), std::string::npos);
}

TEST_F(Solve, ACertificateVerifiesUntilItOrItsModelIsChanged) {
  const auto verify = [&](const std::string& model, const std::string& certificate) {
    return run_program({"pinch", "verify", model, certificate, "--json"}, folder_);
  };
  const Json result = solve(hard_, {"--max-iterations", "10", "--format", "certificate"});
  const Json proven = Json::parse(verify(hard_, "hard.certificate").out);
  EXPECT_NEAR(proven["gap"], result["gap"], 0.01 * result["gap"].get<double>());

  std::string bytes = read_text(folder_ / "hard.certificate");
  EXPECT_EQ(verify(hard_, folder_.write("short", bytes.substr(0, 500))).status, 1);
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_EQ(verify(hard_, folder_.write("changed", bytes)).status, 1);
  EXPECT_EQ(
      verify(inputs_.write("richer", hard_model() + "R: 0 : 0 : * : * 1\n"), "hard.certificate")
          .status,
      1);
  EXPECT_EQ(
      verify(inputs_.write("patient", hard_model().replace(13, 1, "8")), "hard.certificate").status,
      1);
  EXPECT_EQ(
      verify(inputs_.write("noted", "# A comment\n" + hard_model()), "hard.certificate").status, 0);
  EXPECT_EQ(verify(hard_, hard_).status, 2);
}

TEST_F(Solve, AKilledRunResumesFromItsCheckpoint) {
  Process process({"pinch", "solve", hard_, "--checkpoint", "0.05", "--discount", "0.96"},
                  folder_.path());
  while (!fs::exists(folder_ / "hard.certificate")) std::this_thread::yield();
  process.send(SIGKILL);
  process.wait();
  const Json saved = Json::parse(
      run_program({"pinch", "verify", hard_, "hard.certificate", "--json"}, folder_).out);
  const Json resumed =
      solve(hard_, {"--resume", "hard.certificate", "--discount", "0.96", "--max-iterations", "1"});
  EXPECT_LE(resumed["gap"].get<double>(), saved["gap"].get<double>() + 1e-9);
  EXPECT_EQ(run(hard_, {"--resume", "hard.certificate"}).status, 2);
}

TEST_F(Solve, BenchmarkPoliciesEarnWhatTheirBoundsSayAndTheirCertificatesVerify) {
  const std::vector<Row> rows = read_table(public_model("../anytime.tsv"));
  if (rows.empty()) GTEST_SKIP() << "the public models are missing";
  for (Row row : rows) {
    SCOPED_TRACE(row["file"]);
    const std::string model = public_model(row["file"]);
    const Json result = solve(model, {"--gap", row["peer_gap"], "--time-limit", "0", "-o", "out",
                                      "--format", "alpha,certificate"});
    EXPECT_EQ(result["stop_reason"], "converged");
    EXPECT_LE(result["lower"].get<double>(), std::stod(row["prototype_upper"]));
    EXPECT_GE(result["upper"].get<double>(), std::stod(row["prototype_lower"]));
    expect_return_within(model, "out.alpha", result);
    EXPECT_EQ(run_program({"pinch", "verify", model, "out.certificate"}, folder_).status, 0);
  }
}

}  // namespace
}  // namespace pinch::test
