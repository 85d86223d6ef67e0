// What `simulate`, `query` and `learn` share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/command.hpp"
#include "common/status_line.hpp"
#include "io/text/find_name.hpp"

namespace pinch::app {

struct CommonOptions {
  std::string model;
  std::optional<double> discount;
  std::string property;
  std::int64_t seed = 0;
  std::int64_t threads = 0;
  bool json = false;
};

/// Puts the model before a command's own arguments, and the other common ones after them.
std::vector<Argument> with_common_arguments(CommonOptions& options, std::vector<Argument> own);

void show_episodes(StatusLine& line, double share, std::int64_t episodes, double mean);

}  // namespace pinch::app
