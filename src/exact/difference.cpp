#include "exact/difference.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "exact/pruning/excess.hpp"

namespace pinch {
namespace {

/// A vector of a policy's first stage.
struct PolicyVector {
  const Policy* policy;
  const Node* node;
};

std::vector<PolicyVector> vectors_in(const Policy& policy) {
  std::vector<PolicyVector> vectors;
  for (const Node& node : policy.first_stage().nodes) vectors.push_back({&policy, &node});
  return vectors;
}

/// The vectors that are distinct over some states, in their values or their action. They are spelt
/// out only on demand, since those of a policy with blocks would be many times its size.
class Slices {
 public:
  /// The states ascend, and must outlive the slices.
  Slices(std::span<const PolicyVector> vectors, std::span<const Index> states)
      : states_(states), floor_(states.size(), kInfinity) {
    const Policy* filled = nullptr;  // One vector of filler will do for a policy.
    for (const PolicyVector& vector : vectors) {
      const std::span<const Index> own = vector.policy->blocks.states(vector.node->block);
      const bool elsewhere = own.back() < states.front() || own.front() > states.back();
      if (elsewhere && std::exchange(filled, vector.policy) == vector.policy) continue;
      const std::vector<double> values = values_of(vector);
      if (contains(values, vector.node->action)) continue;
      vectors_.push_back(vector);
      by_hash_.emplace(hash(values), vector);
      std::ranges::transform(floor_, values, floor_.begin(), std::ranges::min);
    }
  }

  std::span<const Index> states() const { return states_; }
  std::span<const PolicyVector> vectors() const { return vectors_; }
  /// The least value in each state.
  std::span<const double> floor() const { return floor_; }

  std::vector<double> values_of(PolicyVector vector) const {
    const double outside = vector.policy->first_stage().outside;
    std::vector<double> values(states_.size());
    std::ranges::transform(states_, values.begin(), [&](Index state) {
      return value_at(*vector.node, state, vector.policy->blocks, outside);
    });
    return values;
  }

  Vectors spelt_out() const {
    Vectors all(static_cast<Index>(states_.size()));
    all.reserve(vectors_.size());
    for (const PolicyVector& vector : vectors_) all.add(values_of(vector));
    return all;
  }

  bool contains(const std::vector<double>& values, std::optional<Index> action = {}) const {
    const auto [begin, end] = by_hash_.equal_range(hash(values));
    return std::any_of(begin, end, [&](const auto& known) {
      return (!action || known.second.node->action == action) && values_of(known.second) == values;
    });
  }

 private:
  static std::size_t hash(std::span<const double> values) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  std::span<const Index> states_;
  std::vector<double> floor_;
  std::vector<PolicyVector> vectors_;
  std::unordered_multimap<std::size_t, PolicyVector> by_hash_;
};

/// The vectors that may lead, by the block in which to look. Mass on a state where a vector beats
/// no rival only lessens its lead, so the other states decide the block.
std::map<Index, std::vector<PolicyVector>> candidates_by_block(std::span<const PolicyVector> above,
                                                               const Slices& below,
                                                               const Blocks& blocks) {
  std::map<Index, std::vector<PolicyVector>> candidates;
  for (const PolicyVector& vector : above) {
    const std::vector<double> values = below.values_of(vector);
    if (below.contains(values)) continue;
    SparseVector hopeful;
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (values[place] > below.floor()[place]) hopeful.push_back({below.states()[place], 1});
    }
    if (!hopeful.empty()) candidates[blocks.block_of(hopeful)].push_back(vector);
  }
  return candidates;
}

/// The most by which `above` leads, over the states of `below`.
Excess largest_lead(std::span<const PolicyVector> above, const Slices& below, const Blocks& blocks,
                    double resolution) {
  constexpr double kShare = 0.01;
  Excess largest;
  for (const auto& [block, vectors] : candidates_by_block(above, below, blocks)) {
    std::vector<Index> states;
    for (const Index state : below.states()) {
      if (blocks.contains(block, state)) states.push_back(state);
    }
    EffortBudget unlimited;
    Excess lead =
        largest_excess(Slices(vectors, states).spelt_out(),
                       Slices(below.vectors(), states).spelt_out(), resolution, unlimited, kShare);
    if (lead.seen <= largest.seen) continue;
    for (Entry& entry : lead.belief) entry.index = states[entry.index];
    std::ranges::sort(lead.belief, {}, &Entry::index);
    largest = std::move(lead);
  }
  return largest;
}

/// Both policies, over each set of states among which the agent can be unsure.
class PolicyPair {
 public:
  PolicyPair(const Policy& first, const Policy& second, const Model& model)
      : first_(vectors_in(first)),
        second_(vectors_in(second)),
        blocks_(first.blocks.size() > 1 ? &first.blocks : &second.blocks),
        width_(model.hidden_values()) {}

