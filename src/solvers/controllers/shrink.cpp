#include "solvers/controllers/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/memory.hpp"
#include "bounds/informed_bounds.hpp"
#include "controllers/controller.hpp"
#include "controllers/controller_search.hpp"
#include "controllers/policy_value.hpp"
#include "pinch/errors.hpp"
#include "solvers/controllers/node_backups.hpp"
#include "solvers/controllers/unroll.hpp"

namespace pinch {
namespace {

constexpr double kSolvingShare = 0.75;
constexpr double kSecondsAfterInterrupt = 1;

class Shrinker {
 public:
  Shrinker(const Model& model, Run& run, Index most_nodes, double most_values)
      : model_(model), run_(run), most_nodes_(most_nodes), most_values_(most_values) {}

  Policy shrink(const Policy& policy) {
    best_.controller = best_blind_node(model_, run_.precision());
    best_.value = start_value(best_.controller, model_);
    const Index room = unrolled_size();
    StochasticController wide = unroll(model_, policy, room, 0, [&] { return late(0.2); });
    if (wide.nodes.size() < room && wide.nodes.size() <= most_nodes_ && !late(0.2)) {
      best_ = evaluated(std::move(wide));  // The whole policy fits.
    } else {
      // Merging can break a long plan, which a narrow graph of the right size may hold whole.
      for (const auto& [depth, share] : {std::pair{1.0, 0.2}, {0.5, 0.35}}) {
        if (late(share)) continue;
        current_ = evaluated(
            unroll(model_, policy, std::min(room, most_nodes_), depth, [&] { return late(0.5); }));
        polish_and_offer(share);
      }
      current_ = evaluated(std::move(wide));
      while (size() > most_nodes_) {
        if (!late(0.55)) polish();
        if (size() > most_nodes_) merge();
      }
      polish_and_offer(0.9);
    }
    evaluate_controller(model_, best_.controller, run_.precision());
    std::vector<Node> nodes;
    for (const StochasticNode& node : best_.controller.nodes) {
      nodes.push_back(as_deterministic(node));
    }
    return stationary_policy(model_.states(), std::move(nodes));
  }

 private:
  struct Candidate {
    StochasticController controller;
    double value = 0;
  };
  struct Merger {
    Index node;
    Index heir;
    double loss;
  };

  std::size_t size() const { return current_.controller.nodes.size(); }

  /// The search needs fewer digits than the promise does.
  double tolerance() const { return (size() > most_nodes_ ? 300 : 1) * run_.target_gap(); }

  /// Whether this share of the time is gone.
  bool late(double share) {
    return run_.cut_short() ||
           run_.seconds() > share * run_.request().limits.seconds.value_or(kInfinity);
  }

  Index unrolled_size() const {
    const double wanted = std::clamp(4.0 * most_nodes_, 128.0, most_nodes_ + 2000.0);
    auto nodes = static_cast<std::size_t>(
        std::max(most_nodes_ + 1.0, std::min(wanted, most_values_ / model_.states())));
    while (nodes > 1 &&
           !run_.fits(nodes * kSearchBytesPerValue * (model_.states() + model_.observations()))) {
      nodes /= 2;
    }
    return static_cast<Index>(nodes);
  }

  Candidate evaluated(StochasticController controller) {
    evaluate_controller(model_, controller, {tolerance(), [&] { return run_.cut_short(); }});
    const double value = start_value(controller, model_);
    return {reachable_part(controller, model_), value};
  }

  std::vector<SparseVector> occupancy() {
    return node_occupancy(model_, current_.controller, [&] { return run_.cut_short(); });
  }

  /// Backs up the nodes that gain by it or, if together they lose, only those that gain most.
  /// Returns whether the controller has gained.
  bool polish() {
    struct Change {
      Index number;
      Node node;
      double gain;
    };
    const std::vector<SparseVector> times = occupancy();
    NodeBackups backups(model_, current_.controller);
    std::vector<Change> changes;
    for (Index number = 0; number < size() && !run_.cut_short(); ++number) {
      if (times[number].empty()) continue;
      const NodeBackups::Choice best = backups.best_action(times[number]);
      const double gain = best.value - dot(times[number], current_.controller.nodes[number].values);
      if (gain <= 2 * tolerance() * sum(times[number])) continue;
      changes.push_back({number, backups.back_up(times[number], best.action), gain});
    }
    std::ranges::stable_sort(changes, std::greater<>(), &Change::gain);
    for (std::size_t count = changes.size(); count > 0 && !run_.cut_short(); count /= 3) {
      StochasticController changed = current_.controller;
      for (const Change& change : std::span(changes).first(count)) {
        changed.nodes[change.number] = as_stochastic(change.node);
      }
      Candidate next = evaluated(std::move(changed));
      if (next.value <= current_.value) continue;
      current_ = std::move(next);
      return true;
    }
    return false;
  }

