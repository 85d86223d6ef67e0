#include "solvers/controllers/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/memory.hpp"
#include "bounds/informed_bounds.hpp"
#include "controllers/ascent.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/node_backups.hpp"
#include "controllers/occupancy.hpp"
#include "controllers/policy_value.hpp"
#include "controllers/repeated_controller.hpp"
#include "controllers/total_reward.hpp"
#include "pinch/errors.hpp"
#include "policy/controller.hpp"
#include "solvers/controllers/unroll.hpp"
#include "solvers/shared/horizon.hpp"
#include "solvers/shared/total_bound.hpp"

namespace pinch {
namespace {

constexpr double kSolvingShare = 0.4;
constexpr double kSecondsAfterInterrupt = 1;

/// Nodes that each value every state, so that one can serve in several blocks.
Stage undivided(const Model& model, const Policy& policy, const std::vector<NodeBelief>& beliefs) {
  const Stage& source = policy.stages[0];
  // Where a node's block rules an observation out, the busiest link for it is the best guess.
  std::vector<Link> usual = links_to(model, start_nodes(policy, model)[0]);
  std::vector<double> usage(usual.size());
  for (Index id = 0; id < source.nodes.size(); ++id) {
    for (const Link& link : source.nodes[id].links) {
      if (beliefs[id].mass <= usage[link.observation]) continue;
      usage[link.observation] = beliefs[id].mass;
      usual[link.observation] = link;
    }
  }
  Stage stage{std::vector<Node>(source.nodes.size()), worst_value(model, kInfinity)};
  for (Index id = 0; id < source.nodes.size(); ++id) {
    if (beliefs[id].mass == 0) continue;
    Node& node = stage.nodes[id] = {.action = source.nodes[id].action, .links = usual};
    for (const Link& link : source.nodes[id].links) node.links[link.observation] = link;
    for (Index state = 0; state < model.states(); ++state) {
      node.values.push_back(value_at(source.nodes[id], state, policy.blocks, stage.outside));
    }
  }
  return stage;
}

class Shrinker {
 public:
  Shrinker(const Model& model, Run& run, Index most_nodes, double most_values)
      : model_(model),
        run_(run),
        most_nodes_(most_nodes),
        most_values_(most_values),
        best_(stationary_policy(
            model.states(), {as_deterministic(best_blind_node(model, run.precision()).nodes[0])})),
        best_value_(start_value(best_, model)),
        upper_(qmdp_bound(model, std::nullopt, run.precision())) {}

  Policy shrink(Policy policy) && {
    const Index room = first_size();
    if (!is_controller(policy)) {
      policy = unroll(model_, policy, room, [&] { return late(0.2); });
      evaluate_controller(model_, blocks_, policy.stages[0], run_.precision());
    }
    source_value_ = start_value(policy, model_);
    std::vector<NodeBelief> beliefs = busiest_nodes(policy, 3 * room);
    const Stage source = undivided(model_, policy, beliefs);
    policy = {};

    // Each descent goes its own way by chance, and a wide one passes over more dead ends.
    constexpr int kMostVainDescents = 12;
    for (int vain = 0, descents = 0; vain < kMostVainDescents && !finished(); ++descents) {
      const double before = best_value_;
      const bool narrow = descents % 3 == 0;  // Holds a long plan whole, and is quick.
      ascent_.start_from(source, beliefs, {tolerance(), narrow ? most_nodes_ : room});
      descend(descents == 0 ? 0 : 1);
      if (descents > 0) perturb();
      vain = best_value_ > before + tolerance() ? 0 : vain + 1;
    }
    evaluate_controller(model_, blocks_, best_.stages[0], run_.precision());
    return std::move(best_);
  }

 private:
  /// The search needs fewer digits than the promise does.
  double tolerance() const {
    return std::max(1e-3 * (source_value_ - best_value_),
                    run_.target_gap({source_value_, source_value_}));
  }

  bool finished() {
    return run_.cut_short() || (searched_ && best_value_ >= source_value_ - tolerance());
  }

  /// Whether this share of the time is gone.
  bool late(double share) {
    return run_.cut_short() ||
           run_.seconds() > share * run_.request().limits.seconds.value_or(kInfinity);
  }

  Index first_size() const {
    const double wanted = std::clamp(4.0 * most_nodes_, 128.0, most_nodes_ + 2000.0);
    auto nodes = static_cast<std::size_t>(
        std::max(most_nodes_ + 1.0, std::min(wanted, most_values_ / model_.states())));
    while (nodes > 1 &&
           !run_.fits(nodes * kSearchBytesPerValue * (model_.states() + model_.observations()))) {
      nodes /= 2;
    }
    return static_cast<Index>(nodes);
  }

