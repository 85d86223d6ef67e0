// Helpers for defining a `Method`.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/solve.hpp"
#include "solvers/run.hpp"

namespace pinch {

MethodOption number_option(std::string_view name, std::string_view help, double& field,
                           double least, double most = kInfinity);
MethodOption count_option(std::string_view name, std::string_view help, Index& field, Index least,
                          Index most = kNone - 1);

/// `words` names the values of the enumeration in order.
template <typename Enum>
MethodOption choice_option(std::string_view name, std::string_view help, Enum& field,
                           const std::vector<std::string_view>& words) {
  std::string accepts;
  for (const std::string_view word : words) (accepts += accepts.empty() ? "one of " : ", ") += word;
  return {name, help, accepts, std::string(words[static_cast<std::size_t>(field)]),
          [&field, words](std::string_view text) {
            const auto word = std::find(words.begin(), words.end(), text);
            if (word != words.end()) field = static_cast<Enum>(word - words.begin());
            return word != words.end();
          }};
}

/// Reports and finishes a method that has no iterations. Its work is done, so a limit that is met
/// only now does not count as having stopped it.
Result finish_in_one_iteration(Run& run, Policy policy, Progress progress);

}  // namespace pinch
