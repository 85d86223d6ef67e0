#include "agents/vector_agent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/belief_agent.hpp"

namespace pinch {
namespace {

class VectorAgent final : public BeliefAgent {
 public:
  VectorAgent(const Model& model, std::shared_ptr<const PolicyValues> values, bool look_ahead)
      : BeliefAgent(model, values->first_stage()),
        model_(&model),
        values_(std::move(values)),
        look_ahead_(look_ahead),
        updater_(model) {}

  std::vector<std::optional<double>> action_values() override {
    std::vector<std::optional<double>> values(model_->actions());
    for (Index action = 0; action < values.size(); ++action) values[action] = value_of(action);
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
    const Index labelled = now.stage().nodes[now.best(belief(), scratch_).node].action;
    // Only the last step's own vectors know of any terminal values.
    if (!look_ahead_ || values_->last_step(stage())) return labelled;

    // The label wins ties: without discount, waiting for ever can look as good as getting on.
    Index chosen = labelled;
    double highest = value_of(labelled);
    highest += 1e-11 * std::abs(highest);
    for (Index action = 0; action < model_->actions(); ++action) {
      if (action == labelled) continue;
      const double value = value_of(action, highest);
      if (value > highest) chosen = action;
      highest = std::max(highest, value);
    }
    return chosen;
  }

  /// The action's reward and the best vectors of the beliefs that may follow. The likeliest come
  /// first, so that an action which cannot beat its rival is soon given up, and counts as minus
  /// infinity.
  double value_of(Index action, double rival = -kInfinity) {
    double value = dot(belief(), model_->rewards(action));
    if (values_->last_step(stage())) return value;
    const StageValue& later = values_->after(stage());
    double still_open = 0;
    successors_.clear();
    for (const Successor& next : updater_.successors(belief(), action)) {
      successors_.push_back(
          {model_->discount() * next.probability, later.ceiling(next.belief), next.belief});
      still_open += successors_.back().weight * successors_.back().ceiling;
    }
    std::ranges::sort(successors_, std::greater(), &WeightedSuccessor::weight);
    for (const auto& [weight, ceiling, next] : successors_) {
      if (value + still_open < rival) return -kInfinity;
      value += weight * later.best(next, scratch_).value;
      still_open -= weight * ceiling;
    }
    return value;
  }

  const Model* model_;
  std::shared_ptr<const PolicyValues> values_;
  bool look_ahead_;
  BeliefUpdater updater_;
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
