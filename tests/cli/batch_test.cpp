// Running batches: whole, again, in shards, and when jobs fail.
#include <csignal>
#include <set>
#include <thread>

#include <sys/stat.h>

#include "cli/workflow_fixture.hpp"

namespace pinch::test::workflow {
namespace {

/// Starts a batch whose first job reads a pipe, and so stays until it is ended.
class HeldBatch {
 public:
  explicit HeldBatch(const TempFolder& folder) : process_(command(folder), folder.path()) {
    const std::string id = std::to_string(process_.id());
    const std::string children = "/proc/" + id + "/task/" + id + "/children";
    while ((job_ = read_text(children)).empty()) std::this_thread::yield();
  }

  Outcome signal_job(int signal) {
    kill(std::stoi(job_), signal);
    return process_.wait();
  }
  Outcome signal_batch(int signal) {
    process_.send(signal);
    return process_.wait();
  }

 private:
  static Words command(const TempFolder& folder) {
    EXPECT_EQ(mkfifo((folder / "models/0.pomdp").c_str(), 0600), 0);
    return {"pinch", "batch", "models", "-o", "out", "--jobs", "1", "--junit", "junit.xml"};
  }

  Process process_;
  std::string job_;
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

TEST_F(Workflow, ACrashedJobFailsTheBatchButDoesNotStopTheRest) {
  EXPECT_EQ(HeldBatch(folder_).signal_job(SIGKILL).status, 1);
  EXPECT_EQ(results("out")[0]["status"], "crashed");
  EXPECT_EQ(results("out")[0]["cause"], "ended by a signal: Killed");
  EXPECT_EQ(results("out")[1]["status"], "converged");
  EXPECT_TRUE(has(text("junit.xml"), R"(tests="5" failures="1" errors="1")")) << text("junit.xml");
}

TEST_F(Workflow, AnInterruptedBatchIsNoSuccess) {
  EXPECT_EQ(HeldBatch(folder_).signal_batch(SIGTERM).status, 1);
  EXPECT_TRUE(has(text("junit.xml"), R"(tests="5" failures="0" errors="5")")) << text("junit.xml");
}

TEST_F(Workflow, AJobThatWasInterruptedWithAPolicyIsNoSuccess) {
  folder_.write("shard/summary-1-of-1.json", R"({"format":"pinch-batch","version":1,"shard":[1,1],
      "results":[{"model":"m","method":"auto","status":"interrupted","lower":1,"upper":2}]})");
  EXPECT_EQ(pinch({"batch", "--merge", "shard", "-o", "out", "--junit", "junit.xml"}).status, 1);
  EXPECT_TRUE(has(text("junit.xml"), R"(<error message="interrupted")"));
}

TEST_F(Workflow, AKilledBatchLeavesNoEarlierSuccessAndLosesNoOtherResult) {
  pinch({"batch", "models", "-o", "out", "--method", "auto,qmdp", "--junit", "junit.xml"});
  HeldBatch(folder_).signal_batch(SIGKILL);
  EXPECT_FALSE(fs::exists(folder_ / "junit.xml"));
  ASSERT_EQ(results("out").size(), 9);
  for (const Json& result : results("out")) {
    EXPECT_EQ(result["status"] == "unfinished", result["method"] == "auto");
  }
}

TEST_F(Workflow, ABatchEndsThoughItsParentIgnoredSigchld) {
  const Outcome outcome =
      shell(R"(timeout -s KILL 60 bash -c 'trap "" CHLD; exec "$PINCH" batch models -o out')");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(results("out")[0]["lower"], 6);
}

TEST_F(Workflow, OtherJobsStayInTheSummaryWhileTheirModelsAreUnchanged) {
  const auto jobs_after = [&](const std::string& place, const std::string& method) {
    EXPECT_EQ(pinch({"batch", place, "-o", "out", "--method", method}).status, 0);
    std::string jobs;
    for (const Json& result : results("out")) {
      jobs += result["model"].get<std::string>() + ':' + result["method"].get<std::string>() + ' ';
    }
    return jobs;
  };
  folder_.write("more/c.pomdp", paying(4));
  jobs_after("models/deep", "qmdp");
  EXPECT_EQ(jobs_after("models/deep", "fib"), "a.pomdp:fib a.pomdp:qmdp ");
  EXPECT_EQ(jobs_after("more", "fib"), "a.pomdp:fib a.pomdp:qmdp c.pomdp:fib ");
  EXPECT_TRUE(has(text("out/summary.csv"), "a.pomdp,qmdp"));

  folder_.write("models/deep/a.pomdp", paying(9));
  EXPECT_EQ(jobs_after("models/deep", "fib"), "a.pomdp:fib c.pomdp:fib ");
  fs::remove(folder_ / "more/c.pomdp");
  EXPECT_EQ(jobs_after("models/deep", "fib"), "a.pomdp:fib ");
}

TEST_F(Workflow, ABatchNeverOverwritesItsInputs) {
  pinch({"batch", "models", "-o", "out", "--golden", "golden", "--update-golden"});
  pinch({"batch", "models", "-o", "part", "--shard", "1/2"});
  pinch({"batch", "models", "-o", "part", "--shard", "2/2"});
  folder_.write("out/summary.txt", "0.5 0.5\n");
  const std::vector<std::pair<std::string, Words>> cases{
      {"models/a.pomdp", {"models", "--junit"}},
      {"golden/summary.json", {"models", "--golden", "golden", "--junit"}},
      {"out/a.pomdp/auto.alpha", {"models", "--horizon", "2", "--terminal-values"}},
      {"out/summary.txt", {"models", "--method", "pbvi", "--beliefs"}},
      {"part/summary-1-of-2.json", {"--merge", "part", "--junit"}}};
  for (auto [input, words] : cases) {
    const std::string before = text(input);
    words.insert(words.begin(), {"batch", "-o", "out"});
    words.push_back(input);
    EXPECT_EQ(pinch(words).status, 2) << input;
    EXPECT_EQ(text(input), before) << input;
  }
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

TEST_F(Workflow, SlurmRedoesSomeShardsAndTakesJobs) {
  const auto task = [&](int id, int count, int last, const std::string& arguments) {
    return shell("SLURM_ARRAY_TASK_ID=" + std::to_string(id) +
                 " SLURM_ARRAY_TASK_COUNT=" + std::to_string(count) +
                 " SLURM_ARRAY_TASK_MAX=" + std::to_string(last) + " bash '" +
                 project_file("scripts/batch.slurm").string() + "' models " + arguments);
  };
  for (const int id : {1, 4}) ASSERT_EQ(task(id, 4, 4, "-o 'my out'").status, 0);
  // As --array=2,3 gives them.
  EXPECT_EQ(task(2, 2, 3, "--output='my out' --jobs 2").status, 0);
  EXPECT_EQ(task(3, 2, 3, "-j2 --output 'my out'").status, 0);
  EXPECT_EQ(pinch({"batch", "--merge", "my out", "-o", "my out"}).status, 0);
  EXPECT_EQ(results("my out").size(), 4);
  EXPECT_TRUE(has(task(2, 2, 3, "-o fresh").err, "PINCH_SHARDS"));
}

}  // namespace
}  // namespace pinch::test::workflow
