// The golden judgement, on seeded runs whose true values are known.
#include "io/results/verdicts.hpp"

#include <array>
#include <cmath>

#include <gtest/gtest.h>

#include "pinch/random.hpp"

namespace pinch {
namespace {

/// A job, and the results that a sound program could give for it on any machine.
class RandomJob {
 public:
  explicit RandomJob(std::uint64_t seed) : random_(seed) {
    const double size = std::pow(10, 24 * random_.uniform() - 12);
    optimum = random_.below(2) == 0 ? size : -size;
    status = std::array{"converged", "iteration_limit", "stalled", "time_limit"}[random_.below(4)];
    const bool default_gap = status == "converged" && random_.below(2) == 0;
    gap = size * (default_gap ? 1e-6 : std::pow(10, 4 * random_.uniform() - 2));
    if (status == "converged" && !default_gap) target_gap = gap;
  }

  JobResult run() {
    // A run may converge well within its gap, a count leads to much the same gap, and a clock to
    // any.
    const double share = status == "converged"    ? std::pow(random_.uniform(), 8)
                         : status == "time_limit" ? std::pow(100, random_.uniform())
                                                  : 1 + random_.uniform() / 1e4;
    const double below = status == "converged" ? random_.uniform() : 0.3;
    const JobResult result{.model = "m",
                           .variant = {"auto"},
                           .status = status,
                           .lower = optimum - below * share * gap,
                           .upper = optimum + (1 - below) * share * gap,
                           .target_gap = target_gap,
                           .least_reward = std::abs(optimum) / 20,
                           .opening = {{"", "look"}, {"seen", "act"}},
                           .inputs = inputs};
    return read_summary(Source(summary_json({{result}}), "summary.json")).results.at(0);
  }

  double optimum;
  double gap;
  std::string status;
  std::optional<double> target_gap;
  JobInputs inputs{"bytes", "numbers", "--seed 1"};

 private:
  Random random_;
};

class GoldenJudgement : public testing::Test {
 protected:
  /// Calls `check` with many jobs, and the golden result of each.
  template <typename Check>
  static void for_random_jobs(const Check& check) {
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      SCOPED_TRACE(seed);
      RandomJob job(seed);
      const JobResult golden = job.run();
      check(job, golden);
    }
  }

  static std::string failure(const JobResult& golden, const JobResult& actual) {
    return judge(golden, actual, std::nullopt).failure.value_or("");
  }
};

TEST_F(GoldenJudgement, AnUnchangedJobPassesOnAnyMachine) {
  for_random_jobs([](RandomJob& job, JobResult golden) {
    JobResult actual = job.run();
    actual.opening[""] = "an action that ties";
    EXPECT_EQ(failure(golden, actual), "");
    actual.inputs = {"other line ends", "numbers", "--seed 1"};
    EXPECT_EQ(failure(golden, actual), "");
    actual.inputs = {"bytes", "other rounding", "--seed 1"};
    EXPECT_EQ(failure(golden, actual), "");
    golden = {golden.model, golden.variant, golden.status, golden.lower,
              golden.upper};  // Version 1.
    EXPECT_EQ(failure(golden, actual), "");
  });
}

TEST_F(GoldenJudgement, AnotherValueFailsAtAnyGapAndTheCauseIsNamed) {
  for_random_jobs([](RandomJob& job, const JobResult& golden) {
    JobResult actual = golden;
    const auto shift = [&](double by) {
      actual.lower = golden.lower.value_or(0) + by;
      actual.upper = golden.upper.value_or(0) + by;
    };
    shift(0.3 * job.optimum);
    actual.inputs = {"new", "new", "--seed 1"};
    EXPECT_TRUE(failure(golden, actual).ends_with("; the model changed"));
    actual.inputs = {"bytes", "numbers", ""};
    EXPECT_TRUE(failure(golden, actual).ends_with("; the options changed from '--seed 1' to ''"));
    actual.inputs = golden.inputs;
    for (const double direction : {-1, 1}) {
      shift(direction * (1.01 * golden.gap().value_or(0) + 1e-5 * std::abs(job.optimum)));
      EXPECT_NE(failure(golden, actual).find("; the program changed"), std::string::npos);
    }
  });
}

TEST_F(GoldenJudgement, ARunsOwnGapNeverWidensTheTolerance) {
  for_random_jobs([](RandomJob& job, const JobResult& golden) {
    if (job.status == "time_limit") return;
    for (const double times : {2.0, 1e3, 1e9}) {
      JobResult actual = golden;
      actual.lower = golden.lower.value_or(0) - times * (job.gap + 1e-4 * std::abs(job.optimum));
      EXPECT_NE(failure(golden, actual), "");
    }
  });
}

TEST_F(GoldenJudgement, AChangedModelMustConvergeAndPlayTheSame) {
  for_random_jobs([](RandomJob& job, const JobResult& golden) {
    JobResult actual = golden;
    actual.inputs = {"new", "new", "--seed 1"};
    EXPECT_EQ(failure(golden, actual).empty(), job.status == "converged");
    actual.opening["seen"] = "look";
    EXPECT_TRUE(failure(golden, actual).starts_with("expected action 'act' after 'seen'"));
  });
}

TEST_F(GoldenJudgement, AJobThatDidNotEndIsAnErrorWhateverItsBounds) {
  for_random_jobs([](RandomJob&, const JobResult& golden) {
    for (const char* status : {"crashed", "interrupted", "unfinished"}) {
      JobResult actual = golden;
      actual.status = status;
      const JobVerdict verdict = judge(golden, actual, kInfinity);
      EXPECT_TRUE(verdict.failure && !verdict.completed);
    }
  });
}

TEST_F(GoldenJudgement, AValueOfZeroAllowsForRounding) {
  const JobResult golden{.status = "converged", .lower = 0, .upper = 0, .least_reward = 1};
  EXPECT_EQ(failure(golden, {.status = "converged", .lower = 1e-16, .upper = 1e-6}), "");
  EXPECT_NE(failure(golden, {.status = "converged", .lower = 1e-7, .upper = 1e-6}), "");
}

}  // namespace
}  // namespace pinch
