// Finds the blocks again in vectors that were written out at full length.
#pragma once

#include <span>
#include <vector>

#include "pinch/policy.hpp"

namespace pinch {

/// A vector that equals the lowest value of the whole set in all but one of the model's blocks is
/// kept for that block only. The value function stays exactly the same, and `attach_graph`
/// widens the vector again if a controller can be in it elsewhere.
class DenseVectors {
 public:
  explicit DenseVectors(const Model& model) : model_(&model), blocks_(find_blocks(model)) {}

  void add(Index action, std::span<const double> values);

  /// A policy without horizon or links.
  Policy finish() &&;

 private:
  const Model* model_;
  Blocks blocks_;
  std::vector<Node> nodes_;
  std::vector<double> lowest_;  ///< By node.
};

}  // namespace pinch
