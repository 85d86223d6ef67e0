#pragma once

#include "model/belief.hpp"

namespace pinch {

/// A `BeliefUpdater` for whichever step of a model is asked for.
class StepUpdater {
 public:
  explicit StepUpdater(const Model& model) : model_(&model), tables_(&model), updater_(model) {}

  const Model& model() const { return *model_; }

  /// Ends the life of what an earlier call returned, as any use of an updater does.
  BeliefUpdater& at(Index step) {
    if (!model_->changes() || tables_ == &model_->at_step(step)) return updater_;
    tables_ = &model_->at_step(step);
    return updater_ = BeliefUpdater(*tables_);
  }

 private:
  const Model* model_;
  const Model* tables_;
  BeliefUpdater updater_;
};

}  // namespace pinch
