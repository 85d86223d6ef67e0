// The best backup at one belief, among the actions that an upper bound leaves open.
#pragma once

#include <functional>
#include <optional>

#include "bounds/lower_bound.hpp"

namespace pinch {

/// Returns nothing unless an action beats `bar`. Without a horizon only. If given, `worth_trying`
/// is asked about each action that `upper` does not rule out.
std::optional<Node> back_up_above(const LowerBound& bound, const RowTable& upper, SparseView belief,
                                  double bar, LowerBound::Workspace& workspace,
                                  const std::function<bool(Index)>& worth_trying = {});

}  // namespace pinch
