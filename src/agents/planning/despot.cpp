#include "agents/planning/despot.hpp"

#include <algorithm>
#include <vector>

#include "agents/planning/rollouts.hpp"
#include "agents/planning/scenarios.hpp"

namespace pinch {
namespace {

/// The share of the root's gap that a trial is content to leave.
constexpr double kTargetShare = 0.95;

/// One trial can sample a million steps, so the budget counts those, at about a rollout's length.
constexpr std::int64_t kStepsPerSimulation = 100;
/// The steps of rollouts are many and plain, so this many count as one.
constexpr std::int64_t kRolloutStepsPerStep = 10;

/// Shares of the root's value: weighted by the scenarios and discounted to the root.
struct WeightedBounds {
  double lower = -kInfinity;    ///< Less the price of the policy's nodes.
  double upper = -kInfinity;    ///< Likewise.
  double ceiling = -kInfinity;  ///< The upper bound without that price.

  double gap() const { return upper - lower; }
};

struct VNode;

struct QNode {
  double reward = 0;
  WeightedBounds worth;
  std::vector<VNode> outcomes;  ///< None if the action is known to be worse than the default.
};

struct VNode {
  ScenarioGroup scenarios;
  double weight = 1;
  ValueBounds guess;  ///< Not weighted.
  WeightedBounds worth;
  Belief belief;  ///< Left empty in a leaf.
  std::vector<QNode> branches;

  double by_default() const { return weight * guess.lower; }
  void close() { worth = {by_default(), by_default(), by_default()}; }
};

class Despot final : public Search {
 public:
  explicit Despot(const std::shared_ptr<const SearchSetup>& setup)
      : setup_(setup),
        model_(setup->model.get()),
        space_(setup->make_space ? setup->make_space() : nullptr),
        count_(setup->options.scenarios),
        scenarios_(*model_, !space_),
        rollouts_(*setup) {}

  Findings run(SearchTask& task) override {
    task_ = &task;
    root_ = {};
    bytes_ = 0;
    unpaid_steps_ = 0;
    if (space_) root_.guess = space_->bounds_at(task.root.belief);
    if (space_ && root_.guess.settled()) return findings();
    root_.scenarios = scenarios_.draw(task.root.draw, count_, task.random);
    if (!space_) root_.guess = sampled_bounds(root_.scenarios, 0);
    const double gap = root_.guess.upper - root_.guess.lower;
    // By default a node must gain as much as a single scenario could by luck.
    price_ = setup_->options.regularization.value_or(gap / count_);
    expand(root_, task.root.belief, 0);
    while (task.budget.may_continue() && root_.worth.gap() > 1e-6 * gap &&
           bytes_ + scenarios_.bytes() < kTreeBytes) {
      run_trial();
    }
    return findings();
  }

 private:
  struct Passage {
    VNode* node;
    QNode* branch;
  };

  Findings findings() const {
    Findings found{std::vector<ActionEstimate>(model_->actions()), root_.guess.action};
    for (Index action = 0; action < root_.branches.size(); ++action) {
      const double lower = root_.branches[action].worth.lower;
      if (lower > -kInfinity) found.actions[action] = {lower, 1};
    }
    ActionEstimate& usual = found.actions[root_.guess.action];
    if (space_ && (usual.weight == 0 || usual.value < root_.guess.lower)) {
      usual = {root_.guess.lower, 1};
    }
    return found;
  }

  void run_trial() {
    const double allowed = kTargetShare * root_.worth.gap() / count_;
    const auto excess = [&](const VNode& node) {
      return node.worth.gap() - allowed * node.scenarios.count;
    };
    for (VNode* node = &root_; excess(*node) > 0;) {
      if (path_.size() >= setup_->depth || blocked(*node)) {
        node->close();
        break;
      }
      if (node->branches.empty() && !expand_leaf(*node)) break;
      QNode& branch = *std::ranges::max_element(node->branches, {},
                                                [](const QNode& each) { return each.worth.upper; });
      if (branch.outcomes.empty()) {
        node->worth.upper = node->worth.lower;
        break;
      }
      path_.push_back({node, &branch});
      node = &*std::ranges::max_element(branch.outcomes, {}, excess);
    }
    for (; !path_.empty(); path_.pop_back()) {
      back_up(*path_.back().branch);
      back_up(*path_.back().node);
    }
  }

  /// Whether the node or an ancestor can gain too little to pay for the nodes down to the node.
  bool blocked(const VNode& node) const {
    const auto blocks = [&](const VNode& ancestor, std::size_t nodes) {
      return ancestor.worth.ceiling - ancestor.by_default() <= price_ * static_cast<double>(nodes);
    };
    for (std::size_t depth = 0; depth < path_.size(); ++depth) {
      if (blocks(*path_[depth].node, path_.size() - depth + 1)) return true;
    }
    return blocks(node, 1);
  }

