// Reads a model in any format that Pinch knows, choosing the reader by content.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct ReadOptions {
  std::optional<double> discount;  ///< Replaces the file's, which may then be missing.
};

struct ModelFile {
  Model model;
  /// What the user should know although the file was accepted.
  std::vector<std::string> warnings;
  /// Makes a message into an error that points at the line of the discount, if the file set it.
  std::function<std::string(const std::string&)> at_discount;
};

/// Reads a plain or gzipped file, or standard input for "-". Throws an `InputError`.
ModelFile read_model(const std::string& path, const ReadOptions& options = {});

/// The same for text in memory; `name` stands for the file in messages.
ModelFile parse_model(std::string text, const std::string& name, const ReadOptions& options = {});

}  // namespace pinch
