// A batch in tables: job by job, or with a row for each model and a column for each method.
#pragma once

#include <string>
#include <vector>

#include "io/reports/table.hpp"
#include "io/results/experiment.hpp"

namespace pinch {

/// A row for each job, rounded for reading.
Table jobs_table(const BatchSummary& summary);

/// The models' names without their suffixes, as far as that tells them apart.
std::vector<std::string> short_names(const std::vector<std::string>& models);

/// The lower bounds, the upper bounds and the times, rounded and with the best of each row in bold.
/// A method with nothing to show in a table is left out of it, and so is a table without methods.
std::vector<Table> experiment_tables(const Experiment& experiment, const GapTarget& target);

/// The same numbers side by side and in full, for other programs.
Table experiment_numbers(const Experiment& experiment, const GapTarget& target);

}  // namespace pinch
