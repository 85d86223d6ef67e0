#include "exact/pruning/belief_region.hpp"

#include <vector>

#include "exact/pruning/vectors.hpp"

namespace pinch {

void BeliefRegion::prefer(std::span<const double> chosen, const DoubleTiles& set, Index first) {
  const Index old = walls_.size();
  if (old == 0 && first == 0) {
    walls_ = set;
  } else {
    for (Index member = first; member < set.size(); ++member) walls_.add(set, member);
  }
  finish_walls(old, chosen);
}

void BeliefRegion::prefer(std::span<const double> chosen, const DoubleTiles& set,
                          std::span<const Index> members) {
  const Index old = walls_.size();
  for (const Index member : members) walls_.add(set, member);
  finish_walls(old, chosen);
}

void BeliefRegion::finish_walls(Index first, std::span<const double> chosen) {
  // A huge penalty would leave a region too thin for the LP to see. Widening it loses nothing.
  constexpr double kSteepest = 1e6;
  if (first < walls_.size()) {
    walls_.to_unit_differences(first, chosen, kRelativeRounding, kSteepest);
  }
}

void BeliefRegion::set_lifted(Index wall, bool lifted) {
  constexpr double kBeyondEveryBelief = 4;
  std::vector<double> cells(walls_.length());
  walls_.get(wall, cells);
  for (double& cell : cells) cell += lifted ? -kBeyondEveryBelief : kBeyondEveryBelief;
  walls_.set(wall, cells);
}

}  // namespace pinch
