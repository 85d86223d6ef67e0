#include "agents/planning/planners.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "agents/planning/aems.hpp"
#include "agents/planning/despot.hpp"
#include "agents/planning/planner.hpp"
#include "agents/planning/pomcp.hpp"

namespace pinch {
namespace {

struct PlannerKind {
  std::string_view name;
  std::unique_ptr<Agent> (*make)(const std::shared_ptr<const PlannerContext>&);
  bool takes_rollouts;
};

constexpr std::array<PlannerKind, 4> kKinds{{{"pomcp", make_pomcp, true},
                                             {"pomcpow", make_pomcpow, true},
                                             {"despot", make_despot, false},
                                             {"aems", make_aems, false}}};

}  // namespace

Planners::Planners(const Model& model, PlannerOptions options)
    : context_(std::make_shared<PlannerContext>(model, std::move(options))) {}

std::vector<std::string_view> Planners::names() {
  std::vector<std::string_view> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &PlannerKind::name);
  return names;
}

Player Planners::player(std::string_view name) {
  const PlannerKind& kind = *std::ranges::find(kKinds, name, &PlannerKind::name);
  const PlannerOptions& options = context_->options;
  const bool guided = !(kind.takes_rollouts && options.rollout);
  if (guided && !context_->guide) {
    context_->guide.emplace(context_->model, GuideOptions{.solve = options.solve_first,
                                                          .timed = options.step_seconds.has_value(),
                                                          .leaf = options.leaf,
                                                          .interrupted = options.interrupted});
  }
  Player player{[make = kind.make, context = context_] { return make(context); }};
  if (!guided) return player;
  player.make_value = [context = context_] {
    return [context, scratch = Guide::Scratch()](SparseView belief, Index) mutable {
      return context->guide->lower(belief, scratch);
    };
  };
  player.vectors = context_->guide->vectors();
  return player;
}

std::optional<ValueBounds> Planners::start_bounds() const {
  if (!context_->guide) return std::nullopt;
  return context_->guide->at_start();
}

}  // namespace pinch
