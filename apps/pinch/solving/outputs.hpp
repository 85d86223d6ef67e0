// Which files a solve writes, and where.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/policies/policy_file.hpp"
#include "io/results/trace_file.hpp"
#include "pinch/solving/checkpoint.hpp"
#include "pinch/solving/solve_options.hpp"

namespace pinch::app {

/// The words that `--format` takes.
std::vector<std::string> format_names();

/// The policy formats among those words, or the default ones. Throws an `InputError`.
std::vector<PolicyFormat> named_formats(const std::vector<std::string>& names);

class SolveFiles {
 public:
  /// Checks that every file can be written, and is no input. `prefix` may be empty or a folder.
  SolveFiles(const Model& model, const std::string& model_path, const std::string& prefix,
             const SolveOptions& options);

  /// Traces early iterations in full, and later ones as time grows by a small share.
  void trace(const Progress& progress);

  /// A guess, on the long side, for a policy of this many vectors and values.
  double seconds_to_save(std::size_t vectors, std::size_t values) const;

  Checkpoint& checkpoint() { return checkpoint_; }

  /// Writes the policy, ends the trace, and returns the paths written. Tries every file before it
  /// throws an `OutputError` for those that failed.
  std::vector<std::string> save(const Result& result);

 private:
  std::vector<PolicyFormat> formats_for(const Policy& policy) const;
  std::string path_for(PolicyFormat format) const;

  const Model* model_;
  std::string model_name_;
  std::string prefix_;
  bool by_default_;
  bool discount_overridden_;
  bool has_terminal_values_;
  std::vector<PolicyFormat> formats_;
  std::vector<std::filesystem::path> inputs_;
  Checkpoint checkpoint_;
  std::optional<TraceFile> trace_;
  double next_row_seconds_ = 0;
  std::size_t beliefs_ = 0;
};

}  // namespace pinch::app
