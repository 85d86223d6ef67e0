#include "base/number_range.hpp"

#include <charconv>
#include <cmath>
#include <type_traits>

#include <fmt/format.h>

#include "pinch/errors.hpp"

namespace pinch {
namespace {

template <typename Number>
std::optional<Number> read_number(std::string_view text) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end) return value;
  if constexpr (std::is_integral_v<Number>) {
    const std::optional<double> real = read_number<double>(text);
    if (real && *real == std::floor(*real) && std::abs(*real) < 0x1p63) {
      return static_cast<Number>(*real);
    }
  }
  return std::nullopt;
}

}  // namespace

template <typename Number>
std::optional<Number> NumberRange<Number>::read(std::string_view text) const {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<Number> value = read_number<Number>(text);
  return value >= least && value <= most ? value : std::nullopt;
}

template <typename Number>
Number NumberRange<Number>::require(std::string_view option, std::string_view text) const {
  if (const std::optional<Number> value = read(text)) return *value;
  throw InputError(fmt::format("{} must be {}, not '{}'", option, description(), text));
}

template <typename Number>
std::string NumberRange<Number>::description() const {
  const char* kind = std::is_integral_v<Number> ? "a whole number" : "a number";
  if (most < NumberRange{}.most) return fmt::format("{} from {} to {}", kind, least, most);
  return least > NumberRange{}.least ? fmt::format("{} of at least {}", kind, least) : kind;
}

template struct NumberRange<double>;
template struct NumberRange<std::int64_t>;

}  // namespace pinch
