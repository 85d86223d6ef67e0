#include "io/policies/criterion.hpp"

#include <fmt/format.h>

#include "io/policies/scanner.hpp"
#include "io/text/words.hpp"

namespace pinch {
namespace {

constexpr std::string_view kMark = "# solved by pinch for";

}  // namespace

std::string criterion_comment(const Criterion& criterion) {
  std::string words;
  if (criterion.horizon) words += fmt::format(" horizon {}", *criterion.horizon);
  if (criterion.discount) words += fmt::format(" discount {}", *criterion.discount);
  return words.empty() ? "" : fmt::format("{}{}\n", kMark, words);
}

Criterion read_criterion_comment(const Source& source) {
  Criterion criterion;
  const std::size_t mark = source.text().find(kMark);
  if (mark == std::string_view::npos) return criterion;
  Scanner scanner(source, source.text().substr(mark + kMark.size()));
  for (std::string_view name = scanner.word(); !name.empty(); name = scanner.word()) {
    if (!set_criterion(criterion, name, scanner.word())) {
      source.fail(source.offset_of(name), kBadCriterion);
    }
  }
  return criterion;
}

bool set_criterion(Criterion& criterion, std::string_view name, std::string_view value) {
  const std::optional<double> number = to_number(value);
  if (name == "horizon") {
    const Index steps = to_index(number);
    criterion.horizon = steps;
    return steps != kNone && steps > 0;
  }
  criterion.discount = number;
  return name == "discount" && number >= 0.0 && number <= 1.0;
}

}  // namespace pinch
