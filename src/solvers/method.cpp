#include "solvers/method.hpp"

#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

template <typename Number>
Option ranged_option(std::string_view name, std::string_view help, Number& field, Number least,
                     Number most, std::string accepts) {
  return {name, help, std::move(accepts), fmt::format("{}", field),
          [&field, least, most](std::string_view text) {
            Number value{};
            const char* end = text.data() + text.size();
            const auto [stop, error] = std::from_chars(text.data(), end, value);
            const bool valid =
                error == std::errc{} && stop == end && value >= least && value <= most;
            if (valid) field = value;
            return valid;
          }};
}

}  // namespace

Option number_option(std::string_view name, std::string_view help, double& field, double least,
                     double most) {
  return ranged_option(name, help, field, least, most,
                       most == kInfinity ? fmt::format("a number of at least {}", least)
                                         : fmt::format("a number from {} to {}", least, most));
}

Option count_option(std::string_view name, std::string_view help, Index& field, Index least,
                    Index most) {
  return ranged_option(name, help, field, least, most,
                       most == kNone - 1
                           ? fmt::format("a whole number of at least {}", least)
                           : fmt::format("a whole number from {} to {}", least, most));
}

void Method::set(std::string_view option, std::string_view value) {
  for (Option& each : options) {
    if (each.name != option) continue;
    if (each.set(value)) return;
    throw InputError(fmt::format("--{} must be {}, not '{}'", option, each.accepts, value));
  }
  throw InputError(fmt::format("method {} has no option --{}", name, option));
}

Result finish_in_one_iteration(Run& run, Policy policy, Progress progress) {
  Result result = run.finish(std::move(policy), progress.bounds);
  result.iterations = progress.iteration = 1;
  run.report(progress);
  return result;
}

}  // namespace pinch
