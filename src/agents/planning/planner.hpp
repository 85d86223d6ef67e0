// What the planners share: the belief at the root, the budget, and the guide.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "agents/planning/blind_walk.hpp"
#include "agents/planning/guide.hpp"
#include "agents/planning/root_belief.hpp"
#include "agents/world.hpp"
#include "pinch/planners.hpp"

namespace pinch {

struct PlannerContext {
  PlannerContext(const Model& original, PlannerOptions planner_options);

  PlannerOptions options;
  /// Bounds need a discount, so an undiscounted model is searched as this slightly discounted copy.
  std::unique_ptr<const Model> discounted;
  const Model& model;
  World world;
  Index depth;
  std::optional<Guide> guide;
  std::optional<BlindWalk> walk;  ///< For rollouts without a player.
};

/// A tree stops growing at about this size.
inline constexpr std::size_t kTreeBytes = 256 << 20;

class Planner : public Agent {
 public:
  explicit Planner(std::shared_ptr<const PlannerContext> context);

  void begin(SparseView belief, Random random) final;
  Index act() final;
  void observe(Index action, Index observation) final;

 protected:
  /// The step that led from the last search to this one.
  struct Edge {
    Index action;
    Index observation;
  };

  /// Counts more simulations, and says whether the budget allows them. It always allows the first.
  bool may_continue(std::int64_t more = 1);

  const PlannerContext& context() const { return *context_; }
  const Model& model() const { return context_->model; }
  SparseView belief() const { return belief_.belief(); }
  Random& random() { return random_; }
  BeliefUpdater& updater() { return updater_; }
  ValueBounds bounds_at(SparseView belief) { return context_->guide->bounds_at(belief, scratch_); }
  /// Lasts until the next call.
  std::span<const double> upper_by_action(SparseView belief) {
    const std::span<const double> upper = context_->guide->upper_by_action(belief, scratch_);
    ceilings_.assign(upper.begin(), upper.end());
    return ceilings_;
  }

 private:
  /// With an edge, the subtree that it leads to may be searched further.
  virtual Index search(std::optional<Edge> edge) = 0;

  std::shared_ptr<const PlannerContext> context_;
  RootBelief belief_;
  BeliefUpdater updater_;
  Guide::Scratch scratch_;
  std::vector<double> ceilings_;
  Random random_{0};
  bool just_searched_ = false;
  std::optional<Edge> edge_;
  std::int64_t simulations_ = 0;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace pinch
