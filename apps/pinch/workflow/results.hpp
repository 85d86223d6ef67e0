// What `batch`, `compare` and `report` share.
#pragma once

#include <string>
#include <vector>

#include "io/results/verdicts.hpp"

namespace pinch::app {

/// Reads a file; a batch's folder stands for its summary.
Source read_result(const std::string& path);

/// A line for each failure, then a count of them; and the exit status that they call for.
std::string describe(const std::vector<JobVerdict>& verdicts);
int exit_status(const std::vector<JobVerdict>& verdicts);

}  // namespace pinch::app
