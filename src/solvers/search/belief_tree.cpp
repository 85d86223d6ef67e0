#include "solvers/search/belief_tree.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace pinch::search {
namespace {

/// A change that rounding could account for.
double rounding_of(double value) { return 1e-15 * std::abs(value); }

}  // namespace

Index TreeAction::most_uncertain(double allowed) const {
  Index best = 0;
  double most = -kInfinity;
  for (Index branch = 0; branch < branches.size(); ++branch) {
    const double excess = branches[branch].probability * (gap_at(branch) - allowed);
    if (excess > most) best = branch;
    most = std::max(most, excess);
  }
  return best;
}

BeliefTree::BeliefTree(const Model& model, Run& run)
    : BeliefTree(model, run, blind_policy(model, std::nullopt, run.precision())) {}

BeliefTree::BeliefTree(const Model& model, Run& run, Policy blind)
    : model_(&model),
      blocks_(find_blocks(model)),
      informed_(fast_informed_bound(model, std::nullopt, run.precision())),
      lower_(model, blocks_, std::move(blind), informed_, run),
      upper_(blocks_, best_by_state(informed_[0])),
      updater_(model),
      sums_(informed_[0].stride()) {
  for (const auto& [probability, belief] : model.roots()) {
    roots_.push_back({find_or_add(belief), probability});
  }
}

double BeliefTree::initial_upper(SparseView belief) {
  return sums_[informed_[0].mix(belief, nullptr, sums_.data())];
}

Index BeliefTree::find_or_add(SparseView belief) {
  const auto [known, fresh] = by_fingerprint_.try_emplace(fingerprint(belief), size());
  if (fresh) nodes_.push_back({Belief(belief.begin(), belief.end()), initial_upper(belief)});
  return known->second;
}

Bounds BeliefTree::measure() {
  double upper = 0;
  for (const auto& [root, probability] : roots_) {
    look_up(root);
    upper += probability * nodes_[root].upper;
  }
  return {lower_.start_value(), upper};
}

void BeliefTree::look_up(Index id) { lower_.look_up(nodes_[id].belief, nodes_[id].lower); }

std::span<const Successor> BeliefTree::successors(Index id, Index action) {
  if (updated_ != std::pair(id, action)) {
    successors_ = updater_.successors(nodes_[id].belief, action);
    updated_ = {id, action};
  }
  return successors_;
}

void BeliefTree::refresh_upper(Index id, Index action) {
  TreeAction& choice = nodes_[id].choices[action];
  const std::span<const Successor> nexts = successors(id, action);
  if (choice.branches.empty()) {
    choice.branches.reserve(nexts.size());
    for (const Successor& next : nexts) {
      choice.branches.push_back({next.probability, {initial_upper(next.belief)}});
    }
  }
  double later = 0;
  for (std::size_t index = 0; index < nexts.size(); ++index) {
    auto& [probability, upper, child] = choice.branches[index];
    // The scan works in floats, and could miss the last small gains of the child itself.
    if (child != kNone && nodes_[child].point != kNone && nodes_[child].upper < upper.value) {
      upper.value = std::min(upper.value, upper_.tooth(nodes_[child].point, nexts[index].belief));
    }
    later += probability * upper_.look_up(nexts[index].belief, upper, scratch_);
  }
  choice.upper = std::min(choice.upper, choice.reward + model_->discount() * later);
  choice.checked = upper_version_;
}

void BeliefTree::refresh_lower(Index id, Index action) {
  TreeAction& choice = nodes_[id].choices[action];
  const std::span<const Successor> nexts = successors(id, action);
  choice.lookups.resize(nexts.size());
  const double later = lower_->look_up(nexts, 0, choice.lookups, lower_.workspace());
  choice.lower = choice.reward + model_->discount() * later;
}

