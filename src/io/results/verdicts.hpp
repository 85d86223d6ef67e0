// Judges results against the expected ones.
#pragma once

#include "io/results/summary.hpp"

namespace pinch {

/// Whether one model and method came out as expected.
struct Verdict {
  std::string model;
  std::string method;
  std::string failure;  ///< Empty if it passed.
  double seconds = 0;
};

/// One verdict for each record in either. Without a tolerance, bounds may differ by a millionth of
/// their size plus a gap: the wider if both runs converged, and otherwise the narrower.
std::vector<Verdict> compare_summaries(const Summary& expected, const Summary& actual,
                                       std::optional<double> tolerance);

std::string junit_report(const std::vector<Verdict>& verdicts);

}  // namespace pinch
