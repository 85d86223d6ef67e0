// The command line that APPL's five programs share. Each takes the others' options too.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pinch/agent.hpp"
#include "pinch/model.hpp"

namespace pinch::app::appl {

struct Options {
  std::string model;

  double precision = 1e-3;
  std::optional<double> timeout;
  std::optional<double> memory;
  std::string output = "out.policy";
  std::optional<double> policy_interval;
  std::optional<std::int64_t> trials;
  bool qmdp = false;
  bool fib = false;

  std::string policy_file;
  std::string lookahead = "yes";

  std::int64_t steps = 0;
  std::int64_t runs = 0;
  std::optional<std::int64_t> seed;
  std::string trace_file;
  std::string state_map;

  std::string graph_file;
  std::int64_t graph_depth = 0;
  std::int64_t graph_branches = 0;
  double graph_probability = 0;

  bool unused_flag = false;
  std::optional<double> unused_number;
};

/// The groups of options, by what they are for.
enum class Topic { kSolving, kPolicy, kSimulating, kGraph };

struct Program {
  std::string name;
  std::string summary;
  std::vector<Topic> topics;  ///< Those that it shows in its help, and whose files it requires.
  std::function<void(const Options&)> body;
  /// The file that it makes, which a failed run must not leave from an earlier one.
  std::function<std::string(const Options&)> result_file;
};

/// Returns the exit status.
int run(const Program& program, int argc, const char* const* argv);

/// Reads `--policy-file`, to be played as `--lookahead` says.
Player load_player(const Model& model, const Options& options);

}  // namespace pinch::app::appl