  /// Each node's belief, with no mass left to any but the `count` busiest.
  std::vector<NodeBelief> busiest_nodes(const Policy& policy, std::size_t count) {
    std::vector<NodeBelief> beliefs = node_beliefs(controller_occupancy(
        model_, policy.blocks, policy.stages[0], start_nodes(policy, model_),
        {.least_mass = 1e-6 / static_cast<double>(count), .most_sweeps = 10, .stop = [&] {
           return late(0.2);
         }}));
    std::vector<NodeBelief*> ranked;
    ranked.reserve(beliefs.size());
    for (NodeBelief& at : beliefs) ranked.push_back(&at);
    std::ranges::stable_sort(ranked, std::greater<>(), &NodeBelief::mass);
    for (std::size_t rank = count; rank < ranked.size(); ++rank) ranked[rank]->mass = 0;
    return beliefs;
  }

  /// Improves the controller at this size, until so many steps have failed.
  void polish(std::size_t nodes, int most_failures) {
    constexpr int kMostSteps = 20;
    for (int step = 0, failures = 0;
         step < kMostSteps * most_failures && failures < most_failures && !run_.cut_short();
         ++step) {
      const double before = ascent_.value();
      ascent_.step({tolerance(), nodes});
      if (ascent_.value() < before + tolerance()) ++failures;
    }
  }

  /// Sheds nodes until the controller is small enough, and keeps it if it is the best so far.
  void descend(double jitter) {
    while (ascent_.size() > most_nodes_) {
      const std::size_t excess = ascent_.size() - most_nodes_;
      if (!late(0.9)) polish(ascent_.size(), 1);
      ascent_.shed_nodes({tolerance(), most_nodes_ + (late(0.9) ? 0 : excess * 2 / 3)}, jitter);
    }
    polish(most_nodes_, 3);
    searched_ = true;
    if (ascent_.value() <= best_value_) return;
    best_value_ = ascent_.value();
    best_ = ascent_.controller();
    run_.note(fmt::format("a controller of {} nodes is worth {}", ascent_.size(),
                          model_.in_own_units(best_value_)));
  }

  /// Lets the controller grow a little and shrink again, for as long as it keeps gaining.
  void perturb() {
    constexpr int kMostVainTries = 6;
    double record = ascent_.value();
    for (int vain = 0; vain < kMostVainTries && !finished();) {
      polish(most_nodes_ + 2 + most_nodes_ / 4, 1);
      descend(2);
      vain = ascent_.value() > record + tolerance() ? 0 : vain + 1;
      record = std::max(record, ascent_.value());
    }
  }

