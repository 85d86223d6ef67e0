#include "pinch/planners.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  const auto* found = std::ranges::find(kKinds, name, &PlannerKind::name);
  if (found == kKinds.end()) {
    throw InputError(
        fmt::format("unknown planner '{}'; the planners are {}", name, fmt::join(names(), ", ")));
  }
  const PlannerKind& kind = *found;
  const PlannerOptions& options = context_->options;
  const bool guided = !(kind.takes_rollouts && options.rollout);
  if (guided && !context_->guide) {
    context_->guide.emplace(context_->model, GuideOptions{.solve = options.solve_first,
                                                          .timed = options.step_seconds.has_value(),
                                                          .leaf = options.leaf,
                                                          .interrupted = options.interrupted});
  }
  Player player{.make_agent = [make = kind.make, context = context_] { return make(context); },
                .plans = true};
  if (!guided) return player;
  player.make_value = [context = context_] {
    return [context, scratch = Guide::Scratch()](SparseView belief, Index) mutable {
      return context->guide->lower(belief, scratch);
    };
  };
  player.vectors = context_->guide->vectors();
  return player;
}

Bounds Planners::start_bounds() const {
  if (!context_->guide) return {};
  const ValueBounds start = context_->guide->at_start();
  return {start.lower, start.upper};
}

}  // namespace pinch