  void polish_and_offer(double share) {
    constexpr int kMostPolishes = 30;
    for (int round = 0; round < kMostPolishes && !late(share) && polish();) ++round;
    if (current_.value > best_.value) best_ = current_;
  }

  /// Each node's best heir, cheapest first.
  std::vector<Merger> mergers() {
    const std::vector<SparseVector> times = occupancy();
    NodeBackups backups(model_, current_.controller);
    std::vector<Merger> found;
    for (Index node = 0; node < size(); ++node) {
      const std::span<const double> values = backups.values(times[node]);
      Index heir = node == 0 ? 1 : 0;
      for (Index other = 0; other < size(); ++other) {
        if (other != node && values[other] > values[heir]) heir = other;
      }
      found.push_back({node, heir, values[node] - values[heir]});
    }
    std::ranges::stable_sort(found, {}, &Merger::loss);
    return found;
  }

  /// Makes up to `count` of the mergers, sparing each heir.
  Candidate merged(std::span<const Merger> offers, std::size_t count) {
    std::vector<Index> heirs(size(), kNone);
    for (const auto& [node, heir, loss] : offers) {
      if (count == 0) break;
      if (heirs[node] != kNone || (heirs[heir] != kNone && heirs[heir] != heir)) continue;
      heirs[node] = heirs[heir] = heir;
      --count;
    }
    StochasticController rest;
    std::vector<Index> numbers(size());
    for (Index node = 0; node < size(); ++node) {
      if (heirs[node] == kNone) heirs[node] = node;
      numbers[node] = static_cast<Index>(rest.nodes.size());
      if (heirs[node] == node) rest.nodes.push_back(current_.controller.nodes[node]);
    }
    for (StochasticNode& node : rest.nodes) {
      for (StochasticLink& link : node.moves[0].links) {
        link.nodes[0].index = numbers[heirs[link.nodes[0].index]];
      }
    }
    return evaluated(std::move(rest));
  }

  /// The losses are only estimates, so near the end several mergers are evaluated for each made.
  void merge() {
    constexpr std::size_t kTried = 6;
    const std::vector<Merger> offers = mergers();
    const std::size_t excess = size() - most_nodes_;
    const std::size_t count = late(0.65) ? excess : std::min(excess, 1 + size() / 12);
    Candidate best = merged(offers, count);
    for (std::size_t other = 1; size() < 24 && other < std::min(kTried, size()) && !late(0.65);
         ++other) {
      Candidate next = merged(std::span(offers).subspan(other), count);
      if (next.value > best.value) best = std::move(next);
    }
    current_ = std::move(best);
  }

  const Model& model_;
  Run& run_;
  Index most_nodes_;
  double most_values_;  ///< In the unrolled graph, unless the nodes asked for need more.
  Candidate current_;
  Candidate best_;  ///< Of those that are small enough.
};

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
  return node_count(policy);
}

}  // namespace

void check_shrinkable(const Model& model, const Request& request) {
  if (request.horizon) {
    throw InputError("--max-nodes makes a controller that runs for ever, so it takes no --horizon");
  }
  if (request.certify) {
    throw InputError("--max-nodes replaces the policy, so no certificate can be written with it");
  }
  if (model.discount() == 1) throw DiscountError("--max-nodes needs a discount below 1");
}

Shrunk solve_and_shrink(const Model& model, Request request, Index most_nodes,
                        const std::function<Result(Request)>& solve) {
  check_shrinkable(model, request);
  Limits rest{.seconds = request.limits.seconds, .interrupted = request.limits.interrupted};
  const std::optional<std::size_t> memory = request.limits.memory_bytes;
  const double most_values = affordable_values(rest.seconds);
  if (rest.seconds) *request.limits.seconds *= kSolvingShare;
  request.seconds_to_save = {};
  const Run judge(model, {.limits = request.limits, .horizon = request.horizon});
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
    Run run(model, {.limits = std::move(rest)});
    // The steps that cannot be cut short, and saving, take a share of the time.
    run.reserve(0, 0, 0.15 * run.request().limits.seconds.value_or(0));
    result.policy = Shrinker(model, run, most_nodes, most_values).shrink(result.policy);
    const bool hurried = run.seconds() > 0.2 * run.request().limits.seconds.value_or(kInfinity);
    result.bounds.lower = start_value(result.policy, model);
    if (result.bounds.upper) {
      result.bounds.upper = std::max(result.bounds.upper, result.bounds.lower);
    }
    result.seconds += run.seconds();
    // The gap is now that of the small controller.
    if (result.stop_reason == StopReason::kConverged && !judge.close_enough(result.bounds)) {
      result.stop_reason =
          hurried ? StopReason::kTimeLimit : run.limit_met().value_or(StopReason::kStalled);
    }
  }
  if (lower) shrunk.value_lost = *lower - result.bounds.lower.value_or(*lower);
  return shrunk;
}

}  // namespace pinch
