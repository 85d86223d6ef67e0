// What `batch`, `compare` and `report` share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/results/verdicts.hpp"

namespace pinch::app {

/// The file that a path stands for: itself, or the summary in a batch's folder.
std::filesystem::path result_file(const std::string& path);

/// Reads a policy for its values. The links in a `.pg` beside it make sense only with a real model.
Policy load_values(const Source& source, const Model& model, bool model_is_real);

/// A line for each failure, then a count of them; and the exit status that they call for.
std::string describe(const std::vector<JobVerdict>& verdicts);
int exit_status(const std::vector<JobVerdict>& verdicts);

}  // namespace pinch::app
