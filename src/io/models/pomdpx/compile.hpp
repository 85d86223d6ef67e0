// Turns the factors of a POMDPX model into the tables of a `FactoredModel`.
#pragma once

#include "io/models/pomdpx/flatten.hpp"
#include "model/factored/tables.hpp"

namespace pinch::pomdpx {

/// Takes milliseconds, however large the answer.
FlatSize flat_size(const Variables& variables, const Factors& factors);

/// Leaves the discount unset. Throws at rows that are missing or do not sum to one, unless it takes
/// other tables to tell whether they can occur.
FactoredTables compile(Document& document, const Variables& variables, const Factors& factors);

}  // namespace pinch::pomdpx
