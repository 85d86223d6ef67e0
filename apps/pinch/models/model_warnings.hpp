// What is valid in a model, but probably not what its author meant.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/survey.hpp"

namespace pinch::app {

/// The first few of some items, and how many more there are.
std::string first_names(const Names& names, const std::vector<Index>& items);

/// The warning about rewards, which is quick enough to look for before every solve.
std::optional<std::string> reward_warning(const Model& model);

/// That one and all others.
std::vector<std::string> model_warnings(const Model& model, const Survey& facts);

}  // namespace pinch::app
