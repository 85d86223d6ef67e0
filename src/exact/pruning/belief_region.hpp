// A set of beliefs at which certain vectors are at least as good as certain others.
#pragma once

#include <span>

#include "kernels/double_tiles.hpp"

namespace pinch {

class BeliefRegion {
 public:
  /// The whole simplex.
  explicit BeliefRegion(Index states = 0) : walls_(states) {}

  /// Confines the region to where `chosen` is at least as good as each member of the set from
  /// `first` on, or as each of those named. Each raises a wall; one that equals `chosen` shuts
  /// nothing out.
  void prefer(std::span<const double> chosen, const DoubleTiles& set, Index first = 0);
  void prefer(std::span<const double> chosen, const DoubleTiles& set,
              std::span<const Index> members);

  /// Lifts the wall with this number, or puts it back.
  void set_lifted(Index wall, bool lifted);
  void truncate(Index walls) { walls_.truncate(walls); }

  /// A belief is inside if its dot product with each of these is at most zero.
  const DoubleTiles& walls() const { return walls_; }

 private:
  void finish_walls(Index first, std::span<const double> chosen);

  DoubleTiles walls_;
};

}  // namespace pinch
