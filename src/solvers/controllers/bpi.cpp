#include "solvers/controllers/bpi.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <unordered_set>
#include <utility>

#include "base/parallel.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/node_backups.hpp"
#include "controllers/occupancy.hpp"
#include "controllers/policy_value.hpp"
#include "solvers/controllers/node_lp.hpp"

namespace pinch {
namespace {

struct Options {
  Index nodes = 30;
  Index added = 5;
};

class Bpi {
 public:
  Bpi(const Model& model, Run& run, const Options& options)
      : model_(model),
        run_(run),
        options_(options),
        controller_(best_blind_node(model, run.precision())),
        best_(controller_),
        value_(start_value(best_, model)),
        first_value_(value_) {}

  Result solve() {
    bool stuck = false;
    for (std::int64_t iteration = 0;
         !run_.report({iteration, {.lower = value_}, controller_.nodes.size()}) && !stuck;
         ++iteration) {
      const bool improved = improve_nodes();
      stuck = !improved && !escape();
      const std::size_t nodes = controller_.nodes.size();
      run_.reserve(nodes * model_.actions(), nodes * model_.states(), 0,
                   kSearchBytesPerValue * nodes * model_.states());
    }
    return run_.finish(policy_of_form(model_.states(), reachable_part(best_, model_)),
                       {.lower = value_});
  }

 private:
  double tolerance() const {
    return std::max(run_.target_gap() * (1 - model_.discount()), 1e-12 * std::abs(value_));
  }

  /// The node's share of the occupancy, with a little of every state.
  Belief weights(SparseView occupancy) const {
    const double total = sum(occupancy);
    std::vector<double> dense(model_.states(), 0.01 / model_.states());
    for (const auto& [state, time] : occupancy) dense[state] += time / total;
    Belief belief = to_sparse(dense);
    normalize(belief);
    return belief;
  }

  /// Returns whether the controller has gained enough to try the same again.
  bool improve_nodes() {
    // The last small gains of a controller matter less than new nodes do.
    constexpr double kSlowShare = 2e-3;
    const std::function<bool()> stop = [&] { return run_.cut_short(); };
    const std::vector<SparseVector> occupancy =
        controller_occupancy(model_, controller_, {.stop = stop});
    std::vector<StochasticNode>& nodes = controller_.nodes;
    std::vector<NodeImprovement> found(nodes.size());
    PerThread<std::unique_ptr<NodeBackups>> backups(
        [&] { return std::make_unique<NodeBackups>(model_, controller_); });
    parallel_for(nodes.size(), 1, [&](std::size_t node) {
      if (stop()) return;
      found[node] =
          improve_node(nodes[node], weights(occupancy[node]), *backups.local(), tolerance(), stop);
    });
    if (stop()) return false;

    seeds_.clear();
    for (const Root& root : model_.roots()) seeds_.push_back(root.belief);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (found[node].node) nodes[node] = std::move(*found[node].node);
      seeds_.push_back(std::move(found[node].tangent));
    }
    const double before = value_;
    evaluate_controller(model_, controller_, {tolerance() / 20, stop});
    keep_if_best();
    return value_ - before > std::max(run_.target_gap(), kSlowShare * (value_ - first_value_));
  }

  void keep_if_best() {
    const double value = start_value(controller_, model_);
    if (value <= value_) return;
    value_ = value;
    best_ = controller_;
  }

  /// Returns whether there is reason to go on.
  bool escape() {
    if (run_.cut_short()) return false;
    if (controller_.nodes.size() >= options_.nodes) {
      if (value_ <= value_when_full_ + run_.target_gap()) return false;
      value_when_full_ = value_;
      controller_ = reachable_part(controller_, model_);
      if (controller_.nodes.size() >= options_.nodes) return true;
    }
    NodeBackups backups(model_, controller_);
    const std::size_t old = controller_.nodes.size();
    const std::size_t most = std::min<std::size_t>(options_.nodes, old + options_.added);
    for (const auto& [belief, action, gain] : find_gains(backups)) {
      if (controller_.nodes.size() == most || run_.cut_short()) break;
      const Node node = backups.back_up(belief, action);
      if (dot(belief, node.values) > best_node(controller_, belief).value + gain / 2) {
        controller_.nodes.push_back(as_stochastic(node));
      }
    }
    keep_if_best();
    return controller_.nodes.size() > old;
  }

  struct Gain {
    Belief belief;
    Index action;
    double amount;
  };

  /// The beliefs where a backup gains, largest gain first: among the seeds and their successors or,
  /// failing that, as few steps further as will do.
  std::vector<Gain> find_gains(NodeBackups& backups) {
    constexpr std::size_t kMostBeliefs = 2000;
    const double least =
        std::max(tolerance(), 1e-4 * (value_ - first_value_) * (1 - model_.discount()));
    BeliefUpdater updater(model_);
    std::unordered_set<std::uint64_t> met;
    std::vector<Gain> gains;
    std::vector<Belief> level = seeds_;
    for (int depth = 0; !level.empty() && (depth < 2 || gains.empty()); ++depth) {
      std::vector<Belief> next_level;
      for (Belief& belief : level) {
        if (run_.cut_short()) return {};
        for (Index action = 0; action < model_.actions() && met.size() < kMostBeliefs; ++action) {
          for (const Successor& next : updater.successors(belief, action)) {
            if (!met.insert(fingerprint(next.belief)).second) continue;
            next_level.emplace_back(next.belief.begin(), next.belief.end());
          }
        }
        const NodeBackups::Choice best = backups.best_action(belief);
        const double gain = best.value - backups.best(belief).value;
        if (gain > least) gains.push_back({std::move(belief), best.action, gain});
      }
      level = std::move(next_level);
    }
    std::ranges::stable_sort(gains, std::greater<>(), &Gain::amount);
    return gains;
  }

  const Model& model_;
  Run& run_;
  Options options_;
  StochasticController controller_;
  StochasticController best_;
  double value_;  ///< What `best_` earns.
  double first_value_;
  double value_when_full_ = -kInfinity;
  std::vector<Belief> seeds_;  ///< The roots and the tangent beliefs.
};

}  // namespace

Method bpi_method() {
  const auto options = std::make_shared<Options>();
  return {"bpi",
          "Lower bound from a stochastic controller of bounded size; a local optimum.",
          {.lower_bound = true, .other_form = true},
          [options](const Model& model, Run& run) { return Bpi(model, run, *options).solve(); },
          {count_option("nodes", "The most nodes in the controller", options->nodes, 1, 100'000),
           count_option("added-nodes", "The most nodes to add at each local optimum",
                        options->added, 1)}};
}

}  // namespace pinch
