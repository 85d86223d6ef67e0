#include "bounds/point_backup.hpp"

#include <vector>

namespace pinch {

std::optional<Node> back_up_above(const LowerBound& bound, const RowTable& upper, SparseView belief,
                                  double bar, LowerBound::Workspace& workspace,
                                  const std::function<bool(Index)>& worth_trying) {
  std::vector<double> ceilings(upper.stride());
  // The likeliest action goes first, so that its value rules out the most others.
  const Index likeliest = upper.mix(belief, nullptr, ceilings.data());
  Index best = kNone;
  std::vector<Lookup> best_lookups;
  std::vector<Lookup> lookups;
  for (Index offset = 0; offset < upper.width(); ++offset) {
    const Index action = (likeliest + offset) % upper.width();
    if (ceilings[action] <= bar || (worth_trying && !worth_trying(action))) continue;
    lookups.clear();
    const double value = bound.action_value(belief, 0, action, lookups, workspace);
    if (value <= bar) continue;
    bar = value;
    best = action;
    best_lookups.swap(lookups);
  }
  if (best == kNone) return std::nullopt;
  return bound.make_node(belief, 0, best, best_lookups, workspace);
}

}  // namespace pinch
