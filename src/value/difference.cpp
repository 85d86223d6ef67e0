#include "value/difference.hpp"

#include <algorithm>
#include <set>

#include "value/pruning/excess.hpp"

namespace pinch {
namespace {

using Slices = std::set<std::vector<double>>;

/// The distinct vectors over the states of one visible value.
Slices slices_of(const Policy& policy, Index first_state, Index length) {
  const Stage& stage = policy.first_stage();
  Slices slices;
  std::vector<double> values(length);
  for (const Node& node : stage.nodes) {
    const std::span<const Index> states = policy.blocks.states(node.block);
    const bool elsewhere = states.back() < first_state || states.front() >= first_state + length;
    if (elsewhere && !slices.empty()) continue;
    for (Index offset = 0; offset < length; ++offset) {
      values[offset] = value_at(node, first_state + offset, policy.blocks, stage.outside);
    }
    slices.insert(values);
  }
  return slices;
}

Excess largest_lead(const Slices& above, const Slices& below, double resolution) {
  constexpr double kShare = 0.01;
  Vectors rivals(static_cast<Index>(below.begin()->size()));
  Vectors candidates = rivals;
  for (const std::vector<double>& values : below) rivals.add(values);
  for (const std::vector<double>& values : above) {
    if (!below.contains(values)) candidates.add(values);
  }
  Effort unlimited;
  return largest_excess(candidates, rivals, resolution, unlimited, kShare);
}

}  // namespace

Difference largest_difference(const Policy& first, const Policy& second, const Model& model,
                              double resolution) {
  Excess largest;
  for (Index state = 0; state < model.states(); state += model.hidden_values()) {
    const Slices left = slices_of(first, state, model.hidden_values());
    const Slices right = slices_of(second, state, model.hidden_values());
    for (Excess lead :
         {largest_lead(left, right, resolution), largest_lead(right, left, resolution)}) {
      if (lead.seen <= largest.seen) continue;
      for (Entry& entry : lead.belief) entry.index += state;
      largest = std::move(lead);
    }
  }
  if (largest.belief.empty()) return {};
  std::ranges::sort(largest.belief, {}, &Entry::index);
  return {largest.belief, best_node(first.first_stage(), largest.belief, first.blocks).value,
          best_node(second.first_stage(), largest.belief, second.blocks).value};
}

}  // namespace pinch
