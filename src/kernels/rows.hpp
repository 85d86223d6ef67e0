// Weighted sums of the rows of a table of doubles, such as one value per action for each state.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/aligned.hpp"
#include "pinch/model.hpp"

namespace pinch {

/// A dense table whose rows are padded with zeros to whole SIMD vectors.
class RowTable {
 public:
  RowTable(std::size_t rows, Index width)
      : width_(width), stride_(width <= 4 ? 4 : (width + 7) / 8 * 8), cells_(rows * stride_) {}

  Index width() const { return width_; }
  Index stride() const { return stride_; }
  std::size_t rows() const { return cells_.size() / stride_; }
  void resize(std::size_t rows) { cells_.resize(rows * stride_); }

  std::span<double> operator[](std::size_t row) { return {&cells_[row * stride_], width_}; }
  std::span<const double> operator[](std::size_t row) const {
    return {&cells_[row * stride_], width_};
  }

  /// Every cell, padding included.
  std::span<double> cells() { return cells_; }

  /// Writes `start` plus the weighted rows to `out`; both have room for a stride, and `start` may
  /// be null. Weights count rows from `first_row`. Returns the position of the first largest sum.
  Index mix(SparseView weights, const double* start, double* out, std::size_t first_row = 0) const;

  /// The first largest sum of the weighted rows, and its position.
  Entry best(SparseView weights) const;

  /// Scratch for `informed_value`. Each thread needs its own.
  struct Outcomes {
    AlignedDoubles sums;       ///< A row for each observation seen.
    std::vector<Index> slots;  ///< Each observation's row.
    std::vector<Index> seen;
  };

  /// With a row for each state: the expected best column after an action in a known state, if the
  /// column is chosen on the observation alone.
  double informed_value(const Model& model, Index action, Index state, Outcomes& outcomes) const;

 private:
  Index width_;
  Index stride_;
  AlignedDoubles cells_;
};

}  // namespace pinch
