#include "pinch/acting/shared.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "common/arguments.hpp"
#include "io/text/words.hpp"
#include "pinch/errors.hpp"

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

Index find_name(const Names& names, std::string_view word, std::string_view noun) {
  if (const std::optional<Index> index = names.find(word)) return *index;
  constexpr Index kListed = 12;
  std::string choices = names.named() ? "" : fmt::format("0 to {}", names.size() - 1);
  for (Index index = 0; names.named() && index < std::min(names.size(), kListed); ++index) {
    choices += (index > 0 ? ", " : "") + printable(names[index]);
  }
  throw InputError(fmt::format("the model has no {} {}; its {}s are {}{}", noun, quote(word), noun,
                               choices, names.named() && names.size() > kListed ? ", ..." : ""));
}

}  // namespace pinch::app
