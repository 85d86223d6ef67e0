#include "solvers/search/sarsop.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "solvers/search/trials.hpp"

namespace pinch {
namespace {

using search::TreeAction;
using search::TreeNode;

struct SarsopOptions {
  double trial_gap = 0.5;
  double delta = 1e-4;
  Index bins = 10;
};

/// Predicts a belief's value as the mean of those with a like initial upper bound and entropy.
class ValuePredictor {
 public:
  ValuePredictor(const Model& model, search::BeliefTree& tree, Index bins)
      : tree_(&tree),
        side_(bins),
        bins_(std::size_t{bins} * bins),
        most_entropy_(std::log(model.hidden_values())) {
    for (Index state = 0; state < model.states(); ++state) {
      const Entry corner{state, 1};
      const double value = tree.initial_upper({&corner, 1});
      least_ = std::min(least_, value);
      most_ = std::max(most_, value);
    }
  }

  double predict(Index id) {
    const Bin& bin = bins_[member(id).bin];
    const TreeNode& node = tree_->node(id);
    return bin.count == 0 ? node.upper : std::min(node.upper, bin.total / bin.count);
  }

  void learn(Index id) {
    Member& known = member(id);
    Bin& bin = bins_[known.bin];
    const double value = tree_->node(id).upper;
    if (!known.value) ++bin.count;
    bin.total += value - known.value.value_or(0);
    known.value = value;
  }

 private:
  struct Bin {
    double total = 0;
    Index count = 0;
  };
  struct Member {
    Index bin;
    std::optional<double> value;  ///< What it has added to its bin.
  };

  Index band(double amount, double range) const {
    return range > 0 ? static_cast<Index>(std::clamp(side_ * amount / range, 0.0, side_ - 1.0)) : 0;
  }

  Member& member(Index id) {
    while (members_.size() <= id) {
      const Belief& belief = tree_->node(static_cast<Index>(members_.size())).belief;
      double entropy = 0;
      for (const Entry& entry : belief) entropy -= entry.value * std::log(entry.value);
      members_.push_back({side_ * band(tree_->initial_upper(belief) - least_, most_ - least_) +
                          band(entropy, most_entropy_)});
    }
    return members_[id];
  }

  search::BeliefTree* tree_;
  Index side_;
  std::vector<Bin> bins_;
  std::vector<Member> members_;
  double most_entropy_;
  double least_ = kInfinity;
  double most_ = -kInfinity;
};

class Sarsop final : public search::TrialSearch {
 public:
  Sarsop(const Model& model, Run& run, const SarsopOptions& options)
      : TrialSearch(model, run), options_(options), predictor_(model, tree_, options.bins) {}

 private:
  double aim(double gap, int idle) override { return std::ldexp(options_.trial_gap * gap, -idle); }

  Step step(Index id, Index depth, double allowed) override {
    const TreeNode& node = tree_.node(id);
    double lower = node.lower.best.value;
    if (depth == 0) lower_target_ = upper_target_ = lower;
    const bool promising = predictor_.predict(id) > lower_target_;
    const bool tight = node.upper <= std::max(upper_target_, lower + allowed);
    // However promising, a trial ends at half the gap that is allowed.
    if ((tight && !promising) || node.gap() <= allowed / 2) return {};

    const Index action = tree_.optimistic_action(id);
    const TreeAction& choice = node.choices[action];
    const Index branch = choice.most_uncertain(allowed / model_.discount());
    lower = std::max(lower, choice.lower);
    // The successor's value that would bring the action's own to its target.
    const double weight = model_.discount() * choice.branches[branch].probability;
    if (weight == 0) return {};
    lower_target_ =
        choice.lower_at(branch) + (std::max(lower_target_, lower) - choice.lower) / weight;
    upper_target_ = choice.branches[branch].upper.value +
                    (std::max(upper_target_, lower + allowed) - choice.upper) / weight;
    return {action, branch};
  }

  void backed_up(Index id) override { predictor_.learn(id); }

  /// Cuts off the actions that are proven worse, and returns the nodes still within reach.
  std::vector<Index> prune_tree() {
    std::vector<Index> live;
    std::vector<bool> listed(tree_.size());
    const auto reach = [&](Index id) {
      if (id == kNone || listed[id]) return;
      listed[id] = true;
      live.push_back(id);
    };
    for (const Entry& root : tree_.roots()) reach(root.index);
    for (std::size_t next = 0; next < live.size();) {
      TreeNode& node = tree_.node(live[next++]);
      for (TreeAction& choice : node.choices) {
        if (choice.upper < std::min(node.upper, node.lower.best.value)) {
          choice = {choice.reward, choice.upper};
        }
        for (const search::TreeBranch& branch : choice.branches) reach(branch.child);
      }
    }
    return live;
  }

  /// Whether the best vector at a node beats an earlier one at all beliefs within delta.
  bool dominated(const TreeNode& node, const Lookup& earlier) {
    if (earlier.generation != node.lower.generation) return true;
    const Node& best = tree_.lower()->node(node.lower.best.node, 0);
    const Node& other = tree_.lower()->node(earlier.best.node, 0);
    if (best.block != other.block) return true;  // A blind policy, which is never retired.
    double squares = 0;
    for (std::size_t place = 0; place < best.values.size(); ++place) {
      squares += std::pow(best.values[place] - other.values[place], 2);
    }
    return node.lower.best.value - earlier.best.value >= options_.delta * std::sqrt(squares);
  }

  void prune_vectors() override {
    former_best_.resize(tree_.size());
    tree_.prune_vectors(prune_tree(), [&](Index id) {
      const TreeNode& node = tree_.node(id);
      std::vector<Lookup>& former = former_best_[id];
      std::erase_if(former, [&](const Lookup& earlier) { return dominated(node, earlier); });
      for (const Lookup& earlier : former) tree_.lower().keep(earlier);
      former.push_back(node.lower);
    });
  }

  SarsopOptions options_;
  ValuePredictor predictor_;
  double lower_target_ = 0;
  double upper_target_ = 0;
  std::vector<std::vector<Lookup>> former_best_;  ///< By node.
};

}  // namespace

Method sarsop_method() {
  const auto options = std::make_shared<SarsopOptions>();
  return {"sarsop",
          "Both bounds, by SARSOP's trials near the optimally reachable beliefs.",
          {.lower_bound = true, .upper_bound = true, .closes_gap = true},
          [options](const Model& model, Run& run) { return Sarsop(model, run, *options).solve(); },
          {search::trial_gap_option(options->trial_gap),
           number_option("delta", "Keep vectors that are best within this distance of a belief",
                         options->delta, 0, 1),
           count_option("bins", "Bands of value and of entropy for predicting values",
                        options->bins, 1, 1000)}};
}

}  // namespace pinch
