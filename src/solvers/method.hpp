// How a method presents itself to the registry, and through it to `--help` and the contract tests.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "solvers/run.hpp"

namespace pinch {

/// One field of a method's options struct, as the command line sees it.
struct Option {
  std::string_view name;  ///< Without dashes.
  std::string_view help;
  std::string accepts;  ///< Such as "a number from 0 to 1".
  std::string initial;  ///< The default, as text.
  /// Stores the value in the field, or returns false if it is not one that the option accepts.
  std::function<bool(std::string_view)> set;
};

Option number_option(std::string_view name, std::string_view help, double& field, double least,
                     double most = kInfinity);
Option count_option(std::string_view name, std::string_view help, Index& field, Index least,
                    Index most = kNone - 1);

/// `words` names the values of the enumeration in order.
template <typename Enum>
Option choice_option(std::string_view name, std::string_view help, Enum& field,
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

/// What a method promises and what it takes. `check_request` refuses other requests, and the
/// contract tests hold it to the promises.
struct Traits {
  bool lower_bound = false;  ///< Gives one, with a controller that earns it.
  bool upper_bound = false;
  bool closes_gap = false;  ///< Reaches any gap, given time.
  bool horizon = false;     ///< Takes one, and then gives a stage for each step.
  bool terminal_values = false;
  bool undiscounted = false;  ///< Takes discount 1 without a horizon.
  bool beliefs = false;       ///< Uses `Request::beliefs`.
  bool certificates = false;  ///< Makes them and resumes from them.
  bool exact = false;         ///< Runs to its end by default, where others stop after a minute.
};

struct Method {
  std::string_view name;
  std::string_view summary;  ///< One line: what it guarantees and when to choose it.
  Traits traits;
  /// Owns, by a `shared_ptr`, the fields that `options` point into. Copies of a method share them.
  std::function<Result(const Model&, Run&)> solve;
  std::vector<Option> options;

  /// Throws an `InputError` that names the option and its range.
  void set(std::string_view option, std::string_view value);
};

/// Reports and finishes a method that has no iterations. Its work is done, so a limit that is met
/// only now does not count as having stopped it.
Result finish_in_one_iteration(Run& run, Policy policy, Progress progress);

}  // namespace pinch
