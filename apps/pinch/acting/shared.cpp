#include "pinch/acting/shared.hpp"

#include <fmt/format.h>

#include "common/arguments.hpp"

namespace pinch::app {

std::vector<Argument> with_common_arguments(CommonOptions& options, std::vector<Argument> own) {
  return std::vector{model_argument(options.model)} + std::move(own) +
         std::vector<Argument>{discount_argument(options.discount),
                               property_argument(options.property),
                               {"--seed", &options.seed, "Chooses the random numbers", "N", 0},
                               threads_argument(options.threads),
                               json_argument(options.json)};
}

void show_episodes(StatusLine& line, double share, std::int64_t episodes, double mean) {
  if (line.due()) line.show(share, fmt::format("{} episodes  mean {:.6g}", episodes, mean));
}

}  // namespace pinch::app
