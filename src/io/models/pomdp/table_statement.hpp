#pragma once

#include "io/models/pomdp/preamble.hpp"
#include "io/models/pomdp/table.hpp"

namespace pinch::pomdp {

/// Checks a T, O or R statement and adds its cells to the table.
void add_statement(const Statement& statement, const Preamble& preamble, Table& table,
                   Diagnostics& diagnostics);

/// Overrides all that a file says about the rows of an action and state, either of which may be
/// `kAll`.
void override_rows(Table& table, Index action, Index state, Fill fill);

}  // namespace pinch::pomdp
