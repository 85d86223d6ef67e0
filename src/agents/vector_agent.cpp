#include "agents/vector_agent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/belief_agent.hpp"
#include "policy/forbidden_actions.hpp"

namespace pinch {
namespace {

class VectorAgent final : public BeliefAgent {
 public:
  VectorAgent(const Model& model, std::shared_ptr<const PolicyValues> values, bool look_ahead)
      : BeliefAgent(model, values->first_stage()),
        model_(&model),
        values_(std::move(values)),
        look_ahead_(look_ahead),
        has_rules_(model.has_forbidden_actions()),
        updater_(model) {}

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(model_->actions());
    for (Index action = 0; action < values.size(); ++action) {
      if (const double value = value_of(action); value > -kInfinity) values[action] = value;
    }
    return values;
  }

 private:
  struct WeightedSuccessor {
    double weight;  ///< Its discounted probability.
    double ceiling;
    SparseView belief;
  };

  Index choose() override {
    const StageValue& now = values_->stages[stage()];
    const Index labelled = now.stage().nodes[best_allowed(now, belief(), step()).node].action;
    if (has_rules_ && !model_->at_step(step()).allows(belief(), labelled))
      return first_allowed(labelled);
    // Only the last step's own vectors know of any terminal values.
    if (!look_ahead_ || values_->last_step(stage())) return labelled;

    // The label wins ties: without discount, waiting for ever can look as good as getting on.
    Index chosen = labelled;
    double highest = value_of(labelled);
    if (std::isfinite(highest)) highest += 1e-11 * std::abs(highest);
    for (Index action = 0; action < model_->actions(); ++action) {
      if (action == labelled) continue;
      const double value = value_of(action, highest);
      if (value > highest) chosen = action;
      highest = std::max(highest, value);
    }
    return chosen;
  }

  /// For a policy that has no vector for this belief.
  Index first_allowed(Index otherwise) const {
    for (Index action = 0; action < model_->actions(); ++action) {
      if (model_->at_step(step()).allows(belief(), action)) return action;
    }
    return otherwise;
  }

  Best best_allowed(const StageValue& value, SparseView belief, Index step) {
    const Best best = value.best(belief, scratch_);
    if (!has_rules_) return best;
    return best_allowed_node(best, value.stage(), belief, values_->policy->blocks,
                             model_->at_step(step));
  }

  /// The action's reward and the best vectors of the beliefs that may follow. The likeliest come
  /// first, so that an action which cannot beat its rival is soon given up, and counts as minus
  /// infinity.
  double value_of(Index action, double rival = -kInfinity) {
    const Model& tables = model_->at_step(step());
    if (!tables.allows(belief(), action)) return -kInfinity;
    double value = dot(belief(), tables.rewards(action));
    if (values_->last_step(stage())) {
      const std::vector<double>& terminal = model_->data().terminal_values;
      if (terminal.empty()) return value;
      return value +
             model_->discount() * dot(updater_.at(step()).predict(belief(), action), terminal);
    }
    const StageValue& later = values_->after(stage());
    double still_open = 0;
    successors_.clear();
    for (const Successor& next : updater_.at(step()).successors(belief(), action)) {
      successors_.push_back(
          {model_->discount() * next.probability, later.ceiling(next.belief), next.belief});
      still_open += successors_.back().weight * successors_.back().ceiling;
    }
    std::ranges::sort(successors_, std::greater(), &WeightedSuccessor::weight);
    for (const auto& [weight, ceiling, next] : successors_) {
      if (value + still_open < rival) return -kInfinity;
      value += weight * best_allowed(later, next, step() + 1).value;
      if (std::isnan(value) || value == -kInfinity) return -kInfinity;
      still_open -= weight * ceiling;
    }
    return value;
  }

  const Model* model_;
  std::shared_ptr<const PolicyValues> values_;
  bool look_ahead_;
  bool has_rules_;
  StepUpdater updater_;
  StageValue::Scratch scratch_;
  std::vector<WeightedSuccessor> successors_;
};

}  // namespace

PolicyValues::PolicyValues(std::shared_ptr<const Policy> played) : policy(std::move(played)) {
  for (const Stage& stage : policy->stages) stages.emplace_back(stage, policy->blocks);
}

std::unique_ptr<Agent> make_vector_agent(const Model& model,
                                         std::shared_ptr<const PolicyValues> values,
                                         bool look_ahead) {
  return std::make_unique<VectorAgent>(model, std::move(values), look_ahead);
}

}  // namespace pinch
