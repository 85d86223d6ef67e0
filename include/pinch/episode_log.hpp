// Episodes of actions, observations and perhaps rewards, from which `fit` estimates a model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct EpisodeLog {
  /// An action, and what was observed after it.
  struct Step {
    Index action;
    Index observation;

    friend bool operator==(const Step&, const Step&) = default;
  };

  Names actions;
  Names observations;
  std::vector<Step> steps;        ///< The episodes, end to end.
  std::vector<std::size_t> ends;  ///< Where each episode ends among the steps.
  /// One for each step, or none. They are costs if the model's values are.
  std::vector<double> rewards;

  /// The file and each step's line, for messages; both are empty for a log made in memory.
  std::string file;
  std::vector<std::uint32_t> lines;
  /// What the user should know although the file was accepted.
  std::vector<std::string> warnings;
};

struct LogOptions {
  /// Has the names or indices that the log may use. Without it, the log declares them by use.
  const Model* model = nullptr;
  /// Held against `resident_bytes`; by default, `usable_bytes`.
  std::optional<std::size_t> memory_bytes;
  std::optional<std::string> name;  ///< Stands for the path in messages.
};

/// Reads a CSV file with the columns `episode`, `action`, `observation` and perhaps `reward`. It
/// may be gzipped, or standard input for "-". Throws an `InputError`.
EpisodeLog read_log(const std::string& path, const LogOptions& options = {});

}  // namespace pinch
