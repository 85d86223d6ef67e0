// An explanation in words, tables and charts.
#pragma once

#include <string>
#include <vector>

#include "io/reports/section.hpp"
#include "pinch/explanation.hpp"

namespace pinch {

/// The likeliest states with their chances, and a count of the others.
std::vector<std::string> belief_words(const Model& model, SparseView belief);

/// The first few by name, and a count of the others.
std::vector<std::string> observation_words(const Model& model, std::span<const Index> observations,
                                           std::size_t most);

/// One sentence on the model's size and objective.
std::string describe_model(const Model& model);

/// Says where the optimum lies, from bounds in the model's own units.
std::string describe_bounds(const Bounds& bounds);

inline constexpr const char* kThresholdsHeading = "Thresholds";

/// There must be some.
Section thresholds_section(const Model& model, const std::vector<Thresholds>& thresholds);

/// The model and the policy's value come first, and then any thresholds.
std::vector<Section> explanation_sections(const Model& model, const Explanation& explanation);

}  // namespace pinch
