#include "exact/difference.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "exact/pruning/excess.hpp"

namespace pinch {
namespace {

/// A policy's distinct vectors over some states. They are spelt out only on demand, since those of
/// a policy with blocks would be many times its size.
class Slices {
 public:
  /// The states ascend, and must outlive the slices.
  Slices(const Policy& policy, std::span<const Index> states)
      : policy_(&policy), states_(states), floor_(states.size(), kInfinity) {
    for (const Node& node : policy.first_stage().nodes) {
      const std::span<const Index> own = policy.blocks.states(node.block);
      const bool elsewhere = own.back() < states.front() || own.front() > states.back();
      if (elsewhere && !nodes_.empty()) continue;
      const std::vector<double> values = values_of(node);
      if (contains(values)) continue;
      nodes_.push_back(&node);
      by_hash_.emplace(hash(values), &node);
      std::ranges::transform(floor_, values, floor_.begin(), std::ranges::min);
    }
  }

  const Policy& policy() const { return *policy_; }
  std::span<const Index> states() const { return states_; }
  std::span<const Node* const> nodes() const { return nodes_; }
  /// The least value in each state.
  std::span<const double> floor() const { return floor_; }

  std::vector<double> values_of(const Node& node) const {
    const double outside = policy_->first_stage().outside;
    std::vector<double> values(states_.size());
    std::ranges::transform(states_, values.begin(), [&](Index state) {
      return value_at(node, state, policy_->blocks, outside);
    });
    return values;
  }

  Vectors vectors_of(std::span<const Node* const> nodes) const {
    Vectors vectors(static_cast<Index>(states_.size()));
    vectors.reserve(nodes.size());
    for (const Node* node : nodes) vectors.add(values_of(*node));
    return vectors;
  }

  bool contains(const std::vector<double>& values) const {
    const auto [begin, end] = by_hash_.equal_range(hash(values));
    return std::any_of(begin, end,
                       [&](const auto& known) { return values_of(*known.second) == values; });
  }

 private:
  static std::size_t hash(std::span<const double> values) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  const Policy* policy_;
  std::span<const Index> states_;
  std::vector<double> floor_;
  std::vector<const Node*> nodes_;
  std::unordered_multimap<std::size_t, const Node*> by_hash_;
};

/// The vectors that may lead, by the block in which to look. Mass on a state where a vector beats
/// no rival only lessens its lead, so the other states decide the block.
std::map<Index, std::vector<const Node*>> candidates_by_block(const Slices& above,
                                                              const Slices& below,
                                                              const Blocks& blocks) {
  std::map<Index, std::vector<const Node*>> candidates;
  for (const Node* node : above.nodes()) {
    const std::vector<double> values = above.values_of(*node);
    if (below.contains(values)) continue;
    SparseVector hopeful;
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (values[place] > below.floor()[place]) hopeful.push_back({above.states()[place], 1});
    }
    if (!hopeful.empty()) candidates[blocks.block_of(hopeful)].push_back(node);
  }
  return candidates;
}

/// Replaces `largest` if `above` leads by more somewhere.
void seek_lead(const Slices& above, const Slices& below, const Blocks& blocks, double resolution,
               Excess& largest) {
  constexpr double kShare = 0.01;
  for (const auto& [block, nodes] : candidates_by_block(above, below, blocks)) {
    std::vector<Index> states;
    for (const Index state : above.states()) {
      if (blocks.contains(block, state)) states.push_back(state);
    }
    const Slices rivals(below.policy(), states);
    Effort unlimited;
    Excess lead = largest_excess(Slices(above.policy(), states).vectors_of(nodes),
                                 rivals.vectors_of(rivals.nodes()), resolution, unlimited, kShare);
    if (lead.seen <= largest.seen) continue;
    for (Entry& entry : lead.belief) entry.index = states[entry.index];
    largest = std::move(lead);
  }
}

}  // namespace

ValueDifference largest_difference(const Policy& first, const Policy& second, const Model& model,
                                   double resolution) {
  const Blocks& blocks = first.blocks.size() > 1 ? first.blocks : second.blocks;
  Excess largest;
  for (Index state = 0; state < model.states(); state += model.hidden_values()) {
    const auto states = blocks.states(kWhole).subspan(state, model.hidden_values());
    const Slices left(first, states);
    const Slices right(second, states);
    seek_lead(left, right, blocks, resolution, largest);
    seek_lead(right, left, blocks, resolution, largest);
  }
  if (largest.belief.empty()) return {};
  std::ranges::sort(largest.belief, {}, &Entry::index);
  return {largest.belief, best_node(first.first_stage(), largest.belief, first.blocks).value,
          best_node(second.first_stage(), largest.belief, second.blocks).value};
}

}  // namespace pinch
