#include "agents/planning/aems.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "agents/planning/planner.hpp"

namespace pinch {
namespace {

struct OrNode;

struct AndNode {
  double reward = 0;
  double lower = -kInfinity;
  double upper = -kInfinity;
  std::vector<OrNode> outcomes;  ///< None if the action is known to be worse than another.
};

/// A belief, where the agent chooses.
struct OrNode {
  Index observation = 0;
  double probability = 1;
  ValueBounds bounds;
  /// The largest discounted, weighted gap of a leaf that the hopeful actions lead to.
  double error = 0;
  Index hopeful = 0;  ///< The action with the highest upper bound.
  Belief belief;      ///< Left empty in a leaf.
  std::vector<AndNode> branches;
};

std::size_t own_bytes(const OrNode& node) {
  std::size_t bytes = node.belief.size() * sizeof(Entry);
  for (const AndNode& branch : node.branches) {
    bytes += sizeof(AndNode) + branch.outcomes.size() * sizeof(OrNode);
  }
  return bytes;
}

std::size_t tree_bytes(const OrNode& node) {
  std::size_t bytes = own_bytes(node);
  for (const AndNode& branch : node.branches) {
    for (const OrNode& outcome : branch.outcomes) bytes += tree_bytes(outcome);
  }
  return bytes;
}

OrNode& worst_outcome(AndNode& branch) {
  return *std::ranges::max_element(
      branch.outcomes, {}, [](const OrNode& node) { return node.probability * node.error; });
}

class Aems final : public Planner {
 public:
  using Planner::Planner;

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(model().actions());
    for (Index action = 0; action < root_.branches.size(); ++action) {
      if (!root_.branches[action].outcomes.empty()) values[action] = root_.branches[action].lower;
    }
    return values;
  }

 private:
  Index search(std::optional<Edge> edge) override {
    move_root(edge);
    if (root_.branches.empty()) expand(root_, belief(), true);
    while (may_continue() && root_.error > 0 && !root_.bounds.settled() && bytes_ < kTreeBytes) {
      refine(root_, 1);
    }
    return root_.bounds.action;
  }

  void move_root(std::optional<Edge> edge) {
    OrNode kept;
    // Particles are resampled, so the tree's belief is not quite the new root's.
    if (edge && !context().options.particles) {
      std::vector<OrNode>& outcomes = root_.branches[edge->action].outcomes;
      const auto outcome = std::ranges::find(outcomes, edge->observation, &OrNode::observation);
      if (outcome != outcomes.end()) kept = std::move(*outcome);
    }
    if (kept.branches.empty()) kept.bounds = bounds_at(belief());
    root_ = std::move(kept);
    bytes_ = tree_bytes(root_);
  }

  /// Expands the leaf with the largest error below an inner node whose children are this deep.
  void refine(OrNode& node, Index depth) {
    AndNode& branch = node.branches[node.hopeful];
    OrNode& next = worst_outcome(branch);
    if (depth >= context().depth) {
      next.error = 0;
    } else if (next.branches.empty()) {
      expand(next, updater().successor(node.belief, node.hopeful, next.observation).belief, false);
    } else {
      refine(next, depth + 1);
    }
    back_up(branch);
    back_up(node);
  }

  void expand(OrNode& node, SparseView belief, bool every_action) {
    node.belief.assign(belief.begin(), belief.end());
    node.branches.resize(model().actions());
    const std::span<const double> ceilings = upper_by_action(node.belief);
    for (Index action = 0; action < model().actions(); ++action) {
      if (!every_action && action != node.bounds.action && ceilings[action] <= node.bounds.lower) {
        continue;
      }
      AndNode& branch = node.branches[action];
      branch.reward = dot(node.belief, model().rewards(action));
      const std::span<const Successor> successors = updater().successors(node.belief, action);
      branch.outcomes.reserve(successors.size());
      for (const Successor& next : successors) {
        const ValueBounds bounds = bounds_at(next.belief);
        branch.outcomes.push_back(
            {next.observation, next.probability, bounds, bounds.upper - bounds.lower});
      }
      back_up(branch);
    }
    back_up(node);
    bytes_ += own_bytes(node);
  }

  void back_up(AndNode& branch) const {
    branch.lower = branch.upper = branch.reward;
    for (const OrNode& outcome : branch.outcomes) {
      branch.lower += model().discount() * outcome.probability * outcome.bounds.lower;
      branch.upper += model().discount() * outcome.probability * outcome.bounds.upper;
    }
  }

  void back_up(OrNode& node) const {
    std::vector<AndNode>& branches = node.branches;
    for (Index action = 0; action < branches.size(); ++action) {
      if (branches[action].lower > branches[node.bounds.action].lower) node.bounds.action = action;
      if (branches[action].upper > branches[node.hopeful].upper) node.hopeful = action;
    }
    node.bounds.lower = branches[node.bounds.action].lower;
    node.bounds.upper = branches[node.hopeful].upper;
    const OrNode& worst = worst_outcome(branches[node.hopeful]);
    node.error = model().discount() * worst.probability * worst.error;
  }

  OrNode root_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Agent> make_aems(const std::shared_ptr<const PlannerContext>& context) {
  return std::make_unique<Aems>(context);
}

}  // namespace pinch
