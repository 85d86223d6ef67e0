// The two ways to fill a factor: a list of table entries, or a decision diagram.
#pragma once

#include "io/models/pomdpx/factor.hpp"

namespace pinch::pomdpx {

/// Reports wrong entries and goes on; throws at a fault in a diagram.
void read_parameter(Document& document, const Variables& variables, Element parameter,
                    FactorBuilder& builder);

}  // namespace pinch::pomdpx
