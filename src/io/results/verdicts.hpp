// Judges results against the expected ones.
#pragma once

#include "io/results/summary.hpp"

namespace pinch {

/// Whether one model and method came out as expected.
struct JobVerdict {
  std::string model;
  std::string method;
  std::string failure;  ///< Empty if it passed.
  double seconds = 0;
};

/// One verdict for each result in either. Without a tolerance, bounds may differ by a millionth of
/// their size plus a gap: the wider if both runs converged, and otherwise the narrower.
std::vector<JobVerdict> compare_summaries(const BatchSummary& expected, const BatchSummary& actual,
                                          std::optional<double> tolerance);

std::string junit_report(const std::vector<JobVerdict>& verdicts);

}  // namespace pinch
