#include "solvers/controllers/unroll.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "bounds/lookahead.hpp"
#include "controllers/controller.hpp"
#include "controllers/controller_search.hpp"
#include "solvers/controllers/node_backups.hpp"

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
  Unroller(const Model& model, const Policy& policy, double depth,
           const std::function<bool()>& stop)
      : model_(model),
        policy_(policy),
        depth_(depth),
        choose_(chooser(model, policy, stop)),
        updater_(model) {
    const bool linked = is_controller(policy);
    for (const auto& [probability, belief] : model.roots()) {
      const Index source =
          linked ? best_node(policy.first_stage(), belief, policy.blocks).node : kNone;
      frontier_.emplace(probability, Place{belief, source});
    }
  }

  StochasticController run(Index most_nodes, const std::function<bool()>& stop) {
    while (!frontier_.empty() && (places_.empty() || (places_.size() < most_nodes && !stop()))) {
      auto likeliest = frontier_.extract(frontier_.begin());
      if (numbers_.emplace(key(likeliest.mapped()), places_.size()).second) {
        open(std::move(likeliest.mapped()), likeliest.key());
      }
    }
    StochasticController controller;
    for (Index number = 0; number < places_.size(); ++number) {
      Node node{.action = places_[number].action, .links = links_to(model_, number)};
      for_each_successor(places_[number], [&](const Successor& next, const Place& place) {
        if (const auto known = numbers_.find(key(place)); known != numbers_.end()) {
          node.links[next.observation].node = known->second;
        } else if (!stop()) {
          node.links[next.observation].node = nearest(place.belief);
        }
      });
      controller.nodes.push_back(as_stochastic(node));
    }
    return controller;
  }

 private:
  struct Place {
    Belief belief;
    Index source;  ///< The policy's own node, if it has links.
    Index action = kNone;
  };

  static std::uint64_t key(const Place& place) {
    return place.source == kNone ? fingerprint(place.belief) : place.source;
  }

  template <typename Visit>
  void for_each_successor(const Place& place, const Visit& visit) {
    for (const Successor& next : updater_.successors(place.belief, place.action)) {
      const Index source = place.source == kNone
                               ? kNone
                               : policy_.first_stage().nodes[place.source].next(next.observation);
      visit(next, Place{Belief(next.belief.begin(), next.belief.end()), source});
    }
  }

  void open(Place place, double weight) {
    place.action = place.source == kNone ? choose_(place.belief)
                                         : policy_.first_stage().nodes[place.source].action;
    const Index likeliest = std::ranges::max(updater_.successors(place.belief, place.action), {},
                                             &Successor::probability)
                                .observation;
    for_each_successor(place, [&](const Successor& next, Place later) {
      if (numbers_.contains(key(later))) return;
      const double chance =
          std::pow(next.probability, next.observation == likeliest ? 1 - depth_ : 1);
      frontier_.emplace(weight * model_.discount() * chance, std::move(later));
    });
    places_.push_back(std::move(place));
  }

  Index nearest(SparseView belief) const {
    const std::vector<double> dense = to_dense(belief, model_.states());
    Best best;
    for (Index number = 0; number < places_.size(); ++number) {
      double overlap = 0;
      for (const auto& [state, mass] : places_[number].belief) {
        overlap += std::min(mass, dense[state]);
      }
      if (overlap > best.value) best = {number, overlap};
    }
    return best.node;
  }

  const Model& model_;
  const Policy& policy_;
  double depth_;
  std::function<Index(SparseView)> choose_;
  BeliefUpdater updater_;
  std::multimap<double, Place, std::greater<>> frontier_;  ///< By discounted probability.
  std::vector<Place> places_;
  std::unordered_map<std::uint64_t, Index> numbers_;
};

}  // namespace

StochasticController unroll(const Model& model, const Policy& policy, Index most_nodes,
                            double depth, const std::function<bool()>& stop) {
  return Unroller(model, policy, depth, stop).run(most_nodes, stop);
}

}  // namespace pinch
