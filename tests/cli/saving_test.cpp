// No stop, failure or slip of the hand loses a policy or an input.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "support/process.hpp"

namespace pinch::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class Saving : public testing::Test {
 protected:
  Saving() {
    folder_.write("tiger.pomdp", read_text(project_file("problems/tiger.pomdp")));
    shell(
        "pinch generate random --states 60 --actions 4 --observations 6 --density 0.1 -o "
        "hard.pomdp");
  }

  /// Runs a line of bash in the folder, with our programs on the path.
  Outcome shell(const std::string& line) const {
    const TempFolder streams;
    const std::string command = fmt::format(
        "cd '{}' && PATH='{}':$PATH bash '{}' >'{}' 2>'{}'", folder_.path().string(),
        built_program("pinch").parent_path().string(), streams.write("script", line).string(),
        (streams / "out").string(), (streams / "err").string());
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), read_text(streams / "out"), read_text(streams / "err")};
  }

  Json json(const std::string& line) const {
    const Outcome outcome = shell(line + " --json");
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    return Json::parse(outcome.out);
  }

  double proven_gap() const { return json("pinch verify hard.pomdp hard.certificate")["gap"]; }
  std::string text(const std::string& name) const { return read_text(folder_ / name); }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  TempFolder folder_;
};

TEST_F(Saving, EverySignalThatCanBeCaughtLeavesAPolicy) {
  for (const int signal : {SIGHUP, SIGXCPU, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE}) {
    const std::string prefix = std::to_string(signal);
    const auto inherited = std::signal(signal, SIG_DFL);
    Process process({"pinch", "solve", "hard.pomdp", "-m", "pinch", "-o", prefix, "--json"},
                    folder_.path());
    std::signal(signal, inherited);
    while (std::ranges::count(text(prefix + ".trace.csv"), '\n') < 3) std::this_thread::yield();
    process.send(signal);
    const Outcome outcome = process.wait();
    ASSERT_EQ(outcome.status, 0) << signal;
    EXPECT_EQ(Json::parse(outcome.out)["stop_reason"], "interrupted");
    EXPECT_TRUE(exists(prefix + ".alpha"));
  }
}

TEST_F(Saving, UnderNohupAHangUpDoesNotStopTheRun) {
  const Outcome outcome = shell(
      "trap '' HUP; pinch solve hard.pomdp -m pinch --time-limit 0.5 --json &\n"
      "until [ -s hard.trace.csv ]; do :; done; kill -HUP $!; wait $!");
  EXPECT_EQ(Json::parse(outcome.out)["stop_reason"], "time_limit");
}

TEST_F(Saving, AnExactRunSurvivesAStopInsideItsNestedLoops) {
  shell("pinch generate rocksample 7 8 -o rs.pomdpx");
  EXPECT_EQ(json("pinch solve rs.pomdpx -m incprune --memory-limit 60 --threads 2")["stop_reason"],
            "memory_limit");
}

// Sanitizers take terabytes of addresses, so they cannot run under `ulimit -v`.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_F(Saving, AFailedAllocationLeavesAPolicy) {
  for (const char* method : {"incprune --horizon 4", "pinch"}) {
    const Json result = json(fmt::format(
        "rm -f hard.alpha; ulimit -v 60000; pinch solve hard.pomdp --memory-limit 5000 -m {}",
        method));
    EXPECT_EQ(result["stop_reason"], "memory_limit");
    EXPECT_GT(result["iterations"], 0);
    EXPECT_TRUE(exists("hard.alpha"));
  }
}
#endif

TEST_F(Saving, EveryOutputIsTried) {
  const std::string solve = "pinch solve hard.pomdp -m pinch --max-iterations 5";
  json(solve);
  const std::size_t kilobytes = text("hard.alpha").size() / 1024 - 1;
  const Outcome outcome = shell(fmt::format("rm hard.pg; ulimit -f {}; {}", kilobytes, solve));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write hard.alpha"));
  EXPECT_TRUE(exists("hard.pg"));
  EXPECT_FALSE(exists("hard.alpha")) << "it would be read with the new graph";
  EXPECT_TRUE(exists("hard.alpha.old"));
}

TEST_F(Saving, NoCommandOverwritesItsInput) {
  shell("pinch solve tiger.pomdp; cp tiger.pomdp m.policy; ln -s tiger.pomdp link.pomdp");
  const auto inputs = [&] { return text("tiger.alpha") + text("tiger.pomdp") + text("m.policy"); };
  const std::string before = inputs();
  for (const char* line :
       {"pinch solve tiger.pomdp --horizon 2 --terminal-values tiger.alpha",
        "pinch solve m.policy --format policy -o ./m",
        "pinch solve - --format policy -o m < m.policy",
        "pinch solve tiger.pomdp --format json --json > tiger.json",
        "pinch convert tiger.alpha tiger.pomdp --model tiger.pomdp --to alpha",
        "pinch convert tiger.pomdp link.pomdp", "pinch convert tiger.pomdp - >> tiger.pomdp",
        "pomdpsol tiger.pomdp -o tiger.pomdp",
        "polgraph tiger.pomdp --policy-file tiger.alpha --policy-graph tiger.alpha",
        ("pomdpsim tiger.pomdp --policy-file tiger.alpha --simLen 1 --simNum 1 --output-file "
         "tiger.alpha"),
        "pomdp-solve -pomdp tiger.pomdp -terminal_values tiger.alpha -o tiger",
        "pomdp-solve -pomdp tiger.pomdp -stdout tiger.pomdp"}) {
    const Outcome outcome = shell(line);
    EXPECT_NE(outcome.status, 0) << line;
    EXPECT_THAT(outcome.err, HasSubstr("is the same file as")) << line;
    ASSERT_TRUE(inputs() == before) << line;
  }
}

