// The numbers that an option takes. Every command line and every method reads them here.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace pinch {

/// `Number` is `double` or `std::int64_t`. Infinity is taken only where an end is infinite.
template <typename Number>
struct NumberRange {
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();

  /// Reads decimals only, so `010` is ten. A whole number may be written as `1e6`.
  std::optional<Number> read(std::string_view text) const;

  /// The same, but throws an `InputError` that names the option and the range.
  Number require(std::string_view option, std::string_view text) const;

  /// Such as "a whole number from 1 to 100".
  std::string description() const;
};

extern template struct NumberRange<double>;
extern template struct NumberRange<std::int64_t>;

}  // namespace pinch
