// Plain lists of alpha vectors, and the states in which the members of a list differ.
#pragma once

#include <span>
#include <vector>

#include "exact/pruning/effort.hpp"
#include "kernels/double_tiles.hpp"
#include "pinch/policy.hpp"

namespace pinch {

/// Values that differ by this share or less differ by rounding alone, and count as equal. An
/// absolute tolerance could not serve both a penalty of -1e15 and rewards of 1.
inline constexpr double kRelativeRounding = 4e-15;

class Vectors {
 public:
  Vectors() : Vectors(0) {}
  explicit Vectors(Index length, std::size_t size = 0)
      : length_(length), size_(static_cast<Index>(size)), values_(size * length) {}

  Index length() const { return length_; }
  Index size() const { return size_; }

  std::span<double> operator[](std::size_t index) {
    return {values_.data() + index * length_, length_};
  }
  std::span<const double> operator[](std::size_t index) const {
    return {values_.data() + index * length_, length_};
  }

  void reserve(std::size_t size) { values_.reserve(size * length_); }
  void add(std::span<const double> values) {
    values_.insert(values_.end(), values.begin(), values.end());
    ++size_;
  }

  Vectors select(std::span<const Index> indices) const;

 private:
  Index length_;
  Index size_;
  std::vector<double> values_;
};

/// The nodes must belong to `kWhole`, and there must be one.
Vectors vectors_of(const Stage& stage);

DoubleTiles tiles_of(const Vectors& vectors);

/// The states in which two vectors of some set differ. No other state can decide which vector is
/// best, so pruning works in these alone; there is always at least one.
class VaryingStates {
 public:
  VaryingStates(std::span<const Vectors> sets, EffortBudget& effort);

  Index size() const { return static_cast<Index>(states_.size()); }

  DoubleTiles restrict(const Vectors& vectors, EffortBudget& effort) const;
  /// What is left of a belief, scaled to sum to one; it may be empty.
  void restrict(SparseView belief, SparseVector& out) const;
  SparseMatrix expand(const SparseMatrix& beliefs) const;

 private:
  std::vector<Index> states_;
  std::vector<Index> positions_;
};

}  // namespace pinch
