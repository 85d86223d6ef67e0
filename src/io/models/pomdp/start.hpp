#pragma once

#include "io/models/pomdp/preamble.hpp"
#include "io/models/values.hpp"

namespace pinch::pomdp {

/// The distribution that a `start` statement of any form gives. Without one, or after reporting a
/// fault in it, that is the uniform one.
SparseVector read_start(const std::optional<Statement>& statement, const Items& states,
                        Renormalizer& renormalizer, Diagnostics& diagnostics);

}  // namespace pinch::pomdp
