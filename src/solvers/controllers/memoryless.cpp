#include "solvers/controllers/memoryless.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "controllers/controlled_chain.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/node_backups.hpp"
#include "controllers/occupancy.hpp"
#include "controllers/policy_value.hpp"
#include "controllers/repeated_controller.hpp"
#include "model/belief.hpp"
#include "pinch/random.hpp"
#include "policy/controller.hpp"
#include "solvers/shared/horizon.hpp"
#include "solvers/shared/total_bound.hpp"

namespace pinch {
namespace {

struct MemorylessOptions {
  enum class Kind { kStochastic, kDeterministic };

  Kind kind = Kind::kStochastic;
  Index enumerate = 20'000;
  Index restarts = 10;
};

/// For each observation, a distribution over actions.
using Rule = std::vector<SparseVector>;

struct Candidate {
  Rule rule;
  StochasticController controller;
  double value = -kInfinity;
};

/// The nearest distribution to a point (Held, Wolfe and Crowder 1974).
SparseVector project_onto_simplex(std::vector<double> point) {
  std::vector<double> sorted = point;
  std::ranges::sort(sorted, std::greater<>());
  double total = 0;
  double cut = 0;
  for (std::size_t kept = 0; kept < sorted.size() && (kept == 0 || sorted[kept] > cut); ++kept) {
    total += sorted[kept];
    cut = (total - 1) / static_cast<double>(kept + 1);
  }
  for (double& entry : point) entry = std::max(0.0, entry - cut);
  SparseVector distribution = to_sparse(point);
  normalize(distribution);
  return distribution;
}

class Memoryless {
 public:
  /// It searches in `model`, which is the problem with a discount that stands in for a horizon or
  /// for discount 1.
  Memoryless(const Model& problem, const Model& model, Run& run, const MemorylessOptions& options)
      : problem_(problem),
        model_(model),
        run_(run),
        options_(options),
        random_(run.request().seed) {}

  /// One iteration is the enumeration, or one climb.
  Result solve() {
    const std::size_t values = std::size_t{model_.actions()} * model_.states();
    run_.reserve(model_.actions(), values, 0, kSearchBytesPerValue * values);
    const StochasticNode blind = best_blind_node(model_, run_.precision()).nodes[0];
    best_ = evaluate(Rule(model_.observations(), {{blind.moves[0].action, 1}}),
                     {std::vector(model_.actions(), blind)});
    bool going = report();
    if (going && std::pow(model_.actions(), model_.observations()) <= options_.enumerate) {
      enumerate();
      going = report();
    } else {
      for (Index start = 0; going && start <= options_.restarts; ++start) {
        keep_if_best(climb_by_switches(random_start(start > 0)));
        going = report();
      }
    }
    if (options_.kind == MemorylessOptions::Kind::kStochastic) {
      for (Index start = 0; going && start <= options_.restarts + 1; ++start) {
        keep_if_best(climb_by_gradient(start == 0 ? best_ : random_start(start > 1)));
        going = report();
      }
    }
    return run_.finish(policy_of_form(model_.states(), reachable_part(proven_.controller, model_)),
                       {.lower = lower_});
  }

 private:
  bool report() {
    if (best_.rule != proven_.rule) prove_best();
    return !run_.report({iteration_++, {.lower = lower_}, model_.actions()});
  }

  /// Takes the best candidate, if it also earns more in the problem itself.
  void prove_best() {
    constexpr int kMostSweeps = 20'000;
    Candidate candidate = best_;
    if (&problem_ != &model_) {
      int sweeps = 0;
      const Precision precision{0.1 * run_.target_gap({best_.value, best_.value}),
                                [&] { return run_.cut_short() && ++sweeps > kMostSweeps; }};
      if (!evaluate_without_discounting(problem_, candidate.controller, ending_of(run_.request()),
                                        precision)) {
        for (StochasticNode& node : candidate.controller.nodes) {
          std::ranges::fill(node.values, worst_value(problem_, kInfinity));
        }
      }
    }
    const std::optional<double> value = finite_start_value(candidate.controller, problem_);
    if (!proven_.rule.empty() && value < lower_) return;
    proven_ = std::move(candidate);
    lower_ = value;
  }

