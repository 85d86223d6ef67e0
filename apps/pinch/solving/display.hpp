// What a solve shows: a live line on a terminal, and a summary at the end.
#pragma once

#include <string>

#include "pinch/solving/solve_file.hpp"

namespace pinch::app {

std::string progress_text(const Model& model, const Progress& progress);

/// The lines `lower`, `upper` and `gap`, in the model's own units.
std::string bound_lines(const ModelFile& file, const Bounds& bounds);

std::string as_text(const SolvedFile& solved);
std::string as_json(const SolvedFile& solved);

}  // namespace pinch::app
