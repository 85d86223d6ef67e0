// pomdp-solve's options, and what they mean in our terms.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pomdp_solve/belief_grid.hpp"
#include "pomdp_solve/epochs.hpp"
#include "pomdp_solve/flags.hpp"

namespace pinch::app {

/// Every option of pomdp-solve 5.5 and of the fork in R's pomdpSolve.
Flags pomdp_solve_flags();

/// These need no valid options.
std::string output_prefix(const Flags& flags);
std::vector<std::filesystem::path> input_files(const Flags& flags);
/// Those of epochs are listed as far as they are there already.
std::vector<std::filesystem::path> result_files(const Flags& flags);

struct Settings {
  /// Throws an `InputError` if the options do not go together.
  explicit Settings(const Flags& flags);

  std::string model;
  std::optional<double> discount;
  std::optional<Index> horizon;
  std::string terminal_values;
  Limits limits;
  ExactOptions exact;
  StopRule stopping;
  std::optional<GridOptions> grid;
  std::string grid_file;  ///< If it is named, it holds the grid.

  std::string prefix;
  bool save_all;
  bool save_penultimate;
  bool save_grid;
};

}  // namespace pinch::app
