#include "io/text/find_name.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/text/words.hpp"
#include "pinch/errors.hpp"

namespace pinch {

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

}  // namespace pinch
