#include "agents/planning/search.hpp"

#include <algorithm>
#include <utility>

#include "agents/world.hpp"
#include "pinch/errors.hpp"

namespace pinch {

SearchSetup::SearchSetup(std::shared_ptr<const GenerativeModel> sampled,
                         PlannerOptions planner_options)
    : model(std::move(sampled)),
      options(std::move(planner_options)),
      discount(search_discount(model->traits().discount)),
      depth(options.depth.value_or(steps_to_fade(discount, 0.01, 1000))) {
  if (depth == 0 || options.particles == 0U || options.scenarios == 0) {
    throw InputError("a planner's `depth`, `particles` and `scenarios` must be at least 1");
  }
  if (options.rollout && options.rollout->action >= model->actions()) {
    throw InputError("the model does not have the action of the `rollout`");
  }
}

bool Budget::may_continue(std::int64_t more) {
  if (std::exchange(simulations_, simulations_ + more) == 0) return true;
  if (options_->interrupted && options_->interrupted()) return false;
  return options_->step_seconds ? !out_of_time() : simulations_ <= options_->simulations;
}

bool Budget::out_of_time() {
  constexpr double kFading = 0.9;
  if (!options_->step_seconds) return false;
  const double spent = std::chrono::duration<double>(Clock::now() - started_).count();
  pace_ = std::max(kFading * pace_, spent - last_asked_.value_or(spent));
  last_asked_ = spent;
  return spent + pace_ >= *options_->step_seconds;
}

}  // namespace pinch
