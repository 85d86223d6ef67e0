#include "agents/samplers.hpp"

namespace pinch {

void Sampler::assign(SparseView distribution) {
  running_sums_.clear();
  for (const auto& [index, chance] : distribution) add(index, chance);
}

void Sampler::add(Index index, double weight) {
  running_sums_.push_back(
      {index, weight + (running_sums_.empty() ? 0 : running_sums_.back().value)});
}

Index Sampler::pick(double quantile) const {
  const double target = quantile * running_sums_.back().value;
  return std::partition_point(running_sums_.begin(), running_sums_.end() - 1,
                              [&](const Entry& entry) { return entry.value <= target; })
      ->index;
}

MatrixSampler::MatrixSampler(const SparseMatrix& matrix) : first_entry_(matrix.row(0).data()) {
  constexpr std::size_t kLongRow = 64;
  if (matrix.nonzeros() < kLongRow * matrix.rows()) return;
  running_sums_.reserve(matrix.nonzeros());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    double total = 0;
    for (const Entry& entry : matrix.row(row)) running_sums_.push_back(total += entry.value);
  }
}

}  // namespace pinch
