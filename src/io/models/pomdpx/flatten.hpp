// Multiplies the factors of a POMDPX model out into the rows of a flat one.
#pragma once

#include <vector>

#include "io/models/pomdpx/factor.hpp"
#include "pinch/model.hpp"

namespace pinch::pomdpx {

/// In each list of distributions, a factor comes after those whose outputs are its parents.
struct Factors {
  std::vector<Factor> start;
  std::vector<Factor> transitions;
  std::vector<Factor> emissions;
  std::vector<Factor> rewards;
};

/// Leaves the discount unset. The observation is `x * (observation variables' combinations) + o`,
/// where x is the visible part of the state reached. Throws at rows that can occur but are missing
/// or do not sum to one.
ModelData flatten(Document& document, const Variables& variables, Factors factors);

}  // namespace pinch::pomdpx
