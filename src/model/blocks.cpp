#include "pinch/blocks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/belief.hpp"
#include "model/closed_blocks.hpp"

namespace pinch {
namespace {

/// Union-find over states, closed under "reached from one set by one action and observation".
/// That is at any step, and leaves out the states that forbid the action.
class Closure {
 public:
  explicit Closure(const Model& model)
      : model_(&model),
        phases_(model.phases()),
        parent_(model.states()),
        next_member_(model.states()),
        size_(model.states(), 1),
        pending_(model.states()),
        is_pending_(model.states(), true) {
    std::iota(parent_.begin(), parent_.end(), 0);
    std::iota(next_member_.begin(), next_member_.end(), 0);
    std::iota(pending_.begin(), pending_.end(), 0);
  }

  void join_support(SparseView belief) {
    for (const Entry& entry : belief) join(belief[0].index, entry.index);
  }

  bool holds(SparseView belief) {
    const Index set = find(belief[0].index);
    return std::all_of(belief.begin(), belief.end(),
                       [&](const Entry& entry) { return find(entry.index) == set; });
  }

  /// Joins sets until they are closed, or gives up once one has more than `limit` states.
  bool close(std::size_t limit) {
    std::vector<Index> first_reached(model_->observations(), kNone);
    while (!pending_.empty()) {
      for (const Index set : std::exchange(pending_, {})) {
        is_pending_[set] = false;
        if (parent_[set] == set) join_successors(set, first_reached);
        if (largest_ > limit) return false;
      }
    }
    return true;
  }

  Index largest() const { return largest_; }

  std::vector<Index> labels() {
    std::vector<Index> labels(parent_.size());
    for (Index state = 0; state < labels.size(); ++state) labels[state] = find(state);
    return labels;
  }

 private:
  Index find(Index state) {
    while (parent_[state] != state) state = parent_[state] = parent_[parent_[state]];
    return state;
  }

  void join(Index first, Index second) {
    first = find(first);
    second = find(second);
    if (first == second) return;
    if (size_[first] < size_[second]) std::swap(first, second);
    parent_[second] = first;
    size_[first] += size_[second];
    largest_ = std::max(largest_, size_[first]);
    std::swap(next_member_[first], next_member_[second]);
    if (!is_pending_[first]) pending_.push_back(first);
    is_pending_[first] = true;
  }

  void join_successors(Index set, std::vector<Index>& first_reached) {
    members_.assign(1, set);
    while (next_member_[members_.back()] != set) members_.push_back(next_member_[members_.back()]);
    for (const Model* model : phases_) {
      for (Index action = 0; action < model->actions(); ++action)
        join_successors(*model, action, first_reached);
    }
  }

  void join_successors(const Model& model, Index action, std::vector<Index>& first_reached) {
    const bool certain = members_.size() == 1 && model.transitions(action, members_[0]).size() == 1;
    if (certain) return;
    for (const Index state : members_) {
      if (model.forbids(action, state)) continue;
      for (const Entry& next : model.transitions(action, state)) {
        reach(model, action, next.index, first_reached);
      }
    }
    for (const Index observation : observed_) first_reached[observation] = kNone;
    observed_.clear();
    ++visit_;
  }

  void reach(const Model& model, Index action, Index state, std::vector<Index>& first_reached) {
    if (std::exchange(last_visit_[state], visit_) == visit_) return;
    for (const Entry& emission : model.emissions(action, state)) {
      Index& first = first_reached[emission.index];
      if (first == kNone) {
        first = state;
        observed_.push_back(emission.index);
      } else if (parent_[first] != parent_[state]) {
        join(first, state);
      }
    }
  }

  const Model* model_;
  std::vector<const Model*> phases_;
  std::vector<Index> parent_;
  std::vector<Index> next_member_;  ///< Links the members of each set in a ring.
  std::vector<Index> size_;
  std::vector<Index> pending_;
  std::vector<bool> is_pending_;
  Index largest_ = 1;

  std::vector<Index> members_;
  std::vector<Index> observed_;
  std::vector<std::size_t> last_visit_ = std::vector<std::size_t>(parent_.size());
  std::size_t visit_ = 1;
};

}  // namespace

Blocks::Blocks(const std::vector<Index>& labels)
    : block_of_(labels.size()), position_(labels.size()) {
  const auto count = static_cast<Index>(labels.size());
  std::vector<Index> block_of_label(count + 1, kNone);
  std::vector<Index> sizes{count};
  for (Index state = 0; state < count; ++state) {
    Index& block = block_of_label[labels[state]];
    if (block == kNone) {
      block = static_cast<Index>(sizes.size());
      sizes.push_back(0);
    }
    block_of_[state] = block;
    position_[state] = sizes[block]++;
  }
  if (sizes.size() == 2) {
    sizes.pop_back();
    std::fill(block_of_.begin(), block_of_.end(), kWhole);
  }

  ends_.resize(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), ends_.begin() + 1);
  members_.resize(ends_.back());
  for (Index state = 0; state < count; ++state) {
    members_[state] = members_[ends_[block_of_[state]] + position_[state]] = state;
  }
}

Index Blocks::block_of(SparseView belief) const {
  const Index block = block_of_[belief[0].index];
  if (block == kWhole) return kWhole;
  for (const Entry& entry : belief) {
    if (block_of_[entry.index] != block) return kWhole;
  }
  return block;
}

Blocks closed_blocks(const Model& model) {
  Closure closure(model);
  for (const Root& root : model.roots()) closure.join_support(root.belief);
  closure.close(model.states());
  return Blocks(closure.labels());
}

Blocks find_blocks(const Model& model) {
  Closure closure(model);
  closure.close(model.states());

  // States that a known state never confuses, such as rocks' qualities, are still confused by an
  // uncertain start. Join them too, unless that would swallow the structure found so far.
  constexpr std::size_t kGrowthLimit = 4;
  constexpr int kFailureLimit = 16;  // Each attempt copies the closure.
  int failures = 0;
  BeliefUpdater updater(model);
  for (const Root& root : model.roots()) {
    for (Index action = 0; action < model.actions(); ++action) {
      for (const Successor& next : updater.successors(root.belief, action)) {
        if (failures == kFailureLimit || closure.holds(next.belief)) continue;
        Closure joined = closure;
        joined.join_support(next.belief);
        if (joined.close(kGrowthLimit *
                         std::max<std::size_t>(next.belief.size(), closure.largest()))) {
          closure = std::move(joined);
        } else {
          ++failures;
        }
      }
    }
  }
  return Blocks(closure.labels());
}

}  // namespace pinch
