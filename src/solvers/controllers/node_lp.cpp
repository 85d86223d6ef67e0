#include "solvers/controllers/node_lp.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "controllers/controller_search.hpp"
#include "kernels/packing_lp.hpp"
#include "pinch/random.hpp"

namespace pinch {
namespace {

constexpr std::size_t kMostPlans = 100;
constexpr double kLeastShare = 1e-6;

/// Acts as each part does, with that part's chance.
class Mixture {
 public:
  void add(const StochasticNode& part, double share) {
    if (share < kLeastShare) return;
    values_.resize(part.values.size());
    for (std::size_t state = 0; state < values_.size(); ++state) {
      values_[state] += share * part.values[state];
    }
    for (const Move& move : part.moves) {
      const double chance = share * move.probability;
      if (chance < kLeastShare) continue;
      total_ += chance;
      chances_[move.action] += chance;
      for (const auto& [observation, nodes] : move.links) {
        for (const auto& [next, onward] : nodes) {
          links_[move.action][observation][next] += chance * onward;
        }
      }
    }
  }

  StochasticNode node() {
    StochasticNode mixed{.values = values_};
    for (const auto& [action, chance] : chances_) {
      Move& move = mixed.moves.emplace_back(Move{action, chance / total_});
      for (const auto& [observation, successors] : links_[action]) {
        SparseVector nodes;
        for (const auto& [next, onward] : successors) nodes.push_back({next, onward});
        normalize(nodes);
        move.links.push_back({observation, std::move(nodes)});
      }
    }
    return mixed;
  }

 private:
  double total_ = 0;
  std::vector<double> values_;
  std::map<Index, double> chances_;
  std::map<Index, std::map<Index, std::map<Index, double>>> links_;
};

}  // namespace

/// A row for each state keeps the mixture's loss there near zero, and the last keeps the shares
/// within one. Whatever share is left stays with the node as it is.
NodeImprovement improve_node(const StochasticNode& node, SparseView weights, NodeBackups& backups,
                             double tolerance, const std::function<bool()>& stop) {
  const std::size_t states = node.values.size();
  NodeImprovement result{.tangent = Belief(weights.begin(), weights.end())};
  std::vector<Node> plans;
  std::vector<double> column(states + 1, 1);
  std::vector<Entry> solution;
  PackingLp lp;
  double unit = 0;
  double price = 0;  // Of the last row.
  double mass = 1;   // Of the shifted belief, before it is normalised.

  while (plans.size() < kMostPlans && !stop()) {
    const NodeBackups::Choice best = backups.best_action(result.tangent);
    const double gain = mass * (best.value - dot(result.tangent, node.values));
    if (gain <= 1.05 * price + tolerance) break;
    const Node& plan = plans.emplace_back(backups.back_up(result.tangent, best.action));
    if (plans.size() == 1) {
      // Room for rounding, unequal so that the simplex meets no ties.
      unit = gain;
      Random random(0);
      for (Index state = 0; state < states; ++state) {
        column[state] = (0.1 + 0.1 * random.uniform()) * tolerance / unit;
      }
      lp.reset(column);
    }
    for (Index state = 0; state < states; ++state) {
      column[state] = (node.values[state] - plan.values[state]) / unit;
    }
    lp.add_column(column, -dot(weights, column));
    if (lp.solve(1e-9) != PackingLp::Status::kOptimal) break;

    lp.dual(solution);
    result.tangent.assign(weights.begin(), weights.end());
    price = 0;
    for (const auto& [row, dual] : solution) {
      if (row < states) {
        result.tangent[row].value += dual;
      } else {
        price = dual * unit;
      }
    }
    mass = normalize(result.tangent);
  }

  if (plans.empty() || lp.objective() * unit <= tolerance) return result;
  lp.primal(solution);
  // The room for rounding alone can pay for a sliver of a plan that is worse in some state.
  const double taken = sum(solution);
  if (taken < 0.01) return result;
  std::ranges::sort(solution, {}, &Entry::index);
  Mixture mixture;
  for (const auto& [plan, share] : solution) mixture.add(as_stochastic(plans[plan]), share);
  mixture.add(node, 1 - taken);
  result.node = mixture.node();
  return result;
}

}  // namespace pinch
