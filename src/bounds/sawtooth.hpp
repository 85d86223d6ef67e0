// The sawtooth upper bound (Hauskrecht 2000): the plane through the corners, dipping to each stored
// point. A belief holds some multiple of a point, and by convexity gains that share of its depth.
//
// A point whose value falls is appended anew, so looking at a belief again scans only what has
// changed. Const functions may run in parallel, each thread with its own `Scratch`.
#pragma once

#include <memory>
#include <vector>

#include "bounds/point_set.hpp"

namespace pinch {

/// The largest multiple of `point` that stays under `belief`.
double fitting_ratio(SparseView point, SparseView belief);

class SawtoothBound {
 public:
  using Scratch = PointSet::Fit;

  /// The least bound found so far at one belief.
  struct Lookup {
    double value = kInfinity;
    Index seen = 0;
    Index point = kNone;  ///< Whose tooth last lowered it.
  };

  /// `blocks` must outlive the bound. A belief is compared with the points of its own block only.
  SawtoothBound(const Blocks& blocks, std::vector<double> corners);

  /// Brings a lookup up to date, and returns its value.
  double look_up(SparseView belief, Lookup& lookup, Scratch& scratch) const;

  /// What one point alone says of a belief.
  double tooth(Index point, SparseView belief) const;

  /// Returns the point's number; they count up from zero. The belief is not copied, and must last.
  Index add(SparseView belief, double value);
  /// Gives a point, which may be a corner, a lower value.
  void lower(Index point, double value);

  /// Takes the points that lie above another's tooth out of the scans, until they are lowered.
  void prune();
  /// The number of points in the scans.
  std::size_t teeth() const { return teeth_; }

 private:
  struct Point {
    SparseView belief;
    double value;
    Index block;
    Index slot = kNone;
  };
  struct Region {
    PointSet set;
    std::vector<Index> times;  ///< When each slot was filled; they ascend.
    Index vacant = 0;
    bool corners_fell = false;
  };

  double depth(const Point& point) const { return dot(point.belief, corners_) - point.value; }
  void enter(Index point, Index time);
  void vacate(Point& point);
  void rebuild(Index block);
  void lower_corner(Index state, double value);

  const Blocks* blocks_;
  std::vector<double> corners_;
  std::vector<Point> points_;
  std::vector<std::unique_ptr<Region>> regions_;
  std::size_t teeth_ = 0;
  Index clock_ = 0;
};

}  // namespace pinch