/// Bounds only fall, so an action that stays highest when brought up to date is the best.
Index BeliefTree::settle_upper(Index id) {
  TreeNode& node = nodes_[id];
  if (node.choices.empty()) {
    initial_upper(node.belief);
    node.choices.reserve(model_->actions());
    for (Index action = 0; action < model_->actions(); ++action) {
      node.choices.push_back({dot(node.belief, model_->rewards(action)), sums_[action]});
    }
  }
  for (;;) {
    const auto best = std::ranges::max_element(node.choices, {}, &TreeAction::upper);
    const auto action = static_cast<Index>(best - node.choices.begin());
    if (best->checked == upper_version_) return action;
    refresh_upper(id, action);
  }
}

Index BeliefTree::optimistic_action(Index id) {
  const Index action = settle_upper(id);
  refresh_lower(id, action);
  return action;
}

Index BeliefTree::child(Index id, Index action, Index branch, double negligible) {
  TreeAction& choice = nodes_[id].choices[action];
  Index& child = choice.branches[branch].child;
  const SparseView exact = successors(id, action)[branch].belief;
  trimmed_.clear();
  std::ranges::copy_if(exact, std::back_inserter(trimmed_),
                       [&](const Entry& entry) { return entry.value > negligible; });
  const bool trim =
      trimmed_.size() < exact.size() && blocks_.block_of(trimmed_) == blocks_.block_of(exact);
  if (trim) normalize(trimmed_);
  child = find_or_add(trim ? trimmed_ : exact);
  // The two beliefs may differ a little, so the child takes the tooth, not its value.
  TreeNode& node = nodes_[child];
  if (const Index point = choice.branches[branch].upper.point; point != kNone) {
    node.upper = std::min(node.upper, upper_.tooth(point, node.belief));
  }
  look_up(child);
  return child;
}

double BeliefTree::back_up_upper(Index id) {
  TreeNode& node = nodes_[id];
  const Index greedy = settle_upper(id);
  const double upper = node.choices[greedy].upper;
  const double fall = node.upper - upper > rounding_of(upper) ? node.upper - upper : 0;
  if (fall == 0 && node.point != kNone) return 0;
  node.upper = std::min(node.upper, upper);
  if (node.point == kNone) {
    node.point = upper_.add(node.belief, node.upper);
  } else {
    upper_.lower(node.point, node.upper);
  }
  ++upper_version_;
  return fall;
}

double BeliefTree::back_up(Index id, double least_gain) {
  TreeNode& node = nodes_[id];
  const Index greedy = settle_upper(id);
  const double old_lower = lower_.look_up(node.belief, node.lower);
  double bar = old_lower + std::max(least_gain, rounding_of(old_lower));
  Index best = kNone;
  for (Index offset = 0; offset < model_->actions(); ++offset) {
    const Index action = (greedy + offset) % model_->actions();
    if (node.choices[action].upper <= bar) continue;
    refresh_lower(id, action);
    if (node.choices[action].lower > bar) best = action;
    bar = std::max(bar, node.choices[action].lower);
  }
  if (best != kNone) {
    lower_->add(
        lower_->make_node(node.belief, 0, best, node.choices[best].lookups, lower_.workspace()), 0,
        node.belief);
    look_up(id);
  }

  return std::max(back_up_upper(id), node.lower.best.value - old_lower);
}

bool BeliefTree::vectors_due() {
  return lower_->competing().vectors > vectors_after_pruning_ * 5 / 4 + kTileColumns + size() / 16;
}

void BeliefTree::prune_vectors(std::span<const Index> ids,
                               const std::function<void(Index)>& spare) {
  parallel_for(ids.size(), 256, [&](std::size_t index) { look_up(ids[index]); });
  lower_.retire_others([&] {
    for (const Index id : ids) {
      lower_.keep(nodes_[id].lower);
      if (spare) spare(id);
    }
  });
  vectors_after_pruning_ = lower_->competing().vectors;
}

void BeliefTree::prune_points_if_due() {
  if (upper_.teeth() <= teeth_after_pruning_ * 5 / 4 + kTileColumns) return;
  upper_.prune();
  teeth_after_pruning_ = upper_.teeth();
}

}  // namespace pinch::search
