#include "bounds/one_step.hpp"

#include <algorithm>
#include <utility>

namespace pinch {

OneStepBackup::OneStepBackup(const Model& model, const OneStepValues& values)
    : model_(&model),
      values_(&values),
      sums_(std::size_t{model.observations()} * model.actions()),
      is_observed_(model.observations()) {}

double OneStepBackup::action_value(SparseView belief, Index action) {
  const std::size_t actions = model_->actions();
  const Entry* first = values_->outcomes.row(0).data();
  for (const auto& [state, mass] : belief) {
    for (const Entry& outcome :
         values_->outcomes.row(std::size_t{action} * model_->states() + state)) {
      const double* later = &values_->values[values_->beliefs[&outcome - first] * actions];
      const double weight = mass * outcome.value;
      double* sums = &sums_[outcome.index * actions];
      if (std::exchange(is_observed_[outcome.index], 1) == 0) {
        observed_.push_back(outcome.index);
        for (std::size_t next = 0; next < actions; ++next) sums[next] = weight * later[next];
      } else {
        for (std::size_t next = 0; next < actions; ++next) sums[next] += weight * later[next];
      }
    }
  }
  double future = 0;
  for (const Index observation : observed_) {
    future += std::ranges::max(std::span(sums_).subspan(observation * actions, actions));
    is_observed_[observation] = 0;
  }
  observed_.clear();
  return dot(belief, model_->rewards(action)) + model_->discount() * future;
}

}  // namespace pinch
