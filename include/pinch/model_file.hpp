// Reads a model in any format that Pinch knows, choosing the reader by content, and writes one.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/errors.hpp"
#include "pinch/model.hpp"

namespace pinch {

struct ReadOptions {
  std::optional<double> discount;  ///< Replaces the file's, which may then be missing.
  /// What a DRN model is to achieve, such as `Pmax=? [ F "goal" ]`.
  std::string property;
};

struct ModelFile {
  Model model;
  /// What the user should know although the file was accepted.
  std::vector<std::string> warnings;
  /// Makes a message into an error that points at the line of the discount, if the file set it.
  std::function<std::string(const std::string&)> at_discount;
  /// The property that the values of a DRN model answer; empty for another format.
  std::string property;
};

/// Reads a plain or gzipped file, or standard input for "-". Throws an `InputError`.
ModelFile read_model(const std::string& path, const ReadOptions& options = {});

/// The same for text in memory; `name` stands for the file in messages.
ModelFile parse_model(std::string text, const std::string& name, const ReadOptions& options = {});

enum class ModelFormat { kPomdp, kPomdpx };

/// Writes atomically, with names and at full precision, in the forms that pomdp-solve and APPL read
/// too. Returns notes on what had to be put another way. Throws an `InputError`, before writing
/// anything, if the format cannot express the model, or else an `OutputError`.
std::vector<std::string> write_model(const std::filesystem::path& path, ModelFormat format,
                                     const Model& model);

/// The same, but hands the text to `drain` in large pieces.
std::vector<std::string> write_model(const Model& model, ModelFormat format,
                                     const std::function<void(std::string_view)>& drain);

}  // namespace pinch
