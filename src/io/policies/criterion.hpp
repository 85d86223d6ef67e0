// The horizon and discount that a policy was solved for, which the formats of pomdp-solve and APPL
// have no place for. A file states them only where the model file would suggest otherwise.
#pragma once

#include <optional>
#include <string>

#include "io/text/source.hpp"
#include "pinch/sparse.hpp"

namespace pinch {

struct Criterion {
  std::optional<Index> horizon;
  std::optional<double> discount;
};

/// The last line of an `.alpha` or `.pg` file; empty if there is nothing to state.
std::string criterion_comment(const Criterion& criterion);

Criterion read_criterion_comment(const Source& source);

/// Takes in one word and its value, from a comment or from XML. Returns whether they make sense.
bool set_criterion(Criterion& criterion, std::string_view name, std::string_view value);

inline constexpr std::string_view kBadCriterion =
    "expected a horizon of at least 1, or a discount from 0 to 1";

}  // namespace pinch