  /// `near` gives the first guess at the values.
  Candidate evaluate(Rule rule, StochasticController near) {
    Move move;
    for (Index observation = 0; observation < rule.size(); ++observation) {
      move.links.push_back({observation, rule[observation]});
    }
    near.nodes.resize(model_.actions());
    for (; move.action < model_.actions(); ++move.action) near.nodes[move.action].moves = {move};
    evaluate_controller(model_, near, {1e-3 * run_.target_gap(), run_.precision().stop});
    const double value = start_value(near, model_);
    return {std::move(rule), std::move(near), value};
  }

  bool better(const Candidate& candidate, const Candidate& rival) const {
    return candidate.value >
           rival.value + std::max(0.01 * run_.target_gap(), 1e-12 * std::abs(rival.value));
  }

  void keep_if_best(const Candidate& candidate) {
    if (better(candidate, best_)) best_ = candidate;
  }

  void enumerate() {
    Candidate current{Rule(model_.observations(), {{0, 1}}), best_.controller};
    while (!run_.cut_short()) {
      current = evaluate(std::move(current.rule), std::move(current.controller));
      keep_if_best(current);
      auto digit = current.rule.begin();
      for (; digit != current.rule.end() && ++(*digit)[0].index == model_.actions(); ++digit) {
        (*digit)[0].index = 0;
      }
      if (digit == current.rule.end()) return;
    }
  }

  Candidate random_start(bool uneven) {
    Rule rule(model_.observations());
    for (SparseVector& choice : rule) {
      for (Index action = 0; action < model_.actions(); ++action) {
        choice.push_back({action, uneven ? 1e-3 + std::pow(random_.uniform(), 4) : 1});
      }
      normalize(choice);
    }
    return evaluate(std::move(rule), best_.controller);
  }

  /// For one observation: how often it is made, and the mean value of each action after it. Their
  /// product is the gradient.
  struct Outlook {
    double time = 0;
    std::vector<double> values;
  };

  std::vector<Outlook> outlooks(const Candidate& candidate) {
    std::vector<Outlook> found(model_.observations(), {0, std::vector<double>(model_.actions())});
    const std::vector<SparseVector> occupancy = controller_occupancy(
        model_, candidate.controller, {.stop = [&] { return run_.cut_short(); }});
    BeliefUpdater updater(model_);
    for (Index action = 0; action < model_.actions(); ++action) {
      for (const auto& [observation, time, belief] :
           updater.successors(occupancy[action], action)) {
        Outlook& outlook = found[observation];
        outlook.time += time;
        for (Index next = 0; next < model_.actions(); ++next) {
          const double value = dot(belief, candidate.controller.nodes[next].values);
          outlook.values[next] += time / outlook.time * (value - outlook.values[next]);
        }
      }
    }
    return found;
  }

  /// Makes the rule certain, then switches one observation's action at a time. The switches that
  /// the gradient favours are tried, most favoured first.
  Candidate climb_by_switches(Candidate current) {
    std::vector<Outlook> ahead = outlooks(current);
    for (Index observation = 0; observation < ahead.size(); ++observation) {
      const std::vector<double>& values = ahead[observation].values;
      current.rule[observation] = {
          {static_cast<Index>(std::ranges::max_element(values) - values.begin()), 1}};
    }
    current = evaluate(std::move(current.rule), std::move(current.controller));

    for (bool climbed = true; std::exchange(climbed, false);) {
      for (const Switch& change : promising_switches(current)) {
        if (run_.cut_short()) return current;
        Rule rule = current.rule;
        rule[change.observation] = {{change.action, 1}};
        Candidate next = evaluate(std::move(rule), current.controller);
        if (!better(next, current)) continue;
        current = std::move(next);
        climbed = true;
      }
    }
    return current;
  }

