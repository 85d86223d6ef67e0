// What the algorithms that work from belief to belief share: the best sum at a belief, and a record
// of the sums found.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/cross_sum.hpp"
#include "exact/pruning/projection.hpp"

namespace pinch {

/// The projections of some actions, laid out for scans. Vectors and beliefs are restricted to the
/// states in which two sums can differ.
class SumChooser {
 public:
  SumChooser(std::span<const Projections> actions, EffortBudget& effort);

  const VaryingStates& states() const { return states_; }
  std::span<const DoubleTiles> sets(std::size_t action) const { return sets_[action]; }

  /// The value of the action's best sum, reward included.
  double value(std::size_t action, SparseView belief) const;

  /// The terms of that sum.
  void choose(std::size_t action, SparseView belief, std::span<Index> choices) const;

  /// The vector with these terms, reward included.
  void add_up(std::size_t action, std::span<const Index> choices, std::span<double> out) const;

  /// The work of a scan of all sets, as `EffortBudget` counts it.
  std::uint64_t scan_work() const { return scan_work_; }

 private:
  VaryingStates states_;
  std::vector<std::vector<DoubleTiles>> sets_;
  DoubleTiles rewards_;
  std::uint64_t scan_work_ = 0;
};

/// Distinct lists of choices, each with a belief. It is flat, so that millions are quick to free.
class ChoiceSet {
 public:
  explicit ChoiceSet(std::size_t width) : width_(width), slots_(16, kNone) {}

  /// Returns false, and changes nothing, if it has these choices already.
  bool add(std::span<const Index> choices, SparseView belief);

  std::size_t size() const { return sums_.size(); }
  std::span<const Index> choices(std::size_t index) const {
    return std::span(sums_.choices).subspan(index * width_, width_);
  }
  SparseView belief(std::size_t index) const { return sums_.witnesses.row(index); }

  CrossSums sums(const VaryingStates& states, double loss) const {
    return {sums_.choices, states.expand(sums_.witnesses), loss};
  }

 private:
  Index& slot(std::span<const Index> choices);

  std::size_t width_;
  CrossSums sums_;
  std::vector<Index> slots_;
};

}  // namespace pinch