TEST_F(Saving, JsonThatWasNotAskedForGivesWayToStandardOutput) {
  EXPECT_EQ(shell("pinch solve tiger.pomdp -m bpi --json > tiger.json").status, 0);
  EXPECT_EQ(Json::parse(text("tiger.json"))["files"][0], "tiger.policy.json");
  EXPECT_EQ(shell("pinch query tiger.pomdp --policy tiger.policy.json < /dev/null").status, 0);
}

TEST_F(Saving, FilesThatAMethodCannotReplaceAreKept) {
  shell("pinch solve tiger.pomdp");
  const std::string earlier = text("tiger.alpha") + text("tiger.pg");
  EXPECT_THAT(shell("pinch solve tiger.pomdp -m tib").err, HasSubstr("tiger.alpha.old"));
  EXPECT_EQ(text("tiger.alpha.old") + text("tiger.pg.old"), earlier);
}

TEST_F(Saving, ACertificateOnlyEverImproves) {
  const std::string solve = "pinch solve hard.pomdp --max-iterations ";
  json(solve + "15 --checkpoint 100");
  const double first = proven_gap();

  EXPECT_THAT(shell(solve + "1 --format certificate").err, HasSubstr("stays as it was"));
  EXPECT_EQ(proven_gap(), first);

  EXPECT_LT(json(solve + "5 --checkpoint 100")["gap"], first);
  const double second = proven_gap();
  EXPECT_LT(second, first);

  json(solve + "5 --resume hard.certificate");
  EXPECT_LT(proven_gap(), second);

  const std::string best = text("hard.certificate");
  json(solve + "1 --checkpoint 100 --discount 0.5");
  EXPECT_TRUE(text("hard.certificate.old") == best);
}

TEST_F(Saving, AStandInThatRefusesLeavesNoEarlierAnswer) {
  folder_.write("bad.pomdp", "discount: x");
  const std::string solve = "pomdp-solve -pomdp tiger.pomdp -o out -horizon 2 -save_all true";
  struct Case {
    std::string good;
    std::string bad;
    std::string file;
  };
  for (const auto& [good, bad, file] : std::vector<Case>{
           {"pomdpsol tiger.pomdp", "pomdpsol bad.pomdp", "out.policy"},
           {"pomdpsol tiger.pomdp -o p", "pomdpsol tiger.pomdp --precision x --output p", "p"},
           {"cp tiger.pomdp m.pomdp; pomdpconvert m.pomdp",
            "cp bad.pomdp m.pomdp; pomdpconvert m.pomdp", "m.pomdpx"},
           {solve, "pomdp-solve -pomdp bad.pomdp -o out", "out.alpha"},
           {solve, "pomdp-solve -horizn 2 -pomdp tiger.pomdp -o out -save_all true", "out.pg2"}}) {
    EXPECT_EQ(shell(std::string(good).append(" && ").append(good)).status, 0) << good;
    EXPECT_TRUE(exists(file)) << good;
    EXPECT_NE(shell(bad).status, 0) << bad;
    EXPECT_FALSE(exists(file)) << bad;
    EXPECT_TRUE(exists(file + ".old")) << bad;
  }
  shell("pomdpsol tiger.pomdp; pomdpsol --help; pomdpsol; pomdpsol -o tiger.pomdp");
  EXPECT_TRUE(exists("out.policy") && exists("tiger.pomdp"));
}

TEST_F(Saving, AnUnfinishedHorizonLeavesNothingThatLooksLikeAnAnswer) {
  const Outcome outcome =
      shell("pomdp-solve -pomdp hard.pomdp -o out -horizon 40 -save_all true -time_limit 0.5");
  EXPECT_EQ(outcome.status, 4);
  for (const std::string suffix : {".alpha", ".pg", ".alpha1", ".pg1"}) {
    EXPECT_FALSE(exists("out" + suffix)) << suffix;
    EXPECT_TRUE(exists("out.unfinished" + suffix)) << suffix;
  }
}

TEST_F(Saving, StandInsSaveThoughTheirReportCannotBeWritten) {
  EXPECT_EQ(shell("pomdpsol tiger.pomdp > /dev/full").status, 3);
  EXPECT_TRUE(exists("out.policy"));
  EXPECT_EQ(shell("pomdp-solve -pomdp tiger.pomdp -o out > /dev/full").status, 3);
  EXPECT_TRUE(exists("out.alpha"));
}

}  // namespace
}  // namespace pinch::test
