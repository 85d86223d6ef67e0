#include "pinch/sparse.hpp"

namespace pinch {

SparseVector to_sparse(std::span<const double> dense) {
  SparseVector sparse;
  for (Index index = 0; index < dense.size(); ++index) {
    if (dense[index] != 0) sparse.push_back({index, dense[index]});
  }
  return sparse;
}

std::vector<double> to_dense(SparseView sparse, Index size) {
  std::vector<double> dense(size);
  for (const auto& [index, value] : sparse) dense[index] = value;
  return dense;
}

}  // namespace pinch
