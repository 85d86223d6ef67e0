#include "policy/vector_set.hpp"

#include <algorithm>
#include <cassert>

namespace pinch {
namespace {

float clamped(double distance) { return static_cast<float>(std::clamp(distance, -1e37, 1e37)); }

}  // namespace

VectorSet::VectorSet(const Blocks& blocks, Index block, std::span<const double> ceiling)
    : blocks_(&blocks),
      block_(block),
      ceiling_(ceiling),
      tiles_(static_cast<Index>(blocks.states(block).size())),
      depths_(tiles_.rows()) {}

void VectorSet::add(Index id, const Node& node) {
  assert(ids_.empty() || ids_.back() < id);
  assert(node.block == block_ || node.block == kWhole);
  ids_.push_back(id);
  sources_.push_back({node.values.data(), node.block});
  const Index column = tiles_.add_column();
  Index row = 0;
  for (const Index state : blocks_->states(block_)) {
    const double value = node.values[node.block == block_ ? row : state];
    const float distance = tiles_.at(row, column) = clamped(value - ceiling_[state]);
    depths_[row] = std::max(depths_[row], -distance);
    ++row;
  }
}

void VectorSet::keep_if(const std::function<bool(Index)>& wanted) {
  std::vector<Index> kept;
  for (Index column = 0; column < ids_.size(); ++column) {
    if (!wanted(ids_[column])) continue;
    ids_[kept.size()] = ids_[column];
    sources_[kept.size()] = sources_[column];
    kept.push_back(column);
  }
  ids_.resize(kept.size());
  sources_.resize(kept.size());
  tiles_.keep(kept);
}

void VectorSet::prepare(const Query& query, LeaderQuery& scan) const {
  scan.leaders.clear();
  scan.first_column =
      static_cast<Index>(std::lower_bound(ids_.begin(), ids_.end(), query.first_id) - ids_.begin());
  if (scan.first_column == ids_.size()) return;

  scan.weights.resize(query.belief.size());
  double ceiling = 0;
  Weight* weight = scan.weights.data();
  for (const auto& [state, mass] : query.belief) {
    *weight = {blocks_->position(block_, state), static_cast<float>(mass)};
    weight += static_cast<int>(mass * depths_[weight->row] >= query.negligible);
    ceiling += mass * ceiling_[state];
  }
  scan.weights.resize(weight - scan.weights.data());
  scan.threshold = query.best->node == kNone
                       ? -HUGE_VALF
                       : less_scan_error(clamped(query.best->value - ceiling));
}

double VectorSet::exact_value(Index column, SparseView belief) const {
  const auto [values, block] = sources_[column];
  double total = 0;
  for (const auto& [state, mass] : belief) total += mass * values[blocks_->position(block, state)];
  return total;
}

void VectorSet::improve(std::span<const Query> queries, Scratch& scratch) const {
  if (scratch.size() < queries.size()) scratch.resize(queries.size());
  for (std::size_t index = 0; index < queries.size(); ++index) {
    prepare(queries[index], scratch[index]);
  }
  find_leaders(tiles_, std::span(scratch).first(queries.size()));

  for (std::size_t index = 0; index < queries.size(); ++index) {
    Best& best = *queries[index].best;
    for (const auto& [column, score] : scratch[index].leaders) {
      if (score <= scratch[index].threshold) continue;
      const double value = exact_value(column, queries[index].belief);
      if (value > best.value || best.node == kNone) best = {ids_[column], value};
    }
  }
}

Best VectorSet::best(SparseView belief, Scratch& scratch) const {
  Best best;
  const Query query{belief, &best};
  improve({&query, 1}, scratch);
  return best;
}

}  // namespace pinch
