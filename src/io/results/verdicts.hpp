// Judges results against the expected ones.
#pragma once

#include "io/results/summary.hpp"

namespace pinch {

/// Whether one model and method came out as expected.
struct JobVerdict {
  std::string model;
  std::string method;
  std::optional<std::string> failure;
  bool completed = true;  ///< If not, the failure is an error in JUnit's terms.
  double seconds = 0;
};

/// With nothing to expect, a job passes if it was solved.
JobVerdict judge(const JobResult& actual);

/// With the same model and options, the bounds must agree as well as they can on another machine.
/// With other options they must be the same. Another model must also converge, and play the same
/// opening. A tolerance takes the place of the limits on each bound.
JobVerdict judge(const JobResult& expected, const JobResult& actual,
                 std::optional<double> tolerance);

/// One verdict for each result in either.
std::vector<JobVerdict> compare_summaries(const BatchSummary& expected, const BatchSummary& actual,
                                          std::optional<double> tolerance);

std::string junit_report(const std::vector<JobVerdict>& verdicts);

}  // namespace pinch