  const Model& model_;
  Run& run_;
  Index most_nodes_;
  double most_values_;  ///< In the first controller, unless the nodes asked for need more.
  Blocks blocks_{model_.states()};
  Policy best_;  ///< Of those that are small enough.
  double best_value_;
  double source_value_ = 0;
  bool searched_ = false;
  ActionValues upper_;
  Ascent ascent_{model_, blocks_, stationary_policy(model_.states(), {}), upper_,
                 [this] { return run_.cut_short(); }};
};

/// Shrinks below discount 1, and gives the controller its total values.
Policy shrunk_below_one(const Model& model, double discount, Run& run, Policy policy,
                        Index most_nodes, double most_values) {
  const Model discounted = with_discount(model, discount);
  if (is_controller(policy)) {
    evaluate_with_discount(discounted, policy, {1e3 * run.target_gap(), run.precision().stop});
  }
  policy = Shrinker(discounted, run, most_nodes, most_values).shrink(std::move(policy));
  const double value = start_value(policy, discounted);
  constexpr int kMostSweeps = 20'000;
  constexpr int kMostLateSweeps = 200;
  int sweeps = 0;
  const bool can_rise = model.min_reward() >= 0;
  const auto stop = [&] {
    return ++sweeps > (can_rise && run.cut_short() ? kMostLateSweeps : kMostSweeps);
  };
  Policy total = policy;
  if (evaluate_total_reward(model, total.blocks, total.stages[0],
                            {run.target_gap({value, value}), stop})) {
    return total;
  }
  if (!can_rise) return hopeless_policy(model);
  sweeps = 0;
  raise_towards_total(model, policy, stop);
  return policy;
}

/// Returns the controller's total, if its rewards are sure to stop. A discount nearer to 1 is truer
/// but far slower to search at, so it gets only the time that is left.
std::optional<double> shrink_total(const Model& model, Run& run, Policy& policy, Index most_nodes,
                                   double most_values) {
  constexpr double kQuickDiscount = 0.999;
  Policy best = shrunk_below_one(model, kQuickDiscount, run, policy, most_nodes, most_values);
  if (!run.cut_short()) {
    Policy truer =
        shrunk_below_one(model, kNearlyOne, run, std::move(policy), most_nodes, most_values);
    if (finite_start_value(truer, model) > finite_start_value(best, model)) best = std::move(truer);
  }
  policy = std::move(best);
  return finite_start_value(policy, model);
}

/// Shrinks at a discount that looks as far ahead as the horizon, which the result then repeats for.
double shrink_for_horizon(const Model& model, Run& run, Policy& policy, RepeatedController form,
                          Index most_nodes, double most_values) {
  const Model discounted = with_discount(model, discount_for_horizon(model, form.horizon));
  if (policy.finite && is_controller(policy)) policy = in_one_stage(model, policy);
  policy = {.blocks = std::move(policy.blocks), .stages = {std::move(policy.stages.back())}};
  if (is_controller(policy)) {
    evaluate_with_discount(discounted, policy, {1e3 * run.target_gap(), run.precision().stop});
  }
  policy = Shrinker(discounted, run, most_nodes, most_values).shrink(std::move(policy));
  policy = repeated(model, std::move(policy), std::move(form), {run.precision().tolerance});
  return start_value(policy, model);
}

/// How many values there is time to work on. It moves in wide steps, so that the time spent on
/// loading the model does not change the result.
double affordable_values(std::optional<double> time_limit) {
  constexpr double kPerSecond = 3e4;
  constexpr double kLongestLimit = 32;
  const double seconds = std::min(time_limit.value_or(kInfinity), kLongestLimit);
  return kPerSecond * std::exp2(std::floor(std::log2(seconds)));
}

/// The nodes of a controller that the start can reach, or `kNone` for any other policy.
std::size_t trim_controller(Policy& policy, const Model& model) {
  if (is_controller(policy)) {
    keep_reachable(policy, start_nodes(policy, model));
  } else if (!std::holds_alternative<StochasticController>(policy.form)) {
    return kNone;
  }
  std::size_t nodes = policy.finite ? 0 : node_count(policy);
  for (const Stage& stage : policy.stages) nodes += policy.finite ? stage.nodes.size() : 0;
  return nodes;
}

}  // namespace

void check_shrinkable(const Model& model, const Request& request) {
  if (model.has_forbidden_actions())
    throw InputError("`max-nodes` does not take forbidden actions");
  if (model.changes()) throw InputError("`max-nodes` does not take changes by step");
  if (request.terminal_values.size() > 1) {
    throw InputError("`max-nodes` takes only one vector of terminal values");
  }
  if (request.certify) {
    throw InputError("`max-nodes` replaces the policy, so no certificate can be written with it");
  }
}

Shrunk solve_and_shrink(const Model& model, Request request, Index most_nodes,
                        const std::function<Result(Request)>& solve) {
  check_shrinkable(model, request);
  Limits rest{.seconds = request.limits.seconds, .interrupted = request.limits.interrupted};
  const std::optional<std::size_t> memory = request.limits.memory_bytes;
  const double most_values = affordable_values(rest.seconds);
  if (rest.seconds) *request.limits.seconds *= kSolvingShare;
  request.seconds_to_save = {};
  std::optional<RepeatedController> horizon = ending_of(with_ending_of(model, request));
  const Run judge(model, {.limits = request.limits, .on_decision = request.on_decision});
  Shrunk shrunk{solve(std::move(request))};
  Result& result = shrunk.result;
  const std::optional<double> lower = result.bounds.lower;

  if (trim_controller(result.policy, model) > most_nodes) {
    if (rest.seconds) *rest.seconds -= result.seconds;
    if (rest.interrupted && rest.interrupted()) {
      rest = {.seconds = std::min(kSecondsAfterInterrupt, rest.seconds.value_or(kInfinity))};
    }
    // A run that has met its memory limit frees far more than a small controller takes.
    if (result.stop_reason != StopReason::kMemoryLimit) rest.memory_bytes = memory;
    rest.host_bytes = judge.request().limits.host_bytes;
    Run run(model, {.limits = std::move(rest), .on_decision = judge.request().on_decision});
    // The steps that cannot be cut short, and saving, take a share of the time.
    run.reserve(0, 0, 0.05 * run.request().limits.seconds.value_or(0));
    if (horizon) {
      result.bounds.lower = shrink_for_horizon(model, run, result.policy, std::move(*horizon),
                                               most_nodes, most_values);
    } else if (model.discount() < 1) {
      result.policy =
          Shrinker(model, run, most_nodes, most_values).shrink(std::move(result.policy));
      result.bounds.lower = start_value(result.policy, model);
    } else {
      result.bounds.lower = shrink_total(model, run, result.policy, most_nodes, most_values);
    }
    if (result.bounds.upper) {
      result.bounds.upper = std::max(result.bounds.upper, result.bounds.lower);
    }
    result.seconds += run.seconds();
    // The gap is now that of the small controller.
    if (result.stop_reason == StopReason::kConverged && !judge.close_enough(result.bounds)) {
      result.stop_reason = run.limit_met().value_or(StopReason::kStalled);
    }
  }
  if (lower && result.bounds.lower) shrunk.value_lost = *lower - *result.bounds.lower;
  return shrunk;
}

}  // namespace pinch
