// One whole solve, from a model file to policy files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pinch/model_file.hpp"
#include "pinch/solving/solve_options.hpp"

namespace pinch::app {

struct SolvedFile {
  ModelFile file;
  Result result;
  std::vector<std::string> files;
  double load_seconds = 0;
  bool shrunk = false;
  std::optional<double> value_lost;  ///< By shrinking, if there was a value to lose.
};

/// Shows progress on a terminal. From the start of solving on, a signal only stops the run. What a
/// bug throws is passed on once the policy is saved.
SolvedFile solve_file(const std::string& path, const std::string& prefix,
                      const SolveOptions& options);

}  // namespace pinch::app
