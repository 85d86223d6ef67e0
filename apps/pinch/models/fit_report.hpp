// What `pinch fit` prints.
#pragma once

#include <optional>
#include <string>

#include "pinch/fit.hpp"

namespace pinch::app {

struct FitReport {
  const EpisodeLog& log;
  double load_seconds = 0;
  double seconds = 0;
  double log_likelihood = 0;          ///< Of the episodes that were fitted or scored.
  const FitResult* result = nullptr;  ///< None if the model was only scored.
  std::string file;
};

std::string as_text(const FitReport& report);
std::string as_json(const FitReport& report);

}  // namespace pinch::app
