#include "exact/pruning/vectors.hpp"

#include <cmath>

namespace pinch {
namespace {

bool varies(const Vectors& vectors, Index state) {
  const double first = vectors[0][state];
  for (Index index = 1; index < vectors.size(); ++index) {
    if (std::abs(vectors[index][state] - first) > kRelativeRounding * std::abs(first)) return true;
  }
  return false;
}

}  // namespace

Vectors Vectors::select(std::span<const Index> indices) const {
  Vectors selected(length_);
  selected.reserve(indices.size());
  for (const Index index : indices) selected.add((*this)[index]);
  return selected;
}

Vectors vectors_of(const Stage& stage) {
  Vectors vectors(static_cast<Index>(stage.nodes.front().values.size()));
  vectors.reserve(stage.nodes.size());
  for (const Node& node : stage.nodes) vectors.add(node.values);
  return vectors;
}

DoubleTiles tiles_of(const Vectors& vectors) {
  DoubleTiles tiles(vectors.length());
  tiles.reserve(vectors.size());
  for (Index index = 0; index < vectors.size(); ++index) tiles.add(vectors[index]);
  return tiles;
}

VaryingStates::VaryingStates(std::span<const Vectors> sets, EffortBudget& effort)
    : positions_(sets.front().length(), kNone) {
  std::uint64_t vectors = 0;
  for (const Vectors& set : sets) vectors += set.size();
  for (Index state = 0; state < positions_.size(); ++state) {
    const auto varies_here = [&](const Vectors& set) { return varies(set, state); };
    if (std::any_of(sets.begin(), sets.end(), varies_here)) {
      states_.push_back(state);
    } else {
      effort.spend(vectors * EffortBudget::kScalar);
    }
  }
  if (states_.empty()) states_.push_back(0);
  for (Index position = 0; position < size(); ++position) positions_[states_[position]] = position;
}

DoubleTiles VaryingStates::restrict(const Vectors& vectors, EffortBudget& effort) const {
  effort.make_room(1.0 * vectors.size() * size());
  DoubleTiles tiles(size());
  tiles.reserve(vectors.size());
  std::vector<double> values(size());
  for (Index index = 0; index < vectors.size(); ++index) {
    for (Index position = 0; position < size(); ++position) {
      values[position] = vectors[index][states_[position]];
    }
    tiles.add(values);
    if (index % 1024 == 1023) effort.spend(1024 * EffortBudget::kScalar * size());
  }
  return tiles;
}

void VaryingStates::restrict(SparseView belief, SparseVector& out) const {
  out.clear();
  for (const auto& [state, mass] : belief) {
    if (positions_[state] != kNone) out.push_back({positions_[state], mass});
  }
  normalize(out);
}

SparseMatrix VaryingStates::expand(const SparseMatrix& beliefs) const {
  SparseMatrix expanded;
  expanded.reserve(beliefs.rows(), beliefs.nonzeros());
  SparseVector belief;
  for (std::size_t row = 0; row < beliefs.rows(); ++row) {
    belief.assign(beliefs.row(row).begin(), beliefs.row(row).end());
    for (Entry& entry : belief) entry.index = states_[entry.index];
    std::sort(belief.begin(), belief.end(),
              [](const Entry& left, const Entry& right) { return left.index < right.index; });
    expanded.add_row(belief);
  }
  return expanded;
}

}  // namespace pinch
