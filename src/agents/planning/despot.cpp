#include "agents/planning/despot.hpp"

#include <algorithm>
#include <vector>

#include "agents/planning/planner.hpp"

namespace pinch {
namespace {

/// The share of the root's gap that a trial is content to leave.
constexpr double kTargetShare = 0.95;

/// One trial can sample a million steps, so the budget counts those, at about a rollout's length.
constexpr std::int64_t kStepsPerSimulation = 100;

struct Scenario {
  Index number;
  Index state;
};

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
  Index observation = 0;
  Index first_scenario = 0;
  Index scenarios = 0;
  double weight = 1;
  ValueBounds guess;  ///< The guide's, not weighted.
  WeightedBounds worth;
  Belief belief;  ///< Left empty in a leaf.
  std::vector<QNode> branches;

  double by_default() const { return weight * guess.lower; }
  void close() { worth = {by_default(), by_default(), by_default()}; }
};

class Despot final : public Planner {
 public:
  explicit Despot(const std::shared_ptr<const PlannerContext>& context)
      : Planner(context),
        count_(context->options.scenarios),
        by_observation_(model().observations()) {}

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(model().actions());
    for (Index action = 0; action < root_.branches.size(); ++action) {
      if (!root_.branches[action].outcomes.empty()) {
        values[action] = root_.branches[action].worth.lower;
      }
    }
    std::optional<double>& by_default = values[root_.guess.action];
    by_default = std::max(by_default.value_or(-kInfinity), root_.guess.lower);
    return values;
  }

 private:
  struct Passage {
    VNode* node;
    QNode* branch;
  };

  Index search(std::optional<Edge>) override {
    root_ = {.scenarios = count_, .guess = bounds_at(belief())};
    if (root_.guess.settled()) return root_.guess.action;
    const double gap = root_.guess.upper - root_.guess.lower;
    // By default a node must gain as much as a single scenario could by luck.
    price_ = context().options.regularization.value_or(gap / count_);
    draw_scenarios();
    bytes_ = 0;
    unpaid_steps_ = 0;
    expand(root_, belief(), 0);
    while (may_continue() && root_.worth.gap() > 1e-6 * gap && bytes_ < kTreeBytes) run_trial();

    const auto best = std::ranges::max_element(
        root_.branches, {}, [](const QNode& branch) { return branch.worth.lower; });
    if (best->worth.lower <= root_.by_default()) return root_.guess.action;
    return static_cast<Index>(best - root_.branches.begin());
  }

  /// Spreads the states evenly over the belief.
  void draw_scenarios() {
    seed_ = random()();
    const Sampler states(belief());
    const double offset = random().uniform();
    scenarios_.clear();
    for (Index number = 0; number < count_; ++number) {
      scenarios_.push_back({number, states.pick((number + offset) / count_)});
    }
  }

  void run_trial() {
    const double allowed = kTargetShare * root_.worth.gap() / count_;
    const auto excess = [&](const VNode& node) {
      return node.worth.gap() - allowed * node.scenarios;
    };
    for (VNode* node = &root_; excess(*node) > 0;) {
      if (path_.size() >= context().depth || blocked(*node)) {
        node->close();
        break;
      }
      if (node->branches.empty()) {
        if (!may_continue(unpaid_steps_ / kStepsPerSimulation)) break;
        unpaid_steps_ %= kStepsPerSimulation;
        const auto [parent, branch] = path_.back();
        const auto action = static_cast<Index>(branch - parent->branches.data());
        expand(*node, updater().successor(parent->belief, action, node->observation).belief,
               path_.size());
      }
      QNode& branch = *std::ranges::max_element(node->branches, {},
                                                [](const QNode& each) { return each.worth.upper; });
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

  void expand(VNode& node, SparseView belief, std::size_t depth) {
    node.belief.assign(belief.begin(), belief.end());
    node.branches.resize(model().actions());
    bytes_ += belief.size_bytes() + node.branches.size() * sizeof(QNode);
    const std::span<const double> ceilings = upper_by_action(node.belief);
    for (Index action = 0; action < model().actions(); ++action) {
      if (action != node.guess.action && ceilings[action] <= node.guess.lower) continue;
      QNode& branch = node.branches[action];
      branch.reward = node.weight * dot(node.belief, model().rewards(action));
      step_scenarios(node, action, depth);
      unpaid_steps_ += node.scenarios;
      for (const Successor& next : updater().successors(node.belief, action)) {
        if (!by_observation_[next.observation].empty()) {
          branch.outcomes.push_back(make_leaf(node, next));
        }
      }
      back_up(branch);
    }
    back_up(node);
  }

  void step_scenarios(const VNode& node, Index action, std::size_t depth) {
    for (const auto& [number, state] :
         std::span(scenarios_).subspan(node.first_scenario, node.scenarios)) {
      Random luck(seed_ + depth, number);
      const Transition next = context().world.step(state, action, luck);
      by_observation_[next.observation].push_back({number, next.state});
    }
  }

  VNode make_leaf(const VNode& parent, const Successor& next) {
    std::vector<Scenario>& arrived = by_observation_[next.observation];
    const auto count = static_cast<Index>(arrived.size());
    VNode leaf{.observation = next.observation,
               .first_scenario = static_cast<Index>(scenarios_.size()),
               .scenarios = count,
               .weight = parent.weight * model().discount() * count / parent.scenarios,
               .guess = bounds_at(next.belief)};
    const double ceiling = leaf.weight * leaf.guess.upper;
    leaf.worth = {leaf.by_default(), std::max(leaf.by_default(), ceiling - price_), ceiling};
    scenarios_.insert(scenarios_.end(), arrived.begin(), arrived.end());
    bytes_ += sizeof(VNode) + count * sizeof(Scenario);
    arrived.clear();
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

  Index count_;
  double price_ = 0;
  std::uint64_t seed_ = 0;
  VNode root_;
  std::vector<Scenario> scenarios_;  ///< Those of every node, one node after another.
  std::size_t bytes_ = 0;
  std::int64_t unpaid_steps_ = 0;
  std::vector<Passage> path_;
  std::vector<std::vector<Scenario>> by_observation_;
};

}  // namespace

std::unique_ptr<Agent> make_despot(const std::shared_ptr<const PlannerContext>& context) {
  return std::make_unique<Despot>(context);
}

}  // namespace pinch
