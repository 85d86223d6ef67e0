#include "solvers/controllers/policy_iteration.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "bounds/informed_bounds.hpp"
#include "controllers/policy_value.hpp"
#include "exact/pruning/excess.hpp"
#include "exact/update/exact_update.hpp"
#include "policy/controller.hpp"

namespace pinch {
namespace {

/// An action and its successors.
std::vector<Index> plan_of(const Node& node) {
  std::vector<Index> plan{node.action};
  for (const Link& link : node.links) plan.push_back(link.node);
  return plan;
}

class PolicyIteration {
 public:
  PolicyIteration(const Model& model, Run& run)
      : model_(model),
        run_(run),
        effort_([&run] { return run.cut_short(); },
                [this](std::size_t bytes) { return run_.fits(bytes); }),
        policy_(blind_policy(model, std::nullopt, run.precision())),
        best_(policy_),
        bounds_{.lower = start_value(policy_, model)} {
    const ActionValues informed = fast_informed_bound(model, std::nullopt, run.precision());
    bounds_.upper = start_value(to_policy(informed, false), model);
  }

  Result solve() {
    constexpr int kMostIdleIterations = 12;
    bool out_of_room = false;
    try {
      int idle = 0;
      for (std::int64_t iteration = 0;
           !run_.report({iteration, bounds_, nodes().size()}) && idle < kMostIdleIterations;
           ++iteration) {
        const double residual = residual_;
        const double gap = *bounds_.gap();
        iterate();
        idle = residual_ < 0.99 * residual || *bounds_.gap() < 0.999 * gap ? 0 : idle + 1;
        run_.reserve(nodes().size(), nodes().size() * model_.states());
      }
    } catch (const EffortExhausted& exhausted) {
      out_of_room = exhausted.cause == EffortExhausted::Cause::kMemory;
    }
    keep_reachable(best_, start_nodes(best_, model_));
    Result result = run_.finish(std::move(best_), bounds_);
    if (out_of_room) result.stop_reason = StopReason::kMemoryLimit;
    return result;
  }

 private:
  std::vector<Node>& nodes() { return policy_.stages[0].nodes; }

  void iterate() {
    if (!update_) update_.emplace(model_, effort_);
    const double steps = 1 / (1 - model_.discount());
    const double finest = run_.target_gap() / steps / 4;
    const double epsilon =
        std::max(finest, std::min(residual_, *bounds_.gap() / steps) / 10) / update_->prunings();

    const Vectors current = vectors_of(policy_.stages[0]);
    const ValueFunction update = update_->apply(current, epsilon);
    residual_ = largest_excess(vectors_of(update.stage), current, epsilon, effort_).bound;
    const double error = (update.loss + model_.discount() * residual_) * steps;
    bounds_.upper = std::min(*bounds_.upper, start_value(update.stage, model_) + error);

    transform(update.stage, epsilon);
    Precision precision = run_.precision();
    precision.tolerance = epsilon / 100;
    evaluate_controller(model_, policy_.blocks, policy_.stages[0], precision);
    if (const double value = start_value(policy_, model_); value > *bounds_.lower + epsilon) {
      bounds_.lower = value;
      best_ = policy_;
    }
  }

  /// Hansen's improvement step. Differences within `slack` are ties.
  void transform(const Stage& update, double slack) {
    const auto old = static_cast<Index>(nodes().size());
    std::map<std::vector<Index>, Index> by_plan;
    for (Index node = 0; node < old; ++node) by_plan.emplace(plan_of(nodes()[node]), node);
    std::vector<Index> heirs(old, kNone);
    std::vector<Index> serving;
    std::vector<const Node*> novel;
    for (const Node& node : update.nodes) {
      if (const auto same = by_plan.find(plan_of(node)); same != by_plan.end()) {
        serving.push_back(heirs[same->second] = same->second);
      } else {
        novel.push_back(&node);
      }
    }

    for (const Node* node : novel) {
      effort_.spend(EffortBudget::kScalar * old * 4);
      const auto added = static_cast<Index>(nodes().size());
      for (Index other = 0; other < old; ++other) {
        const auto at_least = [&](double value, double rival) { return value >= rival - slack; };
        if (heirs[other] == kNone &&
            std::ranges::equal(node->values, nodes()[other].values, at_least)) {
          heirs[other] = added;
        }
      }
      serving.push_back(added);
      nodes().push_back(*node);
    }
    for (Node& node : nodes()) {
      for (Link& link : node.links) {
        if (heirs[link.node] != kNone) link.node = heirs[link.node];
      }
    }
    keep_reachable(policy_, serving);
  }

  const Model& model_;
  Run& run_;
  EffortBudget effort_;
  Policy policy_;
  Policy best_;  ///< It earns the lower bound.
  Bounds bounds_;
  double residual_ = kInfinity;
  std::optional<ExactUpdate> update_;
};

}  // namespace

Method policy_iteration_method() {
  return {"policy-iteration",
          "Both bounds, by Hansen's search over controllers; for small models.",
          {.lower_bound = true, .upper_bound = true, .closes_gap = true},
          [](const Model& model, Run& run) { return PolicyIteration(model, run).solve(); }};
}

}  // namespace pinch
