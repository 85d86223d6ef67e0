#include "agents/planning/planner.hpp"

#include <utility>

#include "model/goals.hpp"

namespace pinch {
namespace {

std::unique_ptr<const Model> discounted_if_need_be(const Model& model) {
  if (model.discount() < 1) return nullptr;
  return std::make_unique<const Model>(with_discount(model, 0.999));
}

}  // namespace

PlannerContext::PlannerContext(const Model& original, PlannerOptions planner_options)
    : options(std::move(planner_options)),
      discounted(discounted_if_need_be(original)),
      model(discounted ? *discounted : original),
      world(model),
      depth(options.depth.value_or(steps_to_fade(model.discount(), 0.01, 1000))) {
  if (options.rollout && !options.rollout->player) walk.emplace(world, options.rollout->action);
}

Planner::Planner(std::shared_ptr<const PlannerContext> context)
    : context_(std::move(context)),
      belief_(context_->model, context_->options.particles),
      updater_(context_->model) {}

void Planner::begin(SparseView belief, Random random) {
  random_ = random;
  belief_.reset(belief, random_);
  just_searched_ = false;
  edge_.reset();
}

Index Planner::act() {
  started_ = std::chrono::steady_clock::now();
  simulations_ = 0;
  just_searched_ = true;
  return search(std::exchange(edge_, std::nullopt));
}

void Planner::observe(Index action, Index observation) {
  const bool continuous = belief_.update(action, observation, random_);
  edge_.reset();
  if (std::exchange(just_searched_, false) && continuous) edge_ = {action, observation};
}

bool Planner::may_continue(std::int64_t more) {
  const PlannerOptions& options = context_->options;
  if (std::exchange(simulations_, simulations_ + more) == 0) return true;
  if (options.interrupted && options.interrupted()) return false;
  if (!options.step_seconds) return simulations_ <= options.simulations;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started_;
  return spent.count() < *options.step_seconds;
}

}  // namespace pinch