  const Blocks& blocks() const { return *blocks_; }
  std::pair<Slices, Slices> slices(Index visible_value) const {
    const auto states =
        blocks_->states(kWhole).subspan(std::size_t{visible_value} * width_, width_);
    return {Slices(first_, states), Slices(second_, states)};
  }

 private:
  std::vector<PolicyVector> first_;
  std::vector<PolicyVector> second_;
  const Blocks* blocks_;
  Index width_;
};

/// By action, the vectors on the left that the right lacks.
std::map<Index, std::vector<PolicyVector>> unmatched_vectors(const Slices& left,
                                                             const Slices& right) {
  std::map<Index, std::vector<PolicyVector>> unmatched;
  for (const PolicyVector& vector : left.vectors()) {
    const Index action = vector.node->action;
    if (!right.contains(left.values_of(vector), action)) unmatched[action].push_back(vector);
  }
  return unmatched;
}

/// Where a vector on the left with this action beats all of these, the left takes the action and
/// the right does not.
std::vector<PolicyVector> rivals_of(Index action, const Slices& left, const Slices& right) {
  const auto takes_it = [&](PolicyVector vector) { return vector.node->action == action; };
  std::vector<PolicyVector> rivals;
  std::ranges::remove_copy_if(left.vectors(), std::back_inserter(rivals), takes_it);
  std::ranges::copy_if(right.vectors(), std::back_inserter(rivals), takes_it);
  return rivals;
}

Best best_vector(const Policy& policy, SparseView belief) {
  return best_node(policy.first_stage(), belief, policy.blocks);
}

}  // namespace

ValueDifference largest_difference(const Policy& first, const Policy& second, const Model& model,
                                   double resolution) {
  const PolicyPair pair(first, second, model);
  Excess largest;
  for (Index visible = 0; visible < model.data().visible_values; ++visible) {
    const auto [left, right] = pair.slices(visible);
    for (const auto& [above, below] : {std::pair(&left, &right), std::pair(&right, &left)}) {
      Excess lead = largest_lead(above->vectors(), *below, pair.blocks(), resolution);
      if (lead.seen > largest.seen) largest = std::move(lead);
    }
  }
  if (largest.belief.empty()) return {};
  return {largest.belief, best_vector(first, largest.belief).value,
          best_vector(second, largest.belief).value};
}

std::optional<ActionDifference> find_action_difference(
    const Policy& first, const Policy& second, const Model& model, double tolerance,
    const std::function<bool(const ActionDifference&)>& is_tie) {
  const PolicyPair pair(first, second, model);
  const auto action_at = [](const Policy& policy, SparseView belief) {
    return policy.first_stage().nodes[best_vector(policy, belief).node].action;
  };
  for (Index visible = 0; visible < model.data().visible_values; ++visible) {
    const auto [left, right] = pair.slices(visible);
    for (auto& [action, vectors] : unmatched_vectors(left, right)) {
      std::vector<PolicyVector> rivals = rivals_of(action, left, right);
      while (!vectors.empty()) {
        Excess lead{.belief = {{left.states().front(), 1}}, .seen = kInfinity};
        if (!rivals.empty()) {
          lead = largest_lead(vectors, Slices(rivals, left.states()), pair.blocks(), tolerance / 4);
        }
        if (lead.seen <= tolerance) break;
        ActionDifference found{lead.belief, action_at(first, lead.belief),
                               action_at(second, lead.belief)};
        if (found.first != found.second && !is_tie(found)) return found;
        // The vector that led is only a tie. The others may still differ where they beat it too.
        const auto leader = std::ranges::max_element(vectors, {}, [&](PolicyVector vector) {
          return value_at(*vector.node, lead.belief, first.blocks, first.first_stage().outside);
        });
        rivals.push_back(*leader);
        vectors.erase(leader);
      }
    }
  }
  return std::nullopt;
}

}  // namespace pinch
