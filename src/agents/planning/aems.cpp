#include "agents/planning/aems.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "agents/planning/planner.hpp"

namespace pinch {
namespace {

struct Fork;

struct Branch {
  double reward = 0;
  double lower = -kInfinity;
  double upper = -kInfinity;
  std::vector<Fork> outcomes;  ///< None if the action is known to be worse than another.
};

/// A belief, where the agent chooses.
struct Fork {
  Index observation = 0;
  double probability = 1;
  Appraisal bounds;
  /// The largest discounted, weighted gap of a leaf that the hopeful actions lead to.
  double error = 0;
  Index hopeful = 0;  ///< The action with the highest upper bound.
  Belief belief;      ///< Left empty in a leaf.
  std::vector<Branch> branches;
};

std::size_t own_bytes(const Fork& fork) {
  std::size_t bytes = fork.belief.size() * sizeof(Entry);
  for (const Branch& branch : fork.branches) {
    bytes += sizeof(Branch) + branch.outcomes.size() * sizeof(Fork);
  }
  return bytes;
}

std::size_t tree_bytes(const Fork& fork) {
  std::size_t bytes = own_bytes(fork);
  for (const Branch& branch : fork.branches) {
    for (const Fork& outcome : branch.outcomes) bytes += tree_bytes(outcome);
  }
  return bytes;
}

Fork& worst_outcome(Branch& branch) {
  return *std::ranges::max_element(branch.outcomes, {},
                                   [](const Fork& fork) { return fork.probability * fork.error; });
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
    Fork kept;
    // Particles are resampled, so the tree's belief is not quite the new root's.
    if (edge && !ground().options.particles) {
      std::vector<Fork>& outcomes = root_.branches[edge->action].outcomes;
      const auto outcome = std::ranges::find(outcomes, edge->observation, &Fork::observation);
      if (outcome != outcomes.end()) kept = std::move(*outcome);
    }
    if (kept.branches.empty()) kept.bounds = appraise(belief());
    root_ = std::move(kept);
    bytes_ = tree_bytes(root_);
  }

  /// Expands the leaf with the largest error below an inner node whose children are this deep.
  void refine(Fork& fork, Index depth) {
    Branch& branch = fork.branches[fork.hopeful];
    Fork& next = worst_outcome(branch);
    if (depth >= ground().depth) {
      next.error = 0;
    } else if (next.branches.empty()) {
      expand(next, updater().successor(fork.belief, fork.hopeful, next.observation).belief, false);
    } else {
      refine(next, depth + 1);
    }
    back_up(branch);
    back_up(fork);
  }

  void expand(Fork& fork, SparseView belief, bool every_action) {
    fork.belief.assign(belief.begin(), belief.end());
    fork.branches.resize(model().actions());
    const std::span<const double> ceilings = upper_by_action(fork.belief);
    for (Index action = 0; action < model().actions(); ++action) {
      if (!every_action && action != fork.bounds.action && ceilings[action] <= fork.bounds.lower) {
        continue;
      }
      Branch& branch = fork.branches[action];
      branch.reward = dot(fork.belief, model().rewards(action));
      const std::span<const Successor> successors = updater().successors(fork.belief, action);
      branch.outcomes.reserve(successors.size());
      for (const Successor& next : successors) {
        const Appraisal bounds = appraise(next.belief);
        branch.outcomes.push_back(
            {next.observation, next.probability, bounds, bounds.upper - bounds.lower});
      }
      back_up(branch);
    }
    back_up(fork);
    bytes_ += own_bytes(fork);
  }

  void back_up(Branch& branch) const {
    branch.lower = branch.upper = branch.reward;
    for (const Fork& outcome : branch.outcomes) {
      branch.lower += model().discount() * outcome.probability * outcome.bounds.lower;
      branch.upper += model().discount() * outcome.probability * outcome.bounds.upper;
    }
  }

  void back_up(Fork& fork) const {
    std::vector<Branch>& branches = fork.branches;
    for (Index action = 0; action < branches.size(); ++action) {
      if (branches[action].lower > branches[fork.bounds.action].lower) fork.bounds.action = action;
      if (branches[action].upper > branches[fork.hopeful].upper) fork.hopeful = action;
    }
    fork.bounds.lower = branches[fork.bounds.action].lower;
    fork.bounds.upper = branches[fork.hopeful].upper;
    const Fork& worst = worst_outcome(branches[fork.hopeful]);
    fork.error = model().discount() * worst.probability * worst.error;
  }

  Fork root_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Agent> make_aems(const std::shared_ptr<const Groundwork>& ground) {
  return std::make_unique<Aems>(ground);
}

}  // namespace pinch
