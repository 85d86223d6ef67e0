// Models and policies that the tests of agents share.
#pragma once

#include <string>

#include "pinch/model_file.hpp"
#include "pinch/solve.hpp"
#include "support/paths.hpp"

namespace pinch::test {

inline Model problem(const std::string& name) {
  return read_model(project_file("problems/" + name + ".pomdp")).model;
}

inline Model model_from(const std::string& text) { return parse_model(text, "test").model; }

inline Result solved(const Model& model, std::optional<Index> horizon = {}) {
  return solve(model, find_method("auto"), {.limits = {.gap = 1e-5}, .horizon = horizon});
}

}  // namespace pinch::test
