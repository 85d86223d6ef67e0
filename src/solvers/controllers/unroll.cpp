#include "solvers/controllers/unroll.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "bounds/lookahead.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/node_backups.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// How a policy that has no links to follow acts at a belief.
std::function<Index(SparseView)> chooser(const Model& model, const Policy& policy,
                                         const std::function<bool()>& stop) {
  if (const auto* stochastic = std::get_if<StochasticController>(&policy.form)) {
    return [backups = std::make_shared<NodeBackups>(model, *stochastic)](SparseView belief) {
      return backups->best_action(belief).action;
    };
  }
  if (const auto* values = std::get_if<LookaheadValues>(&policy.form)) {
    return [&model, value = action_valuers(model, policy.blocks, *values, stop)()](
               SparseView belief) { return best_action(value, belief, model.actions()); };
  }
  return [&policy](SparseView belief) {
    const Stage& stage = policy.first_stage();
    return stage.nodes[best_node(stage, belief, policy.blocks).node].action;
  };
}

class Unroller {
 public:
  Unroller(const Model& model, const Policy& policy, const std::function<bool()>& stop)
      : model_(model), choose_(chooser(model, policy, stop)), updater_(model) {
    for (const auto& [probability, belief] : model.roots()) frontier_.emplace(probability, belief);
  }

  std::vector<Node> run(Index most_nodes, const std::function<bool()>& stop) && {
    while (!frontier_.empty() && (nodes_.empty() || (nodes_.size() < most_nodes && !stop()))) {
      auto likeliest = frontier_.extract(frontier_.begin());
      if (numbers_.emplace(fingerprint(likeliest.mapped()), nodes_.size()).second) {
        open(std::move(likeliest.mapped()), likeliest.key());
      }
    }
    for (Index number = 0; number < nodes_.size(); ++number) {
      Node& node = nodes_[number];
      node.links = links_to(model_, number);
      for (const Successor& next : updater_.successors(beliefs_[number], node.action)) {
        if (const auto known = numbers_.find(fingerprint(next.belief)); known != numbers_.end()) {
          node.links[next.observation].node = known->second;
        } else if (!stop()) {
          node.links[next.observation].node = nearest(next.belief);
        }
      }
    }
    return std::move(nodes_);
  }

 private:
  /// The likeliest observation counts as nearly certain, so that a long plan is followed to its
  /// end.
  void open(Belief belief, double weight) {
    constexpr double kLeastFading = 0.97;
    const Index action = nodes_.emplace_back(Node{.action = choose_(belief)}).action;
    const auto successors = updater_.successors(belief, action);
    const Index likeliest = std::ranges::max(successors, {}, &Successor::probability).observation;
    for (const Successor& next : successors) {
      if (numbers_.contains(fingerprint(next.belief))) continue;
      const double chance = next.observation == likeliest ? kLeastFading : next.probability;
      frontier_.emplace(weight * model_.discount() * chance,
                        Belief(next.belief.begin(), next.belief.end()));
    }
    beliefs_.push_back(std::move(belief));
  }

  Index nearest(SparseView belief) const {
    const std::vector<double> dense = to_dense(belief, model_.states());
    Best best;
    for (Index number = 0; number < beliefs_.size(); ++number) {
      double overlap = 0;
      for (const auto& [state, mass] : beliefs_[number]) overlap += std::min(mass, dense[state]);
      if (overlap > best.value) best = {number, overlap};
    }
    return best.node;
  }

  const Model& model_;
  std::function<Index(SparseView)> choose_;
  BeliefUpdater updater_;
  std::multimap<double, Belief, std::greater<>> frontier_;  ///< By discounted probability.
  std::vector<Belief> beliefs_;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint64_t, Index> numbers_;
};

}  // namespace

Policy unroll(const Model& model, const Policy& policy, Index most_nodes,
              const std::function<bool()>& stop) {
  return stationary_policy(model.states(), Unroller(model, policy, stop).run(most_nodes, stop));
}

}  // namespace pinch
