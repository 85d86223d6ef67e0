// A batch as an experiment: for each model and method, what its runs under several seeds came to.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/results/summary.hpp"
#include "io/results/trace_file.hpp"

namespace pinch {

struct GapTarget {
  double size = 0.01;
  bool relative = true;  ///< To the larger of the bounds' sizes.

  /// Such as "1%".
  std::string text() const;
  bool met_by(double lower, double upper) const;
};

/// A mean over seeds, and the sample's standard deviation if there are several.
struct Spread {
  double mean;
  std::optional<double> deviation;
};

/// The runs of one method, under one setting, on one model.
struct Trials {
  std::vector<JobResult> solved;
  std::vector<Trace> traces;          ///< One for each of those; empty if its file is gone.
  std::vector<std::string> failures;  ///< The statuses of the other runs.

  /// Empty unless every solved run has that bound.
  std::optional<Spread> spread(std::optional<double> JobResult::*bound) const;
  /// The median over the runs, which is infinite if half of them never got there. It is empty for
  /// runs that have no times, and for those with one bound only.
  std::optional<double> seconds_to(const GapTarget& target) const;
  /// At each time, the median of the runs' bounds.
  Trace median_trace() const;
};

struct Experiment {
  /// `folder` is the summary's, from which the traces are read.
  Experiment(const BatchSummary& summary, const std::filesystem::path& folder);

  std::vector<std::string> models;
  std::vector<std::string> methods;         ///< Each with its settings, such as "pbvi points=100".
  std::vector<std::vector<Trials>> trials;  ///< By model and method.
  std::size_t seeds = 0;                    ///< The most runs in any of them.
};

}  // namespace pinch
