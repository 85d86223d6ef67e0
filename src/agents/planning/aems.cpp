#include "agents/planning/aems.hpp"

#include <algorithm>
#include <utility>
#include <vector>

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

class Aems final : public Search {
 public:
  explicit Aems(const std::shared_ptr<const SearchSetup>& setup)
      : setup_(setup), model_(setup->model.get()), space_(setup->make_space()) {}

  Findings run(SearchTask& task) override {
    task_ = &task;
    move_root(task.edge);
    if (root_.branches.empty()) {
      expand(root_, task.root.belief);
    } else {
      back_up(root_);
    }
    while (task.budget.may_continue() && root_.error > 0 && !root_.bounds.settled() &&
           bytes_ < kTreeBytes) {
      refine(root_, 1);
    }
    // Another thread's action is valued here too, in case that thread never ran.
    constexpr double kUnsearched = 1e-9;
    Findings findings{std::vector<ActionEstimate>(model_->actions()), root_.bounds.action};
    for (Index action = 0; action < root_.branches.size(); ++action) {
      if (root_.branches[action].outcomes.empty()) continue;
      findings.actions[action] = {root_.branches[action].lower, owns(action) ? 1 : kUnsearched};
    }
    return findings;
  }

 private:
  bool owns(Index action) const { return action % task_->members == task_->member; }

  void move_root(std::optional<Edge> edge) {
    OrNode kept;
    // Particles are resampled, so the tree's belief is not quite the new root's.
    if (edge && !setup_->options.particles && !root_.branches.empty()) {
      std::vector<OrNode>& outcomes = root_.branches[edge->action].outcomes;
      const auto outcome = std::ranges::find(outcomes, edge->observation, &OrNode::observation);
      if (outcome != outcomes.end()) kept = std::move(*outcome);
    }
    if (kept.branches.empty()) kept.bounds = space_->bounds_at(task_->root.belief);
    root_ = std::move(kept);
    bytes_ = tree_bytes(root_);
  }

  /// Expands the leaf with the largest error below an inner node whose children are this deep.
  void refine(OrNode& node, Index depth) {
    AndNode& branch = node.branches[node.hopeful];
    OrNode& next = worst_outcome(branch);
    if (depth >= setup_->depth) {
      next.error = 0;
    } else if (next.branches.empty()) {
      expand(next,
             space_->successor(node.belief, node.hopeful, std::array{Word{next.observation}}));
    } else {
      refine(next, depth + 1);
    }
    back_up(branch);
    back_up(node);
  }

  void expand(OrNode& node, SparseView belief) {
    node.belief.assign(belief.begin(), belief.end());
    node.branches.resize(model_->actions());
    const std::span<const double> ceilings = space_->upper_by_action(node.belief);
    for (Index offset = 0; offset < model_->actions(); ++offset) {
      // The guide's action comes first, so that the root can do without the rest.
      const Index action = (node.bounds.action + offset) % model_->actions();
      const double to_beat = offset == 0 || &node == &root_ ? -kInfinity : node.bounds.lower;
      if (ceilings[action] <= to_beat) continue;
      if (offset > 0 && task_->budget.out_of_time()) {
        if (&node != &root_) node.branches.clear();
        break;
      }
      AndNode& branch = node.branches[action];
      branch.reward = space_->reward(node.belief, action);
      const std::span<const Successor> successors = space_->successors(node.belief, action);
      branch.outcomes.reserve(successors.size());
      for (const Successor& next : successors) {
        const ValueBounds bounds = space_->bounds_at(next.belief);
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
      branch.lower += setup_->discount * outcome.probability * outcome.bounds.lower;
      branch.upper += setup_->discount * outcome.probability * outcome.bounds.upper;
    }
  }

  void back_up(OrNode& node) const {
    std::vector<AndNode>& branches = node.branches;
    if (branches.empty()) return;
    double upper = -kInfinity;
    for (Index action = 0; action < branches.size(); ++action) {
      if (branches[action].lower > branches[node.bounds.action].lower) node.bounds.action = action;
      if (branches[action].upper > upper && (&node != &root_ || owns(action))) {
        upper = branches[action].upper;
        node.hopeful = action;
      }
    }
    // With no action left to take, the node is a dead end.
    node.bounds.lower = std::max(branches[node.bounds.action].lower, setup_->worst_value());
    node.bounds.upper = std::max(upper, node.bounds.lower);
    node.error = 0;
    if (upper == -kInfinity) return;
    const OrNode& worst = worst_outcome(branches[node.hopeful]);
    node.error = setup_->discount * worst.probability * worst.error;
  }

  std::shared_ptr<const SearchSetup> setup_;
  const GenerativeModel* model_;
  std::unique_ptr<BeliefSpace> space_;
  SearchTask* task_ = nullptr;
  OrNode root_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Search> make_aems(const std::shared_ptr<const SearchSetup>& setup) {
  return std::make_unique<Aems>(setup);
}

}  // namespace pinch