  /// Expands the node at the end of the path, if the budget allows.
  bool expand_leaf(VNode& node) {
    if (!task_->budget.may_continue(unpaid_steps_ / kStepsPerSimulation)) return false;
    unpaid_steps_ %= kStepsPerSimulation;
    const auto [parent, branch] = path_.back();
    const auto action = static_cast<Index>(branch - parent->branches.data());
    const WordsView observation = scenarios_.observation(node.scenarios);
    expand(node, space_ ? space_->successor(parent->belief, action, observation) : SparseView(),
           static_cast<Index>(path_.size()));
    return !node.branches.empty();
  }

  /// If time runs out, the root keeps the actions that are done, and another node stays a leaf.
  void expand(VNode& node, SparseView belief, Index depth) {
    node.belief.assign(belief.begin(), belief.end());
    node.branches.resize(model_->actions());
    bytes_ += belief.size_bytes() + node.branches.size() * sizeof(QNode);
    const auto ceilings = space_ ? space_->upper_by_action(node.belief) : std::span<const double>();
    for (Index offset = 0; offset < model_->actions(); ++offset) {
      const Index action = (node.guess.action + offset) % model_->actions();
      const double to_beat = offset == 0 ? -kInfinity : node.guess.lower;
      if (space_ ? ceilings[action] <= to_beat : !scenarios_.allow(node.scenarios, action))
        continue;
      if (offset > 0 && task_->budget.out_of_time()) {
        if (depth == 0) break;
        return node.branches.clear();
      }
      add_branch(node, action, depth);
    }
    back_up(node);
  }

  void add_branch(VNode& node, Index action, Index depth) {
    QNode& branch = node.branches[action];
    const double earned = scenarios_.step(node.scenarios, action, depth);
    unpaid_steps_ += node.scenarios.count;
    branch.reward = node.weight *
                    (space_ ? space_->reward(node.belief, action) : earned / node.scenarios.count);
    if (space_ && space_->lists_successors()) {
      for (const Successor& next : space_->successors(node.belief, action)) {
        if (const ScenarioGroup* group = scenarios_.find(next.observation)) {
          branch.outcomes.push_back(make_leaf(node, *group, space_->bounds_at(next.belief)));
        }
      }
    } else {
      for (const ScenarioGroup& group : scenarios_.groups()) {
        const WordsView seen = scenarios_.observation(group);
        branch.outcomes.push_back(
            make_leaf(node, group,
                      space_ ? space_->bounds_at(space_->successor(node.belief, action, seen))
                             : sampled_bounds(group, depth + 1)));
      }
    }
    back_up(branch);
  }

  ValueBounds sampled_bounds(const ScenarioGroup& group, Index depth) {
    const WordsView states = scenarios_.states(group);
    const std::size_t words = model_->traits().state_words;
    const double most = std::max(model_->traits().max_reward, 0.0) / (1 - setup_->discount);
    double upper = 0;
    for (std::size_t at = 0; at < states.size(); at += words) {
      upper += model_->upper_bound(states.subspan(at, words)).value_or(most);
    }
    played_.assign(states.begin(), states.end());
    const double lower =
        rollouts_.run(played_, scenarios_.numbers(group), scenarios_.seed(), depth);
    unpaid_steps_ += rollouts_.take_steps() / kRolloutStepsPerStep;
    return {lower / group.count, std::max(lower, upper) / group.count, setup_->default_action};
  }

  VNode make_leaf(const VNode& parent, const ScenarioGroup& group, const ValueBounds& guess) {
    VNode leaf{.scenarios = group,
               .weight = parent.weight * setup_->discount * group.count / parent.scenarios.count,
               .guess = guess};
    const double ceiling = leaf.weight * leaf.guess.upper;
    leaf.worth = {leaf.by_default(), std::max(leaf.by_default(), ceiling - price_), ceiling};
    bytes_ += sizeof(VNode);
    return leaf;
  }

  void back_up(QNode& branch) const {
    branch.worth = {branch.reward - price_, branch.reward - price_, branch.reward};
    for (const VNode& outcome : branch.outcomes) {
      branch.worth.lower += outcome.worth.lower;
      branch.worth.upper += outcome.worth.upper;
      branch.worth.ceiling += outcome.worth.ceiling;
    }
  }

  static void back_up(VNode& node) {
    node.close();
    for (const QNode& branch : node.branches) {
      node.worth = {std::max(node.worth.lower, branch.worth.lower),
                    std::max(node.worth.upper, branch.worth.upper),
                    std::max(node.worth.ceiling, branch.worth.ceiling)};
    }
  }

  std::shared_ptr<const SearchSetup> setup_;
  const GenerativeModel* model_;
  std::unique_ptr<BeliefSpace> space_;  ///< Null if there are only particles.
  Index count_;
  Scenarios scenarios_;
  Rollouts rollouts_;
  std::vector<Word> played_;
  SearchTask* task_ = nullptr;
  double price_ = 0;
  VNode root_;
  std::size_t bytes_ = 0;
  std::int64_t unpaid_steps_ = 0;
  std::vector<Passage> path_;
};

}  // namespace

std::unique_ptr<Search> make_despot(const std::shared_ptr<const SearchSetup>& setup) {
  return std::make_unique<Despot>(setup);
}

}  // namespace pinch
