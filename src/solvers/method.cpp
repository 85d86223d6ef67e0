#include "solvers/method.hpp"

#include <utility>

#include <fmt/format.h>

#include "base/number_range.hpp"
#include "pinch/errors.hpp"

namespace pinch {
namespace {

template <typename Field, typename Number>
MethodOption ranged_option(std::string_view name, std::string_view help, Field& field,
                           NumberRange<Number> range) {
  return {name, help, range.description(), fmt::format("{}", field),
          [&field, range](std::string_view text) {
            const std::optional<Number> value = range.read(text);
            if (value) field = static_cast<Field>(*value);
            return value.has_value();
          }};
}

}  // namespace

MethodOption number_option(std::string_view name, std::string_view help, double& field,
                           double least, double most) {
  return ranged_option(name, help, field, NumberRange<double>{least, most});
}

MethodOption count_option(std::string_view name, std::string_view help, Index& field, Index least,
                          Index most) {
  return ranged_option(
      name, help, field,
      NumberRange<std::int64_t>{static_cast<double>(least), static_cast<double>(most)});
}

void Method::set(std::string_view option, std::string_view value) {
  for (MethodOption& each : options) {
    if (each.name != option) continue;
    if (each.set(value)) return;
    throw InputError(fmt::format("`{}` must be {}, not '{}'", option, each.accepts, value));
  }
  throw InputError(fmt::format("method {} has no option `{}`", name, option));
}

void Method::set(std::string_view option, double value) { set(option, fmt::format("{}", value)); }

Result finish_in_one_iteration(Run& run, Policy policy, Progress progress) {
  Result result = run.finish(std::move(policy), progress.bounds, StopReason::kConverged);
  result.iterations = progress.iteration = 1;
  run.report(progress);
  return result;
}

}  // namespace pinch
