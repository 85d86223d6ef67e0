// The beliefs whose entries are multiples of 1 / granularity, and Freudenthal's triangulation of
// the simplex between them (Lovejoy 1991).
#pragma once

#include <functional>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

class SimplexGrid {
 public:
  static constexpr double kMostPoints = 2e6;

  /// The number of points, which may be far beyond any integer.
  static double size_of(Index states, Index granularity);
  /// The finest granularity with at most this many points; at least 1.
  static Index finest(Index states, Index points);

  /// Throws an `InputError`, with the grid's size, if that is above `kMostPoints`.
  SimplexGrid(Index states, Index granularity);

  Index granularity() const { return granularity_; }
  Index size() const { return count(states_ - 1, granularity_); }

  /// Row k is the point numbered k. Ends early if `stop` says so.
  SparseMatrix points(const std::function<bool()>& stop = {}) const;

  /// The farthest that a belief can be, in L1, from the nearest point.
  double density() const;

  /// Holds scratch space, so each thread needs its own.
  class Locator {
   public:
    explicit Locator(const SimplexGrid& grid) : grid_(&grid) {}

    /// The points around a belief and their weights, in no particular order; they last until the
    /// next call.
    SparseView surround(SparseView belief);

   private:
    const SimplexGrid* grid_;
    std::vector<Index> floors_;
    std::vector<Entry> fractions_;
    std::vector<Entry> vertices_;
  };

 private:
  /// The number of ways to put so many units on the states up to this one.
  Index count(Index state, Index units) const {
    return counts_[std::size_t{state} * (granularity_ + 1) + units];
  }

  Index states_;
  Index granularity_;
  std::vector<Index> counts_;
};

}  // namespace pinch
