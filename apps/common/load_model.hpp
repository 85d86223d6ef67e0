#pragma once

#include <optional>
#include <string>

#include "io/policies/policy_file.hpp"
#include "pinch/factored_model.hpp"

namespace pinch::app {

/// Reads a model, or standard input for "-", and prints the reader's warnings.
ModelFile load_model(const std::string& path, std::optional<double> discount = std::nullopt,
                     const std::string& property = "");

/// The same, but leaves a POMDPX file factored if `form` is "factored", or if it is empty and the
/// flat model would be large.
ModelInEitherForm load_either_form(const std::string& path, std::optional<double> discount,
                                   const std::string& property, const std::string& form);

/// Likewise for a policy that is to fit the model.
PolicyFile load_policy(const std::string& path, const Model& model,
                       PolicyUse use = PolicyUse::kInspect);
PolicyFile load_policy(const Source& source, const Model& model,
                       PolicyUse use = PolicyUse::kInspect);

/// For a policy that is to be played, given what `--discount` said.
inline PolicyUse to_play(std::optional<double> discount) {
  return discount ? PolicyUse::kPlayAtChosenDiscount : PolicyUse::kPlay;
}

/// What `-o` gave; or if that is empty or a folder, the model's stem there, with the tag.
std::string output_prefix(const std::string& given, const std::string& model_path,
                          const std::string& tag = "");

}  // namespace pinch::app
