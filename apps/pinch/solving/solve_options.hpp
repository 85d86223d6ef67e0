// What the user can ask of one solve, and how it becomes a method and a request.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/command.hpp"
#include "common/default_seconds.hpp"
#include "solvers/method.hpp"

namespace pinch::app {

struct SolveOptions {
  std::string method = "auto";
  std::optional<double> gap;
  std::optional<double> relative_gap;  ///< From such as `--gap 1%`.
  std::optional<double> time_limit;
  std::optional<double> memory_limit;
  std::optional<std::int64_t> max_iterations;
  std::optional<std::int64_t> horizon;
  std::optional<std::int64_t> max_nodes;
  std::optional<double> discount;
  std::string property;
  std::string terminal_values;
  std::string beliefs;
  std::string resume;
  std::optional<double> checkpoint;
  std::int64_t threads = 0;
  std::int64_t seed = 0;
  std::vector<std::string> formats;
  std::map<std::string, std::string> method_options;  ///< Empty where not given.

  bool certify() const;
};

/// For all but `method` and `resume`. They point into `options`.
std::vector<Argument> solve_arguments(SolveOptions& options);

/// For the foot of `--help`.
std::string describe_methods();

Method configured_method(const SolveOptions& options);

/// For running several methods: each gets the options that it has, and some must have each.
SolveOptions options_for(const std::string& method, SolveOptions options);
void check_method_options(const std::vector<std::string>& methods, const SolveOptions& options);

/// All but the time limit.
Request make_request(const SolveOptions& options, const Model& model);

/// The time limit covers the whole job, which began at this `uptime`.
std::optional<double> seconds_left(const SolveOptions& options, const Method& method,
                                   double started);

}  // namespace pinch::app
