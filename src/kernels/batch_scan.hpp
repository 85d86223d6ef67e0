// The best of many vectors at each of many dense beliefs: a matrix product that keeps only its
// maxima. Each SIMD lane holds one belief, so no step works across lanes, however few the states.
//
// Floats hold each value's distance below the highest in its state, so all terms of a sum share a
// sign and its error is relative. A winner is named only if it leads by more than that error.
#pragma once

#include <span>
#include <vector>

#include "pinch/sparse.hpp"

namespace pinch {

class BatchScan {
 public:
  /// How many vectors share the loads of a belief.
  static constexpr std::size_t kGroup = 4;

  /// Each thread needs its own.
  using Scratch = std::vector<float>;

  /// At least one vector, and all of one length. A winner is known by its label, so a close call
  /// between vectors with the same label needs no deciding.
  BatchScan(std::span<const std::span<const double>> vectors, std::span<const Index> labels);

  /// `beliefs` has a row for each winner. That is `kNone` where the best vectors are too close to
  /// call, or where the row is not plainly a distribution.
  void find_winners(std::span<const double> beliefs, std::span<Index> winners,
                    Scratch& scratch) const;

 private:
  std::size_t states_;
  std::vector<float> depths_;  ///< By group, state and vector.
  std::vector<float> labels_;
};

}  // namespace pinch
