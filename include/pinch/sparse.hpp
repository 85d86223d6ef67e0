// Sparse vectors and row-compressed matrices: the storage of beliefs and of the model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace pinch {

/// Numbers a state, action, observation, block or node.
using Index = std::uint32_t;
inline constexpr Index kNone = std::numeric_limits<Index>::max();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Entry {
  Index index;
  double value;

  friend bool operator==(const Entry&, const Entry&) = default;
};

/// Entries ascend by index, and none is zero.
using SparseVector = std::vector<Entry>;
using SparseView = std::span<const Entry>;

inline double dot(SparseView sparse, std::span<const double> dense) {
  double total = 0;
  for (const auto& [index, value] : sparse) total += value * dense[index];
  return total;
}

inline double sum(SparseView sparse) {
  double total = 0;
  for (const Entry& entry : sparse) total += entry.value;
  return total;
}

inline double value_at(SparseView sparse, Index index) {
  // In a full vector, each entry stands at its own index.
  if (index < sparse.size() && sparse[index].index == index) return sparse[index].value;
  const auto entry = std::partition_point(sparse.begin(), sparse.end(),
                                          [&](const Entry& each) { return each.index < index; });
  return entry != sparse.end() && entry->index == index ? entry->value : 0;
}

/// Scales the entries to sum to one, and returns the sum that they had.
inline double normalize(std::span<Entry> sparse) {
  const double total = sum(sparse);
  for (Entry& entry : sparse) entry.value /= total;
  return total;
}

SparseVector to_sparse(std::span<const double> dense);
std::vector<double> to_dense(SparseView sparse, Index size);

/// Built row after row; holds fewer than 2^32 entries.
class SparseMatrix {
 public:
  void reserve(std::size_t rows, std::size_t entries) {
    ends_.reserve(rows + 1);
    entries_.reserve(entries);
  }
  void add_row(SparseView row) {
    entries_.insert(entries_.end(), row.begin(), row.end());
    ends_.push_back(static_cast<Index>(entries_.size()));
  }

  SparseView row(std::size_t index) const {
    return {entries_.data() + ends_[index], entries_.data() + ends_[index + 1]};
  }
  std::size_t rows() const { return ends_.size() - 1; }
  std::size_t nonzeros() const { return entries_.size(); }

  friend bool operator==(const SparseMatrix&, const SparseMatrix&) = default;

 private:
  std::vector<Index> ends_{0};
  std::vector<Entry> entries_;
};

}  // namespace pinch
