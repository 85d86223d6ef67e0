// The list of offline methods, and the one way to run them.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pinch/request.hpp"

namespace pinch {

class Run;

/// One field of a method's options struct, by name.
struct MethodOption {
  std::string_view name;
  std::string_view help;
  std::string accepts;  ///< Such as "a number from 0 to 1".
  std::string initial;  ///< The default, as text.
  /// Stores the value in the field, or returns false if it is not one that the option accepts.
  std::function<bool(std::string_view)> set;
};

/// What a method promises and what it takes. `check_request` refuses other requests, and the
/// contract tests hold it to the promises.
struct MethodTraits {
  bool lower_bound = false;  ///< Gives one, with a controller that earns it.
  bool upper_bound = false;
  bool closes_gap = false;  ///< Reaches any gap, given time.
  bool horizon = false;     ///< Takes one, and gives a policy for it.
  bool terminal_values = false;
  bool undiscounted = false;  ///< Takes discount 1 without a horizon.
  bool beliefs = false;       ///< Uses `Request::beliefs`.
  bool certificates = false;  ///< Makes them and resumes from them.
  bool exact = false;         ///< Is meant to run to its end, where others need a limit.
  bool changes = false;       ///< Follows a model's changes itself; others get the model unrolled.
  bool other_form = false;    ///< Gives no alpha vectors, and so cannot honour forbidden actions.
};

/// Get one from `find_method`. Several solves may use it at once.
struct Method {
  std::string_view name;
  std::string_view summary;  ///< One line: what it guarantees and when to choose it.
  MethodTraits traits;
  /// Owns, by a `shared_ptr`, the fields that `options` point into. Copies of a method share them.
  std::function<Result(const Model&, Run&)> solve;
  std::vector<MethodOption> options;

  /// Throws an `InputError` that names the option and its range.
  void set(std::string_view option, std::string_view value);
  void set(std::string_view option, double value);
};

/// Each with its default options.
std::vector<Method> all_methods();

/// Throws an `InputError` that lists the names.
Method find_method(std::string_view name);

/// Throws an `InputError`, with advice, if the method cannot serve the request.
void check_request(const Model& model, const Method& method, const Request& request);

/// Checks the request, then runs the method on the threads of the caller (see `with_threads`).
/// Solves share no state, so several may run at once, on one model too.
Result solve(const Model& model, const Method& method, Request request);

/// The same with the method `auto`, which chooses one.
Result solve(const Model& model, Request request = {});

}  // namespace pinch