  struct Switch {
    Index observation;
    Index action;
    double slope;
  };

  std::vector<Switch> promising_switches(const Candidate& current) {
    std::vector<Switch> switches;
    const std::vector<Outlook> ahead = outlooks(current);
    for (Index observation = 0; observation < ahead.size(); ++observation) {
      const auto& [time, values] = ahead[observation];
      for (Index action = 0; action < model_.actions(); ++action) {
        const double slope = time * (values[action] - dot(current.rule[observation], values));
        if (slope > 0) switches.push_back({observation, action, slope});
      }
    }
    std::ranges::stable_sort(switches, std::greater<>(), &Switch::slope);
    return switches;
  }

  /// Each observation moves by its own mean values, so that rare ones learn as fast as common ones.
  /// The largest fall of a chance is about `length`.
  Rule step(const Rule& rule, const std::vector<Outlook>& ahead, double length) const {
    double scale = 0;
    for (Index observation = 0; observation < rule.size(); ++observation) {
      const std::vector<double>& values = ahead[observation].values;
      for (const Entry& taken : rule[observation]) {
        scale = std::max(scale, std::ranges::max(values) - values[taken.index]);
      }
    }
    if (scale == 0) return rule;
    Rule moved;
    for (Index observation = 0; observation < rule.size(); ++observation) {
      const std::vector<double>& values = ahead[observation].values;
      const double top = std::ranges::max(values);
      std::vector<double> point = to_dense(rule[observation], model_.actions());
      for (Index action = 0; action < point.size(); ++action) {
        point[action] += length * (values[action] - top) / scale;
      }
      moved.push_back(project_onto_simplex(std::move(point)));
    }
    return moved;
  }

  Candidate climb_by_gradient(Candidate current) {
    constexpr int kMostSteps = 200;
    constexpr double kShortest = 1e-5;
    double length = 0.5;
    for (int taken = 0; taken < kMostSteps && length > kShortest; ++taken) {
      const std::vector<Outlook> ahead = outlooks(current);
      while (length > kShortest) {
        if (run_.cut_short()) return current;
        Candidate next = evaluate(step(current.rule, ahead, length), current.controller);
        if (better(next, current)) {
          current = std::move(next);
          length = std::min(2 * length, 100.0);
          break;
        }
        length /= 3;
      }
    }
    return current;
  }

  const Model& problem_;
  const Model& model_;
  Run& run_;
  MemorylessOptions options_;
  Random random_;
  Candidate best_;
  Candidate proven_;  ///< Its values are those in the problem.
  std::optional<double> lower_;
  std::int64_t iteration_ = 0;
};

Result solve_memoryless(const Model& model, Run& run, const MemorylessOptions& options) {
  const Request& request = run.request();
  if (!request.horizon && model.discount() < 1)
    return Memoryless(model, model, run, options).solve();
  if (request.terminal_values.size() > 1 || model.changes()) {
    throw InputError(
        "method memoryless takes one vector of terminal values, and no changes by step");
  }
  const Model discounted = with_discount(
      model, request.horizon ? discount_for_horizon(model, *request.horizon) : kNearlyOne);
  return Memoryless(model, discounted, run, options).solve();
}

}  // namespace

Method memoryless_method() {
  const auto options = std::make_shared<MemorylessOptions>();
  return {
      "memoryless",
      "Lower bound from acting on the last observation alone; shows what memory is worth.",
      {.lower_bound = true,
       .horizon = true,
       .terminal_values = true,
       .undiscounted = true,
       .changes = true,
       .other_form = true},
      [options](const Model& model, Run& run) { return solve_memoryless(model, run, *options); },
      {choice_option("reactive", "The kind of policy", options->kind,
                     {"stochastic", "deterministic"}),
       count_option("enumerate", "Try every deterministic policy if there are at most this many",
                    options->enumerate, 0),
       count_option("restarts", "Random starts for the local searches", options->restarts, 0,
                    1'000'000'000)}};
}

}  // namespace pinch
