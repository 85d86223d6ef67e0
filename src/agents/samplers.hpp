// Draws from distributions that are too long to walk.
#pragma once

#include <algorithm>
#include <vector>

#include "pinch/random.hpp"

namespace pinch {

/// Draws from a long distribution in logarithmic time.
class Sampler {
 public:
  Sampler() = default;
  explicit Sampler(SparseView distribution) { assign(distribution); }

  void assign(SparseView distribution);
  /// For weights that need not sum to one.
  void add(Index index, double weight);

  std::size_t size() const { return running_sums_.size(); }
  Index pick(double quantile) const;

 private:
  std::vector<Entry> running_sums_;
};

/// Draws from the rows of a matrix, by bisection if they tend to be long.
class MatrixSampler {
 public:
  explicit MatrixSampler(const SparseMatrix& matrix);

  /// `row` is a view into the matrix.
  Index draw(SparseView row, Random& random) const {
    if (running_sums_.empty()) return random.sample(row);
    const double* sums = &running_sums_[row.data() - first_entry_];
    return row[std::upper_bound(sums, sums + row.size() - 1, random.uniform()) - sums].index;
  }

 private:
  const Entry* first_entry_;
  std::vector<double> running_sums_;  ///< By entry, within its row.
};

}  // namespace pinch
