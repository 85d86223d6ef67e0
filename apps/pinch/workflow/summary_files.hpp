// The summaries that a batch keeps: its own, in three forms, and the golden one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/results/summary.hpp"

namespace pinch::app {

void make_folder(const std::filesystem::path& folder);

/// The `.json`, `.csv` and `.txt` files, in that order.
std::vector<std::filesystem::path> summary_paths(const std::filesystem::path& folder,
                                                 Shard shard = {});

/// Adds the results of other jobs that the folder's summary holds, as far as their models are
/// unchanged, and returns what it wrote. Throws an `InputError` if the folder holds golden results.
BatchSummary save_summary(BatchSummary summary, const std::filesystem::path& folder);

/// As in the `.txt` file.
std::string summary_text(const BatchSummary& summary);

/// These two throw an `InputError` if there are no results, or none that can be golden.
BatchSummary read_golden(const std::filesystem::path& folder);
void save_golden(BatchSummary summary, const std::filesystem::path& folder);

}  // namespace pinch::app
